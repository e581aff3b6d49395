"""Reads and writes Parquet for the command, which starts this process.

src/io/helper.h describes the frames, and src/io/parquet.c makes the requests. Each begins with the
name of a method of _Helper, and its other frames are the arguments.
"""

import io
import os
import signal
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import pyarrow.parquet as pq

from ._columns import UNNAMED_INDEXES, common_schema, conform, is_token_sets, whole
from ._frames import Frame
from ._text import CONVERSION_ERRORS, TEXT, compared_text, first_refused, key_text

_HEAD = struct.Struct("=QQ")
_DATA, _END, _FAILURE = range(3)
_FRAME_BYTES = 4 << 20  # about what the command holds at once
_BATCH_ROWS = 16384  # a dictionary hides the size of its rows
_REPORT_BYTES = 16 << 20  # of JSON Lines in a row group
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # as they are read, and as they are written


class _Refusal(Exception):
    """Its text is for the user."""


def _send(kind: int, *parts: Any) -> None:
    views = [memoryview(part).cast("B") for part in parts if len(part)]
    for view in (memoryview(_HEAD.pack(kind, sum(map(len, views)))), *views):
        while view:
            view = view[os.write(0, view) :]


def _send_strings(width: int, columns: Sequence[pa.Array]) -> None:
    strings = pa.concat_arrays([pa.array([], TEXT), *columns])
    _, offsets, data = strings.buffers()
    _send(_DATA, _HEAD.pack(width, len(strings)), offsets[: 8 * len(strings) + 8], data or b"")


class _Reply(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        for at in range(0, len(data), _FRAME_BYTES):
            _send(_DATA, memoryview(data)[at : at + _FRAME_BYTES])
        return len(data)


def _open_writer(schema: pa.Schema, **options: Any) -> pq.ParquetWriter:
    sink = pa.BufferedOutputStream(pa.PythonFile(_Reply(), mode="w"), _FRAME_BYTES // 4)
    return pq.ParquetWriter(sink, schema, **options)


def _close_writer(writer: pq.ParquetWriter) -> None:
    writer.close()
    writer.where.close()


@contextmanager
def _opened(path: bytes) -> Iterator[pq.ParquetFile]:
    try:
        with open(path, "rb") as file:
            # Spark's timestamps reach beyond the years that nanoseconds can count.
            yield pq.ParquetFile(
                file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
    except (OSError, pa.ArrowException) as error:
        raise _Refusal(f"cannot read {os.fsdecode(path)} as Parquet: {error}".strip()) from None


def _folder_keys(name: bytes, schema: pa.Schema) -> dict[str, str | None]:
    """The columns that folders such as year=2020 stand for."""
    folders = (each.partition("=") for each in name.decode(errors="replace").split("/")[:-1])
    return {
        key: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, equals, value in folders
        if equals and key not in schema.names
    }


def _inner_paths(field: pa.Field) -> Iterator[tuple[str, ...]]:
    for child in field.type if pa.types.is_struct(field.type) else ():
        yield field.name, child.name
        yield from ((field.name, *path) for path in _inner_paths(child))


def _column_paths(schema: pa.Schema, keys: Sequence[str]) -> tuple[int, list[tuple[str, ...]]]:
    """How many columns there are; and they, followed by what lies within them."""
    own = [(name,) for name in (*schema.names, *keys) if name not in UNNAMED_INDEXES]
    return len(own), [*own, *(path for field in schema for path in _inner_paths(field))]


def _to_text(values: pa.Array, is_key: bool) -> pa.Array:
    """A list is its values between spaces, as in JSON."""
    if is_token_sets(values):
        ends = pc.cumulative_sum(values.value_lengths().fill_null(0).cast(pa.int64()))
        offsets = pa.concat_arrays([pa.array([0], pa.int64()), ends])
        words = pa.LargeListArray.from_arrays(offsets, _to_text(values.flatten(), is_key))
        return pc.binary_join(words, pa.scalar(" ", TEXT))
    values.validate(full=True)  # the reader does not check UTF-8
    return (key_text if is_key else compared_text)(values).fill_null("")


def _column_text(values: pa.Array, is_key: bool, path: bytes, name: str, first: int) -> pa.Array:
    try:
        return _to_text(values, is_key)
    except CONVERSION_ERRORS as error:
        row = first + 1 + first_refused(values, lambda rows: _to_text(rows, is_key))
        raise _Refusal(
            f"{os.fsdecode(path)}, row {row}: cannot read the {values.type} values of column "
            f"'{name}' as text: {error}"
        ) from None


def _batch_rows(file: pq.ParquetFile) -> int:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    size = sum(group.total_byte_size for group in groups)
    return int(min(_BATCH_ROWS, 1 + file.metadata.num_rows * _FRAME_BYTES // (size + 1)))


def _manner(file: pq.ParquetFile) -> dict[str, Any]:
    """How to write as this file was written."""
    columns = map(file.schema.column, range(len(file.schema)))
    manner: dict[str, Any] = {
        "use_deprecated_int96_timestamps": any(each.physical_type == "INT96" for each in columns)
    }
    if file.num_row_groups and len(file.schema):
        codec = file.metadata.row_group(0).column(0).compression
        manner["compression"] = _CODECS.get(codec, codec)
    return manner


class _Helper:
    _report: pq.ParquetWriter
    _lines: bytearray

    def names(self, path: bytes, name: bytes) -> None:
        with _opened(path) as file:
            schema = file.schema_arrow
        width, paths = _column_paths(schema, list(_folder_keys(name, schema)))
        _send_strings(width, [pa.array(map(".".join, paths), TEXT)])

    def values(self, path: bytes, name: bytes, *columns: bytes) -> None:
        """Each column is its number among the names, and then whether it is a block key."""
        with _opened(path) as file:
            keys = _folder_keys(name, file.schema_arrow)
            _, paths = _column_paths(file.schema_arrow, list(keys))
            wanted = [paths[int(number)] for number in columns[::2]]
            stored = list(dict.fromkeys(each[0] for each in wanted if each[0] not in keys))
            first = 0
            for batch in file.iter_batches(_batch_rows(file), columns=stored, use_threads=False):
                texts = []
                for (top, *inner), is_key in zip(wanted, columns[1::2], strict=True):
                    if top in keys:
                        values = pa.repeat(pa.scalar(keys[top], TEXT), len(batch))
                    else:
                        values = pc.struct_field(batch[top], inner) if inner else batch[top]
                    texts.append(_column_text(values, is_key == b"1", path, top, first))
                _send_strings(len(batch), texts)
                first += len(batch)

    def sift(self, marks: bytes, skip: bytes, count: bytes, dropped: bytes, *files: bytes) -> None:
        """Each file is its path, and then its name."""
        buffers = [None, pa.py_buffer(marks)]
        keep = pa.Array.from_buffers(pa.bool_(), int(count), buffers, offset=int(skip))
        keep = pc.invert(keep) if int(dropped) else keep
        schemas, keys = [], []
        manner: dict[str, Any] = {}
        for path, name in zip(files[::2], files[1::2], strict=True):
            with _opened(path) as file:
                schema = file.schema_arrow
                manner = manner if "compression" in manner else _manner(file)
            keys.append(_folder_keys(name, schema))
            schemas.append(pa.schema([*schema, *((k, TEXT) for k in keys[-1])], schema.metadata))
        is_uniform = all(each == schemas[0] for each in schemas)
        schema = schemas[0] if is_uniform else common_schema(schemas)
        writer = _open_writer(schema, **manner)
        for path, own_keys in zip(files[::2], keys, strict=True):
            with _opened(path) as file:
                for i in range(file.num_row_groups):
                    rows = file.read_row_group(i, use_threads=False)
                    chosen, keep = keep[: len(rows)], keep[len(rows) :]
                    for key, value in own_keys.items():
                        rows = rows.append_column(key, pa.repeat(pa.scalar(value, TEXT), len(rows)))
                    if chosen.false_count:
                        rows = Frame(rows, "").take(whole(pc.indices_nonzero(chosen)))
                    if chosen.true_count:
                        writer.write_table(conform(rows, schema), row_group_size=len(rows))
        _close_writer(writer)

    def begin_report(self, *columns: bytes) -> None:
        """Each column is its name, and then its type."""
        words = [word.decode(errors="replace") for word in columns]
        self._report = _open_writer(pa.schema(zip(words[::2], words[1::2], strict=True)))
        self._lines = bytearray()

    def report(self, text: bytes) -> None:
        self._lines += text
        if len(self._lines) >= _REPORT_BYTES:
            self._write_lines()

    def end_report(self) -> None:
        self._write_lines()
        _close_writer(self._report)

    def _write_lines(self) -> None:
        end = self._lines.rfind(b"\n") + 1
        if end:
            reading = pyarrow.json.ReadOptions(block_size=max(end, 1 << 20))
            parsing = pyarrow.json.ParseOptions(explicit_schema=self._report.schema)
            lines = pa.BufferReader(bytes(self._lines[:end]))
            self._report.write_table(pyarrow.json.read_json(lines, reading, parsing))
            del self._lines[:end]


def _requests() -> Iterator[list[bytes]]:
    """Ends when the command does, even within a request."""
    frames: list[bytes] = []
    try:
        while len(head := sys.stdin.buffer.read(_HEAD.size)) == _HEAD.size:
            kind, size = _HEAD.unpack(head)
            if kind == _DATA:
                frames.append(sys.stdin.buffer.read(size))
            else:
                yield frames
                frames = []
    except ConnectionError:
        return


def serve() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    helper = _Helper()
    try:
        for verb, *arguments in _requests():
            getattr(helper, verb.decode())(*arguments)
            _send(_END)
    except ConnectionError:
        pass
    except _Refusal as error:
        _send(_FAILURE, os.fsencode(str(error)))
    except (pa.ArrowException, MemoryError, ValueError) as error:
        _send(_FAILURE, os.fsencode(f"cannot write Parquet: {error or 'out of memory'}"))
    os._exit(0)  # a writer that is still open must not go on to write its end
