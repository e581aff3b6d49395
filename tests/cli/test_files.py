"""Inputs, through the whole command. tests/io has the details of each format."""

import gzip
import json
import lzma
import os
import subprocess
import zlib
from pathlib import Path

import pytest

TABLE = 'Id;Name\r\n1;Café Zoë\r\n2;"two\r\nlines"\r\n3;CAFE ZOE\r\n4;\r\n5;\r\n'
CLEAN = TABLE.replace("3;CAFE ZOE\r\n", "")


def zstd(data):
    """A frame of one uncompressed block, for under 256 bytes."""
    block_header = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block_header + data


PACKERS = {"gzip": gzip.compress, "xz": lzma.compress, "zstd": zstd}


@pytest.mark.parametrize("name", PACKERS)
def test_archives_are_known_by_content(ssjoin, name):
    pack = PACKERS[name]
    archive = pack(b"oak tree\nelm\nOak") + pack(b"-Tree\n")
    assert ssjoin("-", input=archive) == "1\t3\t1.000000\n"
    Path("cut").write_bytes(archive[:-3])
    said = ssjoin.fails(1, "cut")
    assert said.startswith("ssjoin-cl: cut, line ") and f"the {name} archive is cut off" in said
    assert "archive is damaged" in ssjoin.fails(1, "-", input=archive + b"more than padding")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_dedup_keeps_the_bytes(ssjoin, encoding):
    Path("in.csv.gz").write_bytes(gzip.compress(TABLE.encode(encoding)))
    named = {"utf-16-be": "utf-16be"}.get(encoding, "cp1252")  # a byte-order mark wins
    result = ssjoin.run("in.csv.gz", "--column", "name", "--dedup", "--encoding", named)
    assert (result.returncode, result.stdout, result.stderr) == (0, CLEAN.encode(encoding), b"")


def test_options_override_what_the_file_suggests(ssjoin):
    Path("in.jsonl").write_bytes("1:мост\n2:МОСТ\n".encode("koi8-r"))
    options = ("--format", "csv", "--delimiter", ":", "--no-header", "--encoding", "koi8-r")
    output = ssjoin("in.jsonl", *options, "--column", "2", "--text")
    assert output == "1\t2\t1.000000\tмост\tМОСТ\n"


def test_the_librarys_warning_about_keys_reaches_standard_error(ssjoin):
    Path("a.csv").write_text("name,day\noak,2020-03-04\n")
    Path("b.csv").write_text("name,day\noak,4 march\n")
    result = ssjoin.run("a.csv", "b.csv", "--column", "name", "--block", "day", "--quiet")
    assert (result.returncode, result.stdout) == (0, b"")
    assert result.stderr.startswith(b"ssjoin-cl: warning: ")
    assert b"2020" in result.stderr and b"march" in result.stderr


def test_a_lone_quote_in_tsv(ssjoin):
    Path("in.tsv").write_text('id\tname\na\t"Half\nb\toak\nc\toak\nd\t12"\n')
    join = ("in.tsv", "--column", "name", "--id", "id")
    assert "in.tsv, line 2: a quote opens a cell" in ssjoin.fails(1, *join)
    assert ssjoin(*join, "--no-quotes") == "b\tc\t1.000000\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("indent", [None, 2])
def test_dedup_of_a_json_array_is_one(ssjoin, encoding, indent):
    rows = [{"meta": {"name": name, "n": n}} for n, name in enumerate(["é}", "oak", "Oak", "E"])]
    Path("in.json").write_text(json.dumps(rows, indent=indent, ensure_ascii=False), encoding)
    ssjoin("in.json", "--column", "meta.name", "--dedup", "-o", "out.json")
    kept = json.dumps(rows[:2], indent=indent, ensure_ascii=False)
    assert Path("out.json").read_text(encoding) == kept


def test_an_array_may_be_one_line_beyond_the_limit_on_a_row(ssjoin):
    row = json.dumps({"name": "oak", "rest": "x" * (1 << 20)}).encode()
    array = gzip.compress(b"[" + b",".join([row] * 66) + b"]", 1)
    assert ssjoin("-", "--format", "jsonl", "--column", "name", "--count", input=array) == "2145\n"


def test_an_array_whose_objects_cannot_be_found_again_is_not_copied(ssjoin):
    Path("in.json").write_text('[{"a": "本"}, {"a": "本"}]', "shift_jis")
    assert "本".encode("shift_jis").endswith(b"{")
    join = ("in.json", "--encoding", "shift_jis")
    assert ssjoin(*join) == "1\t2\t1.000000\n"
    assert "convert it to UTF-8" in ssjoin.fails(1, *join, "--dedup")


def test_an_unknown_column_gets_the_list(ssjoin):
    Path("in.csv").write_text(TABLE)
    assert "its columns are 'Id', 'Name'" in ssjoin.fails(2, "in.csv", "--column", "nom")
    assert "its columns are 'Id', 'Name'" in ssjoin.fails(2, "in.csv")


def test_a_word_among_ints_gets_its_file_and_line(ssjoin):
    Path("good.txt").write_text("1 2\n")
    Path("bad.txt").write_text("1 2\n\n3 four\n")
    Path("bad.csv").write_text('ids\n"1\n2"\n3 four\n')
    assert "bad.txt, line 3: " in ssjoin.fails(1, "good.txt", "bad.txt", "--tokens", "ints")
    assert "bad.csv, line 4: " in ssjoin.fails(1, "bad.csv", "--tokens", "ints")


def test_an_endless_line_is_refused(ssjoin):
    too_long = "the line is longer than the limit of 64 MiB"
    assert f"line 1: {too_long}" in ssjoin.fails(1, "/dev/zero")
    bomb = zlib.compressobj(1, wbits=31)
    start = bomb.compress(b"a\n" + b"x" * (65 << 20)) + bomb.flush(zlib.Z_SYNC_FLUSH)
    assert f"line 2: {too_long}" in ssjoin.fails(1, "-", input=start)


def test_standard_input_is_read_from_where_it_stands(ssjoin, twins):
    Path("in.txt").write_text("skip\n" + Path("twins.txt").read_text())
    with open("in.txt", "rb", buffering=0) as file:
        file.read(5)
        assert ssjoin("-", stdin=file) == twins


@pytest.mark.parametrize("size", [0, 19999, 20001])
def test_a_file_that_changes_gets_a_message(ssjoin, size):
    Path("left.txt").write_text("oak\n" * 5000)
    os.mkfifo("right")
    process = ssjoin.start("left.txt", "right", "-o", "out", stdout=subprocess.PIPE)
    with open("right", "w") as right:  # opens only when the left has been read
        os.truncate("left.txt", size)
        right.write("oak\n")
    _, said = process.communicate(timeout=300)
    assert process.returncode == 1
    assert b"left.txt changed while it was being read" in said
    assert not Path("out").exists()


def test_no_encoding_is_guessed(ssjoin):
    names = "Анна\nИван\nИнна\nОлег\nАННА\n"
    Path("ours").write_text(names, "cp1251")
    Path("theirs").write_text("иван\n")
    said = ssjoin.fails(1, "ours", "--dedup")
    assert "ours, line 1: byte 0xC0" in said and "Excel, add --encoding" in said
    kept = ssjoin.run("ours", "--dedup", "--encoding", "windows-1251").stdout
    assert kept == names.removesuffix("АННА\n").encode("cp1251")
    assert "add --right-encoding windows" in ssjoin.fails(1, "theirs", "ours")
    assert ssjoin("theirs", "ours", "--right-encoding", "cp1251") == "1\t2\t1.000000\n"
    both = ("--encoding", "cp1251", "--right-encoding", "utf-8")
    assert ssjoin("ours", "theirs", *both) == "2\t1\t1.000000\n"


def test_a_stray_nul_is_text(ssjoin):
    assert ssjoin("-", "--count", input=b"oak\0tree\noak\0tree\n") == "1\n"


def test_rows_do_not_go_under_another_formats_extension(ssjoin):
    Path("in.csv").write_text("name\noak\n")
    assert "stay CSV or TSV" in ssjoin.fails(2, "in.csv", "--dedup", "-o", "out.jsonl")
