"""An ssjoin_query, with PyArrow's types."""

import json
import os
import stat
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from ._arguments import Argument, encode
from ._keywords import OPTIONS, Asks
from ._library import Listener, borrow_context, native
from ._paths import FileOptions, Source, Wanted, list_shards


class Kind(IntEnum):
    """As ssjoin_table_kind."""

    TABLE = 0
    SERIES = 1
    LINES = 2


class About(NamedTuple):
    """What an ssjoin_table has besides its stream."""

    name: str
    kind: Kind
    files: Sequence[str] = ()
    file_starts: Sequence[int] = ()
    denied_modes: int = 0
    all_columns: str = ""  # for messages, if the stream has only some
    positions: Any = None  # of its rows in the input, if it is a part of that

    def place(self, record: int) -> str:
        """For a message: among several files, the record's own and its row there."""
        record = record if self.positions is None else self.positions[record]
        if len(self.files) > 1:
            file = max(i for i in range(len(self.files)) if self.file_starts[i] <= record)
            return f"{self.files[file]}, record {record - self.file_starts[file]}"
        return f"{self.name}, record {record}"


class Batches(NamedTuple):
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]


class Table(NamedTuple):
    rows: pa.Table | Batches
    about: About


class Outcome(NamedTuple):
    total: int
    selection: pa.BooleanArray | None
    stats: dict[str, Any]
    report: bytes | None
    denied_modes: int  # by the files of the inputs and the index

    def deliver(self, keywords: Mapping[str, Any]) -> None:
        """What a call gives besides the value that it returns."""
        if keywords.get("stats") is not None:
            keywords["stats"].update(self.stats)
        if self.report is not None:
            create = partial(os.open, mode=0o666 & ~self.denied_modes)
            with open(keywords["report"], "wb", opener=create) as file:
                mode = os.fstat(file.fileno()).st_mode
                if stat.S_ISREG(mode) and (lost := mode & self.denied_modes & 0o077):
                    os.chmod(file.name, stat.S_IMODE(mode) & ~lost)
                file.write(self.report)


class _Exported:
    def __init__(self, schema: object, array: object = None) -> None:
        self.__arrow_c_schema__ = lambda: schema
        self.__arrow_c_array__ = lambda requested_schema=None: (schema, array)


def to_text(values: pa.Array) -> pa.Array:
    """Large strings, as the library writes values that must stay apart. Nulls stay null."""
    written = native.to_text(*values.__arrow_c_array__())
    return pa.array(_Exported(pa.large_string().__arrow_c_schema__(), written))


def selects(asks: Asks) -> bool:
    """Whether the answer has some of the left table's own rows."""
    return bool(asks & (Asks.DEDUP | Asks.UNMATCHED)) and Asks.COUNT not in asks


class Query:
    """Making one checks its arguments, for so many tables and any open index."""

    schema: pa.Schema  # of the result, once it is bound

    def __init__(
        self, arguments: tuple[Argument, ...], tables: int, listener: Listener, index: object = None
    ) -> None:
        made = native.query_new(arguments, tables, index, listener)
        self.handle, asks, self._max_memory, self._devices = made
        self.asks = Asks(asks)
        self.listener = listener
        self._tables = tables
        self._abouts: Sequence[About] = ()
        self._failures: list[Exception] = []

    def file_options(self, side: int) -> FileOptions:
        def get(name: str) -> str | None:
            return next(iter(native.query_get(self.handle, name)), None)

        names = (name for name, option in OPTIONS.items() if option.is_for_files)
        values = {name: value for name in names if (value := get(name)) is not None}
        place = side + 1 if self._tables == 2 else 0
        return FileOptions(values, place, self.asks, get("temp_dir"), self._max_memory)

    def wanted(self, side: int) -> Wanted:
        return Wanted(*native.query_columns(self.handle, side))

    def project(self, side: int, names: Sequence[object]) -> list[bool]:
        """Whether each of a table's columns may be read."""
        return list(map(bool, native.query_project(self.handle, side, tuple(map(encode, names)))))

    def bind(self, *tables: Table) -> None:
        self._abouts = [table.about for table in tables]
        for path in native.query_get(self.handle, "labels")[-1:]:
            labels = Source(list_shards(path, FileOptions()), FileOptions(), Wanted(needs_all=True))
            rows = labels.stream().read_all()
            native.query_labels(self.handle, rows.__arrow_c_stream__())
        with self.wording_errors():
            self.schema = pa.schema(
                _Exported(
                    native.query_bind(
                        self.handle, *(_export(each, self._failures) for each in tables)
                    )
                )
            )

    def visit(self, on_rows: Callable[[pa.RecordBatch], object], take_turn: bool = True) -> Outcome:
        def hand_over(batch: object) -> None:
            on_rows(pa.record_batch(_Exported(self.schema.__arrow_c_schema__(), batch)))

        visited = self.call(native.query_visit, hand_over, take_turn=take_turn)
        total, bits, rows, text, cut, report, denied = visited
        stats = json.loads(text or "{}") | (
            {"cut": round(cut, 6)} if Asks.LINK in self.asks else {}
        )
        selection = None
        if selects(self.asks):
            selection = pa.Array.from_buffers(pa.bool_(), rows, [None, pa.py_buffer(bits)])
        return Outcome(total, selection, stats, report, denied)

    def run(self) -> tuple[pa.Table, Outcome]:
        batches: list[pa.RecordBatch] = []
        outcome = self.visit(batches.append, self._waits_for_others())
        return pa.Table.from_batches(batches, self.schema), outcome

    def _waits_for_others(self) -> bool:
        """A change to an index has a context of its own, so that searches go on meanwhile."""
        return not self.asks & Asks.CHANGE or Asks.SAVE in self.asks

    def commit(self) -> int:
        """Returns how many records an index gained or lost."""
        if not self.asks & Asks.CHANGE:
            return 0
        return int(self.call(native.query_commit, take_turn=self._waits_for_others())[0])

    def abandon(self) -> None:
        native.query_abandon(self.handle)

    def call(self, function: Callable[..., Any], *arguments: Any, take_turn: bool = True) -> Any:
        """Of a native function that takes the query and a context first."""
        borrowing = borrow_context(self.handle, self._devices, self.listener, take_turn)
        with borrowing as context, self.wording_errors():
            return function(self.handle, context, *arguments)

    @contextmanager
    def wording_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._failures:
                raise self._failures.pop() from None
            match error.args:
                case (message, int(side), int(record)):
                    raise type(error)(f"{self._abouts[side].place(record)}: {message}") from None
            raise


def _watch(
    batches: Iterator[pa.RecordBatch], failures: list[Exception]
) -> Iterator[pa.RecordBatch]:
    """Only an exception's text passes through an Arrow stream."""
    try:
        yield from batches
    except Exception as error:
        failures.append(error)
        raise


def _export(table: Table, failures: list[Exception]) -> tuple[object, ...]:
    name, kind, files, starts, denied, columns, _ = table.about
    valid = tuple(encode(path).decode(errors="replace").encode() for path in files)
    rows = table.rows
    if isinstance(rows, Batches):
        rows = pa.RecordBatchReader.from_batches(rows.schema, _watch(rows.batches, failures))
    stream = rows.__arrow_c_stream__()
    return stream, encode(name), kind, valid, array("Q", starts).tobytes(), denied, encode(columns)
