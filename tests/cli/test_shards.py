"""Folders and patterns as inputs, and folders as outputs. tests/python has Parquet."""

import gzip
import json
import lzma
import os
import random
import resource
import subprocess
from pathlib import Path

import pytest

UNPACK = {".gz": gzip.decompress, ".xz": lzma.decompress}
PACK = {".gz": gzip.compress, ".xz": lzma.compress}


def make(files):
    for name, content in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        path.write_bytes(PACK.get(path.suffix, bytes)(data))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(f.relative_to(folder)): UNPACK.get(f.suffix, bytes)(f.read_bytes()) for f in files}


def origins(ssjoin, path, *options):
    rows = ssjoin(path, "--clusters", "--origin", "--quiet", *options).splitlines()
    return [row.split("\t")[2] for row in rows]


def test_a_folder_is_its_shards_in_natural_order(ssjoin):
    shards = ["9.txt", "10.txt.gz", "part-2.txt", "part-2/a.txt", "part-003.txt.xz", "part-10.txt"]
    others = ["_SUCCESS", ".a.txt.crc", "a.crc", "README", "card.md", "_temporary/0", ".git/HEAD"]
    make({f"in/{name}": "oak" for name in shards + others} | {"in/empty.txt": ""})
    expected = [f"in/{name}" for name in shards]
    for path in ("in", "in/", "in/*"):
        assert origins(ssjoin, path) == expected
    assert origins(ssjoin, "in/part-?[0].txt") == ["in/part-10.txt"]
    assert origins(ssjoin, "in/*.md") == ["in/card.md"]


def test_a_name_that_exists_is_no_pattern(ssjoin):
    make({"a[1].txt": "oak", "a1.txt": "elm", "b*/x[1].txt": "ash", "bb/x1.txt": "yew"})
    assert origins(ssjoin, "a[1].txt") == ["a[1].txt"]
    assert origins(ssjoin, "b*") == ["b*/x[1].txt"]
    ssjoin("b\\*/*.txt", "--dedup", "-o", "out/")
    assert contents("out") == {"x[1].txt": b"ash"}


@pytest.mark.parametrize("memory", ["4M", "1G"])
def test_shards_give_the_answer_of_one_file(ssjoin, memory):
    """More shards than are open at once, of sizes that put their marks across bytes."""
    chance = random.Random(1)
    shards = [
        [f"{chance.randrange(9)},w{chance.randrange(40)} oak\n" for _ in range(chance.randrange(7))]
        for _ in range(150)
    ]
    make({f"in/p{i}.csv": "key,name\n" + "".join(rows) for i, rows in enumerate(shards)})
    make({"one.csv": "key,name\n" + "".join(row for rows in shards for row in rows)})
    join = ("--column", "name", "--block", "key", "--max-memory", memory)
    report = (*join, "--text", "--show", "key", "--id", "name")
    assert ssjoin("in", *report) == ssjoin("one.csv", *report) != ""
    assert ssjoin("one.csv", "in/*.csv", *join) == ssjoin("one.csv", "one.csv", *join)
    for answer in (["--dedup"], ["--unmatched"], ["--unmatched", "--one-to-one"]):
        kept = ssjoin("one.csv", *join, *answer)
        assert ssjoin("in", *join, *answer) == kept
        ssjoin("in", *join, *answer, "-o", "out/")
        written = [Path(f"out/p{i}.csv").read_text().removeprefix("key,name\n") for i in range(150)]
        assert "key,name\n" + "".join(written) == kept


def test_each_shard_keeps_its_name_format_and_compression(ssjoin):
    wide = "name;id\r\nélm;3\r\nash;4\r\n".encode("utf-16")
    make({"in/a.csv.gz": "id,name\n1,oak\n2,Elm", "in/b/c.csv": wide, "in/d.jsonl": ""})
    make({"in/e.json.xz": '[{"name": "OAK"}, {"name": "yew"}]', "in/f.tsv": "name\nash\n"})
    Path("in/g.jsonl").write_bytes(gzip.compress(b'{"name": "fir"}\n{"name": "fir"}\n'))
    assert ssjoin("in", "--column", "name", "--dedup", "-o", "new/out/") == ""
    written = contents("new/out")
    assert gzip.decompress(written.pop("g.jsonl")) == b'{"name": "fir"}\n'
    assert written == {
        "a.csv.gz": b"id,name\n1,oak\n2,Elm",
        "b/c.csv": "name;id\r\nash;4\r\n".encode("utf-16"),
        "d.jsonl": b"",
        "e.json.xz": b'[{"name": "yew"}]',
        "f.tsv": b"name\n",
    }
    said = ssjoin.fails(2, "in", "--column", "name", "--dedup")
    assert "in/a.csv.gz and in/b/c.csv cannot go into one file" in said


def test_shards_in_one_file_are_utf8_with_one_header(ssjoin):
    make({"in/0.csv": "", "in/1.csv": "name".encode("utf-8-sig"), "in/2.csv": "name\noak"})
    make({"in/3.csv": "name\nOAK\nélm\n".encode("utf-16")})
    assert ssjoin("in", "--dedup") == "name\noak\nélm\n"


def test_unmatched_shards_beside_a_plain_list(ssjoin):
    make({"in/1.csv": "id,name\n1,oak\n2,elm\n", "in/2.csv": "name,id\nElm,3\n", "list": "elm\n"})
    ssjoin("in", "list", "--column", "name", "--unmatched", "-o", "out/")
    assert contents("out") == {"1.csv": b"id,name\n1,oak\n", "2.csv": b"name,id\n"}
    assert ssjoin("in", "list", "--column", "name", "--origin", "--output-format", "csv") == (
        "left,right,similarity,left_file,left_row,right_file,right_row\n"
        "2,1,1.000000,in/1.csv,2,list,1\n"
        "3,1,1.000000,in/2.csv,1,list,1\n"
    )
    ssjoin("in/1.csv", "list", "--column", "name", "--unmatched", "-o", "lone/")
    assert contents("lone") == {"1.csv": b"id,name\n1,oak\n"}


def test_a_column_may_be_missing_in_some_shards_but_not_in_all(ssjoin):
    make({"in/1.csv": "name\noak\n", "in/2.csv": "id,name\nb,oak\n", "in/3.jsonl": '{"id": "c"}'})
    result = ssjoin.run("in", "--column", "name", "--id", "id", "--clusters")
    assert result.stdout == b"\t\nb\t\nc\tc\n"
    assert result.stderr.decode().splitlines() == [
        f"ssjoin-cl: warning: the column '{name}' is missing, and so empty, in 1 shard, "
        f"first in {at}"
        for name, at in (("name", "in/3.jsonl"), ("id", "in/1.csv"))
    ]
    said = ssjoin.fails(2, "in", "--column", "nom")
    assert "in has no column 'nom'; the columns of in/1.csv are 'name'" in said


def test_errors_name_the_first_bad_shard_and_its_line(ssjoin):
    make({f"in/{i}.jsonl.gz": '{"t": "1 2"}\n' * 2 + '{"t\n' * (i > 8) for i in range(30)})
    assert ssjoin.fails(1, "in").startswith("ssjoin-cl: in/9.jsonl.gz, line 3: ")
    make({"ints/1.csv": "t\n1\n", "ints/2.csv": "t\n", "ints/3.csv.gz": 't\n"1\n2"\nfour\n'})
    assert "ints/3.csv.gz, line 4: " in ssjoin.fails(1, "ints", "--tokens", "ints")


def test_warnings_about_shards_come_in_order_and_are_few(ssjoin):
    make({f"in/{i}.csv": "name\n\noak" for i in range(13)})
    *first, last = ssjoin.run("in", "--count").stderr.decode().splitlines()
    assert [line.split()[2] for line in first] == [f"in/{i}.csv," for i in range(10)]
    assert last.endswith("in: 3 more warnings about its shards")


def test_what_cannot_be_shards_is_refused(ssjoin):
    make({"in/1.jsonl.gz": '{"t": "oak"}', "in/notes.txt": "x", "bare/_SUCCESS": ""})
    said = ssjoin.fails(2, "in")
    assert "in/notes.txt is not" in said and "'in/*.jsonl.gz'" in said
    assert ssjoin("in", "--format", "lines", "--count") == "0\n"
    assert "bare has no file to read" in ssjoin.fails(1, "bare")
    assert "nothing matches it" in ssjoin.fails(1, "gone/*.csv")
    assert "** is not understood" in ssjoin.fails(2, "**/*.gz")
    os.symlink("gone", "bare/link")
    assert "cannot read bare/link: No such file" in ssjoin.fails(1, "bare")


def test_three_files_get_the_pattern(ssjoin):
    names = [f"in/part-{i:03}.jsonl.zst" for i in (0, 10, 20)]
    assert ssjoin.fails(2, *names, "--dedup").endswith("'in/part-*.jsonl.zst'\n")


def test_the_inputs_own_folder_is_refused(ssjoin):
    make({"in/a/1.txt": "oak\noak\n", "other/1.txt": "elm\n"})
    os.symlink("in", "link")
    before = contents(".")
    for arguments, reason in {
        "in --dedup -o in": "in/ is the folder of the input in",
        "in --dedup -o link/": "is the folder of",
        "in --dedup -o in/new/deep/": "is within the folder of",
        "in/a/*.txt --dedup -o in/a/": "is the folder of",
        "in/a/1.txt --dedup -o in/a": "is the folder of",
        "other in --unmatched -o in/": "is the folder of",
        "other in/a/1.txt --unmatched -o in/a/": "in/a/1.txt is also an input",
        "in --dedup -o in/a/1.txt": "is also an input",
        "- --dedup -o new/": "the input is a stream",
    }.items():
        assert reason in ssjoin.fails(2, *arguments.split())
    assert (contents("."), os.listdir("in")) == (before, ["a"])
    assert "only the rows of --dedup" in ssjoin.fails(1, "in", "-o", "other/")


def test_stale_shards_in_the_output_folder_are_refused(ssjoin):
    make({"in/1.txt": "oak\n", "out/1.txt": "old", "out/2.txt": "old", "out/a/3.txt": "old"})
    make({"out/README": ""})
    before = contents("out")
    said = ssjoin.fails(2, "in", "--dedup", "--force", "-o", "out")
    assert "stale shards" in said and "2 files: out/2.txt, out/a/3.txt;" in said
    assert contents("out") == before


def test_the_dropped_rows_do_not_become_a_shard(ssjoin):
    make({"in/1.txt": "oak\noak\n"})
    said = ssjoin.fails(2, "in", "--dedup", "-o", "out/", "--dropped=./out/gone.txt", "--text")
    assert "./out/gone.txt would later be read as a shard of out/" in said
    assert not Path("out").exists()
    ssjoin("in", "--dedup", "-o", "out/", "--dropped=out/_gone.txt", "--text")
    assert ssjoin("out", "--dedup", "--count", "--quiet") == "1\n"


def test_files_that_are_left_out_are_named(ssjoin):
    make({f"in/{name}": "oak" for name in ("1.txt", "_2.txt", "3.md", ".4.txt", "_old/5.txt")})
    result = ssjoin.run("in", "--count")
    assert (result.returncode, result.stdout) == (0, b"0\n")
    assert b"left out 4 files: in/3.md, in/_2.txt, in/_old/, in/.4.txt;" in result.stderr
    assert b"left out 1 file: in/_2.txt;" in ssjoin.run("in/*.txt").stderr


def test_no_rows_are_kept_or_stored_unchecked(ssjoin):
    make({"in/1.csv": "name,city\noak,York\n", "in/2.csv": "name,town\noak,Hull\n"})
    make({"one.csv": "name,city\nelm,Bath\n"})
    for arguments in (
        "in --column name --column city --dedup -o out/",
        "in one.csv --column city --measure covers --unmatched -o out/",
        "one.csv in --column name --block city --unmatched",
        "in --column name --require city:edits:1 --dedup --count",
        "in --column city --save-index index",
    ):
        assert "in/2.csv has no column 'city'" in ssjoin.fails(1, *arguments.split())
    assert sorted(os.listdir()) == ["in", "one.csv"]
    allowed = ssjoin.run("in", "--column", "city", "--dedup", "--count", "--allow-missing-columns")
    assert allowed.stdout == b"2\n"


@pytest.mark.parametrize("path", ["in", "in/a/*.txt"])
def test_a_private_folder_gives_private_files(ssjoin, path):
    make({"in/a/1.txt": "oak\n"})
    Path("in/a").chmod(0o700)
    ssjoin(path, "--dedup", "-o", "out/", "--save-index", "index", umask=0o022)
    for each in (Path("index"), Path("out"), *Path("out").rglob("*")):
        assert each.stat().st_mode & 0o777 == (0o700 if each.is_dir() else 0o600)


@pytest.mark.parametrize("system", [{}, {"NO_TMPFILE": "1"}])
def test_a_shard_that_does_not_fit_the_disk_leaves_the_older_one(faulty, system):
    row = json.dumps({"t": "elm", "rest": "x" * (5 << 20)})
    make({"in/1.jsonl": '{"t": "oak"}', "in/2.jsonl": row, "out/2.jsonl": "old"})
    join = ("in", "--column", "t", "--dedup", "-o")
    faulty(*join, "first/")  # fills the kernel cache, which the limit would hinder

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 22, 1 << 22))

    said = faulty.fails(1, *join, "out/", env=system, preexec_fn=limit_file_size)
    assert "cannot write out/2.jsonl: File too large; 1 of 2 shards were written" in said
    assert contents("out") == {"1.jsonl": b'{"t": "oak"}', "2.jsonl": b"old"}
    os.symlink("/dev/full", "first/full")
    os.replace("first/full", "first/2.jsonl")
    assert "first/2.jsonl: No space left" in faulty.fails(1, *join, "first/", env=system)


def test_an_archive_too_large_for_a_lane_is_read_alone(ssjoin):
    make({"in/1.txt": "oak\n", "in/3.txt": "elm\nash\n"})
    hungry = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 16 << 20}]
    Path("in/2.txt.xz").write_bytes(lzma.compress(b"elm\noak\n", filters=hungry))
    ssjoin("in", "--max-memory", "64M", "--dedup", "-o", "out/")
    assert contents("out") == {"1.txt": b"oak\n", "2.txt.xz": b"elm\n", "3.txt": b"ash\n"}
    assert "in/2.txt.xz: this xz archive needs a higher" in ssjoin.fails(1, "in", "--max-memory=8M")


def test_a_shard_that_changes_before_it_is_written_fails_the_run(ssjoin):
    make({"in/1.txt": "oak\nelm\n"})
    os.mkfifo("right")
    process = ssjoin.start("in", "right", "--unmatched", "-o", "out/", stdout=subprocess.PIPE)
    with open("right", "w") as right:  # opens only when the left has been read
        make({"in/1.txt": "elm\nyew tree\n"})
        right.write("oak\n")
    assert b"in/1.txt changed while it was being read" in process.communicate(timeout=300)[1]
    assert (process.returncode, os.path.exists("out")) == (1, False)


def test_the_plain_command_says_how_to_get_parquet(ssjoin, twins):
    make({"in/a.parquet": b"PAR1\0\0\0\0PAR1", "text": "PAR1 road\nPAR1 road\n"})
    assert "pip install" in ssjoin.fails(1, "in")
    assert "pip install" in ssjoin.fails(2, "twins.txt", "-o", "out.parquet")
    assert ssjoin("text", "--count") == "1\n"


def test_folders_such_as_key_equals_value_are_columns(ssjoin):
    make({"in/town=Hull/1.csv": "name\noak\nOak\n", "in/town=St%20Ives/1.csv": "name\noak\n"})
    join = ("in", "--column", "name", "--block", "town")
    assert ssjoin(*join, "--show", "town") == "1\t2\t1.000000\tHull\tHull\n"
    assert ssjoin(*join, "--dedup") == "name,town\noak,Hull\noak,St Ives\n"
    ssjoin(*join, "--dedup", "-o", "out/")
    assert set(contents("out").values()) == {b"name\noak\n"}
    assert ssjoin("in", "--count") == "3\n"
