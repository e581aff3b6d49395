"""Arrow values of any type as the text that the library reads.

A value's text depends on neither its unit nor its width, nor on the other values of its column, so
that two inputs agree, and so do the partitions of one.
"""

import re
import uuid
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
CONVERSION_ERRORS = (
    pa.ArrowInvalid,
    pa.ArrowNotImplementedError,
    TypeError,
    OverflowError,
    UnicodeError,
)

_DIGITS_OF_UNIT = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_TIMESTAMP = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?Z?$"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def first_refused(rows: Any, convert: Callable[[Any], object]) -> int:
    """Finds the row at which a conversion starts to fail, since Arrow does not say."""

    def fails(last: int) -> bool:
        with suppress(*CONVERSION_ERRORS):
            convert(rows[: last + 1])
            return False
        return True

    return bisect_left(range(len(rows) - 1), True, key=fails)


def compared_text(values: pa.Array) -> pa.Array:
    """Large strings, with nulls. Raises one of CONVERSION_ERRORS for a type that has no text."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return compared_text(values.dictionary).take(values.indices)
    if _is_uuid(kind):
        return _each_distinct(values.storage, lambda value: str(uuid.UUID(bytes=value)))
    if pa.types.is_floating(kind):
        return _floats(values)
    if pa.types.is_timestamp(kind):
        text = _without_final_zeros(values.cast(TEXT))
        return pc.replace_substring_regex(text, r" 00:00:00(Z|[+-]\d{4})?$", "")
    if pa.types.is_time(kind):
        return _without_final_zeros(values.cast(TEXT))
    if pa.types.is_duration(kind):
        return _seconds(values)
    return values.cast(TEXT)


def key_text(values: pa.Array) -> pa.Array:
    """The same, but so that values which differ still do when the library has folded them."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return key_text(values.dictionary).take(values.indices)
    if _is_binary(kind):
        return _each_distinct(values, _bytes_as_key)
    if pa.types.is_timestamp(kind) and kind.tz:
        return _without_final_zeros(values.cast(pa.timestamp(kind.unit, "UTC")).cast(TEXT))
    text = compared_text(values)
    if pa.types.is_decimal(kind):
        return pc.replace_substring_regex(_without_final_zeros(text), r"^-?0E.*", "0")
    if pa.types.is_floating(kind):
        return pc.replace_substring(text, "-inf", "minus inf")
    return _respell_timestamps(text) if _is_string(kind) else text


def _respell_timestamps(text: pa.Array) -> pa.Array:
    """Arrow and pandas write timestamps so into CSV files and the names of Parquet's folders."""
    is_timestamp = pc.match_substring_regex(text, _TIMESTAMP)
    if not pc.any(is_timestamp).as_py():
        return text
    short = pc.replace_substring_regex(_without_final_zeros(text), " 00:00:00$", "")
    return pc.if_else(is_timestamp, short, text)


def _without_final_zeros(text: pa.Array) -> pa.Array:
    """Those of a fraction, before any zone or exponent."""
    return pc.replace_substring_regex(text, r"(?:(\.\d*[1-9])|\.)0+((?:[ZE+-].*)?)$", r"\1\2")


def _floats(values: pa.Array) -> pa.Array:
    """pandas turns integers into floats when one is missing, and they must still read the same."""
    if pa.types.is_float16(values.type):
        values = values.cast(pa.float32())
    is_integer = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
    integers = values.cast(pa.int64(), safe=False).cast(TEXT)
    return pc.if_else(pc.is_nan(values), None, pc.if_else(is_integer, integers, values.cast(TEXT)))


def _seconds(durations: pa.Array) -> pa.Array:
    digits = _DIGITS_OF_UNIT[durations.type.unit]
    counts = durations.cast(pa.int64()).cast(pa.decimal128(38, 0))
    return key_text(counts.view(pa.decimal128(38, digits)))


def _is_uuid(kind: pa.DataType) -> bool:
    return getattr(kind, "extension_name", None) == "arrow.uuid"


def _is_string(kind: pa.DataType) -> bool:
    return kind in (pa.string(), TEXT, pa.string_view())


def _is_binary(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or (
        pa.types.is_fixed_size_binary(kind)
    )


def _bytes_as_key(value: bytes) -> str:
    """Bytes that are text are that text. Sixteen others are what a UUID is in most files."""
    with suppress(UnicodeError):
        if not _CONTROL.search(text := value.decode()):
            return text
    return str(uuid.UUID(bytes=value)) if len(value) == 16 else f"0x{value.hex()}"


def _each_distinct(values: pa.Array, write: Callable[[bytes], str]) -> pa.Array:
    """For what Arrow has no kernel for."""
    coded = values.cast(pa.large_binary()).dictionary_encode()
    return pa.array(map(write, coded.dictionary.to_pylist()), TEXT).take(coded.indices)
