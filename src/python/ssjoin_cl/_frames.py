"""One view of every kind of input: its columns' names, a column, and a choice of its rows.

pandas, Polars and NumPy are optional, so they are recognised without being imported.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import pyarrow as pa

from ._columns import widen
from ._objects import to_arrow


class Frame:
    """A lone column: a list, an array or a series. Subclasses are tables."""

    warnings: Sequence[str] = ()  # from opening it

    def __init__(self, data: Any, side: str) -> None:
        self.data = data
        self.side = side

    def names(self) -> list[Any] | None:
        return None

    def files(self) -> list[tuple[str, int]]:
        """The path and the number of rows of each file that it was read from."""
        return []

    def place(self, name: Any) -> str:
        return self.side if name is None else f"{self.side}, column {name!r}"

    def column(self, name: Any) -> pa.Array | pa.ChunkedArray:
        return to_arrow(self.data, self.side)

    def take(self, rows: pa.Array) -> Any:
        """The rows at these positions, as the kind of thing that the caller gave."""
        data = self.data
        if isinstance(data, list | tuple):
            taken = [data[row] for row in rows.to_pylist()]
            return taken if isinstance(data, list) else tuple(taken)
        if _is(data, "polars", "DataFrame", "Series"):
            return data[sys.modules["polars"].from_arrow(rows)]
        if isinstance(data, pa.Array | pa.ChunkedArray):
            return _take_column(data, rows)
        if isinstance(data, pa.Table | pa.RecordBatch):
            columns = [_take_column(column, rows) for column in data.columns]
            return type(data).from_arrays(columns, schema=data.schema)
        return data.take(rows.to_numpy())


def _take_column(column: pa.Array | pa.ChunkedArray, rows: pa.Array) -> Any:
    """Arrow takes neither from string views nor from chunks that pass 2 GiB together."""
    taken = widen(column).take(rows)
    size = taken.get_total_buffer_size()
    if isinstance(taken, pa.ChunkedArray) and size >> 31 and taken.type != column.type:
        step = max(1, (len(taken) << 28) // size)
        pieces = (taken[i : i + step].combine_chunks() for i in range(0, len(taken), step))
        taken = pa.chunked_array(pieces)
    return taken.cast(column.type)


class _Table(Frame):
    def names(self) -> list[Any]:
        if isinstance(self.data, pa.Table | pa.RecordBatch):
            return list(self.data.column_names)
        if _is(self.data, "numpy", "ndarray"):
            return list(self.data.dtype.names)
        return list(self.data.columns)

    def column(self, name: Any) -> pa.Array | pa.ChunkedArray:
        return to_arrow(self.data[name], self.place(name))


def _is(data: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(data, tuple(getattr(loaded, c) for c in classes))


def open_frame(data: Any, side: str) -> Frame:
    """For data in memory."""
    if isinstance(data, Frame):
        return data
    if isinstance(data, pa.Table | pa.RecordBatch):
        return _Table(data, side)
    if _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame"):
        return _Table(data, side)
    if _is(data, "numpy", "ndarray"):
        if data.ndim != 1:
            raise TypeError(f"{side}: a NumPy array must have one dimension, not {data.ndim}")
        return _Table(data, side) if data.dtype.names else Frame(data, side)
    if isinstance(data, list | tuple | pa.Array | pa.ChunkedArray) or _is(data, "polars", "Series"):
        return Frame(data, side)
    if _is(data, "pandas", "Series", "Index") or _is(
        data, "pandas.api.extensions", "ExtensionArray"
    ):
        return Frame(data, side)
    return _open_foreign(data, side)


def _open_foreign(data: Any, side: str) -> Frame:
    if hasattr(type(data), "__dask_graph__"):
        raise TypeError(f"{side}: use ssjoin_cl.dask for a Dask collection")
    if _is(data, "polars", "LazyFrame"):
        raise TypeError(f"{side}: call collect() on a LazyFrame first")
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        rows = pa.chunked_array(data) if hasattr(data, "__arrow_c_stream__") else pa.array(data)
        if pa.types.is_struct(rows.type):
            return _Table(pa.Table.from_arrays(rows.flatten(), [f.name for f in rows.type]), side)
        return Frame(rows, side)
    if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping | Set):
        return Frame(list(data), side)
    raise TypeError(
        f"{side}: expected a list, a column, a data frame or the path of a file, "
        f"not {type(data).__name__}"
    )
