"""What the workers run. Each function depends on its arguments alone, so Dask may repeat it.

A part is a table of records with their `position` in the whole input, in that order. Pairs and
links also carry a `position`, that of their left record, by which they are sent to a partition.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._engine import Band, RecordError, pair_schema
from .._frames import Frame, open_frame
from .._library import check_options
from .._options import Answer
from .._records import Selection, identify, label_pairs, read_records
from .._text import TEXT
from .._text_files import TextFile
from ._plan import Census, Integers
from ._settings import Settings

_EXAMPLES = 3  # of a band, as in the library
_MOST_KEYS = 1_000_000  # that one worker gathers to see whether two inputs share any

# The library ranks exact scores, but rounds on the way to a TF-IDF similarity, so that equal ones
# can come out a few last bits apart.
_TFIDF_ROUNDING = 4 * np.finfo(float).eps


# ---- From partitions to parts ----


def measure(partition: Any, place: str, selection: Selection, task: Settings) -> pa.Table:
    """A partition's records, with the `size` of each set.

    What the user may have to hear of goes along in the metadata, for the census.
    """
    if isinstance(partition, TextFile) and partition.is_shard:
        place += f" ({partition.facts.path})"
    markers: Counter[str] = Counter()
    warned: list[str] = []
    records = read_records(open_frame(partition, place), selection, markers)
    check_options(task.options(task.answer, [records.schema]), 2)
    try:
        text = records.select(["record", *(n for n in records.column_names if n[:6] == "value ")])
        sizes = task.without_join().run(Answer.SIZES, text, warned=warned)["right"]
    except RecordError as error:
        raise RecordError(error.args[0], place, error.args[2]) from None
    return records.append_column("size", sizes).replace_schema_metadata(
        {"notes": json.dumps([markers, warned])}
    )


def take_census(measured: pa.Table) -> Census:
    all_sizes = measured["size"].to_numpy()
    sizes, counts = np.unique(all_sizes[all_sizes > 0], return_counts=True)
    schema = measured.drop_columns(["size"]).schema.remove_metadata()
    markers, warned = json.loads(measured.schema.metadata[b"notes"])
    return Census(len(measured), measured.nbytes, schema, sizes, counts, markers, warned)


def find_short(task: Settings, measured: pa.Table) -> list[int]:
    """The records that have words, but too few for a shingle."""
    plain = {"shingle": None, "multiset": True, "require": None, "right_require": None}
    counting = replace(task.without_join(), keywords=task.keywords | plain | {"block_any": False})
    words = counting.run(Answer.SIZES, measured.select(["record"]))["right"].to_numpy()
    return list(np.flatnonzero((words > 0) & (words < task.keywords["shingle"])))


def distinct_keys(tables: list[pa.Table | None]) -> pa.Table | None:
    """The combinations of block keys in these records, or None if they are too many to gather."""
    known = [table for table in tables if table is not None]
    if len(known) < len(tables):
        return None
    names = [name for name in known[0].column_names if name.startswith("key ")]
    keys = pa.concat_tables(table.select(names) for table in known)
    joined = pc.binary_join_element_wise(*keys.columns, pa.scalar("\0", TEXT))
    distinct = pc.unique(joined)
    return None if len(distinct) > _MOST_KEYS else keys.take(pc.index_in(distinct, joined))


def compare_keys(task: Settings, *sides: pa.Table | None) -> list[str]:
    """The library's warnings about two inputs with these keys, such as that they share none."""
    warned: list[str] = []
    # The records are there only to carry the keys, and no two of them match.
    inputs = [
        keys.append_column("record", pa.repeat(str(i), len(keys)))
        for i, keys in enumerate(sides)
        if keys is not None
    ]
    if len(inputs) == len(sides):
        kept = ("keep", "fold", "device", "portable", "max_memory", "max_device_memory", "temp_dir")
        keywords = {name: task.keywords.get(name) for name in (*kept, "block", "block_any")}
        Settings(1, keywords).run(Answer.PAIRS, *inputs, warned=warned)
    return warned


def placed_records(measured: pa.Table, positions: range) -> pa.Table:
    placed = measured.drop_columns(["size"]).replace_schema_metadata()
    return placed.append_column("position", [np.arange(positions.start, positions.stop)])


def assemble_part(pieces: list[pa.Table], schema: pa.Schema) -> pa.Table:
    schema = schema.append(pa.field("position", pa.int64()))
    pieces = [piece.cast(schema) for piece in pieces] or [schema.empty_table()]
    return pa.concat_tables(pieces).combine_chunks()


# ---- TF-IDF ----


def count_tokens(task: Settings, part: pa.Table) -> bytes:
    """The frequencies of a part's tokens, added to the task's."""
    run = task.without_join().prepare(Answer.FREQUENCIES, part)
    run.count()
    return run.frequencies


def add_counts(task: Settings, schema: pa.Schema, counts: list[bytes]) -> bytes:
    return count_tokens(with_counts(task, b"".join(counts)), assemble_part([], schema))


def with_counts(task: Settings, counts: bytes) -> Settings:
    return replace(task, frequencies=counts)


# ---- Pairs ----


def _placed(pairs: pa.Table, left: pa.Table, right: pa.Table) -> pa.Table:
    """Labels pairs of rows of two parts, and adds their positions in the whole input."""
    left, right = (
        part if "id" in part.column_names else part.append_column("id", part["position"])
        for part in (left, right)
    )
    return (
        label_pairs(pairs, left, right)
        .append_column("position", left["position"].take(pairs["left"]))
        .append_column("partner", right["position"].take(pairs["right"]))
    )


def no_pairs(task: Settings, left: pa.Schema, right: pa.Schema) -> pa.Table:
    return _placed(
        pair_schema(task.keywords).empty_table(), assemble_part([], left), assemble_part([], right)
    )


def join_within(task: Settings, part: pa.Table) -> pa.Table:
    return _placed(task.run(task.answer, part), part, part)


def join_across(task: Settings, left: pa.Table, right: pa.Table) -> pa.Table:
    return _placed(task.run(task.answer, left, right), left, right)


def _turned(pairs: pa.Table) -> pa.Table:
    return pairs.rename_columns(["right", "left", *pairs.column_names[2:]])


def _placed_in_order(pairs: pa.Table, one: pa.Table, other: pa.Table) -> pa.Table:
    """For two parts of one input, either of which may hold a pair's left record."""
    in_order = pc.less(one["position"].take(pairs["left"]), other["position"].take(pairs["right"]))
    swapped = _turned(pairs.filter(pc.invert(in_order)))
    return pa.concat_tables(
        [_placed(pairs.filter(in_order), one, other), _placed(swapped, other, one)]
    )


def join_between(task: Settings, one: pa.Table, other: pa.Table) -> pa.Table:
    if task.answer == Answer.TOP:
        return pa.concat_tables([join_across(task, one, other), join_across(task, other, one)])
    return _placed_in_order(task.run(Answer.PAIRS, one, other), one, other)


def merge_pairs(task: Settings, empty: pa.Table, tables: list[pa.Table]) -> pa.Table:
    """Sorts pairs as one machine delivers them, and keeps the `top` best of each left record."""
    pairs, top = pa.concat_tables([empty, *tables]), task.keywords.get("top")
    if top is None:
        return pairs.sort_by([("position", "ascending"), ("partner", "ascending")])
    pairs = pairs.sort_by(
        [("position", "ascending"), ("similarity", "descending"), ("partner", "ascending")]
    )
    positions = pairs["position"].to_numpy()
    if task.is_weighted:
        scores = pairs["similarity"].to_numpy()
        ranks = np.cumsum(np.diff(scores, prepend=scores[:1]) < -_TFIDF_ROUNDING * scores)
        pairs = pairs.take(np.lexsort((pairs["partner"].to_numpy(), ranks, positions)))
    return pairs.filter(np.arange(len(pairs)) - np.searchsorted(positions, positions) < top)


def paired_records(pairs: pa.Table, *columns: str) -> pa.Table:
    positions = np.concatenate([pairs[name].to_numpy() for name in columns])
    return pa.table({"position": np.unique(positions)})


def matched_records(task: Settings, is_self_join: bool, *parts: pa.Table) -> pa.Table:
    matched = []
    for sides in [parts, parts[::-1]] if is_self_join and len(parts) == 2 else [parts]:
        unmatched = task.run(Answer.UNMATCHED, *sides)["left"].to_numpy()
        matched.append(np.delete(sides[0]["position"].to_numpy(), unmatched))
    return pa.table({"position": np.concatenate(matched)})


def add_unmatched(
    task: Settings, pairs: pa.Table, left: pa.Table, right: pa.Schema, matched: list[pa.Table]
) -> pa.Table:
    """Gives a row to each record of `left` that has none, and is not in `matched`."""
    found = np.concatenate([table["position"].to_numpy() for table in (pairs, *matched)])
    rows = pa.array(np.flatnonzero(~np.isin(left["position"].to_numpy(), found)), pa.int64())
    schema = pair_schema(task.keywords)
    lone = pa.table([rows, *(pa.nulls(len(rows), t) for t in schema.types[1:])], schema=schema)
    lone = _placed(lone, left, assemble_part([], right))
    return pa.concat_tables([pairs, lone]).sort_by("position")


def link_whole(task: Settings, left: pa.Table, right: pa.Table) -> dict[str, Any]:
    stats: dict[str, Any] = {}
    warned: list[str] = []
    task = replace(task, keywords=task.keywords | {"stats": stats})
    links = _placed(task.run(task.answer, left, right, warned=warned), left, right)
    return {"links": links, "notes": (links.schema, stats, warned)}


def _nullable(kind: pa.DataType) -> Any:
    if pa.types.is_integer(kind):
        return pd.api.types.pandas_dtype(str(kind).replace("u", "U").replace("i", "I"))
    return pd.BooleanDtype() if pa.types.is_boolean(kind) else None


def pairs_to_pandas(task: Settings, pairs: pa.Table) -> Any:
    """In a left join, NumPy's types would turn the integers of some partitions into floats."""
    types = _nullable if task.keywords.get("all_left") else None
    return pairs.drop_columns(["position", "partner"]).to_pandas(types_mapper=types)


# ---- Histograms ----


def count_bands(task: Settings, is_self_join: bool, *parts: pa.Table) -> list[Band]:
    def run(*sides: pa.Table) -> Sequence[Band]:
        join = task.prepare(Answer.HISTOGRAM, *sides)
        join.count()
        return join.bands

    if not is_self_join or len(parts) == 1:
        return [b._replace(examples=_placed(b.examples, parts[0], parts[-1])) for b in run(*parts)]
    # The first pairs of all are among the first of one way round or the other.
    return [
        band._replace(pairs=band.pairs * counts, examples=_placed_in_order(band.examples, *sides))
        for sides, counts in ((parts, 1), (parts[::-1], 0))
        for band in run(*sides)
    ]


def merge_bands(lists: list[list[Band]]) -> list[Band]:
    merged = []
    for low, group in groupby(sorted(chain(*lists), key=attrgetter("low")), attrgetter("low")):
        bands = list(group)
        examples = pa.concat_tables(band.examples for band in bands)
        pairs = np.column_stack([examples[name].to_numpy() for name in ("position", "partner")])
        first = np.unique(pairs, axis=0, return_index=True)[1][:_EXAMPLES]
        merged.append(Band(low, bands[0].high, sum(b.pairs for b in bands), examples.take(first)))
    return merged


# ---- Clusters ----


def link_records(task: Settings, *parts: pa.Table) -> pa.Table:
    """Links each record to the `first` of its cluster within these parts, unless it is the first.

    Clustering two parts as one input repeats the work within each, but no pair is ever held.
    """
    records = pa.concat_tables(parts).sort_by("position")
    rows = task.run(Answer.CLUSTERS, records)
    rows = rows.filter(pc.not_equal(rows["left"], rows["right"]))
    links = {
        "position": records["position"].take(rows["left"]),
        "first": records["position"].take(rows["right"]),
    }
    if "id" in records.column_names:
        links["id"] = identify(rows["right"], records)
    return pa.table(links)


def _smallest_connected(a: Integers, b: Integers, nodes: int) -> Integers:
    """For each node, the smallest that the edges (a, b) connect it to."""
    smallest = np.arange(nodes)
    while len(a):
        np.minimum.at(smallest, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(jumped := smallest[smallest], smallest):
            smallest = jumped
        a, b = smallest[a], smallest[b]
        a, b = a[a != b], b[a != b]
    return smallest


def merge_links(tables: list[pa.Table]) -> pa.Table:
    """The links of the clusters that all these links form, sorted by position."""
    links = pa.concat_tables(tables)
    ends = np.concatenate([links["position"].to_numpy(), links["first"].to_numpy()])
    nodes, numbers = np.unique(ends, return_inverse=True)
    first = nodes[_smallest_connected(numbers[: len(links)], numbers[len(links) :], len(nodes))]
    merged = pa.table({"position": nodes[first != nodes], "first": first[first != nodes]})
    if "id" in links.column_names:
        ids = links["id"].take(pc.index_in(merged["first"], links["first"]))
        merged = merged.append_column("id", ids)
    return merged


def group_clusters(links: list[pa.Table], groups: int) -> pa.Table:
    """Gives both ends of each link a `group`, which is the same throughout a cluster."""
    position, first = (
        np.concatenate([np.empty(0, np.int64), *(each[name].to_numpy() for each in links)])
        for name in ("position", "first")
    )
    firsts = np.unique(first)
    return pa.table(
        {"position": np.append(position, firsts), "group": np.append(first, firsts) % groups}
    )


def dropped(task: Settings, clusters: pa.Table) -> pa.Table:
    kept = task.run(Answer.DEDUP, clusters)["left"].to_numpy()
    return pa.table({"position": np.delete(clusters["position"].to_numpy(), kept)})


def name_clusters(
    schema: pa.Schema, found: list[pa.Table], measured: pa.Table, positions: range
) -> Any:
    """`schema` is that of all partitions together, whose ids may differ in type."""
    own = np.arange(positions.start, positions.stop)
    records = pa.chunked_array([own])
    if "id" in schema.names:
        records = measured["id"].cast(schema.field("id").type)
    clusters = records
    if found:
        links = pa.concat_tables(found)
        rows = pc.index_in(own, links["position"])
        firsts = links["id" if "id" in links.column_names else "first"].take(rows)
        clusters = pc.if_else(pc.is_valid(rows), firsts, records)
    return pa.table({"record": records, "cluster": clusters}).to_pandas()


def drop_rows(dropped: list[pa.Table], partition: Any, positions: range) -> Any:
    keep = np.ones(len(positions), bool)
    for table in dropped:
        keep[table["position"].to_numpy() - positions.start] = False
    if isinstance(partition, Frame):
        return partition.take(pa.array(np.flatnonzero(keep))).to_pandas()
    return partition.iloc[keep]
