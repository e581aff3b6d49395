"""A Parquet file, or a folder of them whose columns need not be the same."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.dataset as ds

from ._columns import UNNAMED_INDEXES, common_schema
from ._frames import Frame
from ._shards import Shards


class Layout(NamedTuple):
    schema: pa.Schema  # every column of every file, and then the keys
    keys: pa.Schema  # the columns that folders such as year=2020 stand for
    is_uniform: bool  # whether the first file and Arrow's own guess at the keys tell as much


def _natural_order(file: ds.Fragment) -> list[str | int]:
    """Puts part.2 before part.10, as Dask does when it writes and reads them."""
    return [int(word) if i % 2 else word for i, word in enumerate(re.split(r"(\d+)", file.path))]


def _key_field(guess: pa.Field, paths: Sequence[str]) -> pa.Field:
    """Arrow reads zip=01234 as 1234. A key stays a number only if that loses nothing."""
    respelled = re.compile(rf"/{re.escape(guess.name)}=(?!(0|-?[1-9]\d*|__HIVE_DEFAULT_\w+)/)")
    loses = pa.types.is_integer(guess.type) and any(respelled.search(f"/{p}") for p in paths)
    return guess.with_type(pa.string()) if loses else guess


def find_layout(source: str | list[str], filesystem: Any = None, base: str | None = None) -> Layout:
    """Reads the footer of every file. Only folders below `base` can be keys."""
    guessed = ds.dataset(source, None, "parquet", filesystem, "hive", base)
    files = sorted(guessed.get_fragments(), key=_natural_order)
    with ThreadPoolExecutor() as threads:
        schemas = list(threads.map(lambda file: file.physical_schema, files))
    named = {name for file in files for name in ds.get_partition_keys(file.partition_expression)}
    guesses = [field for field in guessed.schema if field.name in named]
    keys = [_key_field(guess, guessed.files) for guess in guesses]
    is_uniform = keys == guesses and all(schema == schemas[0] for schema in schemas)
    schema = guessed.schema if is_uniform else common_schema([*schemas, pa.schema(keys)])
    return Layout(schema, pa.schema(schema.field(key.name) for key in keys), is_uniform)


class Parquet(Frame):
    """Only the columns that are asked for are read."""

    def __init__(self, path: str, shards: Shards | None, side: str) -> None:
        source: str | list[str] = path
        base = None
        if shards:
            self._paths = list(filter(os.path.getsize, shards.paths)) or shards.paths
            source, base = list(map(os.path.abspath, self._paths)), os.path.abspath(shards.base)
        try:
            layout = find_layout(source, base=base)
        except FileNotFoundError:
            raise FileNotFoundError(
                f"{side}: there is no Parquet file {path!r:.200}, nor a text file; give records "
                "as a list"
            ) from None
        keys = ds.partitioning(layout.keys, flavor="hive")
        data = ds.dataset(source, layout.schema, "parquet", None, keys, base)
        files = list(data.get_fragments())
        if not shards:  # it may be a folder that only Arrow can list
            files.sort(key=_natural_order)
            self._paths = [file.path for file in files]
        super().__init__(
            ds.FileSystemDataset(files, data.schema, data.format, data.filesystem), side
        )

    def names(self) -> list[Any]:
        return [name for name in self.data.schema.names if name not in UNNAMED_INDEXES]

    def files(self) -> list[tuple[str, int]]:
        rows = (file.count_rows() for file in self.data.get_fragments())
        return list(zip(self._paths, rows, strict=True))

    def column(self, name: Any) -> pa.ChunkedArray:
        return self.data.to_table(columns=[name])[0]

    def take(self, rows: pa.Array) -> pa.Table:
        return Frame(self.data.to_table(), self.side).take(rows)
