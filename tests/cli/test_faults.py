"""Fails each of the command's requests for memory, mappings, disk blocks and threads in turn."""

import gzip
import os
from pathlib import Path

import pytest

PADDING = " " * 3_000_000  # makes the text outgrow the heap, and then a small budget


def attempt(faulty, args, fail_at):
    result = faulty.run(*args, env={"FAIL_AT": str(fail_at), "FAULT_LOG": "log"})
    requests, leaked = map(int, Path("log").read_text().split())
    assert leaked == 0, fail_at
    return result, requests


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("table.csv --column name --id id --dedup --max-memory 24M", "id,name,x\n1,é,{}\n"),
        (
            "l*.txt *.jsonl --right-column t --origin",
            "1\t1\t1.000000\tlines.txt\t1\trows.jsonl\t1\n",
        ),
        ("lines.txt rows.jsonl --right-column t", "1\t1\t1.000000\n"),
    ],
)
def test_the_answer_is_right_or_the_error_is_clear(faulty, line, expected):
    Path("table.csv").write_bytes(
        gzip.compress(f"id,name,x\n1,é,{PADDING}\n2,e,\n".encode("utf-16"))
    )
    Path("lines.txt").write_bytes(b"oak\r\nelm\n")
    Path("rows.jsonl").write_text('{"t": "oak"}')
    args = (*line.split(), "-o", "out.gz")
    _, requests = attempt(faulty, args, 0)
    assert requests >= 10
    failures = 0
    for fail_at in range(1, requests + 1):
        Path("out.gz").write_text("old")
        result, _ = attempt(faulty, args, fail_at)
        written = Path("out.gz").read_bytes()
        if result.returncode == 0:
            assert gzip.decompress(written).decode(
                "utf-16" if "--dedup" in line else "utf-8"
            ) == expected.format(PADDING)
        else:
            failures += 1
            message = result.stderr.decode().splitlines()[-1]
            assert (result.returncode, written) == (1, b"old")
            assert message.startswith("ssjoin-cl: ")
            assert "memory" in message
    assert 0 < failures < requests
    assert sorted(os.listdir()) == ["lines.txt", "log", "out.gz", "rows.jsonl", "table.csv"]
