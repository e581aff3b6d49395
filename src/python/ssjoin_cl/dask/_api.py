"""join, link, clusters and dedup on a cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._api import sides
from .._keywords import ClusterKeywords, DedupKeywords, JoinKeywords, LinkKeywords
from ._answers import answer

if TYPE_CHECKING:
    from typing_extensions import Unpack


def join(
    left: object,
    right: object = None,
    *,
    parts: int | None = None,
    count: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> Any:
    """As ssjoin_cl.join, for Dask data frames, Dask series, and paths of Parquet and text files.

    Returns a Dask data frame of `left`, `right` and `similarity`, whose tasks are already running
    on the current client's cluster. With `unmatched` it has the left input's own rows. With `count`
    or `histogram` the call waits, and returns a number or an Arrow table. Each input is regrouped
    into `parts` parts, of which a task holds two.
    """
    form = {"count": count, "unmatched": unmatched, "histogram": histogram}
    return answer("join", sides(left, right), parts, {**keywords, **form})


def link(
    left: object,
    right: object = None,
    *,
    count: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[LinkKeywords],
) -> Any:
    """As ssjoin_cl.link. Waits for the links, and returns a Dask data frame of one partition.

    Each link depends on all the records, so one task does the work. Its worker must have room for
    the compared and shown columns of both inputs.
    """
    form = {"count": count, "unmatched": unmatched, "histogram": histogram}
    return answer("link", sides(left, right), None, {**keywords, **form, "link": True})


def clusters(
    data: object,
    *,
    parts: int | None = None,
    count: bool = False,
    **keywords: Unpack[ClusterKeywords],
) -> Any:
    """As ssjoin_cl.clusters. Returns a Dask data frame of `record` and `cluster`."""
    return answer("clusters", {"data": data}, parts, {**keywords, "count": count, "clusters": True})


def dedup(
    data: object,
    *,
    parts: int | None = None,
    count: bool = False,
    dropped: bool = False,
    **keywords: Unpack[DedupKeywords],
) -> Any:
    """As ssjoin_cl.dedup. Returns a Dask data frame with all the input's columns, or a series.

    With `dropped`, returns that and a Dask data frame of the dropped records.
    """
    form = {"count": count, "dropped": dropped, "dedup": True}
    return answer("dedup", {"data": data}, parts, {**keywords, **form})
