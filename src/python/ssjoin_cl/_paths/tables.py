"""Arrow tables whose columns differ, and choosing rows whatever the columns' types."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from .reader import best_matches

TEXT = pa.large_string()
CONVERSION_ERRORS = (pa.ArrowException, TypeError, ValueError, OverflowError)

_FOR_VIEWS = {pa.string_view(): TEXT, pa.binary_view(): pa.large_binary()}


def widen(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Gives strings 64-bit offsets, without which rows can neither pass 2 GiB nor all be taken."""
    if pa.types.is_run_end_encoded(column.type):
        column = pc.run_end_decode(column)
    wide = _wide_type(column.type)
    return column if wide == column.type else column.cast(wide)


def _wide_type(kind: pa.DataType) -> pa.DataType:
    return TEXT if pa.types.is_string(kind) else _without_views(kind)


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Arrow takes no rows from views, however deep they lie."""

    def wide(field: pa.Field) -> pa.Field:
        return field.with_type(_without_views(field.type))

    if isinstance(kind, pa.BaseExtensionType):
        storage = _without_views(kind.storage_type)
        return kind if storage == kind.storage_type else storage
    if pa.types.is_struct(kind):
        return pa.struct(map(wide, kind))
    if pa.types.is_map(kind):
        return pa.map_(wide(kind.key_field), wide(kind.item_field), kind.keys_sorted)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(wide(kind.value_field), kind.list_size)
    if pa.types.is_list(kind):
        return pa.list_(wide(kind.value_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(wide(kind.value_field))
    return _FOR_VIEWS.get(kind, kind)


def _common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Every column of any of them, in a type that holds all its values: text, if no other does."""
    fields = defaultdict(list)
    for schema in dict.fromkeys(each.remove_metadata() for each in schemas):
        for field in schema:
            fields[field.name].append(field.with_nullable(True))
    return pa.schema(map(_common_field, fields.values()), schemas[0].metadata)


def _common_field(fields: Sequence[pa.Field]) -> pa.Field:
    """Arrow merges neither categories with their values, nor dates with timestamps."""

    def plain(kind: pa.DataType) -> pa.DataType:
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return pa.timestamp("s") if pa.types.is_date(kind) else _wide_type(kind)

    for attempt in (fields, [field.with_type(plain(field.type)) for field in fields]):
        with suppress(*CONVERSION_ERRORS):
            alone = [pa.schema([field]) for field in attempt]
            return pa.unify_schemas(alone, promote_options="permissive")[0]
    return fields[0].with_type(TEXT)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Gives a table the columns of a merged_schema. Those that it lacks are null."""
    if table.schema == schema:
        return table
    for name in table.column_names:
        if table.column_names.count(name) > 1:
            raise ValueError(f"the shards' columns differ, and several are named {name!r}")
    columns = [
        _cast(table[field.name], field.type)
        if field.name in table.column_names
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    """Arrow casts no list or struct to text, and not every struct to a wider one."""
    if not pa.types.is_nested(column.type):
        return column.cast(kind)
    with suppress(*CONVERSION_ERRORS):
        return column.cast(kind)
    values = column.to_pylist()
    if kind == TEXT:
        write = partial(json.dumps, ensure_ascii=False, default=str)
        values = [None if value is None else write(value) for value in values]
    return pa.array(values, kind)


def take_column(column: pa.Array | pa.ChunkedArray, rows: pa.Array) -> pa.Array | pa.ChunkedArray:
    """Arrow takes neither from string views nor from chunks that pass 2 GiB together."""
    if pa.types.is_run_end_encoded(column.type):
        taken = take_column(pc.run_end_decode(column), rows)
        return pc.run_end_encode(taken, run_end_type=column.type.run_end_type)
    taken = widen(column).take(rows)
    size = taken.get_total_buffer_size()
    if isinstance(taken, pa.ChunkedArray) and size >> 31 and taken.type != column.type:
        step = max(1, (len(taken) << 28) // size)
        pieces = (taken[i : i + step].combine_chunks() for i in range(0, len(taken), step))
        taken = pa.chunked_array(pieces)
    return taken.cast(column.type)


def table_of(columns: Sequence[tuple[str, pa.Array | pa.ChunkedArray]], rows: int) -> pa.Table:
    """Names may repeat, and there may be rows without any column."""
    if not columns:
        return pa.table({"": pa.nulls(rows)}).select([])
    return pa.table([values for _, values in columns], [name for name, _ in columns])


def keep_rows(table: pa.Table, keep: pa.BooleanArray) -> pa.Table:
    if not keep.false_count:
        return table
    if not table.num_columns:
        return table_of([], keep.true_count)
    rows = pc.indices_nonzero(keep)
    return pa.Table.from_arrays(
        [take_column(each, rows) for each in table.columns], schema=table.schema
    )


def with_keys(table: pa.Table, keys: Mapping[str, pa.Scalar]) -> pa.Table:
    """Adds the constant columns that it does not have itself."""
    for name, value in keys.items():
        if not best_matches(table.column_names, name):
            table = table.append_column(name, pa.repeat(value, len(table)))
    return table


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Lists and structs become JSON."""
    return _cast(column, TEXT)


def merged_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """A shard without columns is an empty one."""
    known = [schema for schema in schemas if len(schema)] or [pa.schema([])]
    return known[0] if all(each == known[0] for each in known) else _common_schema(known)
