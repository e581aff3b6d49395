#!/usr/bin/env python3
"""How right and how fast --link is under its defaults. Times are of the whole process.

    bench/link.py quality labelled.tar.xz
    bench/link.py titles --corpus titles.txt --rows 3000000
    bench/link.py people --rows 7000000
    bench/link.py splink labelled.tar.xz --python venv/bin/python

`titles` and `people` also run a tenth of the rows, to show how the time grows.
"""

import argparse
import csv
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mean

from harness.labelled import (
    WAYS,
    One,
    Rows,
    Two,
    count_pairs,
    f1,
    group_of,
    person_of,
    read_archive,
)
from harness.machine import find_programs
from harness.process import Finished, exit_with, run

Pair = tuple[str, str]


@dataclass
class Bench:
    build: Path
    folder: Path
    repeats: int

    def write(self, name: str, table: Rows) -> Path:
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
        return self.folder / name

    def link(self, *arguments: str | Path, repeats: int = 1) -> Finished:
        """The median run. The answer is left for `rows`."""
        command = [find_programs(self.build).command, *arguments, "--link", "--quiet", "--stats"]
        runs = [run([*command, "-o", self.folder / "answer"]) for _ in range(repeats)]
        return sorted(runs, key=lambda each: each.wall_ms)[repeats // 2]

    def rows(self) -> Iterator[Pair]:
        with (self.folder / "answer").open(encoding="utf-8") as file:
            for line in file:
                left, right, *_ = line.rstrip("\n").split("\t")
                yield left, right


def score_two(bench: Bench, two: Two) -> tuple[float, float, float]:
    """F1, or with no true pair the share that is linked; the expected and the true false links."""
    done = bench.link(bench.write("l.csv", two.left), bench.write("r.csv", two.right), "--id=1")
    links = set(bench.rows())
    hits = len(links & two.truth)
    score = f1(hits, len(links), len(two.truth)) if two.truth else len(links) / (len(two.left) - 1)
    return score, json.loads(done.stderr)["false_links"], len(links) - hits


def score_one(bench: Bench, one: One) -> tuple[float]:
    bench.link(bench.write("table.csv", one.table), "--id=1", "--clusters")
    return (one.pair_f1(bench.rows()),)


def quality(bench: Bench, arguments: argparse.Namespace) -> None:
    archive = list(read_archive(arguments.archive))
    print("way\ttables\tF1, or % linked\texpected false\tfalse")
    for way in "whole", "sparse", "strangers", "single":
        groups: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        for tables in archive:
            if isinstance(tables, One) and way == "single":
                groups[tables.name].append(score_one(bench, tables))
            elif isinstance(tables, Two) and way != "single":
                groups[group_of(tables.name)].append(score_two(bench, tables.thinned(*WAYS[way])))
        means = {name: [mean(c) for c in zip(*s, strict=True)] for name, s in groups.items()}
        for name, (score, *counts) in means.items():
            print(way, name, f"{100 * score:.1f}", *(f"{x:.0f}" for x in counts), sep="\t")
        if means:
            print(f"{way}\tmean\t{100 * mean(row[0] for row in means.values()):.1f}", flush=True)


def print_run(what: str, done: Finished, score: float) -> None:
    stats = json.loads(done.stderr)
    print(
        f"{what}: {done.wall_ms / 1000:.2f} s, of which the link {stats['join_ms'] / 1000:.2f}; "
        f"{done.peak_bytes / 2**30:.1f} GiB; F1 {100 * score:.1f}; {stats['device']}",
        flush=True,
    )


def planted_pairs(path: Path) -> set[Pair]:
    """Of lines that are dealt to two files in turn: those that one original connects."""
    roots: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    with path.open() as file:
        for original, copy in (map(int, line.split()) for line in file):
            root = roots[copy] = roots.get(original, original)
            members.setdefault(root, [root]).append(copy)
    return {
        (str(x // 2 + 1), str(y // 2))
        for lines in members.values()
        for x in lines
        for y in lines
        if x % 2 > y % 2
    }


def titles(bench: Bench, arguments: argparse.Namespace) -> None:
    corpus = ["--corpus", arguments.corpus] if arguments.corpus else []
    whole, planted, *halves = (bench.folder / n for n in ("lines", "planted", "left", "right"))
    for rows in arguments.rows // 10, arguments.rows:
        generate = [find_programs(bench.build).generate, *corpus, "--planted", planted]
        with whole.open("wb") as file:
            run([*generate, str(2 * rows)], stdout=file)
        for first, half in enumerate(halves):
            with whole.open("rb") as lines, half.open("wb") as file:
                file.writelines(islice(lines, first, None, 2))
        done = bench.link(*halves, repeats=bench.repeats)
        links, truth = set(bench.rows()), planted_pairs(planted)
        score = f1(len(links & truth), len(links), len({left for left, _ in truth}))
        print_run(f"{rows:,} by {rows:,} titles", done, score)


def people_f1(rows: Iterable[Pair]) -> float:
    """As One.pair_f1, without holding the table."""
    both = Counter((int(person_of(record)), cluster) for record, cluster in rows)
    sizes: list[Counter[object]] = [Counter(), Counter()]
    for (person, cluster), count in both.items():
        sizes[0][cluster] += count
        sizes[1][person] += count
    return f1(count_pairs(both.values()), *(count_pairs(each.values()) for each in sizes))


def people(bench: Bench, arguments: argparse.Namespace) -> None:
    table = bench.folder / "people.csv"
    for rows in arguments.rows // 10, arguments.rows:
        generator = find_programs(bench.build).generate.with_name("ssjoin-people")
        with table.open("wb") as file:
            run([generator, str(rows), "20"], stdout=file)
        done = bench.link(table, "--id=id", "--clusters", repeats=bench.repeats)
        print_run(f"{rows:,} people", done, people_f1(bench.rows()))


def splink(bench: Bench, arguments: argparse.Namespace) -> None:
    sets = (tables for tables in read_archive(arguments.archive) if isinstance(tables, One))
    one = next(tables for tables in sets if tables.name == "historical")
    table = bench.write("table.csv", one.table)
    ours = bench.link(table, "--id=id", "--clusters", repeats=bench.repeats)
    print_run("historical", ours, one.pair_f1(bench.rows()))
    peer = [arguments.python, Path(__file__).with_name("link_splink.py"), table]
    runs = [run([*peer, bench.folder / "answer"]) for _ in range(bench.repeats)]
    theirs = sorted(runs, key=lambda each: each.wall_ms)[bench.repeats // 2]
    print(
        f"Splink {theirs.stdout.strip()}: {theirs.wall_ms / 1000:.2f} s; "
        f"F1 {100 * one.pair_f1(bench.rows()):.1f}; {theirs.wall_ms / ours.wall_ms:.1f} times ours"
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path("build"), help="as for run.py")
    parser.add_argument("--repeats", type=int, default=3, help="of a timed run; the median counts")
    jobs = parser.add_subparsers(required=True)
    for job in quality, titles, people, splink:
        own = jobs.add_parser(job.__name__)
        own.set_defaults(job=job)
        if job in (quality, splink):
            own.add_argument("archive", type=Path, help="labelled tables; see harness/labelled.py")
        else:
            own.add_argument("--rows", type=int, default=300_000)
        if job is titles:
            own.add_argument("--corpus", type=Path, help="to take words from; default: invent them")
        if job is splink:
            own.add_argument("--python", required=True, help="an interpreter that has Splink")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.job(Bench(arguments.build, Path(folder), arguments.repeats), arguments)
    return 0


if __name__ == "__main__":
    exit_with(main)
