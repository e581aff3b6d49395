"""join, link, clusters and dedup on one machine. docs/python.md describes their keywords."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import pyarrow as pa

from ._answers import Call
from ._keywords import ClusterKeywords, DedupKeywords, JoinKeywords, LinkKeywords
from ._values import Path

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")


def sides(left: object, right: object) -> dict[str, object]:
    return {"left": left} if right is None else {"left": left, "right": right}


@overload
def join(
    left: object,
    right: object = None,
    *,
    count: Literal[True],
    unmatched: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> int: ...
@overload
def join(
    left: object, right: object = None, *, batches: Literal[True], **keywords: Unpack[JoinKeywords]
) -> pa.RecordBatchReader: ...
@overload
def join(
    left: object, right: object = None, *, histogram: bool = False, **keywords: Unpack[JoinKeywords]
) -> pa.Table: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    count: bool = False,
    batches: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> Any: ...
def join(left: object, right: object = None, *, batches: bool = False, **keywords: Any) -> Any:
    """Finds every pair of records whose similarity is at or above `threshold`, by default 0.8.

    `left` and `right` are lists of strings or of token sets; NumPy, pandas, Polars or PyArrow
    columns or frames; or paths of Parquet, CSV, TSV, JSON or text files. A folder or a pattern
    such as "corpus/*.zst" is one input. Without `right`, `left` is joined with itself.

    Returns a PyArrow table of `left`, `right` (positions from 0) and `similarity`, sorted by left
    and then right. `batches` returns a RecordBatchReader instead, `count` the number of rows,
    `unmatched` the left rows that have no match, and `histogram` the pairs per similarity band.

    The other keywords are the command's options, such as `column`, `block`, `id`, `measure`,
    `tokens`, `qgram`, `top`, `one_to_one`, `all_left` and `device`; `progress=True` shows a bar.
    For each record's nearest matches, give `measure="tfidf", top=K, threshold=0`. For typos, give
    `max_edits=1`, and for rules on other columns, `require=[("born", "edits", 1)]`.
    """
    call = Call("join", sides(left, right), keywords)
    return call.batches() if batches else call.result()


@overload
def link(
    left: object,
    right: object = None,
    *,
    count: Literal[True],
    unmatched: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> int: ...
@overload
def link(
    left: object, right: object = None, *, histogram: bool = False, **keywords: Unpack[LinkKeywords]
) -> pa.Table: ...
@overload
def link(
    left: object,
    right: object = None,
    *,
    count: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> Any: ...
def link(left: object, right: object = None, **keywords: Any) -> Any:
    """Finds each left record's partner in `right`, or without that the duplicates within `left`.

    Returns a PyArrow table of `left`, `right`, `similarity` and `confidence`, sorted by left. The
    confidence is the probability that the two are the same thing. `threshold` is the least one, by
    default 0.5. Give `stats` a dict for the expected "false_links" and each column's "weights".

    It compares every column but the `id`, unless `column` names some. `report="links.html"` writes
    a page for review, and `labels` takes the path of the marks that the page saves. Other keywords
    are as for `join`, such as `block`, `require`, `one_to_one` and `all_left`. `clusters` and
    `dedup` take `link=True`. The model may improve between releases.
    """
    return Call("link", sides(left, right), keywords | {"link": True}).result()


@overload
def clusters(data: object, *, count: Literal[True], **keywords: Unpack[ClusterKeywords]) -> int: ...
@overload
def clusters(data: object, **keywords: Unpack[ClusterKeywords]) -> pa.Table: ...
def clusters(data: object, **keywords: Any) -> Any:
    """Groups the records that matches connect, directly or through others.

    Returns a PyArrow table with a row for every record, in order: `record` is its position, and
    `cluster` is the position of its cluster's first record. `sizes=True` adds each cluster's
    `size`. Inputs and keywords are as for `join`.
    """
    return Call("clusters", {"data": data}, keywords | {"clusters": True}).result()


@overload
def dedup(data: object, *, count: Literal[True], **keywords: Unpack[DedupKeywords]) -> int: ...
@overload
def dedup(
    data: object, *, dropped: Literal[True], **keywords: Unpack[DedupKeywords]
) -> tuple[Any, pa.Table]: ...
@overload
def dedup(data: Path, **keywords: Unpack[DedupKeywords]) -> pa.Table: ...
@overload
def dedup(data: Data, **keywords: Unpack[DedupKeywords]) -> Data: ...
def dedup(data: object, **keywords: Any) -> Any:
    """Keeps each record unless it matches an earlier one that is kept.

    Returns the kind of list, column or frame that it was given, with all its columns; a path
    gives a PyArrow table. `prefer` says which of two duplicates comes first. With `dropped=True`
    it returns a pair: that, and a table of each dropped record with the one that was kept for it.
    Inputs and keywords are as for `join`.
    """
    return Call("dedup", {"data": data}, keywords | {"dedup": True}).result()
