#!/usr/bin/env python3
"""Times the edit-distance joins of ssjoin-cl against rapidfuzz and symscan, and compares the pairs.

All get the same folded text: the lines of a file that are ASCII and not empty. rapidfuzz compares a
sample of the rows with all others, and its time is scaled up, for a self-join to half the matrix.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from harness.folding import padded
from harness.machine import core_count
from harness.process import run

QUERIES = 10_000
ROWS_PER_CORE = 64  # in one call of rapidfuzz, so that each of its threads fills its vectors
THRESHOLD = 0.8
JOBS = {
    "1-edit": ["--max-edits", "1"],
    "2-edits": ["--max-edits", "2"],
    "0.8": ["--measure", "levenshtein", "-t", str(THRESHOLD)],
    "top-1": ["--measure", "levenshtein", "--top", "1", "-t", "0"],
}
EDITS = {"1-edit": 1, "2-edits": 2}


@dataclass
class Comparison:
    data: str
    job: str
    device: str
    rows: int
    join_ms: float
    process_ms: float
    peer: str
    peer_ms: float
    same: bool


def pair_keys(left: Any, right: Any) -> Any:
    return np.sort(np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right))


def run_ours(command: list[str], output: Path, repeats: int) -> tuple[dict[str, Any], float, Any]:
    """The median run's statistics, the median wall time, and the rows from 0."""
    runs = [run([*command, "--stats", "-o", output]) for _ in range(repeats + 1)][1:]
    stats = sorted(
        (json.loads(r.stderr.splitlines()[-1]) for r in runs), key=lambda s: s["join_ms"]
    )
    rows = np.fromfile(output, sep=" ").reshape(stats[0]["rows"], -1)
    rows[:, :2] -= 1
    return stats[len(stats) // 2], median(r.wall_ms for r in runs), rows


def run_symscan(texts: list[str], edits: int, rows: Any) -> tuple[float, bool]:
    search = import_module("symscan").get_neighbors_within
    search(texts[:100], edits)  # starts its threads
    start = time.perf_counter()
    left, right, _ = search(texts, edits)
    ms = 1000 * (time.perf_counter() - start)
    return ms, np.array_equal(pair_keys(left, right), pair_keys(*rows[:, :2].astype(np.int64).T))


def compare_rows(job: str, queries: list[str], texts: list[str]) -> Any:
    levenshtein = import_module("rapidfuzz.distance").Levenshtein
    how = {"scorer": levenshtein.normalized_similarity}
    if job in EDITS:
        how = {"scorer": levenshtein.distance, "score_cutoff": EDITS[job], "dtype": np.uint8}
    elif job != "top-1":
        how["score_cutoff"] = THRESHOLD - 1e-6  # its floats would drop pairs on the threshold
    return import_module("rapidfuzz.process").cdist(queries, texts, workers=-1, **how)


def agrees(job: str, chosen: list[int], matrix: Any, rows: Any) -> bool:
    left, right = rows[:, :2].astype(np.int64).T
    if job == "top-1":
        best = np.zeros(QUERIES)
        best[left] = rows[:, 2]
        return bool(np.allclose(best[chosen], matrix.max(axis=1), rtol=0, atol=1e-6))
    places, partners = np.nonzero(matrix <= EDITS[job] if job in EDITS else matrix)
    queries = np.array(chosen)[places]
    theirs = np.unique(pair_keys(queries[queries != partners], partners[queries != partners]))
    sampled = np.isin(left, chosen) | np.isin(right, chosen)
    return np.array_equal(theirs, pair_keys(left[sampled], right[sampled]))


def run_rapidfuzz(
    job: str, queries: list[str], texts: list[str], rows: Any, seconds: float
) -> tuple[float, bool]:
    order = random.Random(1).sample(range(len(queries)), len(queries))
    step = ROWS_PER_CORE * core_count()
    spent, done, same = 0.0, 0, True
    while done < len(order) and (spent < seconds or not done):
        chosen = order[done : done + step]
        start = time.perf_counter()
        matrix = compare_rows(job, [queries[i] for i in chosen], texts)
        spent += time.perf_counter() - start
        same = same and (done > 0 or agrees(job, chosen, matrix, rows))
        done += len(chosen)
    return 1000 * spent / done * len(queries) / (2 if queries is texts else 1), same


def compare(name: str, texts: list[str], job: str, args: argparse.Namespace) -> list[Comparison]:
    sides = [texts]
    if job == "top-1":  # the queries are held out, or each would find itself
        drawn = random.Random(1).sample(texts, len(texts))
        count = min(QUERIES, len(texts) // 2)
        sides = [drawn[:count], drawn[count:]]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{i}.txt") for i in range(len(sides))]
        for file, side in zip(files, sides, strict=True):
            file.write_text("".join(f"{text}\n" for text in side), encoding="ascii")
        device = [] if args.device is None else ["--device", args.device]
        command = [args.command, *map(str, files), *JOBS[job], *device]
        stats, wall, rows = run_ours(command, Path(folder, "pairs.tsv"), args.repeats)
    peers = {}
    if find_spec("rapidfuzz"):
        peers["rapidfuzz"] = run_rapidfuzz(job, sides[0], sides[-1], rows, args.sample_seconds)
    if job in EDITS and find_spec("symscan"):
        peers["symscan"] = run_symscan(texts, EDITS[job], rows)
    ours = (name, job, stats["device"], stats["rows"], stats["join_ms"], wall)
    return [Comparison(*ours, peer, *found) for peer, found in peers.items()]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", type=Path, help="UTF-8 text, one record a line")
    add("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    add("--command", default="build/src/cli/ssjoin-cl", help="default: %(default)s")
    add("-d", "--device", help="default: the best GPU, else the CPU")
    add("--repeats", type=int, default=5, help="of our runs (default: %(default)s)")
    add("--sample-seconds", type=float, default=2, help="for rapidfuzz (default: %(default)s)")
    add("--json", type=Path, help="also write the results to this file")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    if not (find_spec("rapidfuzz") or find_spec("symscan")):
        sys.exit("The peers are missing: pip install rapidfuzz symscan")
    lines = args.file.read_text(encoding="utf-8").split("\n")
    texts = [text for line in lines if line.isascii() and (text := padded(line).strip())]
    print(f"{len(texts):,} lines of {args.file.stem}; cores: {core_count()}\n")
    print("| job | device | rows | join, ms | process, ms | peer | ms | times the join | pairs |")
    print("|---" * 9 + "|", flush=True)
    results = []
    for job in args.jobs:
        for row in compare(args.file.stem, texts, job, args):
            results.append(row)
            print(
                f"| {row.job} | {row.device} | {row.rows:,} | {row.join_ms:,.1f} "
                f"| {row.process_ms:,.0f} | {row.peer} | {row.peer_ms:,.0f} "
                f"| {row.peer_ms / row.join_ms:,.2f} | {'same' if row.same else 'DIFFER'} |",
                flush=True,
            )
    if args.json:
        document = {"cores": core_count(), "peers": list(map(asdict, results))}
        args.json.write_text(json.dumps(document, indent=1) + "\n")
    return int(not all(row.same for row in results))


if __name__ == "__main__":
    sys.exit(main())
