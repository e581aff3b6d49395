"""A query's result as users get it: without the library's notes, and with an index's types."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from ._paths.tables import CONVERSION_ERRORS
from ._query import to_text

_RESTORED = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_boolean,
    pa.types.is_date,
    pa.types.is_timestamp,
)


def without_notes(schema: pa.Schema) -> pa.Schema:
    return pa.schema(field.remove_metadata() for field in schema)


def finish(result: pa.Table) -> pa.Table:
    columns = map(_finish_column, result.schema, result.columns)
    return pa.table(list(columns), result.column_names)


def _finish_column(field: pa.Field, column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    notes = field.metadata or {}
    if b"ssjoin.type" in notes:
        return _restore(column.combine_chunks(), notes[b"ssjoin.type"].decode())
    if not notes and isinstance(field.type, pa.ListType | pa.LargeListType):
        return _finish_examples(column)
    return column


def _finish_examples(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A histogram's lists of pairs. Any other list is a user's, and has no notes within it."""
    kind = column.type.value_type
    if not (pa.types.is_struct(kind) and any(field.metadata for field in kind)):
        return column
    lists = column.combine_chunks()
    pairs = finish(pa.Table.from_struct_array(lists.values))
    members = [each.combine_chunks() for each in pairs.columns]
    rows = pa.StructArray.from_arrays(members, pairs.column_names)
    return pa.ListArray.from_arrays(lists.offsets.cast(pa.int32()), rows)


def _restore(text: pa.Array, type_name: str) -> pa.Array:
    """Text that a type would change stays text: it may have been added later, or by the command."""
    with suppress(ValueError, *CONVERSION_ERRORS):
        kind = pa.type_for_alias(type_name)
        if any(test(kind) for test in _RESTORED):
            present = pc.if_else(pc.equal(text, ""), None, text)
            typed = present.cast(kind)
            if to_text(typed).equals(present):
                return typed
    return text
