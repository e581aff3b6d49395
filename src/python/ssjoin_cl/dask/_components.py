"""Finds the components: sets of records such that any two that match are in the same one.

Only fingerprints travel, and never text; src/partition has the method. Positions run on
through the right input here.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from distributed import Client, Future

from .._library import native
from .._paths.tables import TEXT
from ._clusters import merge_links
from ._exchange import exchange, mail, merge, send_home
from ._parts import LARGE, Input
from ._records import strings
from ._settings import PARTNER, POSITION, Settings, positions
from ._sources import submit

_SAMPLE, _SPLIT, _CONNECT = range(3)  # as ssjoin_step_kind
_LEAST_PARTS = 4  # below which their pairs are hardly more
_LEAST_SAMPLE = 512 << 10
_MOST_SAMPLE = 1 << 30
_SAMPLE_SHARE = 256


def _step(task: Settings, texts: list[pa.Array], *step: Any) -> list[bytes]:
    _, offsets, text = pa.concat_arrays([pa.array([], TEXT), *texts]).buffers()
    given: list[bytes] = []
    task.bind_empty().call(native.query_step, (bytes(offsets), bytes(text)), step, given.append)
    return given


def draw_sample(task: Settings, side: int, part: pa.Table, share: int, seed: int) -> pa.Array:
    drawn = np.random.default_rng(seed).integers(share, size=len(part)) == 0
    return strings(task, side, part.filter(drawn), [0])[0]


def choose_scheme(task: Settings, samples: list[pa.Array], share: int, parts: int) -> bytes:
    return b"".join(_step(task, samples, _SAMPLE, share, parts, b""))


def mail_fingerprints(task: Settings, side: int, part: pa.Table, *step: Any) -> Any:
    return mail(enumerate(_step(task, strings(task, side, part, [0]), _SPLIT, *step)))


def connect(task: Settings, received: Any) -> pa.Table:
    (links,) = _step(task, [], _CONNECT, 0, 0, b"".join(received["packet"]))
    position, first = np.frombuffer(links, np.int64).reshape(-1, 2).T
    return pa.table({POSITION: position, PARTNER: first})


def form_groups(links: pa.Table, first_right: int | None, most: int, groups: int) -> pa.Table:
    """Deals whole components into even groups. Those of over `most` records go to LARGE."""
    firsts, component = np.unique(positions(links, PARTNER), return_inverse=True)
    position = np.concatenate([firsts, positions(links)])
    component = np.concatenate([np.arange(len(firsts)), component])
    counts = np.bincount(component, minlength=len(firsts))
    if first_right is not None:
        rights = np.bincount(component[position >= first_right], minlength=len(firsts))
        counts[(rights == 0) | (rights == counts)] = 0
    small = np.where(counts > most, 0, counts)
    group = np.where(
        counts > most, LARGE, (np.cumsum(small) - small) * groups // max(small.sum(), 1)
    )
    return pa.table({POSITION: position, "group": group[component]}).filter(counts[component] > 0)


def find_groups(
    client: Client, task: Settings, inputs: Sequence[Input], parts: int
) -> list[list[Future[Any]]] | None:
    """For each partition of each input, tables of its records that may match, with their `group`.

    None if pairs of parts are expected to be faster.
    """
    if parts < _LEAST_PARTS:
        return None
    run = partial(submit, client)
    placed = [(side, part) for side, each in enumerate(inputs) for part in each.placed]
    offsets = [0, *accumulate(len(rows) for each in inputs for rows in each.ranges())]
    size = sum(census.nbytes for each in inputs for census in each.censuses)
    share = max(min(size // _LEAST_SAMPLE, _SAMPLE_SHARE), size // _MOST_SAMPLE, 1)
    samples = [run(draw_sample, task, *each, share, i) for i, each in enumerate(placed)]
    recipe = run(choose_scheme, task, samples, share, parts)
    if not run(bool, recipe).result():
        return None
    sent = [
        run(mail_fingerprints, task, *each, first, parts, recipe)
        for each, first in zip(placed, offsets, strict=False)
    ]
    links = [run(connect, task, each) for each in exchange(client, sent, parts)]
    first_right = inputs[0].offsets[-1] if len(inputs) == 2 else None
    merged = merge(client, merge_links, links)
    groups = run(form_groups, merged, first_right, offsets[-1] // parts, parts)
    homes = send_home(client, [groups], offsets)
    cut = len(inputs[0].placed)
    return [homes[:cut], homes[cut:]][: len(inputs)]
