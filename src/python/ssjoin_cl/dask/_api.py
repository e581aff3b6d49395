"""join, link, clusters and dedup as tasks on a cluster. docs/cluster.md describes the steps."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Literal, overload

import dask.dataframe as dd
import pyarrow as pa
from distributed import Future

from .._job import histogram_table
from .._options import (
    Answer,
    DaskClusterKeywords,
    DaskJoinKeywords,
    DaskLinkKeywords,
    Flag,
    MatchKeywords,
    Threshold,
    checked_stats,
    refuse_unknown,
    row_flags,
)
from .._requests import join_request
from .._warn import warn
from . import _tasks
from ._exchange import merge
from ._job import Job, Work
from ._sources import as_given

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _find_pairs(job: Job) -> list[Future[Any]]:
    work = job.plan()
    two = _tasks.join_between if job.is_self_join else _tasks.join_across
    return [
        job.submit(two if len(unit) == 2 else _tasks.join_within, work.task, *unit)
        for unit in work.groups + work.pairs
    ]


def _paired(job: Job, pairs: Sequence[Future[Any]]) -> list[Future[Any]]:
    """For each left partition, its records in these pairs. Those of `top` have only one."""
    both = job.is_self_join and job.task.answer != Answer.TOP
    columns = ("position", "partner") if both else ("position",)
    return job.send_home([job.submit(_tasks.paired_records, each, *columns) for each in pairs])


def _matched(job: Job) -> list[Future[Any]]:
    if job.task.answer == Answer.ONE_TO_ONE:
        return _paired(job, _find_pairs(job))
    work = job.plan()
    units = work.groups + work.pairs
    return job.send_home(
        [job.submit(_tasks.matched_records, work.task, job.is_self_join, *unit) for unit in units]
    )


def _histogram(job: Job) -> pa.Table:
    work = job.plan()
    empty = tuple(_tasks.assemble_part([], each.schema) for each in job.inputs)
    units: list[tuple[Any, ...]] = [empty, *work.groups, *work.pairs]
    counted = [job.submit(_tasks.count_bands, work.task, job.is_self_join, *unit) for unit in units]
    bands = merge(job.client, _tasks.merge_bands, counted).result()
    examples = pa.concat_tables(band.examples for band in bands)
    return histogram_table(bands, examples.drop_columns(["position", "partner"]))


def _links(job: Job, work: Work) -> list[Future[Any]]:
    """For each partition, its records that are not the first of their cluster."""
    covered = {part for unit in work.pairs if len(unit) == 2 for part in unit}
    needed = [unit for unit in work.pairs if len(unit) == 2 or unit[0] not in covered]
    whole, partial = (
        [job.submit(_tasks.link_records, work.task, *unit) for unit in units]
        for units in (work.groups, needed)
    )
    return job.send_home(
        whole + ([merge(job.client, _tasks.merge_links, partial)] if partial else [])
    )


def _without(job: Job, dropped: Sequence[Future[Any]]) -> Any:
    shares = zip(dropped, job.left.partitions, job.left.ranges(), strict=True)
    return _collection(
        [job.submit(_tasks.drop_rows, *each) for each in shares], job.sources[0].meta()
    )


def _collection(partitions: list[Future[Any]], meta: Any) -> Any:
    with as_given():
        return dd.from_delayed(partitions, meta=meta, verify_meta=False)


def _pairs(job: Job, tables: list[Future[Any]], empty: Any) -> dd.DataFrame:
    partitions = [job.submit(_tasks.pairs_to_pandas, job.task, table) for table in tables]
    pairs: dd.DataFrame = _collection(partitions, _tasks.pairs_to_pandas(job.task, empty))
    return pairs


def _join_pairs(job: Job) -> dd.DataFrame:
    keywords = job.task.keywords
    found = _find_pairs(job)
    empty = _tasks.no_pairs(job.task, job.left.schema, job.right.schema)
    as_found = keywords.get("unsorted") and job.task.answer == Answer.PAIRS
    if found and as_found and not keywords.get("all_left"):
        return _pairs(job, found, empty)
    tables = [
        job.submit(_tasks.merge_pairs, job.task, empty, each) for each in job.send_home(found)
    ]
    if keywords.get("all_left"):
        tables = [
            job.submit(
                _tasks.add_unmatched,
                job.task,
                tables[i],
                job.left.gather(slice(i, i + 1)),
                job.right.schema,
                paired,
            )
            for i, paired in enumerate(_paired(job, found))
        ]
    return _pairs(job, tables, empty)


@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    parts: int | None = None,
    unmatched: Literal[False] = False,
    histogram: Literal[False] = False,
    **keywords: Unpack[DaskJoinKeywords],
) -> dd.DataFrame: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    parts: int | None = None,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[DaskJoinKeywords],
) -> Any: ...
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    parts: int | None = None,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[DaskJoinKeywords],
) -> Any:
    """As ssjoin_cl.join, for Dask data frames, Dask series, and paths of Parquet and text files.

    Returns a Dask data frame of `left`, `right` and `similarity`, whose tasks are already running
    on the current client's cluster. With `unmatched` it has the left input's own rows. With
    `histogram` the call waits, and returns an Arrow table. Each input is regrouped into `parts`
    parts, of which a task holds two.
    """
    refuse_unknown("join", keywords, DaskJoinKeywords)
    if Flag.BANDS in join_request(keywords, False, False, unmatched, histogram).flags:
        raise ValueError("on Dask, histogram counts all pairs, so it cannot go with top")
    inputs = {"left": left} if right is None else {"left": left, "right": right}
    job = Job(inputs, threshold, parts, keywords, whole_rows=unmatched)
    if unmatched:
        return _without(job, _matched(job))
    return _histogram(job) if histogram else _join_pairs(job)


def link(
    left: object,
    right: object,
    *,
    threshold: Threshold | None = None,
    **keywords: Unpack[DaskLinkKeywords],
) -> dd.DataFrame:
    """As ssjoin_cl.link. Waits for the links, and returns a Dask data frame of one partition.

    The cut and the confidences depend on all the records, so one task does the work. Its worker
    must have room for the named columns of both inputs.
    """
    refuse_unknown("link", keywords, DaskLinkKeywords)
    stats = checked_stats(keywords)
    flags = Flag.LINK | row_flags(keywords)
    job = Job({"left": left, "right": right}, threshold, 1, keywords, flags=flags)
    done = job.submit(_tasks.link_whole, job.task, job.left.gather(), job.right.gather())
    schema, found, warned = job.submit(itemgetter("notes"), done).result()
    for text in warned:
        warn(text)
    if stats is not None:
        stats.update(found)
    return _pairs(job, [job.submit(itemgetter("links"), done)], schema.empty_table())


def clusters(
    data: object,
    *,
    threshold: Threshold | None = None,
    parts: int | None = None,
    **keywords: Unpack[DaskClusterKeywords],
) -> dd.DataFrame:
    """As ssjoin_cl.clusters. Returns a Dask data frame of `record` and `cluster`."""
    refuse_unknown("clusters", keywords, DaskClusterKeywords)
    job = Job({"data": data}, threshold, parts, keywords)
    partitions = [
        job.submit(_tasks.name_clusters, job.left.schema, *arguments)
        for arguments in zip(
            _links(job, job.plan()), job.left.measured, job.left.ranges(), strict=True
        )
    ]
    meta = _tasks.name_clusters(job.left.schema, [], job.left.schema.empty_table(), range(0))
    named: dd.DataFrame = _collection(partitions, meta)
    return named


def dedup(
    data: object,
    *,
    threshold: Threshold | None = None,
    parts: int | None = None,
    **keywords: Unpack[MatchKeywords],
) -> Any:
    """As ssjoin_cl.dedup. Returns a Dask data frame with all the input's columns, or a series."""
    refuse_unknown("dedup", keywords, MatchKeywords)
    job = Job({"data": data}, threshold, parts, keywords, whole_rows=True)
    work = job.plan()
    count = len(job.left.partitions)
    members = [job.submit(_tasks.group_clusters, each, count) for each in _links(job, work)]
    groups = job.left.take_groups(job.send_home(members), 0, count)
    return _without(job, job.send_home([job.submit(_tasks.dropped, work.task, g) for g in groups]))
