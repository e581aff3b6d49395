"""Columns of any kind as Arrow arrays, and those as the strings that the library reads."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()
_CONVERSION_ERRORS = (
    pa.ArrowInvalid,
    pa.ArrowTypeError,
    pa.ArrowNotImplementedError,
    OverflowError,
    UnicodeError,
)


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, copied only if there are several chunks."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return widen(column).combine_chunks()


def widen(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Gives strings 64-bit offsets, without which rows can neither pass 2 GiB nor all be taken."""
    if pa.types.is_string(column.type) or pa.types.is_string_view(column.type):
        return column.cast(_TEXT)
    return column


def to_arrow(values: Any, place: str) -> pa.Array | pa.ChunkedArray:
    """Converts a column. `place` names it in errors."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "to_arrow"):  # Polars
        return values.to_arrow()
    # Of NumPy's strings, Arrow refuses StringDType, and cuts those of a fixed width at a NUL.
    if hasattr(values, "__array_interface__") and values.dtype.kind in "TUS":
        values = values.astype(object)
    try:
        return pa.array(values, from_pandas=True)
    except _CONVERSION_ERRORS:
        return _from_objects(list(values), place)


def _from_objects(values: list[Any], place: str) -> pa.Array:
    """The slow way, for objects that Arrow does not take as they are."""
    rows = [
        list(row) if hasattr(row, "__iter__") and not isinstance(row, str | bytes) else row
        for row in values
    ]
    with suppress(*_CONVERSION_ERRORS):
        return _rows_to_arrow(rows)
    culprit = _first_refused(rows, _rows_to_arrow)
    raise TypeError(
        f"{place}, record {culprit}: cannot use {values[culprit]!r:.80}. Values must be of one "
        "kind: valid strings, numbers, collections of strings, or collections of 64-bit integers"
    )


def _rows_to_arrow(rows: list[Any]) -> pa.Array:
    try:
        return pa.array(rows, from_pandas=True)
    except OverflowError:
        return pa.array(rows, pa.large_list(pa.uint64()), from_pandas=True)


def _first_refused(rows: Any, convert: Callable[[Any], object]) -> int:
    """Finds the row at which a conversion starts to fail, since Arrow does not say."""

    def fails(last: int) -> bool:
        with suppress(*_CONVERSION_ERRORS):
            convert(rows[: last + 1])
            return False
        return True

    return bisect_left(range(len(rows) - 1), True, key=fails)


def is_token_sets(column: pa.Array | pa.ChunkedArray) -> bool:
    return isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def to_text(column: pa.Array | pa.ChunkedArray, place: str) -> pa.Array:
    """Large strings, in which a missing value is the empty string."""
    try:
        text = _floats_to_text(column) if pa.types.is_floating(column.type) else column.cast(_TEXT)
    except _CONVERSION_ERRORS as error:
        place += f", record {_first_refused(column, lambda rows: rows.cast(_TEXT))}"
        raise TypeError(f"{place}: cannot read {column.type} values as text: {error}") from None
    text = whole(text)
    return text.fill_null("") if text.null_count else text


def _floats_to_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """pandas turns integers into floats when one is missing, and they must still read the same."""
    is_integer = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
    integers = column.cast(pa.int64(), safe=False).cast(_TEXT)
    return pc.if_else(pc.is_nan(column), None, pc.if_else(is_integer, integers, column.cast(_TEXT)))


def join_texts(first: pa.Array, second: pa.Array) -> pa.Array:
    """Puts a space between two values only if both have text, as the command does."""
    both = pc.and_(pc.not_equal(first, ""), pc.not_equal(second, ""))
    spaces = pc.if_else(both, pa.scalar(" ", _TEXT), pa.scalar("", _TEXT))
    return pc.binary_join_element_wise(first, second, spaces)


def to_token_sets(column: pa.Array | pa.ChunkedArray, place: str) -> pa.Array:
    """Large lists of integers or of large strings; of nulls, if there is no token at all."""
    kind = column.type.value_type
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        kind = _TEXT
    elif pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        kind = pa.large_binary()
    elif not (pa.types.is_integer(kind) or pa.types.is_null(kind)):
        raise TypeError(f"{place}: tokens must be strings, bytes or integers, not {kind}")
    return whole(column.cast(pa.large_list(kind)))


def number_tokens(sides: Sequence[pa.Array]) -> list[pa.Array]:
    """Writes token sets as decimal ids between blanks. Equal tokens get one id on all sides."""
    tokens = [side.flatten() for side in sides]
    kinds = {pa.types.is_integer(each.type) for each in tokens if len(each) > each.null_count}
    if len(kinds) > 1:
        raise TypeError("one input's tokens are integers and the other's are strings")
    if kinds != {True} or any((pc.min(each).as_py() or 0) < 0 for each in tokens):
        tokens = _dictionary_ids([each.cast(_TEXT) if True in kinds else each for each in tokens])
    return [_write_ids(side, ids) for side, ids in zip(sides, tokens, strict=True)]


def _dictionary_ids(tokens: Sequence[pa.Array]) -> list[pa.Array]:
    ids = pa.concat_arrays(each.cast(pa.large_binary()) for each in tokens).dictionary_encode()
    cut = len(tokens[0])
    return [ids.indices[:cut], ids.indices[cut:]][: len(tokens)]


def _write_ids(sets: pa.Array, ids: pa.Array) -> pa.Array:
    ends = pc.cumulative_sum(sets.value_lengths().fill_null(0))
    offsets = pa.concat_arrays([pa.array([0], pa.int64()), ends])
    words = pa.LargeListArray.from_arrays(offsets, ids.cast(_TEXT).fill_null(""))
    return pc.binary_join(words, pa.scalar(" ", _TEXT))
