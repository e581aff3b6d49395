"""Pairs each row of the growth suite with the same run on ten times the lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import cells, modes
from .results import Row
from .targets import SHORTEST_MS


@dataclass(frozen=True)
class Growth:
    small: Row
    large: Row

    @property
    def time(self) -> float:
        return self.large.join / max(self.small.join, SHORTEST_MS)

    @property
    def output(self) -> float:
        """Of the pairs, where those are counted, and else of the rows."""
        small, large = (
            row.answer["rows"] if row.pairs is None else row.pairs
            for row in (self.small, self.large)
        )
        return large / max(small, 1)

    @property
    def is_steep(self) -> bool:
        return self.time > cells.MOST_GROWTH >= self.output


def _sizeless(row: Row) -> tuple[str, ...]:
    """A generated name is its source, its size and perhaps a seed."""
    return (*row.series, row.threshold, re.sub(r"-[0-9]+[kM]?(?=(-seed[0-9]+)?$)", "", row.data))


def growths(rows: list[Row]) -> Iterator[Growth]:
    names = {mode.name for mode in modes.GROWTH}
    timed = {
        (_sizeless(row), row.generated_lines): row
        for row in rows
        if row.mode in names and not row.error
    }
    for (key, lines), small in timed.items():
        if large := timed.get((key, cells.GROWTH * lines)):
            yield Growth(small, large)
