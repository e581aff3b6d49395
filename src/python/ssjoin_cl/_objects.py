"""Columns of any library, and of Python objects, as Arrow arrays."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._paths.tables import CONVERSION_ERRORS, TEXT
from ._query import to_text

_COARSE_UNITS = ("[Y]", "[M]", "[W]", "[h]", "[m]")  # of NumPy's times; Arrow lacks them
_WIDE_INTEGERS = ("Int128", "UInt128")  # of Polars; likewise
_RANGES = ("Period", "Interval")  # of pandas, which it alone can spell


def to_arrow(values: Any, place: str) -> pa.Array | pa.ChunkedArray:
    """Converts a column. `place` names it in errors."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    kind = getattr(values, "dtype", None)
    if hasattr(values, "to_arrow"):  # Polars, which would give the addresses of objects
        if str(kind) != "Object":
            return (values.cast(str) if str(kind) in _WIDE_INTEGERS else values).to_arrow()
        values = values.to_list()
    if str(getattr(getattr(kind, "categories", None), "dtype", kind)).title().startswith(_RANGES):
        values = values.astype("string")
    # Of NumPy's strings, Arrow refuses StringDType, and cuts those of a fixed width at a NUL.
    if hasattr(values, "__array_interface__") and values.dtype.kind in "TUS":
        values = values.astype(object)
    with suppress(*CONVERSION_ERRORS):
        column = _convert(values)
        # Arrow makes every object fit the first one's type, which can cut a time off.
        are_objects = str(getattr(values, "dtype", "object")) == "object"
        if not (are_objects and pa.types.is_temporal(column.type)):
            return column
    return _from_objects(list(values), place)


def _convert(values: Any) -> pa.Array | pa.ChunkedArray:
    if str(getattr(values, "dtype", None)).endswith(_COARSE_UNITS):
        values = values.astype(f"{values.dtype.kind}8[s]")
    return pa.array(values, from_pandas=True)


def _is_collection(value: object) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes)


def _from_objects(values: list[Any], place: str) -> pa.Array:
    """The slow way, for objects that Arrow does not take as they are."""
    rows, convert = values, _scalars_to_arrow
    if any(map(_is_collection, values)):
        rows = [list(row) if _is_collection(row) else row for row in values]
        convert = _sets_to_arrow
    with suppress(*CONVERSION_ERRORS):
        return convert(rows)
    culprit = _first_refused(rows, convert)
    raise TypeError(
        f"{place}, record {culprit}: cannot use {values[culprit]!r:.80}. Values must be valid "
        "strings, numbers or dates; or all be collections, of strings or of 64-bit integers"
    )


def _first_refused(rows: list[Any], convert: Callable[[list[Any]], object]) -> int:
    """Finds the row at which a conversion starts to fail, since Arrow does not say."""

    def fails(last: int) -> bool:
        with suppress(*CONVERSION_ERRORS):
            convert(rows[: last + 1])
            return False
        return True

    return bisect_left(range(len(rows) - 1), True, key=fails)


def _sets_to_arrow(rows: list[Any]) -> pa.Array:
    try:
        return pa.array(rows, from_pandas=True)
    except OverflowError:
        return pa.array(rows, pa.large_list(pa.uint64()), from_pandas=True)


def _scalars_to_arrow(rows: list[Any]) -> pa.Array:
    """Converts each kind of value apart. If there are several, they all become text."""
    places = defaultdict(list)
    for i, row in enumerate(rows):
        is_naive = getattr(row, "tzinfo", None) is None
        places[type(row), is_naive, getattr(row, "nanosecond", 0) > 0].append(i)
    groups = [_one_kind([rows[i] for i in each], fine) for (*_, fine), each in places.items()]
    kinds = {group.type for group in groups if group.null_count < len(group)}
    if len(kinds) == 1:
        [kind] = kinds
        groups = [each if each.type == kind else pa.nulls(len(each), kind) for each in groups]
    else:
        groups = [to_text(group) for group in groups]
    order = pa.array([i for each in places.values() for i in each], pa.int64())
    return pa.concat_arrays(groups or [pa.array([], TEXT)]).take(pc.sort_indices(order))


def _one_kind(values: list[Any], has_nanoseconds: bool) -> pa.Array:
    first = values[0]
    if has_nanoseconds:  # pandas' timestamps
        return pa.array(values, pa.timestamp("ns", first.tzinfo and "UTC"))
    if type(first).__name__ == "datetime64":
        import numpy as np

        return _convert(np.array(values))
    if type(first).__name__ == "UUID":  # older versions of Arrow do not know it
        return pa.array([value.bytes for value in values], pa.uuid())
    if type(first).__name__ in _RANGES:
        return pa.array(map(str, values), TEXT)
    try:
        return pa.array(values, from_pandas=True)
    except OverflowError:
        if not isinstance(first, int):
            raise
        return pa.array(map(str, values), TEXT)
