"""Compares some rows' best scores with a peer's. Not the partners: peers break ties anyhow."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import takewhile, zip_longest
from pathlib import Path

Scores = dict[int, list[float]]  # by left row, best first

TOLERANCE = 1e-3  # our weights are whole 256ths, and the peers' are floats


def read(output: Path, lefts: Iterable[int]) -> Scores:
    """Looks the rows up in the output of --top, which is sorted and may be too long to read."""
    with output.open("rb") as file:

        def rows_from(offset: int) -> Iterator[tuple[int, float]]:
            file.seek(max(offset - 1, 0))
            if offset:
                file.readline()
            return ((int(left), float(score)) for left, _, score in map(bytes.split, file))

        def scores(left: int) -> list[float]:
            start = bisect_left(offsets, left, key=lambda at: next(rows_from(at), (left,))[0])
            return [score for _, score in takewhile(lambda row: row[0] == left, rows_from(start))]

        offsets = range(os.fstat(file.fileno()).st_size)
        return {left: scores(left) for left in lefts}


def differences(ours: Scores, theirs: Scores) -> list[str]:
    """One line for each of their rows on which we differ. No match counts as a score of 0."""
    found = []
    for left, scores in theirs.items():
        for rank, (own, other) in enumerate(
            zip_longest(ours.get(left, []), scores, fillvalue=0), 1
        ):
            if not abs(own - other) <= TOLERANCE:
                found.append(f"match {rank} of row {left} scores {own:.4f}, not {other:.4f}")
                break
    return found
