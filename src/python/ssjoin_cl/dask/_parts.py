"""One input on the cluster: its partitions as they came, and regrouped into parts by set size."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

import numpy as np
from distributed import Client, Future

from .._columns import common_schema
from .._records import Selection
from . import _plan, _tasks
from ._settings import Settings
from ._sources import submit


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
        censuses = [submit(client, _tasks.take_census, each) for each in self.measured]
        self.censuses: list[_plan.Census] = client.gather(censuses)
        # The position of each partition's first record, and then the number of records.
        self.offsets = [0, *accumulate(census.rows for census in self.censuses)]
        self.schema = common_schema([census.schema for census in self.censuses])

    def plan(self, parts: int) -> list[_plan.Part]:
        return _plan.cut_parts(self.censuses, parts or _plan.default_parts(self.censuses))

    def assemble(self, part: _plan.Part) -> Future[Any]:
        """Each piece is cut where its partition lies, so that only the piece travels."""
        pieces = [
            submit(
                self._client,
                _tasks.cut_piece,
                self.measured[i],
                range(part.starts[i], part.stops[i]),
                self.offsets[i],
            )
            for i in np.flatnonzero(part.stops > part.starts)
        ]
        return submit(self._client, _tasks.assemble_part, pieces, self.schema)

    def gather(self, partitions: slice = slice(None)) -> Future[Any]:
        """All the records of these partitions as one part, the empty ones too."""
        chosen = zip(self.measured[partitions], self.ranges()[partitions], strict=True)
        pieces = [submit(self._client, _tasks.whole_piece, *each) for each in chosen]
        return submit(self._client, _tasks.assemble_part, pieces, self.schema)

    def ranges(self) -> list[range]:
        """The positions in each partition."""
        return list(map(range, self.offsets, self.offsets[1:]))
