"""The library's index, for any number of threads, and its columns as an answer's labels."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from . import _library
from ._columns import to_text, whole
from ._options import Options
from ._text import CONVERSION_ERRORS, TEXT, key_text

TOKEN_SETS = "large_list"  # the type of a record that is not text

_RESTORED = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_boolean,
    pa.types.is_date,
    pa.types.is_timestamp,
)


class Layout(NamedTuple):
    """As ssjoin_layout."""

    columns: tuple[str, ...]
    keys: tuple[str, ...]
    values: tuple[str, ...]
    types: tuple[str, ...]
    has_id: bool

    def holds_token_sets(self) -> bool:
        return self.types[:1] == (TOKEN_SETS,)

    def find(self, name: Any) -> int | None:
        """The number of a value: the last, since the id may have the same name."""
        found = [i for i, each in enumerate(self.values) if each == str(name)]
        return found[-1] if found else None


class Stored:
    def __init__(self, make: Callable[[Any], object]) -> None:
        self._native = _library.native()
        self._handle = make(self._native)
        self._turn = threading.Lock()
        self.layout = Layout(*self._native.index_describe(self._handle)[1])

    @classmethod
    def new(cls, layout: Layout, options: Options) -> "Stored":
        return cls(lambda native: native.index_new(layout, options))

    @classmethod
    def load(cls, path: str | os.PathLike[str], options: Options) -> "Stored":
        return cls(lambda native: native.index_load(os.fsencode(path), options))

    def call(self, function: str, *arguments: Any) -> Any:
        _library.claim_driver()  # a thread that did not survive a fork may hold the turn
        with self._turn:
            return getattr(self._native, f"index_{function}")(self._handle, *arguments)


def value_text(column: pa.Array | pa.ChunkedArray, place: str) -> pa.Array:
    """As it is stored. Strings stay as they are, and all else is written so as to read back."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return to_text(column, place, is_key=kind != TEXT and kind != pa.string())


def _restore(text: pa.Array, type_name: str) -> pa.Array:
    """Text that a type would change stays text: it may have been added later, or by the command."""
    with suppress(ValueError, *CONVERSION_ERRORS):
        kind = pa.type_for_alias(type_name)
        if any(test(kind) for test in _RESTORED):
            present = pc.if_else(pc.equal(text, ""), None, text)
            typed = present.cast(kind)
            if key_text(typed).equals(present):
                return typed
    return text


class _Column(NamedTuple):
    stored: Stored
    number: int  # 0 is the text

    def take(self, positions: pa.Array | pa.ChunkedArray) -> pa.Array:
        rows = whole(positions)
        wanted = rows.fill_null(-1) if rows.null_count else rows
        given = wanted.buffers()[1].slice(8 * wanted.offset, 8 * len(rows))
        buffers = self.stored.call("take", self.number, given.to_pybytes())
        text = pa.Array.from_buffers(TEXT, len(rows), [None, *map(pa.py_buffer, buffers)])
        types = self.stored.layout.types
        values = _restore(text, types[self.number]) if types else text
        return pc.if_else(rows.is_valid(), values, None) if rows.null_count else values


class StoredLabels:
    """Stands for the right records in an answer. Only the rows that it names are read."""

    def __init__(self, stored: Stored, shown: list[Any], text: bool) -> None:
        layout = stored.layout
        numbers = {"show text": 0} if text else {}
        numbers |= {"id": 1} if layout.has_id else {}
        numbers |= {f"show {n}": i + 1 for n in shown if (i := layout.find(n)) is not None}
        self._columns = {label: _Column(stored, number) for label, number in numbers.items()}
        self.column_names = list(numbers)

    def __getitem__(self, label: str) -> _Column:
        return self._columns[label]
