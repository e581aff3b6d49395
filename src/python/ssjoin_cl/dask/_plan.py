"""Cuts the records into parts by set size, and finds the pairs of parts that can hold a match."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._library import native
from ._settings import Integers, Settings

_PART_BYTES = 1 << 30
_PARTS_FOR_SMALL_INPUTS = 16


class Census(NamedTuple):
    """What the planner knows of one partition. Empty records are not counted."""

    nbytes: int
    sizes: Integers  # the set sizes that occur, rising
    counts: Integers  # how many records have each


class Part(NamedTuple):
    """A run of each partition's non-empty records in size order, from the last part's stop."""

    smallest: int
    largest: int
    stops: Integers


def default_parts(censuses: Sequence[Census]) -> int:
    """Tasks may grow with the square of this number, so a large input gets few, large parts."""
    needed = -(-sum(census.nbytes for census in censuses) // _PART_BYTES)
    return max(needed, min(len(censuses), _PARTS_FOR_SMALL_INPUTS))


def cut_parts(censuses: Sequence[Census], wanted: int) -> list[Part]:
    """Orders all records by size and then position, and cuts them into runs of as many tokens.

    A cell is the records of one size in one partition. A cut may fall inside a cell, so the parts
    are even also when every set has the same size.
    """
    owners = np.repeat(np.arange(len(censuses)), [len(census.sizes) for census in censuses])
    sizes = np.concatenate([census.sizes for census in censuses])
    counts = np.concatenate([census.counts for census in censuses])
    order = np.argsort(sizes, kind="stable")
    owners, sizes, counts = owners[order], sizes[order], counts[order]
    tokens = sizes * counts
    tokens_before = np.cumsum(tokens) - tokens
    total = int(tokens.sum())

    parts = []
    taken = np.zeros_like(counts)
    for number in range(1, wanted + 1):
        reached = np.clip(-((tokens_before - total * number // wanted) // sizes), 0, counts)
        cells = np.flatnonzero(reached > taken)
        if len(cells):
            stops = np.bincount(owners, reached, len(censuses)).astype(np.int64)
            parts.append(Part(int(sizes[cells[0]]), int(sizes[cells[-1]]), stops))
            taken = reached
    return parts


def find_units(
    task: Settings, left: Sequence[Part], right: Sequence[Part] | None
) -> list[tuple[int, int]]:
    """The pairs of parts that the size bounds do not rule out; in a self-join, each once."""
    query = task.bind_empty()
    units = []
    for i, part in enumerate(left):
        smallest = native.query_size_bounds(query.handle, part.smallest)[0]
        least, largest = native.query_size_bounds(query.handle, part.largest)
        if least > largest:
            continue
        units += [
            (i, j)
            for j, other in enumerate(left if right is None else right)
            if other.largest >= smallest and other.smallest <= largest
            if right is not None or i <= j
        ]
    return units
