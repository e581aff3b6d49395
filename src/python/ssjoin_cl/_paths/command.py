"""The other side of src/python/native/plugin.c: the command's Parquet, Delta and .xlsx."""

import os
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .. import _files
from .listing import list_shards
from .reader import FileOptions, OptionError, Wanted, Write
from .source import Source
from .tables import as_text, table_of

Stream = tuple[pa.Schema, Iterator[pa.RecordBatch]]

_ROLE = b"ssjoin.role"
_DECIMALS = 6


def describe(error: BaseException) -> tuple[bytes, bool]:
    """Its message, and whether the fault lies in the options."""
    text = "out of memory" if isinstance(error, MemoryError) else str(error) or repr(error)
    if isinstance(error, OSError) and error.filename:
        text = f"cannot read {os.fsdecode(error.filename)}: {error.strerror}"
    return os.fsencode(text), isinstance(error, OptionError)


class Input:
    _source: Source

    def __init__(self, path: bytes, values: dict[str, str | None], *settings: Any) -> None:
        """The settings are those of FileOptions."""
        given = {name: value for name, value in values.items() if value is not None}
        side, asks, temp_dir, max_memory = settings
        self._options = FileOptions(given, side, asks, temp_dir, max_memory, spells_flags=True)
        self._listing = list_shards(os.fsdecode(path), self._options)

    def paths(self) -> set[bytes]:
        return {os.fsencode(shard.path) for shard in self._listing.shards}

    def read(self, names: list[bytes], *rest: Any) -> tuple[list[int], list[bytes], Stream]:
        """The first row of each shard, the warnings, and the columns of a Wanted."""
        source = self._source = Source(
            self._listing, self._options, Wanted(list(map(os.fsdecode, names)), *rest)
        )
        warnings = list(map(os.fsencode, source.warnings))
        return source.file_starts, warnings, (source.schema, source.batches())

    def _keep(self, selection: memoryview) -> pa.BooleanArray:
        buffers = [None, pa.py_buffer(selection)]
        return pa.Array.from_buffers(pa.bool_(), self._source.file_starts[-1], buffers)

    def select(self, selection: memoryview) -> Stream:
        rows = self._source.take(self._keep(selection))
        rows = table_of(
            [(name, as_text(rows[i])) for i, name in enumerate(rows.column_names)], len(rows)
        )
        return rows.schema, iter(rows.to_batches())

    def copy(self, write: Write, number: int, selection: memoryview) -> None:
        """One shard, whose folders stay, or for -1 all of them."""
        source, keep = self._source, self._keep(selection)
        numbers = range(len(source.readers)) if number < 0 else [number]
        chosen = [i for i in numbers if self._listing.shards[i].format]
        shards = [self._listing.shards[i] for i in chosen]
        readers: list[Any] = [source.readers[i] for i in chosen]
        keeps = [keep[source.file_starts[i] : source.file_starts[i + 1]] for i in chosen]
        if any(shard.format == "xlsx" for shard in shards):
            if len(shards) == 1 and (number >= 0 or not shards[0].keys):
                readers[0].copy_rows(write, keeps[0])
                return
            schema, batches = self.select(selection)
            output = Output(write, "xlsx", "no_header" not in self._options.values, schema)
            for batch in batches:
                output.write(batch)
            output.finish()
            return
        from .parquet_writer import copy_rows

        keys = [dict(shard.keys) for shard in shards]
        if number >= 0:
            for name, _ in _files.folder_keys(os.fsencode(shards[0].name or "")):
                keys[0].pop(name, None)
        copy_rows(write, readers, keeps, keys)

    def close(self) -> None:
        """Nothing stays open."""


class _Exported:
    """Capsules as an object of Arrow's PyCapsule interface."""

    def __init__(self, schema: Any, array: Any = None) -> None:
        self._schema, self._array = schema, array

    def __arrow_c_schema__(self) -> Any:
        return self._schema

    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[Any, Any]:
        return self._schema, self._array


class Output:
    """As src/io/table_writer.h describes. Schemas and batches may be capsules."""

    def __init__(self, write: Write, kind: str, has_header: bool, schema: Any) -> None:
        self._given = schema if isinstance(schema, pa.Schema) else pa.schema(_Exported(schema))
        plain = [pa.string() if each == pa.large_string() else each for each in self._given.types]
        self._schema = pa.schema(zip(self._given.names, plain, strict=True))
        if kind == "xlsx":
            from .xlsx import XlsxOutput

            self._output: Any = XlsxOutput(write, self._schema, has_header)
        else:
            from .parquet_writer import ParquetOutput

            self._output = ParquetOutput(write, self._schema)

    def write(self, batch: Any) -> None:
        if not isinstance(batch, pa.RecordBatch):
            batch = pa.record_batch(_Exported(self._given.__arrow_c_schema__(), batch))
        columns = list(map(_for_file, self._given, batch.columns))
        self._output.add(pa.Table.from_arrays(columns, schema=self._schema))

    def finish(self) -> None:
        self._output.finish()

    def close(self) -> None:
        self._output.close()


def _for_file(field: pa.Field, values: pa.Array) -> pa.ChunkedArray:
    """A copy, since the batch is only borrowed."""
    if (field.metadata or {}).get(_ROLE) == b"position":
        values = pc.add(values, 1)
    if pa.types.is_floating(field.type):
        values = pc.round(values, _DECIMALS)
    if field.type != pa.large_string():
        return pa.chunked_array([pa.concat_arrays([values])])
    step = max(1, (len(values) << 28) // (values.nbytes + 1))  # plain strings end at 2 GiB
    slices = (pa.concat_arrays([values[i : i + step]]) for i in range(0, len(values), step))
    return pa.chunked_array([each.cast(pa.string()) for each in slices], pa.string())
