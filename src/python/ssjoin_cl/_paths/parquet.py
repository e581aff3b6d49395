"""Reading one Parquet file."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .reader import Facts, FileOptions, OptionError, Piece, Shard, Wanted, best_matches
from .tables import TEXT, as_text, keep_rows, table_of, with_keys

# The columns in which pandas and Dask save an index that has no name.
_UNNAMED_INDEXES = ("__index_level_0__", "__null_dask_index__")
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_BATCH_BYTES = 16 << 20
_BATCH_ROWS = 1 << 16  # a dictionary hides the size of its rows
_MOST_LISTED = 100

_Path = tuple[str, ...]


class ParquetReader:
    """Reads the footer now, and later only the columns that are wanted."""

    def __init__(self, shard: Shard, options: FileOptions, wanted: Wanted) -> None:
        self.shard = shard
        self.metadata: Any = None
        with self._opened() as file:
            self.metadata, self._stored = file.metadata, file.schema_arrow
        self._index = _range_index(self._stored, self.metadata.num_rows, shard.name is None)
        self.schema = self._complete(self._stored.empty_table(), 0).schema
        self._paths, lacks, own_names = self._bind(wanted, options)
        rows = sum(
            group.num_rows - (shard.live[first:][: group.num_rows].false_count if shard.live else 0)
            for _, first, group in self._groups()
        )
        schema = self._wanted_columns(self._stored.empty_table(), 0).schema
        numbered = {name: ".".join(path) for name, path in self._paths if name.isdigit()}
        self.facts = Facts(shard.path, rows, schema, own_names, lacks, numbered=numbered)

    @contextmanager
    def open_bytes(self) -> Iterator[Any]:
        shard = self.shard
        try:
            opener = (
                shard.filesystem.open_input_file if shard.filesystem else partial(open, mode="rb")
            )
            with opener(shard.location) as file:
                yield file
        except FileNotFoundError:
            raise FileNotFoundError(
                f"cannot read {shard.path}: No such file or directory"
            ) from None
        except (OSError, pa.ArrowException) as error:
            problem = f"cannot read {shard.path} as Parquet: {error}".strip()
            if "LogicalType" in problem:
                problem += "; types such as VARIANT and GEOMETRY need pip install --upgrade pyarrow"
            raise ValueError(problem) from None

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        with self.open_bytes() as file:
            # Spark's timestamps reach beyond the years that nanoseconds can count.
            yield pq.ParquetFile(
                file,
                metadata=self.metadata,
                buffer_size=1 << 20,
                pre_buffer=False,
                coerce_int96_timestamp_unit="us",
            )

    def _bind(
        self, wanted: Wanted, options: FileOptions
    ) -> tuple[list[tuple[str, _Path]], list[str], str]:
        """The name and the path of each wanted column, the needed ones that it lacks, and all."""
        stored = [name for name in self._stored.names if name not in _UNNAMED_INDEXES]
        keys = list(
            with_keys(self._stored.empty_table(), self.shard.keys).column_names[len(self._stored) :]
        )
        index = [
            name for name in self.schema.names[len(self._stored) :] if name not in _UNNAMED_INDEXES
        ]
        paths: list[_Path] = [(name,) for name in stored + keys + index]
        paths += [path for field in self._stored for path in _inner_paths(field.name, field.type)]
        names = list(map(".".join, paths))
        listed = ", ".join(f"'{name}'" for name in names[:_MOST_LISTED]) or "none"
        own = paths[: len(stored) + len(keys) * wanted.needs_all]
        own = own if wanted.needs_all or wanted.needs_only else []
        if len(own) > 1 and not wanted.needs_all:
            problem = "has several columns, so choose with --column"
            raise OptionError(
                options.word(f"{self.shard.path} {problem}; its columns are {listed}")
            )
        bound, lacks = [(path[0], path) for path in own], []
        for i, name in enumerate(wanted.names):
            found = best_matches(names, name)
            if not found and name.isascii() and name.isdigit():
                found = [int(name) - 1] if 1 <= int(name) <= len(stored) + len(keys) else []
            if len(found) > 1:
                raise OptionError(f"{self.shard.path} has {len(found)} columns named '{name}'")
            if found and paths[found[0]] not in own:
                bound.append((name, paths[found[0]]))
            elif not found and i < wanted.needed:
                lacks.append(name)
        if lacks and self.shard.name is None:
            raise OptionError(
                f"{self.shard.path} has no column '{lacks[0]}'; its columns are {listed}"
            )
        return bound, lacks, listed

    def _complete(self, rows: pa.Table, first: int) -> pa.Table:
        """pandas keeps a range index in the metadata, where it would fit the rows no more."""
        if self._index is None:
            return rows
        name, labels, metadata = self._index
        labels = labels[first : first + len(rows)]
        rows = rows.append_column(name, pa.array(labels, pa.int64()))
        return rows.replace_schema_metadata({**self._stored.metadata, b"pandas": metadata})

    def _live(self, rows: pa.Table, first: int) -> pa.Table:
        live = self.shard.live
        if live is None:
            return rows
        own = live[first : first + len(rows)]  # it may end at the last deleted row
        return keep_rows(rows, pa.concat_arrays([own, pa.repeat(True, len(rows) - len(own))]))

    def _wanted_columns(self, rows: pa.Table, first: int) -> pa.Table:
        tops = {path[0] for _, path in self._paths}
        if self._index and self._index[0] in tops:
            rows = self._complete(rows, first)
        keys = {name: value for name, value in self.shard.keys.items() if name in tops}
        rows = self._live(with_keys(rows, keys), first)
        return table_of(
            [(name, _follow(rows[top], inner)) for name, (top, *inner) in self._paths], len(rows)
        )

    def _groups(self) -> Iterator[tuple[int, int, Any]]:
        """Each row group's number, first row and metadata."""
        first = 0
        for number in range(self.metadata.num_row_groups):
            group = self.metadata.row_group(number)
            if self.shard.groups is None or number in self.shard.groups:
                yield number, first, group
            first += group.num_rows

    def split(self, most_bytes: int) -> list[Shard]:
        """Into runs of row groups of about that size."""
        starts, size = [0], 0
        for number, _, group in self._groups():
            if size and size + group.total_byte_size > most_bytes:
                starts, size = [*starts, number], 0
            size += group.total_byte_size
        runs = pairwise([*starts, self.metadata.num_row_groups])
        return [self.shard._replace(groups=range(*run)) for run in runs]

    def _read_group(self, number: int, first: int, batch_rows: int) -> Iterator[pa.Table]:
        tops = dict.fromkeys(path[0] for _, path in self._paths if path[0] in self._stored.names)
        with self._opened() as file:
            for batch in file.iter_batches(batch_rows, [number], list(tops), use_threads=False):
                rows = table_of([(name, batch[name]) for name in tops], len(batch))
                yield self._wanted_columns(rows, first)
                first += len(batch)

    def pieces(self) -> list[Piece]:
        pieces = []
        for number, first, group in self._groups():
            size = group.total_byte_size
            rows = min(_BATCH_ROWS, 1 + group.num_rows * _BATCH_BYTES // (size + 1))
            pieces.append(Piece(size, partial(self._read_group, number, first, rows)))
        return pieces

    def take_groups(self, keep: pa.BooleanArray) -> Iterator[pa.Table]:
        """As take, a row group at a time."""
        with self._opened() as file:
            for number, first, _ in self._groups():
                rows = self._live(self._complete(file.read_row_group(number), first), first)
                yield keep_rows(rows, keep[: len(rows)])
                keep = keep[len(rows) :]

    def take(self, keep: pa.BooleanArray) -> pa.Table:
        return pa.concat_tables([*self.take_groups(keep)] or [self.schema.empty_table()])


def _range_index(schema: pa.Schema, rows: int, is_lone: bool) -> tuple[str, range, bytes] | None:
    """The column that it becomes, its labels, and pandas' metadata for that. One that only counts
    the rows, or that has no name and so may differ among shards, is none."""
    try:
        pandas = schema.pandas_metadata
        [index] = pandas["index_columns"]
        name, labels = index["name"], range(index["start"], index["stop"], index["step"])
    except (TypeError, ValueError, KeyError):
        return None
    if len(labels) != rows or (name is None and (labels == range(rows) or not is_lone)):
        return None
    field = _UNNAMED_INDEXES[0] if name is None or str(name) in schema.names else str(name)
    column = {"name": name, "field_name": field, "pandas_type": "int64", "numpy_type": "int64"}
    pandas |= {
        "index_columns": [field],
        "columns": [*pandas["columns"], column | {"metadata": None}],
    }
    return field, labels, json.dumps(pandas).encode()


def _inner_paths(name: str, kind: pa.DataType) -> Iterator[_Path]:
    while isinstance(kind, _LISTS) and not pa.types.is_map(kind):
        kind = kind.value_type
    for child in kind if pa.types.is_struct(kind) else ():
        yield name, child.name
        yield from ((name, *path) for path in _inner_paths(child.name, child.type))


def _follow(column: pa.ChunkedArray, path: Sequence[str]) -> pa.ChunkedArray:
    if not path:
        return column
    if pa.types.is_struct(column.type):
        return _follow(pc.struct_field(column, [path[0]]), path[1:])
    return pa.chunked_array([_join_values(chunk, path) for chunk in column.chunks], TEXT)


def _join_values(values: pa.Array, path: Sequence[str]) -> pa.Array:
    """A path through lists gives its values between spaces, as in JSON."""
    if pa.types.is_struct(values.type) and path:
        return _join_values(pc.struct_field(values, [path[0]]), path[1:])
    if not isinstance(values.type, _LISTS):
        return as_text(values)
    words = _join_values(values.flatten(), path)
    has_text = pc.not_equal(words, "").fill_null(False)
    zero = pa.array([0], pa.int64())
    ends = pa.concat_arrays(
        [zero, pc.cumulative_sum(values.value_lengths().fill_null(0).cast(pa.int64()))]
    )
    kept = pa.concat_arrays([zero, pc.cumulative_sum(has_text.cast(pa.int64()))])
    lists = pa.LargeListArray.from_arrays(kept.take(ends), words.filter(has_text))
    return pc.binary_join(lists, pa.scalar(" ", TEXT))
