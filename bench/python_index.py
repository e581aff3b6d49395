#!/usr/bin/env python3
"""Times an index: lookups and changes from Python, whole runs of the command, and the file's size.

The last hundredth of the file's lines is held out, to be added. A query is an indexed line with one
character left out, so nearly every query has a match. Answers are compared with a fresh join's.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import pyarrow as pa
import pyarrow.csv

import ssjoin_cl
from harness.machine import core_count
from harness.process import BenchError, exit_with, run

THRESHOLD = 0.7
QUERIES = 1000
ALONE = 100  # queries that the slower searches and the command get, and changes that are timed
SMALL = 100_000  # records in the index that opening is compared with
LEAST_LINES = 101 * 3 * ALONE  # three kinds of lookup each follow ALONE additions
STEPS = 100
WARM_UP = 40  # an index decides in its first searches what to keep on the device
PARTS = ["lookups", "batches", "changes", "additions", "opening", "command"]


@dataclass
class Figure:
    what: str
    value: float
    unit: str = "ms"
    same: bool | None = None


def once_ms(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def steady_ms(calls: Sequence[Callable[[], object]], warm_up: int = 3) -> float:
    for _ in range(warm_up):
        calls[0]()
    return median(map(once_ms, calls))


def read_lines(path: Path) -> Any:
    return pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=["line"]),
        pyarrow.csv.ParseOptions(delimiter="\x01", quote_char=False),
        pyarrow.csv.ConvertOptions(column_types={"line": pa.large_string()}),
    )["line"].combine_chunks()


def make_queries(records: Any) -> list[str]:
    chance = random.Random(1)
    lines = records.take(chance.choices(range(len(records)), k=QUERIES)).to_pylist()
    cuts = [chance.randrange(len(line)) for line in lines]
    return [line[:cut] + line[cut + 1 :] for line, cut in zip(lines, cuts, strict=True)]


def one_by_one_ms(index: ssjoin_cl.Index, queries: list[str], **how: Any) -> float:
    return steady_ms([partial(index.search, [query], **how) for query in queries[:ALONE]], WARM_UP)


def spread(what: str, times: list[float], same: bool | None = None) -> Iterator[Figure]:
    yield Figure(f"{what}: median", median(times), same=same)
    yield Figure(f"{what}: 99th percentile", quantiles(times, n=100, method="inclusive")[-1])


def lookups(records: Any, more: Any, queries: list[str], device: int | None) -> Iterator[Figure]:
    """Single answers are compared with those of a batch, which takes another path."""
    index = ssjoin_cl.Index.build(records, device=device)
    added = iter(more.to_pylist())
    questions: dict[str, dict[str, Any]] = {
        "top 1": {"threshold": THRESHOLD, "top": 1},
        "TF-IDF top 10": {"measure": "tfidf", "top": 10, "threshold": 0},
        "2 edits": {"max_edits": 2},
    }
    for name, how in questions.items():
        calls = [partial(index.search, [query], **how) for query in queries]
        calls = calls if name == "top 1" else calls[:ALONE]
        alone = pa.concat_tables(call() for call in calls[:WARM_UP])
        times = list(map(once_ms, calls))
        same = alone["right"].equals(index.search(queries[:WARM_UP], **how)["right"])
        yield from spread(f"1 query, {name}", times, same)
        times = []
        for call, line in zip(calls[:ALONE], added, strict=False):
            index.add([line])
            times.append(once_ms(call))
        yield from spread(f"1 query, {name}, after an addition", times)


def batches(records: Any, queries: list[str], device: int | None) -> Iterator[Figure]:
    index = ssjoin_cl.Index.build(records, device=device)
    best: dict[str, Any] = {"threshold": THRESHOLD, "top": 1}
    fresh = partial(ssjoin_cl.join, queries, records, device=device, **best)
    batch = partial(index.search, queries, **best)
    # The check comes last: just after a whole join, uploads wait in NVIDIA's driver.
    ms = steady_ms([batch] * 9)
    yield Figure(f"{QUERIES:,} queries, top 1", ms, same=batch().equals(fresh()))
    yield Figure("the same as a fresh join", median(map(once_ms, [fresh] * 3)))
    nearest = partial(index.search, queries, measure="tfidf", top=10, threshold=0)
    first = nearest()  # a whole join, since the postings are not yet built
    ms = steady_ms([nearest] * 3, 1)
    yield Figure(f"{QUERIES:,} queries, TF-IDF top 10", ms, same=nearest().equals(first))


def changes(records: Any, queries: list[str], device: int | None) -> Iterator[Figure]:
    """Each is saved to the file, which takes two waits for the disk."""
    count = len(records)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "saved")
        table = pa.table({"id": pa.array(range(count)), "line": records})
        ssjoin_cl.Index.build(table, column="line", id="id", device=device).save(path)
        index = ssjoin_cl.Index.load(path, device=device)

        def saved_ms(change: Callable[..., object], *data: object, **how: Any) -> float:
            return once_ms(partial(change, *data, **how)) + once_ms(partial(index.save, path))

        def row(number: int, line: str) -> Any:
            return pa.table({"id": [number], "line": [line]})

        some = list(zip(random.Random(2).sample(range(count), ALONE), queries, strict=False))
        yield from spread("adding 1", [saved_ms(index.add, row(count + n, q)) for n, q in some])
        times = [saved_ms(index.add, row(n, q), replace=True) for n, q in some]
        yield from spread("replacing 1", times)
        times = [saved_ms(index.remove, [n]) for n, _ in some]
        yield from spread("removing 1", times, len(ssjoin_cl.Index.load(path)) == count)
        with Path(folder, "other").open("wb", buffering=0) as other:

            def sync() -> None:
                other.write(bytes(1000))
                os.fsync(other.fileno())

            yield Figure("of which the disk's two waits", 2 * steady_ms([sync] * ALONE))
        yield Figure("compacting", once_ms(index.compact))


def opening(program: list[str], records: Any, device: int | None) -> Iterator[Figure]:
    """The two sizes take turns, so that both meet the same noise."""
    with tempfile.TemporaryDirectory() as folder:
        times: dict[Path, list[float]] = {}
        for name, some in (("small", records[:SMALL]), ("large", records)):
            ssjoin_cl.Index.build(some, device=device).save(Path(folder, name))
            times[Path(folder, name)] = []
        asked = Path(folder, "asked")
        for query in make_queries(records[:SMALL])[:21]:
            asked.write_text(query + "\n", encoding="utf-8")
            for path, own in times.items():
                own.append(run([*program, asked, "--index", path, "-t", "0.9"]).wall_ms)
        small, large = map(median, times.values())
        yield Figure("--index, 1 query at 0.9", large)
        yield Figure(f"the same in {SMALL:,} records", small)


def additions(records: Any, more: Any, queries: list[str], device: int | None) -> Iterator[Figure]:
    build = partial(ssjoin_cl.Index.build, device=device)
    build(more)  # builds the kernels
    build_ms = median(map(once_ms, [partial(build, records)] * 3))
    yield Figure("building", build_ms)
    whole = build(records)
    before_ms = one_by_one_ms(whole, queries, threshold=THRESHOLD)
    expected = whole.search(queries, threshold=THRESHOLD)
    add_ms = median(map(once_ms, [partial(whole.add, more)] * 5))
    yield Figure("adding 1%", add_ms / build_ms, "of building")
    del whole

    step = len(records) // (2 * STEPS)
    start = len(records) - STEPS * step
    grown = build(records[:start])
    for at in range(start, len(records), step):
        grown.add(records[at : at + step])
    ratio = one_by_one_ms(grown, queries, threshold=THRESHOLD) / before_ms
    same = grown.search(queries, threshold=THRESHOLD).equals(expected)
    yield Figure(f"1 query after {STEPS} additions", ratio, "of that in one build", same)


def command(program: list[str], records: Any, more: Any, queries: list[str]) -> Iterator[Figure]:
    def whole_ms(*arguments: str | Path) -> tuple[float, str]:
        runs = [run([*program, *arguments]) for _ in range(6)][1:]
        return median(done.wall_ms for done in runs), runs[0].stdout

    with tempfile.TemporaryDirectory() as folder:
        old, new, asked, saved = (Path(folder, name) for name in ("old", "new", "asked", "saved"))
        texts = {old: records.to_pylist(), new: more.to_pylist(), asked: queries[:ALONE]}
        for path, lines in texts.items():
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        save_ms, _ = whole_ms(old, "--save-index", saved)
        yield Figure("--save-index", save_ms)
        yield Figure("the file", saved.stat().st_size / old.stat().st_size, "of the text")
        ms, found = whole_ms(asked, "--index", saved, "-t", str(THRESHOLD))
        fresh_ms, expected = whole_ms(asked, old, "-t", str(THRESHOLD))
        yield Figure(f"--index, {ALONE} queries", ms, same=found == expected)
        yield Figure("the same as a fresh join", fresh_ms)
        yield Figure("--add-to-index, 1%", whole_ms(new, "--add-to-index", saved, "--force")[0])


def postgres(where: str, records: Any, queries: list[str], device: int | None) -> Iterator[Figure]:
    """Its floats would drop pairs on the threshold, so it is given a little less."""
    build = partial(ssjoin_cl.Index.build, records, tokens="pg_trgm", device=device)
    index = build()
    yield Figure("pg_trgm tokens: building", once_ms(build))
    yield Figure("pg_trgm tokens: 1 query", one_by_one_ms(index, queries, threshold=THRESHOLD))
    ours = index.search(queries[:ALONE], threshold=THRESHOLD)
    expected = set(zip(ours["left"].to_pylist(), ours["right"].to_pylist(), strict=True))
    with import_module("psycopg").connect(where) as database:
        sql = database.execute
        sql("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        sql(f"SET pg_trgm.similarity_threshold = {THRESHOLD - 1e-6}")
        sql("SET maintenance_work_mem = '1GB'; SET work_mem = '256MB'; SET temp_buffers = '2GB'")
        sql("CREATE TEMPORARY TABLE records (id integer, line text)")
        with database.cursor().copy("COPY records FROM STDIN") as copy:
            for row in enumerate(records.to_pylist()):
                copy.write_row(row)
        gin = "CREATE INDEX ON records USING gin (line gin_trgm_ops); ANALYZE records"
        yield Figure("PostgreSQL: building", once_ms(partial(sql, gin)))
        found: set[tuple[int, int]] = set()

        def look_up(i: int) -> None:
            rows = sql("SELECT id FROM records WHERE line %% %s", [queries[i]])
            found.update((i, right) for (right,) in rows)

        times = [once_ms(partial(look_up, i)) for i in range(ALONE)]
        yield from spread("PostgreSQL: 1 query", times, found == expected)
        adding = [partial(sql, "INSERT INTO records VALUES (-1, %s)", [each]) for each in queries]
        yield Figure("PostgreSQL: adding 1, with no wait for the disk", steady_ms(adding[:ALONE]))
        database.rollback()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", type=Path, help="UTF-8 text, one record a line")
    add("--parts", nargs="*", choices=PARTS, default=PARTS)
    add("--command", default="build/src/cli/ssjoin-cl", help="default: %(default)s")
    add("--postgres", metavar="URL", help="also time pg_trgm in this database; needs psycopg")
    add("-d", "--device", type=int, help="default: the best GPU, else the CPU")
    add("--json", type=Path, help="also write the results to this file")
    return parser.parse_args()


def measure(args: argparse.Namespace, records: Any, more: Any) -> Iterator[Figure]:
    queries = make_queries(records)
    if "lookups" in args.parts:
        yield from lookups(records, more, queries, args.device)
    if "batches" in args.parts:
        yield from batches(records, queries, args.device)
    if "changes" in args.parts:
        yield from changes(records, queries, args.device)
    if "additions" in args.parts:
        yield from additions(records, more, queries, args.device)
    program = [args.command] + ([] if args.device is None else ["--device", str(args.device)])
    if "opening" in args.parts:
        yield from opening(program, records, args.device)
    if "command" in args.parts:
        yield from command(program, records, more, queries)
    if args.postgres:
        yield from postgres(args.postgres, records, queries, args.device)


def main() -> int:
    args = parse_arguments()
    lines = read_lines(args.file)
    count = len(lines) * 100 // 101
    if len(lines) < LEAST_LINES:
        raise BenchError(
            f"{args.file} has {len(lines):,} lines, and {LEAST_LINES:,} are needed, "
            "since only a hundredth is held out to be added"
        )
    stats: dict[str, Any] = {}
    ssjoin_cl.join(lines[:2], device=args.device, stats=stats)
    print(f"{count:,} records on {stats['device']}; cores: {core_count()}\n")
    print("| what | figure | answers |\n|---|---|---|", flush=True)
    results = []
    for row in measure(args, lines[:count], lines[count:]):
        results.append(row)
        verdict = {None: "", True: "same", False: "DIFFER"}[row.same]
        print(f"| {row.what} | {row.value:,.2f} {row.unit} | {verdict} |", flush=True)
    if args.json:
        figures = list(map(asdict, results))
        document = {"device": stats["device"], "records": count, "figures": figures}
        args.json.write_text(json.dumps(document, indent=1) + "\n")
    return int(any(row.same is False for row in results))


if __name__ == "__main__":
    exit_with(main)
