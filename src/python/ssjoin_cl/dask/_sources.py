"""Every kind of input as partitions on the cluster, and some of its rows as a collection."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dask
import dask.dataframe as dd
import pyarrow as pa
from dask.utils import parse_bytes
from distributed import Client, Future

from .._frames import column_names
from .._inputs import Files, is_path
from .._paths import Facts, FileOptions, Listing, Wanted, list_shards, review
from .._paths.parquet import ParquetReader
from .._paths.tables import conform, merged_schema
from .._query import selects
from .._warn import warn
from ._settings import Settings


def as_given() -> Any:
    """Keeps Dask from turning every column of objects, token sets too, into strings."""
    return dask.config.set({"dataframe.convert-string": False})


def submit(client: Client, function: Any, *arguments: Any) -> Future[Any]:
    future: Future[Any] = client.submit(function, *arguments, pure=False)
    return future


def collection(partitions: list[Future[Any]], meta: Any) -> Any:
    with as_given():
        return dd.from_delayed(partitions, meta=meta, verify_meta=False)


class Collection:
    """A Dask data frame or series."""

    def __init__(self, client: Client, task: Settings, side: int, frame: Any) -> None:
        self._client, self._meta = client, frame._meta
        if isinstance(frame, dd.DataFrame):
            unused = submit(client, _unused, task, side, column_names(frame)).result()
            if unused:  # so that Dask need not compute them
                used = [name for name in frame.columns if name not in unused]
                frame = frame[used].map_partitions(
                    _with_all, frame.columns, meta=frame._meta, enforce_metadata=False
                )
        with as_given():
            self.partitions: list[Future[Any]] = client.compute(frame.to_delayed())

    def take(self, chosen: Sequence[Future[Any]]) -> Any:
        shares = zip(self.partitions, chosen, strict=True)
        return collection([submit(self._client, take_rows, *each) for each in shares], self._meta)


def _unused(task: Settings, side: int, names: list[Any]) -> list[Any]:
    query = task.check(task.tables)
    if (side == 0 and selects(query.asks)) or len(set(names)) < len(names):
        return []
    return [name for name, used in zip(names, query.project(side, names), strict=True) if not used]


def _with_all(partition: Any, names: Any) -> Any:
    """Columns also go by their numbers, and messages list them all."""
    return partition.reindex(columns=names, fill_value=False)


def take_rows(partition: Any, keep: pa.BooleanArray) -> Any:
    return partition.iloc[keep.to_numpy(zero_copy_only=False)]


class Shards:
    """The files of a path. One worker reads each, or each share of a large Parquet file."""

    def __init__(self, client: Client, task: Settings, side: int, path: str) -> None:
        self._client = client
        options = submit(client, _file_options, task, side).result()
        listing = list_shards(path, options)
        size = parse_bytes(dask.config.get("ssjoin_cl.partition_size", "256MiB"))
        shards = map(listing.part, range(len(listing.shards)))
        splits = client.gather(
            [submit(client, split_shard, each, options, size) for each in shards]
        )
        parts = [each for split in splits for each in split] or [listing]
        self.partitions = [submit(client, open_shard, task, side, each) for each in parts]
        facts = [each for own in self._ask(_facts) for each in own]
        for text in [*listing.warnings, *review(listing, facts, options)]:
            warn(text)

    def _ask(self, function: Any) -> list[Any]:
        return list(
            self._client.gather([submit(self._client, function, p) for p in self.partitions])
        )

    def take(self, chosen: Sequence[Future[Any]]) -> Any:
        shares = zip(self.partitions, chosen, strict=True)
        tables = [submit(self._client, Files.take, *each) for each in shares]
        schemas = self._client.gather([submit(self._client, getattr, t, "schema") for t in tables])
        schema = merged_schema(list(schemas))
        if any(each != schema for each in schemas):  # pandas' notes of the types would be wrong
            schema = schema.remove_metadata()
        meta = _to_pandas(schema.empty_table(), schema)
        return collection([submit(self._client, _like, t, schema, meta) for t in tables], meta)


def _file_options(task: Settings, side: int) -> FileOptions:
    return task.check(task.tables).file_options(side)


def split_shard(part: Listing, options: FileOptions, size: int) -> list[Listing]:
    [shard] = part.shards
    if shard.format != "parquet":
        return [part]
    runs = ParquetReader(shard, options, Wanted()).split(size)
    return [replace(part, shards=[run]) for run in runs]


def open_shard(task: Settings, side: int, shard: Listing) -> Files:
    return Files(shard, task.check(task.tables), side)


def _facts(shard: Files) -> list[Facts]:
    return shard.source.facts


def _to_pandas(rows: pa.Table, schema: pa.Schema) -> Any:
    """pandas would round long integers to floats where one is missing."""
    rows = conform(rows, schema) if len(rows) else schema.empty_table()
    frame = rows.replace_schema_metadata(schema.metadata).to_pandas(integer_object_nulls=True)
    if frame.index.names in ([None], ["__null_dask_index__"]):
        return frame.rename_axis(None)
    return frame.reset_index()  # a saved index is a column to one machine


def _like(rows: pa.Table, schema: pa.Schema, meta: Any) -> Any:
    """pandas infers a type for objects, as in an index, only if they have rows."""
    objects = meta.columns[meta.dtypes == "object"]
    return _to_pandas(rows, schema).astype(dict.fromkeys(objects, object))


def open_source(
    client: Client, task: Settings, side: int, name: str, data: Any
) -> Collection | Shards:
    if is_path(data):
        return Shards(client, task, side, os.fspath(data))
    if not isinstance(data, dd.DataFrame | dd.Series):
        raise TypeError(
            f"{name}: expected a Dask data frame or series, or the path of a Parquet data set or "
            f"of text files, not {type(data).__name__}"
        )
    return Collection(client, task, side, data)
