import contextlib
import gzip
import os
import pty
import re
import time
from pathlib import Path

import pytest


def on_terminal(ssjoin, *args, streams=("stdout", "stderr"), meanwhile=None):
    """What a terminal is sent by a run that succeeds."""
    screen, device = pty.openpty()
    shown = b""
    with ssjoin.start(*args, env={"TERM": "xterm"}, **dict.fromkeys(streams, device)) as process:
        os.close(device)
        if meanwhile:
            meanwhile()
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    return shown.decode().replace("\r\n", "\n")


def test_a_summary_names_the_device_unless_quiet(ssjoin, twins):
    shown = on_terminal(ssjoin, "twins.txt", "--dedup", "-o", "out")
    summary = r"3 records, 2 rows kept, 1 duplicate removed "
    summary += r"\(largest cluster: 2 records, the first of them record 1\)"
    device = re.search(summary + r"; [\d.]+ s on (.+)\n\Z", shown)[1]
    assert device in ssjoin("--list-devices")
    assert on_terminal(ssjoin, "twins.txt", "--quiet") == twins


def test_the_summary_counts_the_pairs_with_stats(ssjoin, twins):
    shown = on_terminal(ssjoin, "twins.txt", "--dedup", "-o", "out", "--stats")
    assert "3 records, 1 pair, 2 rows kept" in shown


@pytest.mark.parametrize(
    ("line", "hints"),
    [
        ("oak elm", True),
        ("oak elm --one-to-one --count", True),
        ("oak elm --unmatched", True),
        ("oak elm --top 1 --all-left", True),
        ("oak --top 1", True),
        ("oak", False),
        ("oak elm -t 0.8", False),
        ("oak oak --unmatched", False),
        ("oak oak --top 1 --all-left", False),
    ],
)
def test_finding_nothing_at_the_default_threshold_gets_a_hint(ssjoin, line, hints):
    Path("oak").write_text("oak\n")
    Path("elm").write_text("elm\n")
    shown = on_terminal(ssjoin, *line.split())
    assert ("--link" in shown, "--top K -t 0" in shown) == (hints, hints)


def test_a_slow_join_draws_a_bar_and_erases_it(ssjoin):
    Path("in").write_text("oak\n" * 2500)
    os.mkfifo("out")

    def read_slowly():
        with open("out", "rb") as out:
            out.read(1)
            time.sleep(0.3)
            while out.read(1 << 20):
                pass

    shown = on_terminal(ssjoin, "in", "-o", "out", meanwhile=read_slowly)
    assert re.search(r"\[[#-]{24}\] +\d+%[^\n]*\r\x1b\[K2,500 records, 3,123,750 pairs; ", shown)
    assert re.search(r"%  [\d.]+ of 10\.0 kB  \d+ s left", shown)


def test_slow_shards_draw_a_bar_while_they_are_read(ssjoin):
    Path("in").mkdir()
    blank = gzip.compress(b'{"text": "", "other": "%s"}\n' % (b"x" * 1000) * 20_000)
    for i in range(40):
        Path(f"in/{i}.jsonl.gz").write_bytes(blank)
    shown = on_terminal(ssjoin, "in", "--column", "text", "--count", "--max-memory", "64M")
    assert re.search(r"%  [\d.]+ of [\d.]+ MB  \d+ s left  read", shown)


@pytest.mark.parametrize(
    "options",
    [
        "--text",
        "--text --output-format csv",
        "--text --output-format jsonl",
        "--dedup",
        "--histogram",
    ],
)
def test_escapes_do_not_reach_a_terminal(ssjoin, options):
    Path("in").write_text("oak\x1b]0;x\x07\x9b\n" * 2)
    shown = on_terminal(ssjoin, "in", *options.split(), streams=["stdout"])
    assert "oak" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_escapes_do_not_reach_a_message(ssjoin):
    Path("in.csv").write_text("a\x1b[2J,b\n")
    assert "'a\\x1b[2J'" in ssjoin.fails(2, "in.csv")
