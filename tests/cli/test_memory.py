import gzip
import json
import os
import random
from pathlib import Path

import pytest

MIB = 1 << 20


def peak_while_waiting(process, fifo):
    """The peak resident size of a process that has got as far as opening `fifo`."""
    with open(fifo, "w") as file:
        status = Path(f"/proc/{process.pid}/status").read_text()
        file.write('{"text": "x"}\n')
    assert process.wait(timeout=300) == 1
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


@pytest.mark.parametrize("input_name", ["large.jsonl.gz", "shards"])
def test_reading_stays_within_the_budget(ssjoin, input_name):
    """Without a driver, whose memory would hide the command's."""
    row = json.dumps({"text": "many words " * 20}) + "\n"
    Path("small.jsonl").write_text(row)
    piece = gzip.compress(row.encode() * 4000, 1)
    Path("large.jsonl.gz").write_bytes(piece * 80)  # 75 MB
    os.mkdir("shards")
    for i in range(41):
        Path(f"shards/{i}.jsonl.gz").write_bytes(piece * (40 if i == 7 else 1))
    os.mkfifo("right.jsonl")
    os.mkdir("none")
    env = {"OCL_ICD_VENDORS": os.path.abspath("none"), "OCL_ICD_FILENAMES": ""}
    env["ASAN_OPTIONS"] = "quarantine_size_mb=0"  # or a sanitizer would keep what is freed
    small, large = (
        peak_while_waiting(
            ssjoin.start(left, "right.jsonl", "--max-memory", "16M", env=env), "right.jsonl"
        )
        for left in ("small.jsonl", input_name)
    )
    assert large - small < 16 * MIB


def test_spilled_input_gives_the_same_bytes_and_leaves_no_file(ssjoin):
    words = random.Random(1)
    names = [" ".join(f"é{words.getrandbits(30)}" for _ in range(8)) for _ in range(15000)]
    table = "id,name\n" + "".join(f"r{i},{name}\n" for i, name in enumerate(names + names[:500]))
    packed = gzip.compress(table.encode("utf-16"), 1)
    os.mkdir("scratch")
    join = ("-", "--column", "name", "--tokens", "words", "--max-memory", "8M")
    options = {"input": packed, "env": {"TMPDIR": os.path.abspath("scratch")}}
    pairs = "".join(f"r{i}\tr{i + 15000}\t1.000000\n" for i in range(500))
    assert ssjoin(*join, "--id", "id", **options) == pairs
    clean = table[: table.index("r15000,")].encode("utf-16")
    assert ssjoin.run(*join, "--dedup", **options).stdout == clean
    assert os.listdir("scratch") == []
    said = ssjoin.fails(1, *join, input=packed, env={"TMPDIR": "/nowhere"})
    assert "temporary file in /nowhere" in said


def test_a_pipe_that_outgrows_the_budget_is_read_whole(ssjoin):
    words = random.Random(2)
    lines = [" ".join(f"w{words.getrandbits(40)}" for _ in range(20)) for _ in range(20000)]
    text = "".join(line + "\n" for line in lines)  # 5 MB
    piped = (text + text[: text.index(lines[300])]).encode()
    kept = ssjoin.run("-", "--tokens", "words", "--dedup", "--max-memory", "4M", input=piped)
    assert kept.stdout == text.encode()


def test_lists_that_threads_share_lose_no_record(ssjoin):
    """Enough connected records for several chunks, in strata of sizes."""
    chance, count = random.Random(3), 70000
    sets = [chance.sample(range(1 << 30), 10 + i % 20) for i in range(count)]
    lines = [" ".join(map(str, tokens)) for tokens in sets + [tokens[1:] for tokens in sets]]
    Path("sets.txt").write_text("\n".join(lines) + "\n")
    env = {"SSJOIN_CL_TUNE": "fingerprints=2,spool=8000000"}
    done = ssjoin.run("sets.txt", "--tokens", "ints", "-t", "0.9", "--stats", env=env)
    assert json.loads(done.stderr.splitlines()[-1])["components"]["strata"] > 1
    pairs = [tuple(map(int, line.split()[:2])) for line in done.stdout.splitlines()]
    assert pairs == [(i + 1, i + 1 + count) for i in range(count)]
