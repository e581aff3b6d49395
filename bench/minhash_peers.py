#!/usr/bin/env python3
"""Sets the exact pairs of a corpus against those of rensa's MinHash: time, recall and precision.

Both see the same shingles of five folded words. rensa's time leaves out making them, which Python
does slowly; ours is the whole process, from the file.
"""

import argparse
import json
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from harness.folding import split_words
from harness.process import exit_with, run

WORDS = 5
BATCH = 1000
SETTINGS = [(128, 8), (128, 16), (256, 32)]  # permutations and bands

Pairs = set[tuple[int, int]]


def shingles(text: str) -> list[str]:
    words = split_words(text)
    count = max(len(words) - WORDS + 1, 1) if words else 0
    return [" ".join(words[i : i + WORDS]) for i in range(count)]


def read_batches(path: Path, column: str) -> Iterator[list[list[str]]]:
    with path.open("rb") as lines:
        while batch := [shingles(json.loads(line)[column]) for line in islice(lines, BATCH)]:
            yield batch


class Peer:
    def __init__(self, permutations: int, bands: int) -> None:
        self.permutations, self.bands = permutations, bands
        self.hashes: list[Any] = []
        self.filled: list[bool] = []
        self.seconds = 0.0

    def add(self, batch: list[list[str]]) -> None:
        start = time.perf_counter()
        self.hashes += import_module("rensa").RMinHash.from_token_sets(batch, self.permutations, 1)
        self.seconds += time.perf_counter() - start
        self.filled += map(bool, batch)

    def search(self, threshold: float) -> dict[str, Pairs]:
        start = time.perf_counter()
        hashes = self.hashes
        index = import_module("rensa").RMinHashLSH(threshold, self.permutations, self.bands)
        index.insert_many(hashes)
        banded = {
            (i, j)
            for i, partners in enumerate(index.query_all(hashes))
            for j in partners
            if i < j and self.filled[i]
        }
        estimated = {(i, j) for i, j in banded if hashes[i].jaccard(hashes[j]) >= threshold}
        self.seconds += time.perf_counter() - start
        return {"share a band": banded, "and reach the threshold by estimate": estimated}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", type=Path, help="JSON Lines")
    add("--column", default="text", help="default: %(default)s")
    add("-t", "--threshold", default="0.8", help="default: %(default)s")
    add("--command", default="build/src/cli/ssjoin-cl", help="default: %(default)s")
    args = parser.parse_args()
    command = [args.command, args.file, "--column", args.column, "-t", args.threshold, "--stats"]
    command += ["--tokens", "words", "--shingle", str(WORDS)]
    run(command)  # builds the kernels
    done = run(command)
    rows = map(str.split, done.stdout.splitlines())
    exact = {(int(left) - 1, int(right) - 1) for left, right, _ in rows}
    device = json.loads(done.stderr.splitlines()[-1])["device"]
    print(f"{len(exact):,} exact pairs in {done.wall_ms / 1000:.1f} s", end=" ")
    print(f"and {done.peak_bytes >> 20:,} MiB, on {device}")

    peers = [Peer(*setting) for setting in SETTINGS]
    start = time.perf_counter()
    for batch in read_batches(args.file, args.column):
        for peer in peers:
            peer.add(batch)
    shingling = time.perf_counter() - start - sum(peer.seconds for peer in peers)
    print(f"Reading and shingling in Python: {shingling:.1f} s\n")
    print("| permutations | bands | pairs that | s | recall | precision |\n" + "|---" * 6 + "|")
    for peer in peers:
        for how, found in peer.search(float(args.threshold)).items():
            true = len(found & exact)
            print(
                f"| {peer.permutations} | {peer.bands} | {how} | {peer.seconds:.1f} "
                f"| {true / max(len(exact), 1):.1%} | {true / max(len(found), 1):.1%} |"
            )
    return 0


if __name__ == "__main__":
    exit_with(main)
