#!/usr/bin/env python3
"""Times the DuckDB extension against the Python call, and against DuckDB's own cross join.

Each file has one record a line. Both sides of a comparison end with their whole result in memory.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import duckdb
import pyarrow as pa

import ssjoin_cl
import ssjoin_cl.duckdb
from harness.folding import padded
from harness.machine import core_count

NAMES = 20_000
CROSS_JOIN = """SELECT a.id, b.id FROM t a, t b
    WHERE a.id % {} = 0 AND a.id < b.id AND levenshtein(a.text, b.text) <= 1 ORDER BY ALL"""


def timed(call: Callable[[], pa.Table]) -> tuple[float, pa.Table]:
    start = time.perf_counter()
    rows = call()
    return time.perf_counter() - start, rows


def store(connection: Any, texts: list[str]) -> pa.Table:
    table = pa.table({"id": range(len(texts)), "text": pa.array(texts, pa.large_string())})
    connection.execute("DROP TABLE IF EXISTS t")
    connection.from_arrow(table).create("t")
    return table


def report(job: str, ours: float, other: str, theirs: float, results: list[pa.Table]) -> bool:
    same = len({str([each.to_pylist() for each in rows.columns[:2]]) for rows in results}) == 1
    print(
        f"| {job} | {len(results[0]):,} | {ours:.3f} | {other} | {theirs:.3f} "
        f"| {ours / theirs:.3g} | {'same' if same else 'DIFFER'} |",
        flush=True,
    )
    return same


def against_python(connection: Any, texts: list[str], args: argparse.Namespace) -> bool:
    table = store(connection, texts)
    calls = {
        "pairs('t', columns := 'text', id := 'id')": lambda: ssjoin_cl.join(
            table, column="text", id="id"
        ),
        "dedup('t', columns := 'text')": lambda: ssjoin_cl.dedup(table, column="text"),
    }
    same = True
    for macro, call in calls.items():
        runs = [  # in turns, so that both meet the same noise
            (timed(lambda m=macro: pa.table(connection.sql(f"FROM ssjoin.{m}"))), timed(call))  # type: ignore[misc]
            for _ in range(args.repeats + 1)
        ][1:]
        ours, theirs = (median(seconds for seconds, _ in side) for side in zip(*runs, strict=True))
        job = f"{macro.split('(')[0]}, {len(texts):,} rows"
        same &= report(job, ours, "Python", theirs, [rows for _, rows in runs[0]])
    return same


def against_cross_join(connection: Any, lines: list[str], args: argparse.Namespace) -> bool:
    """Both get folded ASCII, since DuckDB's levenshtein counts bytes."""
    texts = [text for line in lines if line.isascii() and (text := padded(line).strip())]
    store(connection, random.Random(1).sample(texts, min(NAMES, len(texts))))
    macro = "FROM ssjoin.pairs('t', columns := 'text', id := 'id', max_edits := 1, na := [])"
    runs = [timed(lambda: pa.table(connection.sql(macro))) for _ in range(args.repeats + 1)][1:]
    theirs, pairs = timed(lambda: pa.table(connection.sql(CROSS_JOIN.format(args.one_in))))
    job = f"one edit, {min(NAMES, len(texts)):,} names"
    ours = runs[0][1].filter([left % args.one_in == 0 for left in runs[0][1][0].to_pylist()])
    other = "cross join" + ", scaled" * (args.one_in > 1)
    return report(job, median(s for s, _ in runs), other, theirs * args.one_in, [ours, pairs])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--titles", type=Path, help="to join and deduplicate at 0.8")
    parser.add_argument("--names", type=Path, help=f"of which {NAMES:,} are joined at one edit")
    parser.add_argument("--repeats", type=int, default=5, help="default: %(default)s")
    parser.add_argument("--one-in", type=int, default=1, help="the cross join's share of left rows")
    args = parser.parse_args()
    connection = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": core_count()})
    ssjoin_cl.duckdb.load(connection)
    device = next(each.name for each in ssjoin_cl.devices() if each.is_default)
    print(f"DuckDB {duckdb.__version__}; {device}; cores: {core_count()}\n")
    print("| job | result's rows | SQL, s | beside | s | ratio | rows |\n" + "|---" * 7 + "|")
    agreed = [
        compare(connection, file.read_text(encoding="utf-8").split("\n")[:-1], args)
        for compare, file in ((against_python, args.titles), (against_cross_join, args.names))
        if file
    ]
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
