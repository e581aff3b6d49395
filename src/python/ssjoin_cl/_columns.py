"""Arrow columns: their types, and the strings that the library reads of them."""

import json
from binascii import hexlify
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ._text import CONVERSION_ERRORS, TEXT, compared_text, first_refused, key_text

# The columns in which pandas and Dask save an index that has no name.
UNNAMED_INDEXES = ("__index_level_0__", "__null_dask_index__")

_FOR_VIEWS = {pa.string_view(): TEXT, pa.binary_view(): pa.large_binary()}


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, copied only if there are several chunks."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 1:
        return column.chunk(0)
    return widen(column).combine_chunks()


def widen(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Gives strings 64-bit offsets, without which rows can neither pass 2 GiB nor all be taken."""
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


def common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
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
    """Gives a table the columns of a common_schema. Those that it lacks are null."""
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


def is_token_sets(column: pa.Array | pa.ChunkedArray) -> bool:
    return isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def to_text(column: pa.Array | pa.ChunkedArray, place: str, is_key: bool = False) -> pa.Array:
    """Large strings, in which a missing value is the empty string."""
    write = key_text if is_key else compared_text

    def convert(rows: pa.Array | pa.ChunkedArray) -> pa.Array:
        chunks = rows.chunks if isinstance(rows, pa.ChunkedArray) else [rows]
        return whole(pa.chunked_array(map(write, chunks), TEXT))

    try:
        text = convert(column)
    except CONVERSION_ERRORS as error:
        place += f", record {first_refused(column, convert)}"
        raise TypeError(f"{place}: cannot read {column.type} values as text: {error}") from None
    return text.fill_null("") if text.null_count else text


def join_texts(first: pa.Array, second: pa.Array) -> pa.Array:
    """Puts a space between two values only if both have text, as the command does."""
    both = pc.and_(pc.not_equal(first, ""), pc.not_equal(second, ""))
    spaces = pc.if_else(both, pa.scalar(" ", TEXT), pa.scalar("", TEXT))
    return pc.binary_join_element_wise(first, second, spaces)


def to_token_sets(column: pa.Array | pa.ChunkedArray, place: str) -> pa.Array:
    """Large lists of integers or of large strings; of nulls, if there is no token at all."""
    kind = column.type.value_type
    if pa.types.is_dictionary(kind):
        values = _wide_type(kind.value_type)
        column = column.cast(pa.large_list(pa.dictionary(kind.index_type, values)))
        kind = values
    kind = pa.large_binary() if pa.types.is_binary(kind) else _wide_type(kind)
    if not (
        kind in (TEXT, pa.large_binary()) or pa.types.is_integer(kind) or pa.types.is_null(kind)
    ):
        raise TypeError(f"{place}: tokens must be strings, bytes or integers, not {kind}")
    return whole(column.cast(pa.large_list(kind)))


def write_tokens(sides: Sequence[pa.Array], as_words: bool) -> list[pa.Array]:
    """Writes token sets as decimal ids between blanks. Equal tokens get one id on all sides.

    Words are longer than ids, but a token has the same one in every call.
    """
    tokens = [side.flatten() for side in sides]
    kinds = {pa.types.is_integer(each.type) for each in tokens if len(each) > each.null_count}
    if len(kinds) > 1:
        raise TypeError("one input's tokens are integers and the other's are strings")
    if as_words:
        tokens = list(map(_hex_words, tokens))
    elif kinds != {True} or any((pc.min(each).as_py() or 0) < 0 for each in tokens):
        tokens = _dictionary_ids([each.cast(TEXT) if True in kinds else each for each in tokens])
    return [_write_ids(side, ids) for side, ids in zip(sides, tokens, strict=True)]


def _hex_words(tokens: pa.Array) -> pa.Array:
    """Folding leaves these alone. A first byte keeps the empty token a word."""
    tokens = tokens.cast(TEXT) if pa.types.is_integer(tokens.type) else tokens
    mark, nothing = (pa.scalar(each, pa.large_binary()) for each in (b"x", b""))
    marked = pc.binary_join_element_wise(mark, tokens.cast(pa.large_binary()), nothing)
    valid, offsets, data = marked.buffers()
    doubled = pc.multiply(pa.Array.from_buffers(pa.int64(), len(marked) + 1, [None, offsets]), 2)
    digits = pa.py_buffer(hexlify(data))
    return pa.Array.from_buffers(TEXT, len(marked), [valid, doubled.buffers()[1], digits])


def _dictionary_ids(tokens: Sequence[pa.Array]) -> list[pa.Array]:
    ids = pa.concat_arrays(each.cast(pa.large_binary()) for each in tokens).dictionary_encode()
    cut = len(tokens[0])
    return [ids.indices[:cut], ids.indices[cut:]][: len(tokens)]


def _write_ids(sets: pa.Array, ids: pa.Array) -> pa.Array:
    ends = pc.cumulative_sum(sets.value_lengths().fill_null(0))
    offsets = pa.concat_arrays([pa.array([0], pa.int64()), ends])
    words = pa.LargeListArray.from_arrays(offsets, ids.cast(TEXT).fill_null(""))
    return pc.binary_join(words, pa.scalar(" ", TEXT))
