"""Words that programs write for a missing value, such as R's NA. They are text unless named."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from . import _files
from ._text import TEXT


def empty_named(text: pa.Array, na: Sequence[str]) -> pa.Array:
    if not na:
        return text
    is_named = pc.is_in(pc.ascii_trim(text, " "), pa.array(na, TEXT))
    return pc.if_else(is_named, pa.scalar("", TEXT), text)


def count_markers(text: pa.Array) -> Counter[str]:
    markers, longest = _files.markers()
    short = pc.ascii_trim(text.filter(pc.less_equal(pc.binary_length(text), longest)), " ")
    found = short.filter(pc.is_in(short, pa.array(markers, TEXT))).value_counts()
    return Counter({each["values"]: each["counts"] for each in found.to_pylist()})


def marker_warnings(counts: Mapping[str, int]) -> list[str]:
    return [
        f"{count} compared values are just {marker}, and are compared as that text; if they are "
        f"missing values, add na={marker!r}"
        for marker, count in counts.items()
        if count > 1
    ]
