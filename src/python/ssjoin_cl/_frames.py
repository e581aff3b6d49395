"""One view of every kind of input in memory: a table for a query, and a choice of its rows.

pandas, Polars and NumPy are optional, so they are recognised without being imported.
"""

import sys
from collections.abc import Iterable, Mapping, Set
from itertools import compress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._objects import to_arrow
from ._paths.tables import take_column
from ._query import About, Kind, Query, Table


class Frame:
    """A lone column: a list, an array or a series. Subclasses are tables."""

    def __init__(self, data: Any, name: str) -> None:
        self.data = data
        self.name = name

    def table(self, query: Query, side: int) -> Table:
        kind = Kind.LINES if isinstance(self.data, list | tuple) else Kind.SERIES
        values = to_arrow(self.data, self.name)
        if pa.types.is_floating(values.type) and values.null_count == len(values):
            values = pa.nulls(len(values))  # pandas' type for nothing; token sets must fit it too
        return Table(pa.table([values], [""]), About(self.name, kind))

    def take(self, keep: pa.BooleanArray) -> Any:
        """These rows, as the kind of thing that the caller gave."""
        data = self.data
        if isinstance(data, list | tuple):
            taken = list(compress(data, keep.to_pylist()))
            return taken if isinstance(data, list) else tuple(taken)
        if _is(data, "polars", "DataFrame", "Series"):
            return data.filter(sys.modules["polars"].from_arrow(keep))
        rows = pc.indices_nonzero(keep).cast(pa.int64())
        if isinstance(data, pa.Array | pa.ChunkedArray):
            return take_column(data, rows)
        if isinstance(data, pa.Table | pa.RecordBatch):
            columns = [take_column(column, rows) for column in data.columns]
            return type(data).from_arrays(columns, schema=data.schema)
        return data.take(rows.to_numpy())


class _Table(Frame):
    def table(self, query: Query, side: int) -> Table:
        """The columns that the query does not read are left null."""
        names = column_names(self.data)
        columns = [
            to_arrow(self._column(i), f"{self.name}, column {names[i]!r}")
            if is_used
            else pa.nulls(len(self.data))
            for i, is_used in enumerate(query.project(side, names))
        ]
        return Table(pa.table(columns, list(map(str, names))), About(self.name, Kind.TABLE))

    def _column(self, number: int) -> Any:
        if isinstance(self.data, pa.Table | pa.RecordBatch):
            return self.data.column(number)
        if _is(self.data, "pandas", "DataFrame"):
            return self.data.iloc[:, number]
        return self.data[column_names(self.data)[number]]


def column_names(table: Any) -> list[Any]:
    if isinstance(table, pa.Table | pa.RecordBatch):
        return list(table.column_names)
    return list(table.dtype.names if _is(table, "numpy", "ndarray") else table.columns)


def _is(data: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(data, tuple(getattr(loaded, c) for c in classes))


def open_frame(data: Any, name: str) -> Frame:
    """For data in memory."""
    if isinstance(data, Frame):
        return data
    if isinstance(data, pa.Table | pa.RecordBatch):
        return _Table(data, name)
    if _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame"):
        return _Table(data, name)
    if _is(data, "numpy", "ndarray"):
        if data.ndim != 1:
            raise TypeError(f"{name}: a NumPy array must have one dimension, not {data.ndim}")
        return _Table(data, name) if data.dtype.names else Frame(data, name)
    if isinstance(data, list | tuple | pa.Array | pa.ChunkedArray) or _is(data, "polars", "Series"):
        return Frame(data, name)
    if _is(data, "pandas", "Series", "Index") or _is(
        data, "pandas.api.extensions", "ExtensionArray"
    ):
        return Frame(data, name)
    return _open_foreign(data, name)


def _open_foreign(data: Any, name: str) -> Frame:
    if hasattr(type(data), "__dask_graph__"):
        raise TypeError(f"{name}: use ssjoin_cl.dask for a Dask collection")
    if _is(data, "polars", "LazyFrame"):
        raise TypeError(f"{name}: call collect() on a LazyFrame first")
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        rows = pa.chunked_array(data) if hasattr(data, "__arrow_c_stream__") else pa.array(data)
        if pa.types.is_struct(rows.type):
            return _Table(pa.Table.from_arrays(rows.flatten(), [f.name for f in rows.type]), name)
        return Frame(rows, name)
    if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping | Set):
        return Frame(list(data), name)
    raise TypeError(
        f"{name}: expected a list, a column, a data frame or the path of a file, "
        f"not {type(data).__name__}"
    )
