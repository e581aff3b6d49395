"""One input on the cluster: its partitions as they came, and regrouped into parts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, repeat
from typing import Any

import numpy as np
import pyarrow as pa
from distributed import Client, Future

from .._query import About
from . import _plan, _records
from ._exchange import exchange, mail_rows, open_rows
from ._settings import POSITION, Integers, Settings, positions
from ._sources import submit

LARGE = -2  # in place of a group, for a component that is too large for one


def groups_of(members: list[pa.Table], rows: range, first: int) -> Integers:
    """Each record's group, or -1."""
    groups = np.full(len(rows), -1)
    for table in members:
        groups[positions(table) - first - rows.start] = table["group"].to_numpy()
    return groups


def only_large(sizes: Integers, groups: Integers) -> Integers:
    return np.where(groups == LARGE, sizes, 0)


def parts_of(sizes: Integers, stops: Integers) -> Integers:
    """Each record's part, or -1, given where each part stops among those by size."""
    by_size = np.argsort(sizes, kind="stable")[np.count_nonzero(sizes == 0) :]
    parts = np.full(len(sizes), -1)
    parts[by_size] = np.searchsorted(stops, np.arange(len(by_size)), "right")
    return parts


def receive_part(received: Any, schema: pa.Schema) -> pa.Table:
    pieces = sorted(open_rows(received), key=lambda piece: piece[POSITION][0].as_py())
    empty = schema.append(pa.field(POSITION, pa.int64())).empty_table()
    return pa.concat_tables([empty, *pieces]).combine_chunks()


class Input:
    """Creating one reads the input. Its other methods come after `measure`."""

    def __init__(
        self, client: Client, task: Settings, side: int, name: str, partitions: list[Future[Any]]
    ) -> None:
        self._client, self._side = client, side
        names = (f"{name}, partition {i}" for i in range(len(partitions)))
        read = self.each(_records.read, repeat(task), repeat(side), partitions, names)
        outlines = list(client.gather(self.each(_records.outline, read)))
        # The position of each partition's first record, and then the number of records.
        self.offsets = [0, *accumulate(each.rows for each in outlines)]
        self.schema = _records.shared_schema(outlines)
        self.placed = self.each(_records.place, read, repeat(self.schema), self.offsets)
        self.abouts = [each.about for each in outlines]
        self.about = _whole(name, self.abouts, self.offsets, with_files=task.has("origin"))

    def each(self, function: Any, *arguments: Any) -> list[Future[Any]]:
        """Like `map`."""
        return [submit(self._client, function, *share) for share in zip(*arguments, strict=False)]

    def measure(self, task: Settings) -> None:
        """Waits for the sizes of its sets."""
        tasks, sides = repeat(task), repeat(self._side)
        self._set_sizes(self.each(_records.measure, tasks, sides, self.placed, self.abouts))

    def _set_sizes(self, sizes: list[Future[Any]]) -> None:
        self._sizes = sizes
        censuses = self.each(_records.take_census, self.placed, sizes)
        self.censuses: list[_plan.Census] = list(self._client.gather(censuses))

    def _regroup(self, receivers: Sequence[Future[Any]], count: int) -> list[Future[Any]]:
        received = exchange(self._client, self.each(mail_rows, self.placed, receivers), count)
        return self.each(receive_part, received, repeat(self.schema))

    def take_groups(
        self, members: Sequence[Future[Any]], first: int, count: int
    ) -> list[Future[Any]]:
        """A part for each group. From then on, all records but those of LARGE count as empty."""
        groups = self.each(groups_of, members, self.ranges(), repeat(first))
        parts = self._regroup(groups, count)
        self._set_sizes(self.each(only_large, self._sizes, groups))
        return parts

    def take_parts(self, plan: Sequence[_plan.Part]) -> list[Future[Any]]:
        if not plan:
            return []
        stops = np.array([part.stops for part in plan]).T
        return self._regroup(self.each(parts_of, self._sizes, stops), len(plan))

    def tokens(self) -> int:
        return sum(int(census.sizes @ census.counts) for census in self.censuses)

    def ranges(self) -> list[range]:
        """The positions in each partition."""
        return list(map(range, self.offsets, self.offsets[1:]))


def _whole(name: str, abouts: list[About], offsets: list[int], with_files: bool) -> About:
    """Every task is told this, and an input may have very many files."""
    starts: dict[str, int] = {}
    for about, first in zip(abouts if with_files else (), offsets, strict=False):
        for file in about.files:  # at most one, which may go on in the next partition
            starts.setdefault(file, first)
    kind = min(about.kind for about in abouts)
    ends = [*starts.values(), offsets[-1]]
    return abouts[0]._replace(
        name=name, kind=kind, files=[*starts], file_starts=ends, positions=None
    )
