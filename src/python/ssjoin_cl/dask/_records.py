"""Tasks that read partitions, and learn what the planner needs of their records."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._arguments import Argument
from .._frames import open_frame
from .._keywords import Limits
from .._library import native
from .._paths.tables import TEXT, conform, merged_schema, widen
from .._query import About, Batches, Kind, Table, to_text
from ._plan import Census
from ._settings import POSITION, Integers, Settings

_MOST_KEYS = 1_000_000  # that one worker gathers to see whether two inputs share any
_FOR_KEYS = {"keep", "fold", "block_any", *Limits.__annotations__}


class Outline(NamedTuple):
    """Of a partition."""

    rows: int
    schema: pa.Schema
    about: About


class Traits(NamedTuple):
    is_weighted: bool
    covers: bool
    top: int
    keys: int
    result: pa.Schema


def read(task: Settings, side: int, partition: Any, name: str) -> Table:
    """The columns that the query reads, in types whose rows can be taken and sent."""
    query = task.check(task.tables)
    rows, about = open_frame(partition, name).table(query, side)
    rows = pa.Table.from_batches(rows.batches, rows.schema) if isinstance(rows, Batches) else rows
    if task.has("prefer") and any(getattr(each, "ordered", False) for each in rows.schema.types):
        query.bind(Table(rows[:0], about))  # the library must see that they were ordered
    name += f" ({about.files[0]})" if about.files else ""
    return Table(
        pa.table(list(map(_plain, rows.columns)), rows.column_names), about._replace(name=name)
    )


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Every packet would carry a dictionary whole."""
    if pa.types.is_dictionary(column.type):
        chunks = [widen(each.dictionary).take(each.indices) for each in column.chunks]
        return pa.chunked_array(chunks or [widen(pa.array([], column.type.value_type))])
    return widen(column)


def outline(partition: Table) -> Outline:
    rows: pa.Table = partition.rows
    return Outline(len(rows), rows.schema, partition.about._replace(positions=range(len(rows))))


def shared_schema(outlines: Sequence[Outline]) -> pa.Schema:
    """Values of several types become text, which holds each of them exactly."""
    schemas = [each.schema for each in outlines if each.rows] or [outlines[0].schema]
    if all(each == schemas[0] for each in schemas):
        return schemas[0]

    def is_mixed(field: pa.Field) -> bool:
        kinds = {own.type for schema in set(schemas) for own in schema if own.name == field.name}
        return len(kinds - {pa.null()}) > 1 and not pa.types.is_nested(field.type)

    return pa.schema(f.with_type(TEXT) if is_mixed(f) else f for f in merged_schema(schemas))


def place(partition: Table, schema: pa.Schema, first: int) -> pa.Table:
    """As a part."""
    rows: pa.Table = partition.rows
    rows = rows if len(rows) else schema.empty_table()
    for i, field in enumerate(rows.schema if rows.schema != schema else ()):
        if schema.field(field.name).type == TEXT != field.type and not pa.types.is_nested(
            field.type
        ):
            rows = rows.set_column(i, field.name, to_text(rows[i].combine_chunks()))
    return conform(rows, schema).append_column(POSITION, [np.arange(first, first + len(rows))])


def find_traits(task: Settings) -> Traits:
    query = task.bind_empty()
    return Traits(*native.query_traits(query.handle), query.schema)


def _of_partition(task: Settings, side: int, about: About) -> Settings:
    """So that a message names the partition."""
    abouts = (about if i == side else a for i, a in enumerate(task.abouts))
    return replace(task, abouts=tuple(abouts))


def measure(task: Settings, side: int, part: pa.Table, about: About) -> Integers:
    """The size of each record's set."""
    query = _of_partition(task, side, about).bind_alone(side, part)
    sizes: list[bytes] = []
    query.call(native.query_sizes, side, sizes.append)
    return np.frombuffer(b"".join(sizes), np.int64)


def take_census(part: pa.Table, sizes: Integers) -> Census:
    return Census(part.nbytes, *np.unique(sizes[sizes > 0], return_counts=True))


def review_right(task: Settings, part: pa.Table, about: About) -> list[str]:
    """The library's warnings about the right records alone."""
    query = _of_partition(task, 1, about).bind_alone(1, part)
    query.run()
    return [f"{about.name}: {text}" for text in query.listener.warnings]


def sample_preferred(task: Settings, part: pa.Table) -> pa.Table:
    """Rows that show the kind of value in each column of `prefer`."""
    query = task.bind(part)
    with query.wording_errors():
        rows = native.query_preferred_rows(query.handle)
    return part.take(np.unique(np.frombuffer(rows, np.int64)))


def merge_preferred(task: Settings, samples: list[pa.Table]) -> pa.Table:
    """Fails as one machine would, if the kinds differ."""
    return sample_preferred(task, pa.concat_tables(samples))


# ---- The library's own strings ----


def strings(task: Settings, side: int, part: pa.Table, numbers: Sequence[int]) -> list[pa.Array]:
    """What is compared (0), or a key (from 1)."""
    query = task.bind_alone(side, part)
    columns = (map(pa.py_buffer, native.query_strings(query.handle, side, i)) for i in numbers)
    return [pa.Array.from_buffers(TEXT, len(part), [None, *buffers]) for buffers in columns]


def find_keys(task: Settings, side: int, part: pa.Table, count: int) -> pa.Table | None:
    keys = strings(task, side, part, range(1, count + 1))
    return distinct_keys([pa.table(keys, [f"key {i}" for i in range(count)])])


def distinct_keys(tables: list[pa.Table | None]) -> pa.Table | None:
    """The combinations of these block keys, or None if they are too many to gather."""
    if any(table is None for table in tables):
        return None
    keys = pa.concat_tables(tables)
    joined = pc.binary_join_element_wise(*keys.columns, pa.scalar("\0", TEXT))
    distinct = pc.unique(joined)
    return None if len(distinct) > _MOST_KEYS else keys.take(pc.index_in(distinct, joined))


def compare_keys(task: Settings, left: pa.Table | None, right: pa.Table | None) -> list[str]:
    """The library's warnings about two inputs with these keys, such as that they share none."""
    if left is None or right is None:
        return []
    arguments = [each for each in task.arguments if each.name in _FOR_KEYS]
    arguments += [Argument("block", name.encode()) for name in left.column_names]
    query = Settings((*arguments, Argument("column", b"record")), 2).check(2)
    # The records are there only to carry the keys, and no two of them match.
    query.bind(
        *(
            Table(keys.append_column("record", pa.repeat(name, len(keys))), About(name, Kind.TABLE))
            for name, keys in (("left", left), ("right", right))
        )
    )
    query.run()
    return query.listener.warnings


# ---- TF-IDF ----


def count_tokens(task: Settings, side: int, part: pa.Table) -> bytes:
    """The frequencies of a part's tokens, added to the task's."""
    counts: bytes = task.bind_alone(side, part).call(native.query_frequencies, side)
    return counts


def add_counts(task: Settings, counts: list[bytes]) -> bytes:
    return count_tokens(with_counts(task, b"".join(counts)), 0, task.empty_part(0))


def with_counts(task: Settings, counts: bytes) -> Settings:
    return replace(task, frequencies=counts)
