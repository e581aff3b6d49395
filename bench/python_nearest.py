#!/usr/bin/env python3
"""Times ssjoin_cl against scikit-learn with sparse_dot_topn, from two lists of strings to each left
row's nearest right rows by TF-IDF.

The lists are drawn from a file, and share no line. Both sides tokenize inside their timed call,
but the peer is given its text already folded. The scores are compared.
"""

import argparse
import json
import random
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import ssjoin_cl
from harness.cells import NEAREST_TOP
from harness.folding import padded
from harness.machine import core_count
from harness.scores import Scores, differences
from python_peers import median_time
from tfidf_matrix import TRIGRAMS, read_lines

GOAL = 2  # times as fast


def peer(left: list[str], right: list[str]) -> Callable[[], Scores]:
    """Returns an untimed call, which puts the answer into the common form."""
    vectorizer = import_module("sklearn.feature_extraction.text").TfidfVectorizer(**TRIGRAMS)
    matrix = vectorizer.fit_transform(left + right)
    found = import_module("sparse_dot_topn").sp_matmul_topn(
        matrix[: len(left)], matrix[len(left) :].T, NEAREST_TOP, sort=True, n_threads=core_count()
    )
    return lambda: {row: found[row].data.tolist() for row in range(len(left))}


@dataclass
class Comparison:
    data: str
    rows: int  # on each side
    peer_seconds: float
    seconds: float
    differing_rows: int


def compare(name: str, texts: list[str], rows: int, device: int | None) -> Comparison:
    rows = min(rows, len(texts) // 2)
    drawn = random.Random(1).sample(texts, 2 * rows)
    left, right = drawn[:rows], drawn[rows:]
    theirs = partial(peer, list(map(padded, left)), list(map(padded, right)))
    ours = partial(
        ssjoin_cl.join, left, right, measure="tfidf", top=NEAREST_TOP, threshold=0, device=device
    )
    theirs()  # imports it
    peer_seconds, convert = median_time(theirs)
    ours()  # builds the kernels
    seconds, table = median_time(ours)
    scores: Scores = {}
    for row, score in zip(table["left"].to_pylist(), table["similarity"].to_pylist(), strict=True):
        scores.setdefault(row, []).append(score)
    return Comparison(name, rows, peer_seconds, seconds, len(differences(scores, convert())))


def describe(row: Comparison) -> str:
    ratio = row.peer_seconds / row.seconds
    return (
        f"| {row.data} | {row.rows:,} | {1000 * row.peer_seconds:.1f} | {1000 * row.seconds:.1f} "
        f"| {ratio:.1f} | {'met' if ratio >= GOAL else 'missed'} "
        f"| {f'{row.differing_rows:,} rows differ' if row.differing_rows else 'same'} |"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, help="UTF-8 text, one record a line")
    add("--rows", nargs="+", type=int, default=[2000, 5000], help="a side (default: %(default)s)")
    add("-d", "--device", type=int, help="default: the best GPU, else the CPU")
    add("--json", type=Path, help="also write the results to this file")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    if not (find_spec("sklearn") and find_spec("sparse_dot_topn")):
        sys.exit("The peer is missing: pip install scikit-learn sparse_dot_topn")
    print(f"Top {NEAREST_TOP}; cores: {core_count()}\n")
    print(f"| data | rows a side | peer, ms | ssjoin_cl, ms | times as fast | {GOAL}x | scores |")
    print("|---" * 7 + "|", flush=True)
    results = []
    for path in args.files:
        # scikit-learn would count an empty record as a document.
        texts = [line for line in read_lines(path) if padded(line)]
        for rows in args.rows:
            results.append(compare(path.stem, texts, rows, args.device))
            print(describe(results[-1]), flush=True)
    if args.json:
        document = {"cores": core_count(), "peers": list(map(asdict, results))}
        args.json.write_text(json.dumps(document, indent=1) + "\n")
    return int(any(row.differing_rows for row in results))


if __name__ == "__main__":
    sys.exit(main())
