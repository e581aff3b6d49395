#!/usr/bin/env python3
"""Times ssjoin_cl against other Python joins, from a list of strings to pairs.

Every side makes the same tokens (py_stringmatching's padded trigrams) inside its timed call, and
the answers are compared. Where a peer would need over five minutes for a file, both sides get the
same random sample of it. Peers that are not installed are reported as such. Also times `join` on
an Arrow column against the library's own join_ms.
"""

import argparse
import importlib
import importlib.util
import json
import math
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

import ssjoin_cl

Pairs = set[tuple[int, int]]
# A peer's timed call returns an untimed one, which puts its answer into a common form.
Peer = Callable[[list[str], float], Callable[[], Pairs]]

FULL_RUN_SECONDS = 300
SINGLE_RUN_SECONDS = 20
REPEATS = 5
# The peers compute bounds in floating point, and can drop pairs that sit on the threshold.
MARGIN = 1e-8


def all_pairs(module: str, texts: list[str], threshold: float) -> Callable[[], Pairs]:
    """SetSimilaritySearch, and rsetsim, which documents the same call."""
    padded = (f"##{text}$$" for text in texts)
    sets = [list({text[i : i + 3] for i in range(len(text) - 2)}) for text in padded]
    join = importlib.import_module(module).all_pairs
    found = list(join(sets, similarity_func_name="jaccard", similarity_threshold=threshold))
    return lambda: {(int(min(x, y)), int(max(x, y))) for x, y, _ in found}


def py_stringsimjoin(texts: list[str], threshold: float) -> Callable[[], Pairs]:
    """It has no self-join, so it joins the table with itself."""
    import pandas as pd
    import py_stringmatching
    import py_stringsimjoin

    table = pd.DataFrame({"id": range(len(texts)), "text": pd.Series(texts, dtype=object)})
    found = py_stringsimjoin.jaccard_join(
        *(table, table, "id", "id", "text", "text"),
        py_stringmatching.QgramTokenizer(qval=3, return_set=True),
        threshold,
        n_jobs=len(os.sched_getaffinity(0)),
        show_progress=False,
    )
    return lambda: {(x, y) for x, y in zip(found["l_id"], found["r_id"], strict=True) if x < y}


PEERS: dict[str, Peer] = {
    "rsetsim": partial(all_pairs, "rsetsim"),
    "SetSimilaritySearch": partial(all_pairs, "SetSimilaritySearch"),
    "py_stringsimjoin": py_stringsimjoin,
}


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def median_time(call: Callable[[], Any]) -> tuple[float, Any]:
    seconds, result = timed(call)
    more = [timed(call)[0] for _ in range(REPEATS - 1 if seconds < SINGLE_RUN_SECONDS else 0)]
    return statistics.median([seconds, *more]), result


def sample(texts: list[str], count: int) -> list[str]:
    return [texts[i] for i in sorted(random.Random(1).sample(range(len(texts)), count))]


def choose_count(
    run: Callable[[list[str]], object], texts: list[str], sample_seconds: float
) -> tuple[int, float]:
    """How many records to join, and the estimated seconds for all of them.

    Samples double until one takes a while. The last two give the time as a * n + b * n * n.
    """
    count = min(1000, len(texts))
    before = seconds = timed(partial(run, sample(texts, count)))[0]
    while seconds < sample_seconds / 6 and 2 * count <= len(texts):
        count *= 2
        before, seconds = seconds, timed(partial(run, sample(texts, count)))[0]
    b = min(seconds, max(0.0, 2 * seconds - 4 * before)) / count**2
    a = seconds / count - b * count
    estimate = a * len(texts) + b * len(texts) ** 2
    if estimate <= FULL_RUN_SECONDS:
        return len(texts), estimate
    fitting = 2 * sample_seconds / (a + math.sqrt(a * a + 4 * b * sample_seconds))
    return min(len(texts), int(fitting)), estimate


@dataclass
class Comparison:
    data: str
    peer: str
    records: int
    of_records: int
    estimated_full_seconds: float
    pairs: int
    peer_seconds: float
    seconds: float
    peer_missed: int
    peer_extra: int


def compare(path: Path, texts: list[str], name: str, args: argparse.Namespace) -> Comparison:
    def theirs(records: list[str]) -> Callable[[], Pairs]:
        return PEERS[name](records, args.threshold - MARGIN)

    theirs(texts[:10])  # imports it
    count, estimate = choose_count(theirs, texts, args.sample_seconds)
    chosen = sample(texts, count)
    peer_seconds, convert = median_time(partial(theirs, chosen))
    ours = partial(ssjoin_cl.join, chosen, threshold=args.threshold, device=args.device)
    ours(tokens="py_stringmatching")  # builds the kernels
    seconds, table = median_time(partial(ours, tokens="py_stringmatching"))
    pairs = set(zip(table["left"].to_pylist(), table["right"].to_pylist(), strict=True))
    found = convert()
    return Comparison(
        *(path.stem, f"{name} {version(name)}", count, len(texts), estimate, len(pairs)),
        *(peer_seconds, seconds, len(pairs - found), len(found - pairs)),
    )


def overhead(path: Path, texts: list[str], args: argparse.Namespace) -> dict[str, Any]:
    """The whole call on an Arrow string column against join_ms, with the default tokens."""
    stats: dict[str, Any] = {}
    column = pa.array(texts, pa.string())
    join = partial(
        ssjoin_cl.join, column, threshold=args.threshold, device=args.device, stats=stats
    )
    join()
    runs = [(timed(join)[0] * 1000, stats["join_ms"]) for _ in range(REPEATS)]
    call_ms, join_ms = map(statistics.median, zip(*runs, strict=True))
    return {"data": path.stem, "device": stats["device"], "call_ms": call_ms, "join_ms": join_ms}


def describe(row: Comparison) -> str:
    records = f"{row.records:,}"
    if row.records < row.of_records:
        records += f" of {row.of_records:,} (all: about {row.estimated_full_seconds:,.0f} s)"
    differ = f"peer missed {row.peer_missed}, added {row.peer_extra}"
    return (
        f"| {row.data} | {row.peer} | {records} | {row.pairs:,} | {row.peer_seconds:.2f} "
        f"| {row.seconds:.3f} | {row.peer_seconds / row.seconds:.1f} "
        f"| {differ if row.peer_missed or row.peer_extra else 'same'} |"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="UTF-8 text, one record a line")
    parser.add_argument("-t", "--threshold", type=float, default=0.8)
    parser.add_argument("-d", "--device", type=int, help="default: the best GPU, else the CPU")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument(
        "--sample-seconds",
        type=float,
        default=60,
        help="about how long a peer should take on a sample (default: %(default)s)",
    )
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    # py_stringmatching gives the empty string tokens, where here it matches nothing.
    files = {
        path: [line for line in path.read_text(encoding="utf-8").split("\n") if line]
        for path in args.files
    }
    overheads = [overhead(path, texts, args) for path, texts in files.items()]
    cores = len(os.sched_getaffinity(0))
    print(f"Threshold {args.threshold}; cores: {cores}; device: {overheads[0]['device']}\n")
    print("| data | join on Arrow, ms | join_ms | ratio |\n|---|---|---|---|")
    for each in overheads:
        ratio = each["call_ms"] / each["join_ms"]
        print(f"| {each['data']} | {each['call_ms']:.1f} | {each['join_ms']:.1f} | {ratio:.2f} |")

    missing = [name for name in args.peers if not importlib.util.find_spec(name)]
    print(f"\nPeers that are not installed: {', '.join(missing) or 'none'}\n")
    print("| data | peer | records | pairs | peer, s | ssjoin_cl, s | times as fast | answers |")
    print("|---" * 8 + "|", flush=True)
    rows = []
    for path, texts in files.items():
        for name in (name for name in args.peers if name not in missing):
            rows.append(compare(path, texts, name, args))
            print(describe(rows[-1]), flush=True)
    if args.json:
        results = {"cores": cores, "arrow": overheads, "peers": list(map(asdict, rows))}
        args.json.write_text(json.dumps(results | {"not_installed": missing}, indent=1) + "\n")
    return int(any(row.peer_missed or row.peer_extra for row in rows))


if __name__ == "__main__":
    sys.exit(main())
