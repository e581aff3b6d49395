"""Cuts the records into parts by set size, and finds the pairs of parts that can hold a match."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .. import _library
from .._options import Options

Integers = NDArray[np.int64]

_PART_BYTES = 1 << 30
_PARTS_FOR_SMALL_INPUTS = 16


class Census(NamedTuple):
    """What the planner knows of one partition. Empty records count in `rows` alone."""

    rows: int
    nbytes: int
    schema: pa.Schema
    sizes: Integers  # the set sizes that occur, rising
    counts: Integers  # how many records have each
    markers: dict[str, int]  # how many compared values look like missing ones
    warnings: list[str]  # the library's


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
    left: Sequence[Part], right: Sequence[Part] | None, options: Options
) -> list[tuple[int, int]]:
    """The pairs of parts that the size bounds do not rule out; in a self-join, each once."""
    units = []
    for i, part in enumerate(left):
        smallest = _library.size_bounds(options, part.smallest)[0]
        least, largest = _library.size_bounds(options, part.largest)
        if least > largest:
            continue
        units += [
            (i, j)
            for j, other in enumerate(left if right is None else right)
            if other.largest >= smallest and other.smallest <= largest
            if right is not None or i <= j
        ]
    return units
