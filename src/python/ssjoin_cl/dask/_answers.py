"""Each answer as tasks on a cluster. docs/cluster.md describes the steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from distributed import Future

from .._answers import shape_answer
from .._arguments import to_arguments
from .._keywords import Asks
from .._query import Table, selects
from .._results import finish
from .._warn import warn
from . import _clusters, _pairs
from ._exchange import merge
from ._job import Job, Work
from ._settings import PARTNER, POSITION, Settings
from ._sources import collection

# What can be put together from the answers for parts. Anything else needs all records at once.
_SPREAD = (
    Asks.TOP | Asks.ONE_TO_ONE | Asks.ALL_LEFT | Asks.CLUSTERS | Asks.DEDUP | Asks.UNMATCHED
) | (Asks.HISTOGRAM | Asks.COUNT | Asks.OWN_ROWS | Asks.RIGHT)


def answer(
    function: str, inputs: Mapping[str, Any], parts: int | None, keywords: Mapping[str, Any]
) -> Any:
    job = Job(inputs, to_arguments(function, keywords), parts)
    asks = job.asks
    is_of_best_scores = (Asks.HISTOGRAM | Asks.TOP) in asks
    is_of_all = any(map(job.task.has, ("shard", "stats", "report")))
    if asks | _SPREAD != _SPREAD or is_of_best_scores or is_of_all:
        return _in_one_task(job, keywords)
    work = job.plan()
    if Asks.HISTOGRAM in asks:
        return _histogram(job, work)
    if Asks.CLUSTERS in asks:
        return _name_clusters(job, work)
    if Asks.DEDUP in asks:
        return _dedup(job, work)
    if Asks.UNMATCHED in asks:
        return _own_rows(job, _matched(job, work))
    return _count_pairs(job, work) if Asks.COUNT in asks else _table(job, _join(job, work))


def _each_unit(job: Job, function: Any, work: Work) -> list[Future[Any]]:
    return [job.submit(function, work.task, *unit) for unit in work.groups + work.pairs]


def _count_rows(job: Job, tables: Sequence[Future[Any]]) -> int:
    return sum(job.client.gather([job.submit(len, table) for table in tables]))


def _table(job: Job, tables: list[Future[Any]], schema: pa.Schema | None = None) -> Any:
    is_left_join = Asks.ALL_LEFT in job.asks
    meta = _pairs.to_pandas((schema or job.traits.result).empty_table(), is_left_join)
    return collection([job.submit(_pairs.to_pandas, each, is_left_join) for each in tables], meta)


def choose_rows(left_out: list[pa.Table], rows: range) -> pa.BooleanArray:
    return pa.array(_pairs.lacking(np.arange(rows.start, rows.stop), left_out))


def _own_rows(job: Job, left_out: Sequence[Future[Any]]) -> Any:
    """The left input without the records in these tables, or the number of its rows."""
    chosen = job.left.each(choose_rows, job.send_home(left_out), job.left.ranges())
    if Asks.COUNT in job.asks:
        return sum(job.client.gather(job.left.each(attrgetter("true_count"), chosen)))
    return job.sources[0].take(chosen)


# ---- All records at once ----


def run_whole(task: Settings, *inputs: list[pa.Table]) -> dict[str, Any]:
    query = task.check(task.tables)
    tables = (pa.concat_tables(parts).drop_columns(POSITION) for parts in inputs)
    query.bind(*map(Table, tables, task.abouts))
    rows, outcome = query.run()
    query.commit()
    rows = finish(rows)
    left_out = None
    if outcome.selection is not None:
        left_out = pa.table({POSITION: pc.indices_nonzero(pc.invert(outcome.selection))})
    notes = rows.schema, outcome._replace(selection=None), query.listener.warnings
    return {"rows": rows, "left_out": left_out, "notes": notes}


def _in_one_task(job: Job, keywords: Mapping[str, Any]) -> Any:
    done = job.submit(run_whole, job.task, *(each.placed for each in job.inputs))
    rows, left_out, notes = (job.submit(itemgetter(k), done) for k in ("rows", "left_out", "notes"))
    schema, outcome, warnings = notes.result()
    for text in warnings:
        warn(text)
    outcome.deliver(keywords)
    if Asks.HISTOGRAM in job.asks:
        return rows.result()
    kept = _own_rows(job, [left_out]) if selects(job.asks) else None
    return shape_answer(
        job.asks, outcome.total, kept, _table(job, [rows], schema) if schema else None
    )


# ---- Pairs ----


def _find_pairs(job: Job, work: Work) -> list[Future[Any]]:
    return [
        job.submit(
            _pairs.join_between if len(unit) > job.task.tables else _pairs.join_within,
            work.task,
            *unit,
        )
        for unit in work.groups + work.pairs
    ]


def _paired(job: Job, pairs: Sequence[Future[Any]]) -> list[Future[Any]]:
    """The left input's records in these pairs. Those of `top` have only one."""
    columns = (POSITION,) if job.asks & (Asks.RIGHT | Asks.TOP) else (POSITION, PARTNER)
    return [job.submit(_pairs.paired_records, each, *columns) for each in pairs]


def _matched(job: Job, work: Work) -> list[Future[Any]]:
    if Asks.ONE_TO_ONE in job.asks:
        return _paired(job, _find_pairs(job, work))
    return _each_unit(job, _pairs.matched_records, work)


def _sorted(job: Job, found: list[Future[Any]]) -> list[Future[Any]]:
    return job.left.each(_pairs.merge_pairs, repeat(job.traits), job.send_home(found))


def _join(job: Job, work: Work) -> list[Future[Any]]:
    found = _find_pairs(job, work)
    if (
        found
        and job.task.has("unsorted")
        and not job.asks & (Asks.TOP | Asks.ONE_TO_ONE | Asks.ALL_LEFT)
    ):
        return found
    tables = _sorted(job, found)
    if Asks.ALL_LEFT not in job.asks:
        return tables
    paired = job.send_home(_paired(job, found))
    return job.left.each(_pairs.add_unmatched, repeat(work.task), tables, job.left.placed, paired)


def _count_pairs(job: Job, work: Work) -> int:
    if job.asks & (Asks.TOP | Asks.ALL_LEFT):
        return _count_rows(job, _join(job, work))
    return sum(job.client.gather(_each_unit(job, _pairs.count_pairs, work)))


def count_no_bands(task: Settings) -> _pairs.Bands:
    return _pairs.count_bands(task, *map(task.empty_part, range(task.tables)))


def _histogram(job: Job, work: Work) -> pa.Table:
    counted = [job.submit(count_no_bands, job.task), *_each_unit(job, _pairs.count_bands, work)]
    return _pairs.to_histogram(merge(job.client, _pairs.merge_bands, counted).result())


# ---- Clusters ----


def _links(job: Job, work: Work) -> list[Future[Any]]:
    """Tables of links, each of whole clusters."""
    covered = {part for unit in work.pairs if len(unit) == 2 for part in unit}
    needed = [unit for unit in work.pairs if len(unit) == 2 or unit[0] not in covered]
    whole, partial = (
        [job.submit(_clusters.link_records, work.task, *unit) for unit in units]
        for units in (work.groups, needed)
    )
    return whole + ([merge(job.client, _clusters.merge_links, partial)] if partial else [])


def _name_clusters(job: Job, work: Work) -> Any:
    links = _links(job, work)
    if Asks.COUNT in job.asks:
        return job.left.offsets[-1] - _count_rows(job, links)
    members = job.send_home([job.submit(_clusters.list_members, each) for each in links])
    rows = job.left.each(_clusters.name_clusters, repeat(job.task), job.left.placed, members)
    return _table(job, rows)


def _dedup(job: Job, work: Work) -> Any:
    count = len(job.left.placed)
    members = [job.submit(_clusters.group_clusters, each, count) for each in _links(job, work)]
    groups = job.left.take_groups(job.send_home(members), 0, count)
    dropped = [job.submit(_clusters.drop_duplicates, work.task, each) for each in groups]
    kept = _own_rows(job, dropped)
    if job.asks & (Asks.OWN_ROWS | Asks.COUNT):
        return kept
    return kept, _table(job, _sorted(job, dropped))
