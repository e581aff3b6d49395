"""One input on the cluster: its partitions as they came, and regrouped into parts by set size."""

from __future__ import annotations

import os
from itertools import accumulate
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pyarrow as pa
from distributed import Client, Future

from .._records import Selection
from . import _plan, _tasks


def as_given() -> Any:
    """Keeps Dask from turning every column of objects, token sets too, into strings."""
    return dask.config.set({"dataframe.convert-string": False})


def open_input(data: Any, side: str) -> Any:
    if isinstance(data, str | os.PathLike):
        with as_given():
            frame = dd.read_parquet(os.fspath(data))
            # A saved index is a column to one machine, so it can be named here too.
            return frame if frame.index.name is None else frame.reset_index()
    if not isinstance(data, dd.DataFrame | dd.Series):
        raise TypeError(
            f"{side}: expected a Dask data frame or series, or the path of a Parquet data set, "
            f"not {type(data).__name__}"
        )
    return data


def column_names(frame: Any) -> list[Any] | None:
    return list(frame.columns) if isinstance(frame, dd.DataFrame) else None


def submit(client: Client, function: Any, *arguments: Any) -> Future[Any]:
    future: Future[Any] = client.submit(function, *arguments, pure=False)
    return future


class Input:
    """Creating one reads the input, and waits for the sizes of its sets."""

    def __init__(
        self, client: Client, frame: Any, side: str, selection: Selection, task: _tasks.Settings
    ) -> None:
        self._client = client
        with as_given():
            self.partitions: list[Future[Any]] = client.compute(frame.to_delayed())
        self.measured = [
            submit(client, _tasks.measure, partition, f"{side}, partition {i}", selection, task)
            for i, partition in enumerate(self.partitions)
        ]
        censuses = [submit(client, _tasks.take_census, each) for each in self.measured]
        self._censuses: list[_plan.Census] = client.gather(censuses)
        # The position of each partition's first record, and then the number of records.
        self.offsets = [0, *accumulate(census.rows for census in self._censuses)]
        self.schema = pa.unify_schemas(
            [census.schema for census in self._censuses], promote_options="permissive"
        )

    def plan(self, parts: int) -> list[_plan.Part]:
        return _plan.cut_parts(self._censuses, parts or _plan.default_parts(self._censuses))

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

    def ranges(self) -> list[range]:
        """The positions in each partition."""
        return list(map(range, self.offsets, self.offsets[1:]))
