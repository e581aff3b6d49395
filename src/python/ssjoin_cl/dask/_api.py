"""join, link, clusters and dedup as tasks on a cluster. docs/cluster.md describes the steps."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import dask.dataframe as dd
from distributed import Future, get_client

from .._inputs import is_text, refuse_file_keywords
from .._missing import marker_warnings
from .._options import (
    Answer,
    DaskClusterKeywords,
    DaskLinkKeywords,
    Flag,
    MatchKeywords,
    PairKeywords,
    Threshold,
    checked_stats,
    refuse_unknown,
    row_flags,
    whole_number,
)
from .._records import select
from .._warn import warn
from . import _plan, _tasks
from ._parts import Input
from ._settings import Settings
from ._sources import as_given, find_source_shards, open_source, submit

if TYPE_CHECKING:
    from typing_extensions import Unpack

_TABLES_PER_MERGE = 8


class _Job:
    """Reads the inputs, and starts the tasks that build the parts which some unit needs."""

    def __init__(
        self,
        inputs: Mapping[str, Any],
        threshold: Threshold | None,
        parts: int | None,
        keywords: Mapping[str, Any],
        whole_rows: bool = False,
        flags: Flag = Flag.NONE,
    ) -> None:
        wanted = whole_number("parts", parts)
        whole_number("top", keywords.get("top"))
        try:
            self.client = get_client()
        except ValueError:
            raise RuntimeError("start a dask.distributed.Client first") from None
        self.task = Settings(threshold, dict(keywords), flags)
        self.is_self_join = len(inputs) == 1
        found = [find_source_shards(data, keywords) for data in inputs.values()]
        refuse_file_keywords(any(map(is_text, inputs.values(), found)), keywords)
        how = (self.task.keywords, self.is_self_join, whole_rows)
        self.sources = [
            open_source(self.client, data, shards, side, *how)
            for (side, data), shards in zip(inputs.items(), found, strict=True)
        ]
        sources = dict(zip(inputs, self.sources, strict=True))
        selections = select({side: each.names for side, each in sources.items()}, keywords)
        self.inputs = []
        for (side, source), selection in zip(sources.items(), selections, strict=True):
            partitions = source.partitions(None if whole_rows else selection.columns())
            self.inputs.append(Input(self.client, partitions, side, selection, self.task))
        self.left, self.right = self.inputs[0], self.inputs[-1]
        self._plans = {each: each.plan(wanted) for each in self.inputs}
        self._parts: dict[tuple[Input, int], Future[Any]] = {}
        # A link's one task sees all the keys, and warns by itself.
        for text in self._warnings(bool(selections[0].keys) and Flag.LINK not in flags):
            warn(text)

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        return submit(self.client, function, *arguments)

    def merge(self, function: Any, tables: list[Future[Any]]) -> Future[Any]:
        """Reduces the tables to one, in a tree."""
        while len(tables) > 1:
            tables = [
                self.submit(function, tables[i : i + _TABLES_PER_MERGE])
                for i in range(0, len(tables), _TABLES_PER_MERGE)
            ]
        return tables[0]

    def _warnings(self, compare_keys: bool) -> list[str]:
        """What one machine would say. The workers' own warnings would reach only their logs."""
        censuses = [census for each in self.inputs for census in each.censuses]
        markers: Counter[str] = Counter()
        for census in censuses:
            markers.update(census.markers)
        said = [text for each in (*self.sources, *censuses) for text in each.warnings]
        if compare_keys and not self.is_self_join:
            keys = [
                self.merge(
                    _tasks.distinct_keys,
                    [self.submit(_tasks.distinct_keys, [table]) for table in each.measured],
                )
                for each in self.inputs
            ]
            said += self.submit(_tasks.compare_keys, self.task, *keys).result()
        return list(dict.fromkeys(said + marker_warnings(markers)))

    def units(self) -> list[tuple[int, int]]:
        """Asks a worker, so that the client needs no OpenCL."""
        options = self.task.options(self.task.answer, [each.schema for each in self.inputs])
        left = self._plans[self.left]
        right = None if self.is_self_join else self._plans[self.right]
        units: list[tuple[int, int]] = self.submit(_plan.find_units, left, right, options).result()
        return units

    def part(self, source: Input, number: int) -> Future[Any]:
        if (source, number) not in self._parts:
            self._parts[source, number] = source.assemble(self._plans[source][number])
        return self._parts[source, number]

    @cached_property
    def unit_task(self) -> Settings | Future[Any]:
        """For TF-IDF it has the frequencies of the whole input, which stay on the workers."""
        if not self.task.is_weighted:
            return self.task
        counts = [
            self.submit(_tasks.count_tokens, self.task, self.part(source, number))
            for source, plan in self._plans.items()
            for number in range(len(plan))
        ]
        total = self.merge(partial(_tasks.add_counts, self.task, self.left.schema), counts)
        return self.submit(_tasks.with_counts, self.task, total)

    def join_unit(self, i: int, j: int) -> Future[Any]:
        task, left = self.unit_task, self.part(self.left, i)
        if self.is_self_join and i == j:
            return self.submit(_tasks.join_within, task, left)
        function = _tasks.join_between if self.is_self_join else _tasks.join_across
        return self.submit(function, task, left, self.part(self.right, j))

    def sorted_pairs(
        self, units: Mapping[tuple[int, int], Future[Any]], empty: Any
    ) -> list[Future[Any]]:
        """A table for each left partition. Units are merged by part first, for far fewer tasks."""
        by_part = defaultdict(list)
        for (i, _), unit in units.items():
            by_part[i].append(unit)
        merged = [self.submit(_tasks.merge_pairs, self.task, each) for each in by_part.values()]
        return [
            self.submit(
                _tasks.merge_pairs,
                self.task,
                [empty, *(self.submit(_tasks.rows_within, each, positions) for each in merged)],
            )
            for positions in self.left.ranges()
        ]

    def with_unmatched(self, tables: list[Future[Any]]) -> list[Future[Any]]:
        """Makes a left join of sorted_pairs. A self-join's pair is the row of both its records."""
        partners = []
        if self.is_self_join and self.task.answer == Answer.PAIRS:
            distinct = [self.submit(_tasks.distinct_partners, [table]) for table in tables]
            partners = [self.merge(_tasks.distinct_partners, distinct)]
        return [
            self.submit(
                _tasks.add_unmatched,
                self.task,
                tables[i],
                self.left.gather(slice(i, i + 1)),
                self.right.schema,
                *(self.submit(_tasks.rows_within, each, positions) for each in partners),
            )
            for i, positions in enumerate(self.left.ranges())
        ]

    def links(self) -> Sequence[Future[Any] | None]:
        """For each partition, its records that are not the first of their cluster."""
        units = self.units()
        covered = {part for i, j in units if i != j for part in (i, j)}
        links = [
            self.submit(
                _tasks.link_records, self.unit_task, *(self.part(self.left, k) for k in {i, j})
            )
            for i, j in units
            if i != j or i not in covered
        ]
        if not links:
            return [None] * len(self.left.partitions)
        merged = self.merge(_tasks.merge_links, links)
        return [self.submit(_tasks.rows_within, merged, each) for each in self.left.ranges()]


def _collection(partitions: list[Future[Any]], meta: Any) -> Any:
    with as_given():
        return dd.from_delayed(partitions, meta=meta, verify_meta=False)


def _pairs(job: _Job, tables: list[Future[Any]], empty: Any) -> dd.DataFrame:
    partitions = [job.submit(_tasks.pairs_to_pandas, job.task, table) for table in tables]
    pairs: dd.DataFrame = _collection(partitions, _tasks.pairs_to_pandas(job.task, empty))
    return pairs


def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold | None = None,
    parts: int | None = None,
    **keywords: Unpack[PairKeywords],
) -> dd.DataFrame:
    """As ssjoin_cl.join, for Dask data frames, Dask series, and paths of Parquet and text files.

    Returns a Dask data frame of `left`, `right` and `similarity`, whose tasks are already running
    on the current client's cluster. Each input is regrouped into `parts` parts by set size, of
    which a task holds two.
    """
    refuse_unknown("join", keywords, PairKeywords)
    inputs = {"left": left} if right is None else {"left": left, "right": right}
    job = _Job(inputs, threshold, parts, keywords)
    units = {unit: job.join_unit(*unit) for unit in job.units()}
    empty = _tasks.no_pairs(job.task, job.left.schema, job.right.schema)
    if keywords.get("all_left"):
        tables = job.with_unmatched(job.sorted_pairs(units, empty))
    elif units and keywords.get("unsorted") and keywords.get("top") is None:
        tables = list(units.values())
    else:
        tables = job.sorted_pairs(units, empty)
    return _pairs(job, tables, empty)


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
    job = _Job({"left": left, "right": right}, threshold, 1, keywords, flags=flags)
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
    job = _Job({"data": data}, threshold, parts, keywords)
    partitions = [
        job.submit(_tasks.name_clusters, job.left.schema, *arguments)
        for arguments in zip(job.links(), job.left.measured, job.left.ranges(), strict=True)
    ]
    meta = _tasks.name_clusters(job.left.schema, None, job.left.schema.empty_table(), range(0))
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
    job = _Job({"data": data}, threshold, parts, keywords, whole_rows=True)
    partitions = [
        job.submit(_tasks.keep_firsts, *arguments)
        for arguments in zip(job.links(), job.left.partitions, job.left.ranges(), strict=True)
    ]
    return _collection(partitions, job.sources[0].meta())
