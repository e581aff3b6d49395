"""Tasks that join parts, and merge what they find. Each function depends on its arguments alone, so
Dask may repeat it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._arguments import Argument
from .._keywords import Asks
from .._results import finish
from ._records import Traits
from ._settings import PARTNER, POSITION, Integers, Settings, positions

_EXAMPLES = 3  # of a band, as in the library

# The library ranks exact scores, but rounds on the way to a TF-IDF similarity, so that equal ones
# can come out a few last bits apart.
_TFIDF_ROUNDING = 4 * np.finfo(float).eps


def join_within(task: Settings, *parts: pa.Table) -> pa.Table:
    """One part with itself, or a part of each input."""
    return task.without(Asks.ALL_LEFT | Asks.UNMATCHED).run(*parts)


def join_between(task: Settings, one: pa.Table, other: pa.Table) -> pa.Table:
    """Two parts of one input."""
    pairs = join_within(task, one, other)
    if task.has("top"):
        return pa.concat_tables([pairs, join_within(task, other, one)])
    return _in_order(pairs)


def _in_order(pairs: pa.Table) -> pa.Table:
    """Turns the pairs round whose left record is the later one."""
    left, right = (
        [
            i
            for i, field in enumerate(pairs.schema)
            if (field.metadata or {}).get(b"ssjoin.side") == side
        ]
        for side in (b"0", b"1")
    )
    twins = dict(zip(left + right, right + left, strict=True))
    is_later = pc.greater(pairs[POSITION], pairs[PARTNER])
    later = pairs.filter(is_later)
    turned = pa.table(
        [later[twins.get(i, i)] for i in range(later.num_columns)], schema=pairs.schema
    )
    return pa.concat_tables([pairs.filter(pc.invert(is_later)), turned])


def count_pairs(task: Settings, *parts: pa.Table) -> int:
    return task.without(Asks(0), Argument("count")).bind(*parts).run()[1].total


def merge_pairs(traits: Traits, tables: list[pa.Table]) -> pa.Table:
    """Sorts pairs as one machine delivers them, and keeps the `top` best of each left record."""
    pairs = pa.concat_tables([traits.result.empty_table(), *tables])
    left, right = positions(pairs), positions(pairs, PARTNER)
    if not traits.top:
        return pairs.take(np.lexsort((right, left)))
    scores = pairs["similarity"].to_numpy()
    order = np.lexsort((right, -scores, left))
    left, right, scores = left[order], right[order], scores[order]
    if traits.is_weighted:
        ranks = np.cumsum(np.diff(scores, prepend=scores[:1]) < -_TFIDF_ROUNDING * scores)
        order = order[np.lexsort((right, ranks, left))]
    return pairs.take(order[np.arange(len(left)) - np.searchsorted(left, left) < traits.top])


# ---- Records with and without a match ----


def paired_records(pairs: pa.Table, *columns: str) -> pa.Table:
    return pa.table({POSITION: np.unique([positions(pairs, name) for name in columns])})


def unselected(task: Settings, *parts: pa.Table) -> Integers:
    selection = task.bind(*parts).run()[1].selection
    return positions(parts[0].select([POSITION]).filter(pc.invert(selection)))


def matched_records(task: Settings, *parts: pa.Table) -> pa.Table:
    ways = [parts, parts[::-1]] if len(parts) > task.tables else [parts]
    return pa.table({POSITION: np.concatenate([unselected(task, *sides) for sides in ways])})


def lacking(rows: Integers, tables: list[pa.Table]) -> Any:
    """Whether each of these positions is in none of the tables."""
    return ~np.isin(rows, np.concatenate([rows[:0], *map(positions, tables)]))


def add_unmatched(
    task: Settings, pairs: pa.Table, left: pa.Table, matched: list[pa.Table]
) -> pa.Table:
    """Gives a row to each record of `left` that has none, and is not in `matched`."""
    lone = left.filter(lacking(positions(left), [pairs, *matched]))
    return pa.concat_tables([pairs, task.run(lone, task.empty_part(1))]).sort_by(POSITION)


def _nullable(kind: pa.DataType) -> Any:
    if pa.types.is_integer(kind):
        return pd.api.types.pandas_dtype(str(kind).replace("u", "U").replace("i", "I"))
    return pd.BooleanDtype() if pa.types.is_boolean(kind) else None


def _for_users(result: pa.Table) -> pa.Table:
    return result.drop_columns(
        [name for name in (POSITION, PARTNER) if name in result.column_names]
    )


def to_pandas(result: pa.Table, is_left_join: bool = False) -> Any:
    """NumPy's types would turn the integers of a partition with nulls into floats."""
    types = _nullable if is_left_join else None
    return finish(_for_users(result)).to_pandas(types_mapper=types, integer_object_nulls=True)


# ---- Histograms ----


class Bands(NamedTuple):
    counts: pa.Table  # low, high, pairs
    examples: pa.Table  # pairs, and last the `low` of their band


def _take_apart(histogram: pa.Table) -> Bands:
    lists = histogram["examples"].combine_chunks()
    lows = histogram["low"].take(pc.list_parent_indices(lists))
    examples = pa.Table.from_struct_array(lists.flatten()).append_column("ssjoin.low", lows)
    return Bands(histogram.drop_columns("examples"), examples)


def count_bands(task: Settings, *parts: pa.Table) -> Bands:
    counts, examples = _take_apart(task.run(*parts))
    if len(parts) > task.tables:
        # The first pairs of all are among the first of one way round or the other.
        others = _take_apart(task.run(*parts[::-1])).examples
        examples = _in_order(pa.concat_tables([examples, others]))
    return Bands(counts, examples)


def merge_bands(shares: list[Bands]) -> Bands:
    counts, examples = map(pa.concat_tables, zip(*shares, strict=True))
    sums = counts.group_by(["low", "high"]).aggregate([("pairs", "sum")])
    counts = sums.select(["low", "high", "pairs_sum"]).rename_columns(counts.column_names)
    ranked = np.rec.fromarrays(
        [examples[name].to_numpy() for name in ("ssjoin.low", POSITION, PARTNER)]
    )
    keys, rows = np.unique(ranked, return_index=True)
    ranks = np.arange(len(rows)) - np.searchsorted(keys["f0"], keys["f0"])
    return Bands(
        counts.sort_by("low").cast(shares[0].counts.schema), examples.take(rows[ranks < _EXAMPLES])
    )


def to_histogram(bands: Bands) -> pa.Table:
    counts, examples = bands
    starts = np.searchsorted(examples["ssjoin.low"].to_numpy(), counts["low"].to_numpy())
    pairs = _for_users(examples.drop_columns("ssjoin.low"))
    rows = pa.StructArray.from_arrays(
        [c.combine_chunks() for c in pairs.columns], fields=list(pairs.schema)
    )
    lists = pa.ListArray.from_arrays(pa.array([*starts, len(rows)], pa.int32()), rows)
    return finish(counts.append_column("examples", lists))
