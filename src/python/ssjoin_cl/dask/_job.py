"""One call on a cluster: its inputs, and the units that they are cut into."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from distributed import Future, get_client

from .._inputs import for_reading, is_text, refuse_file_keywords
from .._missing import marker_warnings
from .._options import Answer, Flag, Threshold, whole_number
from .._records import select
from .._warn import warn
from . import _plan, _tasks
from ._components import find_groups
from ._exchange import merge, send_home
from ._parts import Input
from ._settings import Settings
from ._sources import find_source_shards, open_source, submit

# A part that is joined with itself, or two that are joined with each other.
Unit = tuple[Future[Any], ...]


class Work(NamedTuple):
    """Each pair that matches is in one of its units."""

    task: Settings | Future[Any]  # for TF-IDF, with the frequencies of the whole input
    groups: list[Unit]  # of whole components, so that no other unit has their records
    pairs: list[Unit]  # of the other records' parts


class Job:
    """Creating one reads the inputs. With `whole_rows`, the first one's rows will be taken."""

    def __init__(
        self,
        inputs: Mapping[str, Any],
        threshold: Threshold | None,
        parts: int | None,
        keywords: Mapping[str, Any],
        whole_rows: bool = False,
        flags: Flag = Flag.NONE,
    ) -> None:
        self._wanted = whole_number("parts", parts)
        whole_number("top", keywords.get("top"))
        try:
            self.client = get_client()
        except ValueError:
            raise RuntimeError("start a dask.distributed.Client first") from None
        self.task = Settings(threshold, dict(keywords), flags)
        self.is_self_join = len(inputs) == 1
        found = [find_source_shards(data, keywords) for data in inputs.values()]
        refuse_file_keywords(any(map(is_text, inputs.values(), found)), keywords)
        how = (for_reading(keywords, whole_rows), self.is_self_join)
        whole = {side: whole_rows and i == 0 for i, side in enumerate(inputs)}
        self.sources = [
            open_source(self.client, data, shards, side, *how, whole[side])
            for (side, data), shards in zip(inputs.items(), found, strict=True)
        ]
        sources = dict(zip(inputs, self.sources, strict=True))
        selections = select({side: each.names for side, each in sources.items()}, keywords)
        self.inputs = []
        for (side, source), selection in zip(sources.items(), selections, strict=True):
            partitions = source.partitions(None if whole[side] else selection.columns())
            self.inputs.append(Input(self.client, partitions, side, selection, self.task))
        self.left, self.right = self.inputs[0], self.inputs[-1]
        # A link's one task sees all the keys, and warns by itself.
        for text in self._warnings(bool(selections[0].keys) and Flag.LINK not in flags, whole_rows):
            warn(text)

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        return submit(self.client, function, *arguments)

    def _warnings(self, compare_keys: bool, whole_rows: bool) -> list[str]:
        """What one machine would say. The workers' own warnings would reach only their logs."""
        censuses = [census for each in self.inputs for census in each.censuses]
        markers: Counter[str] = Counter()
        for census in censuses:
            markers.update(census.markers)
        said = [text for each in (*self.sources, *censuses) for text in each.warnings]
        if compare_keys and not self.is_self_join:
            keys = [
                merge(
                    self.client,
                    _tasks.distinct_keys,
                    [self.submit(_tasks.distinct_keys, [table]) for table in each.measured],
                )
                for each in self.inputs
            ]
            said += self.submit(_tasks.compare_keys, self.task, *keys).result()
        shingle = self.task.keywords.get("shingle") or 1
        if self.task.keywords.get("measure") == "covers" and shingle > 1:
            found = [self.submit(_tasks.find_short, self.task, t) for t in self.right.measured]
            partitions = zip(self.right.offsets, self.client.gather(found), strict=False)
            if short := [first + row for first, rows in partitions for row in rows]:
                said.append(
                    f"{len(short)} of the right records cannot be found inside a longer record, "
                    f"for lack of the shingle's {shingle} words; use a shorter shingle for those"
                )
                if whole_rows:
                    raise ValueError(f"right, record {short[0]} is too short: {said[-1]}")
        return list(dict.fromkeys(said + marker_warnings(markers)))

    def send_home(self, tables: Sequence[Future[Any]]) -> list[Future[Any]]:
        return send_home(self.client, tables, self.left.offsets)

    def plan(self) -> Work:
        """Waits for the components, if there are any."""
        counts = [self._wanted or _plan.default_parts(each.censuses) for each in self.inputs]
        tokens = [each.tokens() for each in self.inputs]
        # Beside a small input, the other's parts are each joined only a few times.
        groups = self._take_groups(max(counts) if min(counts) > 1 else 1)
        is_whole = self.task.answer == Answer.ONE_TO_ONE  # a choice may bear on any other
        plans = [
            _plan.cut_parts(
                each.censuses, 1 if is_whole else -(-count * each.tokens() // (before or 1))
            )
            for each, count, before in zip(self.inputs, counts, tokens, strict=True)
        ]
        parts = [each.take_parts(plan) for each, plan in zip(self.inputs, plans, strict=True)]
        options = self.task.options(self.task.answer, [each.schema for each in self.inputs])
        right = None if self.is_self_join else plans[1]
        # A worker is asked, so that the client needs no OpenCL.
        pairs: list[Unit] = [
            (parts[0][i],) if self.is_self_join and i == j else (parts[0][i], parts[-1][j])
            for i, j in self.submit(_plan.find_units, plans[0], right, options).result()
        ]
        return Work(self._weigh([part for side in parts for part in side]), groups, pairs)

    def _take_groups(self, count: int) -> list[Unit]:
        members = find_groups(self.client, self.task, self.inputs, count)
        if members is None:
            return []
        firsts = (0, self.left.offsets[-1])
        sides = [
            each.take_groups(own, first, count)
            for each, own, first in zip(self.inputs, members, firsts, strict=False)
        ]
        return list(zip(*sides, strict=True))

    def _weigh(self, parts: list[Future[Any]]) -> Settings | Future[Any]:
        if not (self.task.is_weighted and parts):
            return self.task
        counts = [self.submit(_tasks.count_tokens, self.task, part) for part in parts]
        total = merge(self.client, partial(_tasks.add_counts, self.task, self.left.schema), counts)
        return self.submit(_tasks.with_counts, self.task, total)
