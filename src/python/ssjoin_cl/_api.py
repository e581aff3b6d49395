"""join, link, clusters and dedup on one machine. docs/python.md describes their keywords."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import pyarrow as pa

from ._columns import whole
from ._job import make_job
from ._options import (
    Answer,
    ClusterKeywords,
    JoinKeywords,
    LinkKeywords,
    LocalKeywords,
    Threshold,
    refuse_unknown,
)
from ._origins import LABELS
from ._records import identify
from ._requests import Request, join_request, link_request

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")


@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    count: Literal[True],
    unmatched: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> int: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    batches: Literal[True],
    **keywords: Unpack[JoinKeywords],
) -> pa.RecordBatchReader: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    count: Literal[False] = False,
    batches: Literal[False] = False,
    unmatched: Literal[False] = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> pa.Table: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    count: bool = False,
    batches: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> Any: ...
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    count: bool = False,
    batches: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> Any:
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
    refuse_unknown("join", keywords, JoinKeywords)
    request = join_request(keywords, count, batches, unmatched, histogram)
    inputs = {"left": left} if right is None else {"left": left, "right": right}
    return make_job(inputs, threshold, request, keywords).result()


@overload
def link(
    left: object,
    right: object,
    *,
    threshold: Threshold | None = None,
    count: Literal[True],
    unmatched: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> int: ...
@overload
def link(
    left: object,
    right: object,
    *,
    threshold: Threshold | None = None,
    count: Literal[False] = False,
    unmatched: Literal[False] = False,
    histogram: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> pa.Table: ...
@overload
def link(
    left: object,
    right: object,
    *,
    threshold: Threshold | None = None,
    count: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> Any: ...
def link(
    left: object,
    right: object,
    *,
    threshold: Threshold | None = None,
    count: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> Any:
    """Finds each left record's best partner, and leaves out those that it does not believe.

    Returns a PyArrow table of `left`, `right`, `similarity` and `confidence`, sorted by left.
    `threshold` is the least confidence, and 0 keeps every best partner. By default that cut is
    chosen from the data; give `stats` a dict to find it under "cut".

    Inputs and keywords are as for `join`, such as `column`, `block`, `id`, `one_to_one` and
    `all_left`. The link chooses its own measure, tokens and folding, and these choices may improve
    between releases.
    """
    refuse_unknown("link", keywords, LinkKeywords)
    request = link_request(keywords, count, unmatched, histogram)
    return make_job({"left": left, "right": right}, threshold, request, keywords).result()


def clusters(
    data: object, *, threshold: Threshold | None = None, **keywords: Unpack[ClusterKeywords]
) -> pa.Table:
    """Groups the records that matches connect, directly or through others.

    Returns a PyArrow table with a row for every record, in order: `record` is its position, and
    `cluster` is the position of its cluster's first record. Inputs and keywords are as for `join`.
    """
    refuse_unknown("clusters", keywords, ClusterKeywords)
    job = make_job({"data": data}, threshold, Request(Answer.CLUSTERS), keywords)
    rows = job.run.table()
    named = {
        "record": identify(rows["left"], job.left),
        "cluster": identify(rows["right"], job.left),
    }
    if keywords.get("origin"):
        named |= {label.removeprefix("show "): job.left[label] for label in LABELS}
    return pa.table(named)


@overload
def dedup(
    data: str | os.PathLike[str],
    *,
    threshold: Threshold | None = None,
    **keywords: Unpack[LocalKeywords],
) -> pa.Table: ...
@overload
def dedup(
    data: Data, *, threshold: Threshold | None = None, **keywords: Unpack[LocalKeywords]
) -> Data: ...
def dedup(
    data: object, *, threshold: Threshold | None = None, **keywords: Unpack[LocalKeywords]
) -> Any:
    """Keeps each record unless it matches an earlier one that is kept.

    Returns the kind of list, column or frame that it was given, with all its columns; a path
    gives a PyArrow table. Inputs and keywords are as for `join`.
    """
    refuse_unknown("dedup", keywords, LocalKeywords)
    job = make_job({"data": data}, threshold, Request(Answer.DEDUP, own_rows=True), keywords)
    return job.frame.take(whole(job.run.table()["left"]))
