#!/usr/bin/env python3
"""Times a peer's search for each row's nearest rows on a sample of them, and scales the time up.

Prints one JSON object, which also has the best scores of some of the sampled rows.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from harness.machine import core_count

# A timed call on some rows. It returns an untimed one: the (row, score) matches of the nth of them.
Matches = Callable[[int], list[tuple[int, float]]]
Search = Callable[[Sequence[int]], Matches]

FIRST_SAMPLE = 64
MOST_GROWTH = 16  # from one sample to the next
MOST_ROWS_TO_CHECK = 1000
TORCH_BATCH = 2048


def sparse_dot_topn(matrix: Any, top: int) -> Search:
    multiply = import_module("sparse_dot_topn").sp_matmul_topn
    postings = matrix.T.tocsr()

    def search(rows: Sequence[int]) -> Matches:
        found = multiply(matrix[rows], postings, top, n_threads=core_count())
        return lambda n: list(zip(found[n].indices.tolist(), found[n].data.tolist(), strict=True))

    return search


def pytorch(matrix: Any, top: int, device: str = "cuda") -> Search:
    """Sparse times dense, then topk."""
    torch = import_module("torch")
    records, tokens = matrix.shape
    batch = min(TORCH_BATCH, (2**31 - 1) // max(records, tokens))  # cuSPARSE counts in 32 bits
    if device == "cuda":
        if not torch.cuda.is_available():
            sys.exit("PyTorch finds no CUDA card")
        # The queries, the scores and their transpose, and as much again to spare.
        batch = min(batch, torch.cuda.mem_get_info()[0] // (8 * (tokens + 2 * records)))

    def uploaded(part: Any) -> Any:
        arrays = map(torch.from_numpy, (part.indptr, part.indices, part.data))
        return torch.sparse_csr_tensor(*arrays, size=part.shape).to(device)

    matrix.sort_indices()
    everything = uploaded(matrix)

    def best(rows: Sequence[int]) -> Any:
        queries = uploaded(matrix[rows]).to_dense().T.contiguous()
        return (everything @ queries).T.contiguous().topk(min(top, records))

    def search(rows: Sequence[int]) -> Matches:
        found = [best(rows[i : i + batch]) for i in range(0, len(rows), batch)]
        scores, others = (torch.cat(parts).cpu() for parts in zip(*found, strict=True))
        return lambda n: list(zip(others[n].tolist(), scores[n].tolist(), strict=True))

    return search


PEERS: dict[str, Callable[[Any, int], Search]] = {
    "sparse_dot_topn": sparse_dot_topn,
    "torch": pytorch,
}


def timed(search: Search, rows: Sequence[int]) -> tuple[float, Matches]:
    start = time.perf_counter()
    matches = search(rows)
    return time.perf_counter() - start, matches


def estimate(search: Search, rows: Sequence[int], seconds: float) -> tuple[float, int, Matches]:
    """The seconds for all `rows`, how many of the first they were scaled from, and their matches.

    Samples grow until one takes about `seconds`. What a call costs for one row is not scaled up.
    """
    fixed = min(timed(search, rows[:1])[0] for _ in range(2))
    count = min(FIRST_SAMPLE, len(rows))
    while True:
        taken, matches = timed(search, rows[:count])
        if count == len(rows):
            return taken, count, matches
        growing = taken - fixed
        if growing >= seconds / 2:
            return fixed + growing * (len(rows) - 1) / (count - 1), count, matches
        count = min(len(rows), round(count * seconds / max(growing, seconds / MOST_GROWTH)))


def measure(search: Search, records: int, top: int, seconds: float) -> dict[str, Any]:
    """`search` finds `top` + 1 matches, since a row finds itself too."""
    rows = np.random.default_rng(1).permutation(records).tolist()
    total, count, matches = estimate(search, rows, seconds)
    scores = {
        row + 1: sorted((score for other, score in matches(n) if other != row), reverse=True)[:top]
        for n, row in enumerate(rows[: min(count, MOST_ROWS_TO_CHECK)])
    }
    return {"join_ms": 1000 * total, "sampled": count, "records": records, "scores": scores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("matrix", type=Path, help="from tfidf_matrix.py")
    parser.add_argument("top", type=int, help="matches for each row, beside itself")
    parser.add_argument("seconds", type=float, help="about how long the sample should take")
    args = parser.parse_args()
    matrix = import_module("scipy.sparse").load_npz(args.matrix)
    search = PEERS[args.peer](matrix, args.top + 1)
    found = measure(search, matrix.shape[0], args.top, args.seconds)
    print(json.dumps(found | {"version": version(args.peer)}))


if __name__ == "__main__":
    main()
