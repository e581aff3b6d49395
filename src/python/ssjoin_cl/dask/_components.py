"""Finds the components: sets of records such that any two that match are in the same one.

Only fingerprints travel, and never text; src/partition has the method. Positions run on
through the right input here.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from distributed import Client, Future

from .._options import Answer
from . import _tasks
from ._exchange import exchange, mail, merge, send_home
from ._parts import LARGE, Input
from ._settings import Settings
from ._sources import submit

_SAMPLE, _SPLIT, _CONNECT = range(3)  # as ssjoin_step_kind
_LEAST_PARTS = 4  # below which their pairs are hardly more
_LEAST_SAMPLE = 512 << 10
_MOST_SAMPLE = 1 << 30
_SAMPLE_SHARE = 256


def _step(task: Settings, records: pa.Table, *step: Any) -> list[bytes]:
    """Blocks and requirements only take matches away, so components can do without them."""
    from .. import _native

    given: list[bytes] = []

    def call(context: object, left: Any, options: Any, _: Any, on_progress: Any) -> Any:
        return _native.run_step(step, context, left, options, given.append, on_progress)

    plain = task.keywords | {"require": None, "right_require": None, "block_any": False}
    replace(task, keywords=plain).prepare(Answer.PAIRS, records, step=call).count()
    return given


def _texts(measured: pa.Table, kind: pa.DataType) -> pa.Table:
    return pa.table({"record": measured["record"].cast(kind)})


def draw_sample(measured: pa.Table, kind: pa.DataType, share: int, seed: int) -> pa.Table:
    drawn = np.random.default_rng(seed).integers(share, size=len(measured)) == 0
    return _texts(measured, kind).filter(drawn)


def choose_scheme(task: Settings, samples: list[pa.Table], share: int, parts: int) -> bytes:
    return b"".join(_step(task, pa.concat_tables(samples), _SAMPLE, share, parts, b""))


def mail_fingerprints(task: Settings, measured: pa.Table, kind: pa.DataType, *step: Any) -> Any:
    return mail(enumerate(_step(task, _texts(measured, kind), _SPLIT, *step)))


def connect(task: Settings, kind: pa.DataType, received: Any) -> pa.Table:
    nothing = pa.table({"record": pa.array([], kind)})
    (links,) = _step(task, nothing, _CONNECT, 0, 0, b"".join(received["packet"]))
    position, first = np.frombuffer(links, np.int64).reshape(-1, 2).T
    return pa.table({"position": position, "first": first})


def form_groups(links: pa.Table, first_right: int | None, most: int, groups: int) -> pa.Table:
    """Deals whole components into even groups. Those of over `most` records go to LARGE."""
    firsts, component = np.unique(links["first"].to_numpy(), return_inverse=True)
    position = np.concatenate([firsts, links["position"].to_numpy()])
    component = np.concatenate([np.arange(len(firsts)), component])
    counts = np.bincount(component, minlength=len(firsts))
    if first_right is not None:
        rights = np.bincount(component[position >= first_right], minlength=len(firsts))
        counts[(rights == 0) | (rights == counts)] = 0
    small = np.where(counts > most, 0, counts)
    group = np.where(
        counts > most, LARGE, (np.cumsum(small) - small) * groups // max(small.sum(), 1)
    )
    return pa.table({"position": position, "group": group[component]}).filter(counts[component] > 0)


def find_groups(
    client: Client, task: Settings, inputs: Sequence[Input], parts: int
) -> list[list[Future[Any]]] | None:
    """For each partition of each input, tables of its records that may match, with their `group`.

    None if pairs of parts are expected to be faster.
    """
    if parts < _LEAST_PARTS:
        return None
    run = partial(submit, client)
    measured = [table for each in inputs for table in each.measured]
    censuses = [census for each in inputs for census in each.censuses]
    offsets = [0, *accumulate(census.rows for census in censuses)]
    kinds = [each.schema.field("record").type for each in inputs]
    kind = next((each for each in kinds if not pa.types.is_null(each)), kinds[0])
    size = sum(census.nbytes for census in censuses)
    share = max(min(size // _LEAST_SAMPLE, _SAMPLE_SHARE), size // _MOST_SAMPLE, 1)
    samples = [run(draw_sample, table, kind, share, i) for i, table in enumerate(measured)]
    recipe = run(choose_scheme, task, samples, share, parts)
    if not run(bool, recipe).result():
        return None
    sent = [
        run(mail_fingerprints, task, table, kind, first, parts, recipe)
        for table, first in zip(measured, offsets, strict=False)
    ]
    links = [run(connect, task, kind, each) for each in exchange(client, sent, parts)]
    first_right = inputs[0].offsets[-1] if len(inputs) == 2 else None
    merged = merge(client, _tasks.merge_links, links)
    groups = run(form_groups, merged, first_right, offsets[-1] // parts, parts)
    homes = send_home(client, [groups], offsets)
    cut = len(inputs[0].measured)
    return [homes[:cut], homes[cut:]][: len(inputs)]
