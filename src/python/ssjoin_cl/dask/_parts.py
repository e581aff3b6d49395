"""One input on the cluster: its partitions as they came, and regrouped into parts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from distributed import Client, Future

from .._columns import common_schema
from .._records import Selection
from . import _plan, _tasks
from ._exchange import exchange, mail_rows, open_rows
from ._plan import Integers
from ._settings import Settings
from ._sources import submit

LARGE = -2  # in place of a group, for a component that is too large for one


def groups_of(measured: pa.Table, members: list[pa.Table], first: int) -> Integers:
    """Each record's group, or -1."""
    groups = np.full(len(measured), -1)
    for table in members:
        groups[table["position"].to_numpy() - first] = table["group"].to_numpy()
    return groups


def only_large(measured: pa.Table, groups: Integers) -> pa.Table:
    sizes = np.where(groups == LARGE, measured["size"].to_numpy(), 0)
    return measured.set_column(measured.column_names.index("size"), "size", [sizes])


def parts_of(measured: pa.Table, stops: Integers) -> Integers:
    """Each record's part, or -1, given where each part stops among those by size."""
    sizes = measured["size"].to_numpy()
    by_size = np.argsort(sizes, kind="stable")[np.count_nonzero(sizes == 0) :]
    parts = np.full(len(sizes), -1)
    parts[by_size] = np.searchsorted(stops, np.arange(len(by_size)), "right")
    return parts


def mail_records(measured: pa.Table, positions: range, receivers: Integers) -> Any:
    return mail_rows(_tasks.placed_records(measured, positions), receivers)


def receive_part(received: Any, schema: pa.Schema) -> pa.Table:
    pieces = sorted(open_rows(received), key=lambda piece: piece["position"][0].as_py())
    return _tasks.assemble_part(pieces, schema)


class Input:
    """Creating one reads the input, and waits for the sizes of its sets."""

    def __init__(
        self,
        client: Client,
        partitions: list[Future[Any]],
        side: str,
        selection: Selection,
        task: Settings,
    ) -> None:
        self._client = client
        self.partitions = partitions
        self.measured = [
            submit(client, _tasks.measure, partition, f"{side}, partition {i}", selection, task)
            for i, partition in enumerate(self.partitions)
        ]
        self.censuses = self._take_censuses()
        # The position of each partition's first record, and then the number of records.
        self.offsets = [0, *accumulate(census.rows for census in self.censuses)]
        self.schema = common_schema([census.schema for census in self.censuses])

    def _each(self, function: Any, *arguments: Sequence[Any]) -> list[Future[Any]]:
        """Calls it with each measured partition, and its share of each argument."""
        shares = zip(self.measured, *arguments, strict=True)
        return [submit(self._client, function, *each) for each in shares]

    def _take_censuses(self) -> list[_plan.Census]:
        return list(self._client.gather(self._each(_tasks.take_census)))

    def _regroup(self, receivers: Sequence[Future[Any]], count: int) -> list[Future[Any]]:
        sent = self._each(mail_records, self.ranges(), receivers)
        received = exchange(self._client, sent, count)
        return [submit(self._client, receive_part, each, self.schema) for each in received]

    def take_groups(
        self, members: Sequence[Future[Any]], first: int, count: int
    ) -> list[Future[Any]]:
        """A part for each group. From then on, all records but those of LARGE count as empty."""
        groups = self._each(groups_of, members, [first + each.start for each in self.ranges()])
        parts = self._regroup(groups, count)
        self.measured = self._each(only_large, groups)
        self.censuses = self._take_censuses()
        return parts

    def take_parts(self, plan: Sequence[_plan.Part]) -> list[Future[Any]]:
        if not plan:
            return []
        stops = np.array([part.stops for part in plan]).T
        return self._regroup(self._each(parts_of, list(stops)), len(plan))

    def tokens(self) -> int:
        return sum(int(census.sizes @ census.counts) for census in self.censuses)

    def gather(self, partitions: slice = slice(None)) -> Future[Any]:
        """All the records of these partitions as one part, the empty ones too."""
        chosen = zip(self.measured[partitions], self.ranges()[partitions], strict=True)
        pieces = [submit(self._client, _tasks.placed_records, *each) for each in chosen]
        return submit(self._client, _tasks.assemble_part, pieces, self.schema)

    def ranges(self) -> list[range]:
        """The positions in each partition."""
        return list(map(range, self.offsets, self.offsets[1:]))
