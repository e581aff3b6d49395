"""A folder or a pattern as one input: its files, and text files that are read as one table."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from . import _files
from ._columns import common_schema, conform
from ._frames import Frame
from ._text import TEXT
from ._text_files import Facts, TextFile, with_keywords
from ._warn import warn

PARQUET_EXTENSIONS = (".parq", ".parquet", ".pq")
_MOST_WARNINGS = 10  # as in the command


class Shards(NamedTuple):
    paths: list[str]  # in natural order
    base: str  # the folder, or what a pattern spells out of it
    is_parquet: bool


def starts_as_parquet(path: str | os.PathLike[str]) -> bool:
    with open(path, "rb") as file:
        return file.read(4) == b"PAR1"


def find_shards(data: object, keywords: Mapping[str, Any]) -> Shards | None:
    """As the command finds them. None for whatever is no folder or pattern on this machine."""
    if not isinstance(data, str | os.PathLike) or "://" in (path := os.fspath(data)):
        return None
    if not os.path.isdir(path) and (os.path.exists(path) or not set(path) & set("*?[")):
        return None
    try:
        listed, base_size, objection, left_out, _ = _files.shards(os.fsencode(path))
    except OSError as error:
        raise (error if os.path.isdir(path) else FileNotFoundError(error)) from None
    paths = list(map(os.fsdecode, listed))
    filled = next(filter(os.path.getsize, paths), paths[0])
    is_parquet = any(each.endswith(PARQUET_EXTENSIONS) for each in paths)
    is_parquet = is_parquet or starts_as_parquet(filled)
    if objection and not is_parquet and keywords.get("format") is None:
        raise ValueError(with_keywords(objection))
    if left_out:
        warn(left_out)
    return Shards(paths, os.fsdecode(listed[0][:base_size]), is_parquet)


def denied_modes(data: object) -> int:
    """The permissions that a copy of an input must lack to be no more readable."""
    if isinstance(data, str | os.PathLike):
        with suppress(OSError, ValueError):  # an address that only Arrow can list
            return _files.shards(os.fsencode(data))[4]
    return 0


def review(name: str, shards: Sequence[Facts]) -> tuple[list[Any] | None, list[str]]:
    """The columns and the warnings of all shards together. Some may lack a column, but not all."""
    said = [text for shard in shards for text in shard.warnings]
    if len(said) > _MOST_WARNINGS:
        more = len(said) - _MOST_WARNINGS
        said[_MOST_WARNINGS:] = [f"{name}: {more} more warning{'s' * (more > 1)} about its shards"]
    filled = [shard for shard in shards if shard.rows]
    for column in dict.fromkeys(column for shard in filled for column in shard.lacks):
        first, *others = (shard for shard in filled if column in shard.lacks)
        if len(others) + 1 == len(filled):
            raise ValueError(
                f"{name} has no column {column!r}; the columns of {first.path} are {first.columns}"
            )
        if column in first.needs:
            raise ValueError(
                f"{first.path} has no column {column!r}, so its rows cannot be checked; rename the "
                "column there, choose the other shards with a pattern, or add "
                "allow_missing_columns=True to take it as empty"
            )
        said.append(
            f"the column {column!r} is missing, and so empty, in {len(others) + 1} "
            f"shard{'s' * bool(others)}, first in {first.path}"
        )
    tables = [shard.names for shard in filled or shards if shard.names is not None]
    return list(dict.fromkeys(each for names in tables for each in names)) if tables else None, said


def shared_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """A shard without columns is an empty one."""
    known = [schema for schema in schemas if len(schema)] or schemas
    return known[0] if all(each == known[0] for each in known) else common_schema(known)


class TextShards(Frame):
    """Reads in parallel. The other arguments are those of TextFile."""

    def __init__(self, name: str, paths: Sequence[str], side: str, *arguments: Any) -> None:
        how: tuple[Any, ...] = (side, *arguments, True)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 16)) as threads:
            files = list(threads.map(lambda p: TextFile(p, *how), paths))
        super().__init__(files, side)
        self._names, self.warnings = review(name, [file.facts for file in files])

    def names(self) -> list[Any] | None:
        return self._names

    def files(self) -> list[tuple[str, int]]:
        return [each for file in self.data for each in file.files()]

    def column(self, name: Any) -> pa.ChunkedArray:
        return pa.chunked_array([file.column(name) for file in self.data], TEXT)

    def take(self, rows: pa.Array) -> pa.Table:
        """The rows must rise."""
        tables, first = [], 0
        for file in self.data:
            end = first + file.facts.rows
            own = rows.filter(pc.and_(pc.greater_equal(rows, first), pc.less(rows, end)))
            tables.append(file.take(pc.subtract(own, first)))
            first = end
        schema = shared_schema([table.schema for table in tables])
        return pa.concat_tables(conform(table, schema) for table in tables)
