"""One call on a cluster: its inputs, and the units that they are cut into."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from distributed import Future, get_client

from .._arguments import Argument
from .._inputs import is_path, refuse_file_options
from .._keywords import Asks
from .._warn import warn
from . import _plan, _records
from ._components import find_groups
from ._exchange import merge, send_home
from ._parts import Input
from ._settings import Settings
from ._sources import open_source, submit

# A part that is joined with itself, or two that are joined with each other.
Unit = tuple["Future[Any]", ...]


class Work(NamedTuple):
    """Each pair that matches is in one of its units."""

    task: Settings | Future[Any]  # for TF-IDF, with the frequencies of the whole input
    groups: list[Unit]  # of whole components, so that no other unit has their records
    pairs: list[Unit]  # of the other records' parts


def check(task: Settings) -> Asks:
    return task.check(task.tables).asks


class Job:
    """Creating one reads the inputs. Only workers call the library: the client needs no OpenCL."""

    traits: _records.Traits  # once it is planned

    def __init__(
        self, inputs: Mapping[str, Any], arguments: tuple[Argument, ...], parts: int | None
    ) -> None:
        if parts is not None and parts < 1:
            raise ValueError(f"parts must be at least 1, not {parts}")
        self._wanted = parts
        try:
            self.client = get_client()
        except ValueError:
            raise RuntimeError("start a dask.distributed.Client first") from None
        task = Settings(arguments, len(inputs))
        self.asks: Asks = self.submit(check, task).result()
        refuse_file_options(inputs.values(), arguments)
        self.sources, self.inputs = [], []
        for side, (name, data) in enumerate(inputs.items()):
            source = open_source(self.client, task, side, name, data)
            self.sources.append(source)
            own_name = os.fspath(data) if is_path(data) else name
            self.inputs.append(Input(self.client, task, side, own_name, source.partitions))
        self.left, self.right = self.inputs[0], self.inputs[-1]
        abouts, schemas = zip(*((each.about, each.schema) for each in self.inputs), strict=True)
        self.task = replace(task, abouts=abouts, schemas=schemas)

    def submit(self, function: Any, *arguments: Any) -> Future[Any]:
        return submit(self.client, function, *arguments)

    def send_home(self, tables: Sequence[Future[Any]]) -> list[Future[Any]]:
        return send_home(self.client, tables, self.left.offsets)

    def plan(self) -> Work:
        """Waits for the sizes of the sets, and for the components if there are any."""
        self.task = self.task.without(Asks.COUNT)  # most counts come from the parts' rows
        self.traits = self.submit(_records.find_traits, self.task).result()
        for each in self.inputs:
            each.measure(self.task)
        if self.task.has("prefer"):
            samples = self.left.each(_records.sample_preferred, repeat(self.task), self.left.placed)
            merge(self.client, partial(_records.merge_preferred, self.task), samples).result()
        for text in self._warnings():
            warn(text)
        counts = [self._wanted or _plan.default_parts(each.censuses) for each in self.inputs]
        tokens = [each.tokens() for each in self.inputs]
        # Beside a small input, the other's parts are each joined only a few times.
        groups = self._take_groups(max(counts) if min(counts) > 1 else 1)
        is_whole = Asks.ONE_TO_ONE in self.asks  # a choice may bear on any other
        plans = [
            _plan.cut_parts(
                each.censuses, 1 if is_whole else -(-count * each.tokens() // (before or 1))
            )
            for each, count, before in zip(self.inputs, counts, tokens, strict=True)
        ]
        parts = [each.take_parts(plan) for each, plan in zip(self.inputs, plans, strict=True)]
        right = plans[1] if Asks.RIGHT in self.asks else None
        pairs: list[Unit] = [
            (parts[0][i],) if right is None and i == j else (parts[0][i], parts[-1][j])
            for i, j in self.submit(_plan.find_units, self.task, plans[0], right).result()
        ]
        return Work(self._weigh(parts), groups, pairs)

    def _warnings(self) -> list[str]:
        """What one machine would say of two inputs together."""
        said = []
        if self.traits.keys and Asks.RIGHT in self.asks:
            keys = []
            for side, each in enumerate(self.inputs):
                find = partial(_records.find_keys, self.task, side, count=self.traits.keys)
                keys.append(
                    merge(self.client, _records.distinct_keys, each.each(find, each.placed))
                )
            said += self.submit(_records.compare_keys, self.task, *keys).result()
        if self.traits.covers:
            right = self.right
            reviews = right.each(
                _records.review_right, repeat(self.task), right.placed, right.abouts
            )
            said += [text for texts in self.client.gather(reviews) for text in texts]
        return said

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

    def _weigh(self, parts: list[list[Future[Any]]]) -> Settings | Future[Any]:
        if not (self.traits.is_weighted and any(parts)):
            return self.task
        counts = [
            self.submit(_records.count_tokens, self.task, side, part)
            for side, own in enumerate(parts)
            for part in own
        ]
        total = merge(self.client, partial(_records.add_counts, self.task), counts)
        return self.submit(_records.with_counts, self.task, total)
