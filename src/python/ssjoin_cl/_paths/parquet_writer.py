"""Writing Parquet: reports, and the chosen rows of Parquet files."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from . import parquet_footer
from .parquet import ParquetReader
from .reader import Write
from .tables import conform, merged_schema, with_keys

_GROUP_BYTES = 8 << 20  # of a report
_CODECS = {"UNCOMPRESSED": "NONE"} | {each: each for each in ("SNAPPY", "GZIP", "BROTLI", "ZSTD")}


class _Sink(io.RawIOBase):
    def __init__(self, write: Write) -> None:
        self.target = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.target(data)
        return len(data)


class ParquetOutput:
    def __init__(self, write: Write, schema: pa.Schema, **manner: Any) -> None:
        self._write, self._sink = write, _Sink(write)
        self._stream = pa.BufferedOutputStream(pa.PythonFile(self._sink, mode="w"), 1 << 20)
        self._writer = pq.ParquetWriter(self._stream, schema, **manner)
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0
        self._has_group = False

    def add(self, rows: pa.Table) -> None:
        self._waiting.append(rows)
        self._waiting_bytes += rows.nbytes
        if self._waiting_bytes >= _GROUP_BYTES:
            self.end_group()

    def end_group(self) -> None:
        if size := sum(map(len, self._waiting)):
            self._writer.write_table(pa.concat_tables(self._waiting), row_group_size=size)
            self._has_group = True
        self._waiting, self._waiting_bytes = [], 0

    def finish(self, originals: Mapping[str, list[parquet_footer.Struct]] = {}) -> None:
        self.end_group()
        if not self._has_group:  # older Arrows cannot read a file without one
            self._writer.write_table(self._writer.schema.empty_table())
        end = io.BytesIO()
        self._sink.target = end.write
        self._writer.close()
        self._stream.flush()
        self._write(
            parquet_footer.restore(end.getvalue(), originals) if originals else end.getvalue()
        )

    def close(self) -> None:
        """A file that is not finished must not get its end, which would make it look whole."""
        self._sink.target = len
        self._writer.close()


def _manner(readers: Sequence[ParquetReader]) -> dict[str, Any]:
    """How to write as the first file that has rows was written."""
    metadata = next(
        (each.metadata for each in readers if each.metadata.num_rows), readers[0].metadata
    )
    columns = map(metadata.schema.column, range(metadata.num_columns))
    manner: dict[str, Any] = {
        "use_deprecated_int96_timestamps": any(each.physical_type == "INT96" for each in columns)
    }
    if metadata.num_row_groups and metadata.num_columns:
        # Arrow names Hadoop's LZ4 in several ways, and writes only the plain one.
        manner["compression"] = _CODECS.get(metadata.row_group(0).column(0).compression, "LZ4")
    return manner


def copy_rows(
    write: Write,
    readers: Sequence[ParquetReader],
    keeps: Sequence[pa.BooleanArray],
    keys: Sequence[Mapping[str, pa.Scalar]],
) -> None:
    """Each reader's rows get its keys as further columns."""
    footers = []
    for reader in readers:
        with reader.open_bytes() as file:
            footers.append(parquet_footer.read_columns(file))
    originals = parquet_footer.annotated_columns(footers)
    parts = list(zip(readers, keeps, keys, strict=True))
    schema = merged_schema(
        [with_keys(each.schema.empty_table(), own).schema for each, _, own in parts]
    )
    manner = _manner(readers) if readers else {}
    if originals:  # Arrow's minimum and maximum would not be those of these types
        manner["write_statistics"] = [name for name in schema.names if name not in originals]
    output = ParquetOutput(write, schema, **manner)
    try:
        for reader, keep, own in parts:
            for rows in reader.take_groups(keep):
                output.add(conform(with_keys(rows, own), schema))
                output.end_group()
        output.finish(originals)
    finally:
        output.close()
