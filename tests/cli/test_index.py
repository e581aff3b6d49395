"""--save-index, --add-to-index and --index, and the file that they share."""

import fcntl
import lzma
import os
import random
import resource
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

STORED = ("--column", "name", "--id", "id", "--show", "town")
HEADER = 48


def table(path, first, count):
    chance = random.Random(first)
    words = [
        "oak",
        "elm",
        "ash",
        "café",
        "birch",
        "mill",
        "north",
        "green",
        "lodge",
        "hall",
        "park",
        "école",
    ]
    rows = [
        f"r{i},{' '.join(chance.sample(words, chance.randrange(5)))},{chance.choice('AB')}\n"
        for i in range(first, first + count)
    ]
    Path(path).write_text("id,name,town\n" + "".join(rows))
    return rows


def records(ssjoin, path="ix"):
    return int(ssjoin("--index-info", path).split()[1])


@pytest.fixture
def saved(ssjoin):
    """Makes ix of a.csv and b.csv, which are all.csv, and q.csv."""
    table("a.csv", 0, 200)
    Path("all.csv").write_text(Path("a.csv").read_text() + "".join(table("b.csv", 200, 100)))
    table("q.csv", 900, 40)
    assert ssjoin("a.csv", *STORED, "--save-index", "ix") == ""
    assert ssjoin("b.csv", "--add-to-index", "ix") == ""


@pytest.mark.parametrize(
    "question",
    [
        "-t 0.6 --text --show town",
        "-t 0.5 --measure dice --top 2 --all-left --output-format jsonl",
        "-t 0 --top 1",
        "-t 0.5 --one-to-one",
        "-t 0.7 --unmatched",
        "-t 0.5 --count",
        "-t 0.5 --histogram",
        "--max-edits 2 --require town:edits:0",
        "-t 0.6 --shard 2/3 --count",
    ],
)
def test_a_search_prints_what_a_fresh_join_does(ssjoin, saved, question):
    expected = ssjoin("q.csv", "all.csv", *STORED[:4], *question.split())
    os.remove("all.csv")
    assert expected.strip() not in ("", "0")
    for narrow in "123":
        env = {"SSJOIN_CL_TUNE": f"narrow={narrow}"}
        assert (
            ssjoin("q.csv", "--index", "ix", "--id", "id", *question.split(), env=env) == expected
        )


def test_the_index_knows_its_settings(ssjoin):
    table("a.csv", 0, 100)
    table("q.csv", 900, 40)
    settings = [
        "--column",
        "name",
        "--block",
        "town",
        "--tokens",
        "words",
        "--shingle",
        "2",
        "--keep",
        "case",
        "--multiset",
    ]
    ssjoin("a.csv", *settings, "--save-index", "ix")
    expected = ssjoin("q.csv", "a.csv", *settings, "-t", "0.3")
    assert expected
    assert ssjoin("q.csv", "--index", "ix", "-t", "0.3") == expected
    assert ssjoin("q.csv", "--index", "ix", *settings, "-t", "0.3") == expected
    info = dict(line.split("\t") for line in ssjoin("--index-info", "ix").splitlines())
    assert info.pop("unicode").count(".") == 2
    assert info == {
        "records": "100",
        "bytes": str(os.path.getsize("ix")),
        "tokens": "words",
        "shingle": "2",
        "multiset": "yes",
        "keep": "case",
        "column": "name",
        "block": "town",
    }


@pytest.mark.parametrize(
    "line",
    [
        "--qgram 2 --index",
        "--tokens words --index",
        "--keep case --index",
        "--fold names --add-to-index",
        "--block town --index",
        "--show name --add-to-index",
    ],
)
def test_a_contradiction_is_refused_by_name(ssjoin, saved, line):
    message = ssjoin.fails(2, "q.csv", *line.split(), "ix")
    assert line.split()[0] in message and "contradicts the index ix" in message
    assert records(ssjoin) == 300


def test_dedup_with_an_index_is_that_of_the_unmatched(ssjoin, saved):
    table("q.csv", 900, 300)
    ssjoin("q.csv", "--index", "ix", "--unmatched", "-o", "new.csv")
    expected = ssjoin("new.csv", "--column", "name", "--dedup").splitlines()
    assert 1 < len(expected) < len(Path("new.csv").read_text().splitlines())
    daily = ("q.csv", "--index", "ix", "--dedup", "--add-to-index", "ix")
    assert "No space left" in ssjoin.fails(1, *daily, "-o", "/dev/full")
    assert records(ssjoin) == 300
    assert ssjoin(*daily).splitlines() == expected
    assert records(ssjoin) == 300 + len(expected) - 1


def test_an_index_larger_than_the_host_and_the_device(ssjoin):
    chance = random.Random(1)
    lines = [chance.randbytes(40).hex() + "\n" for _ in range(100_000)]
    Path("a.txt").write_text("".join(lines))
    Path("q.txt").write_text("".join(lines[::40_000]))
    tight = ("--max-memory", "4M", "--max-device-memory", "8M")
    ssjoin("a.txt", "--save-index", "ix", *tight)
    ssjoin("q.txt", "--add-to-index", "ix", *tight)
    pairs = [(1, 1), (1, 100_001), (2, 40_001), (2, 100_002), (3, 80_001), (3, 100_003)]
    expected = "".join(f"{left}\t{right}\t1.000000\n" for left, right in pairs)
    assert ssjoin("q.txt", "--index", "ix", *tight) == expected


def test_the_first_format_opens_whole(ssjoin, root):
    """The fixture is what users have stored. Never write it again."""
    shutil.copy(root / "tests/cli/fixtures/format-1.ssjoin", "ix")
    Path("q.csv").write_text("name,town\ncafe muller,Köln\nIBM,Armonk\nLodz Mill,Łódź\n,Köln\n")
    search = ("q.csv", "--index", "ix", "--text", "--show", "note")
    expected = (
        "1\tA1\t1.000000\tcafe muller\tCafé Müller\tfirst\n"
        "2\tA2\t1.000000\tIBM\tI.B.M.\t\n"
        "3\tB1\t1.000000\tLodz Mill\tŁódź Mill\tadded, later\n"
    )
    for narrow in "123":
        assert ssjoin(*search, env={"SSJOIN_CL_TUNE": f"narrow={narrow}"}) == expected
    Path("more.csv").write_text("code,name,town,note\nC1,IBM,armonk,new\n")
    ssjoin("more.csv", "--add-to-index", "ix")
    assert "2\tC1\t1.000000\tIBM\tIBM\tnew\n" in ssjoin(*search)
    assert records(ssjoin) == 5


def crc64(data):
    """xz ends each block with it."""
    packed = lzma.compress(data, check=lzma.CHECK_CRC64)
    index_size = (struct.unpack("<I", packed[-8:-4])[0] + 1) * 4
    return packed[-20 - index_size : -12 - index_size]


def sealed(data):
    """With the checks that docs/index.md describes, after a change to the manifest."""
    segments, settings = struct.unpack("<II", data[-16:-8])
    data = data[:-8] + crc64(data[-24 - settings - 48 * segments : -8])
    head = data[:24] + crc64(data[HEADER:]) + data[32:40]
    return head + crc64(head) + data[HEADER:]


def test_sketches_of_another_release_are_made_again(ssjoin, saved):
    search = ("q.csv", "--index", "ix", "-t", "0.6")
    expected, whole = ssjoin(*search), Path("ix").read_bytes()
    assert sealed(whole) == whole
    Path("ix").write_bytes(sealed(whole[:-24] + bytes(8) + whole[-16:]))
    assert ssjoin(*search) == expected
    ssjoin("q.csv", "--add-to-index", "ix")
    assert Path("ix").read_bytes()[-24:-12] == whole[-24:-16] + struct.pack("<I", 1)


def test_a_bad_file_is_refused_with_its_cause(ssjoin, saved):
    whole = Path("ix").read_bytes()
    cases = [(b"", "empty"), (b"id,name\n1,oak\n" * 9, "not an index")]
    cases += [(whole[:size], "cut off") for size in (5, 20, HEADER, 999, len(whole) - 1)]
    cases += [(whole[:8] + b"\3" + whole[9:], "format 3, from a newer release")]
    for at in [*range(12, 140, 3), *range(140, len(whole), 211)]:
        cases += [(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :], "damaged")]
    for i, (data, cause) in enumerate(cases):
        Path("bad").write_bytes(data)
        assert cause in ssjoin.fails(1, "--index-info", "bad")
        if i < 9:
            assert cause in ssjoin.fails(1, "q.csv", "--add-to-index", "bad")
            assert Path("bad").read_bytes() == data


@pytest.mark.parametrize("verb", ["--add-to-index", "--save-index"])
def test_a_full_disk_leaves_the_old_index(ssjoin, saved, verb):
    table("big.csv", 1000, 60_000)
    old = Path("ix").read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

    message = ssjoin.fails(1, "big.csv", *STORED, verb, "ix", "--force", preexec_fn=limit)
    assert "cannot write the index" in message and "too large" in message
    assert Path("ix").read_bytes() == old
    assert sorted(os.listdir()) == ["a.csv", "all.csv", "b.csv", "big.csv", "ix", "q.csv"]


def test_what_a_killed_writer_left_is_ignored_and_then_replaced(ssjoin, saved):
    """The header is written last, so any start of the new bytes may follow the old file."""
    old = Path("ix").read_bytes()
    ssjoin("q.csv", "--add-to-index", "ix")
    new = Path("ix").read_bytes()
    assert new[HEADER : len(old)] == old[HEADER:]
    for tail in (new[len(old) :][:9], new[len(old) :], new):
        Path("ix").write_bytes(old + tail)
        assert records(ssjoin) == 300
        ssjoin("q.csv", "--add-to-index", "ix")
        assert Path("ix").read_bytes() == new


def test_writers_at_once_lose_nothing_and_readers_see_whole_additions(ssjoin, saved):
    writers = [ssjoin.start("-", "--format", "csv", "--add-to-index", "ix") for _ in range(4)]
    for i, writer in enumerate(writers):
        rows = "".join(f"w{i}-{k},unlike any {i * 1111},A\n" for k in range(1000))
        writer.stdin.write(f"id,name,town\n{rows}".encode())
    for writer in writers:
        writer.stdin.close()
    while any(writer.poll() is None for writer in writers):
        assert records(ssjoin) % 1000 == 300
    assert [writer.wait() for writer in writers] == [0] * 4
    Path("q.txt").write_text("".join(f"unlike any {i * 1111}\n" for i in range(4)))
    found = ssjoin("q.txt", "--index", "ix", "-t", "1").splitlines()
    assert found == [f"{i + 1}\tw{i}-{k}\t1.000000" for i in range(4) for k in range(1000)]


def test_a_writer_waits_for_a_byte_that_no_reader_needs(ssjoin, saved):
    """On SMB, locks are mandatory."""
    with open("ix", "r+b") as other:
        fcntl.flock(other, fcntl.LOCK_SH)
        fcntl.lockf(other, fcntl.LOCK_SH, 1 << 40)
        fcntl.lockf(other, fcntl.LOCK_EX, 1, 1 << 62)
        writer = ssjoin.start("q.csv", "--add-to-index", "ix")
        with pytest.raises(subprocess.TimeoutExpired):
            writer.wait(1)
        fcntl.lockf(other, fcntl.LOCK_UN, 1, 1 << 62)
        assert (writer.wait(60), records(ssjoin)) == (0, 340)


def test_a_writer_does_not_add_to_an_index_that_was_replaced(ssjoin, saved):
    writer = ssjoin.start("-", "--format", "csv", "--add-to-index", "ix", stdout=subprocess.PIPE)
    writer.stdin.write(b"id,name,town\n" + b"x,oak,A\n" * 100_000)  # it has loaded, to read this
    ssjoin("q.csv", "--column", "name", "--save-index", "ix", "--force")
    assert b"replaced by another" in writer.communicate()[1]
    assert (writer.returncode, records(ssjoin)) == (1, 40)


def test_no_input_is_written_over(ssjoin, saved):
    assert "also an input" in ssjoin.fails(2, "a.csv", *STORED, "--save-index", "a.csv")
    assert "also the index" in ssjoin.fails(2, "q.csv", "--index", "ix", "-o", "ix")
    assert records(ssjoin) == 300
