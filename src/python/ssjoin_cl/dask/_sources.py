"""Every kind of input as partitions on the cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import copy
from operator import attrgetter
from typing import Any

import dask
import dask.dataframe as dd
import fsspec  # type: ignore[import-untyped]
import pyarrow as pa
from distributed import Client, Future

from .._inputs import is_text
from .._parquet import find_layout
from .._shards import PARQUET_EXTENSIONS, Shards, find_shards, review, shared_schema
from .._text_files import TextFile
from . import _tasks


def as_given() -> Any:
    """Keeps Dask from turning every column of objects, token sets too, into strings."""
    return dask.config.set({"dataframe.convert-string": False})


def submit(client: Client, function: Any, *arguments: Any) -> Future[Any]:
    future: Future[Any] = client.submit(function, *arguments, pure=False)
    return future


class Collection:
    """A Dask data frame or series."""

    warnings: Sequence[str] = ()

    def __init__(self, client: Client, frame: Any) -> None:
        self._client, self._frame = client, frame
        self.names = list(frame.columns) if isinstance(frame, dd.DataFrame) else None

    def partitions(self, columns: list[Any] | None) -> list[Future[Any]]:
        """With these columns, or with all."""
        frame = self._frame if columns is None or self.names is None else self._frame[columns]
        with as_given():
            futures: list[Future[Any]] = self._client.compute(frame.to_delayed())
        return futures

    def meta(self) -> Any:
        return self._frame._meta


class Files:
    """Text files, each of which one worker reads as one partition."""

    def __init__(self, client: Client, path: str, shards: Shards | None, *arguments: Any) -> None:
        self._client = client
        self._files = [
            submit(client, TextFile, os.path.abspath(each), *arguments, shards is not None)
            for each in (shards.paths if shards else [path])
        ]
        self.names, self.warnings = review(path, self._ask(attrgetter("facts")))

    def _ask(self, function: Any) -> list[Any]:
        return list(self._client.gather([submit(self._client, function, f) for f in self._files]))

    def partitions(self, columns: list[Any] | None) -> list[Future[Any]]:
        if columns is None and len(self._files) > 1:
            schema = shared_schema(self._ask(_own_schema))
            self._files = [submit(self._client, _with_schema, f, schema) for f in self._files]
        return self._files

    def meta(self) -> Any:
        return submit(self._client, _tasks.drop_rows, [], self._files[0], range(0)).result()


def _own_schema(file: TextFile) -> pa.Schema:
    return file.take(pa.array([], pa.int64())).schema


def _with_schema(file: TextFile, schema: pa.Schema) -> TextFile:
    file = copy(file)
    file.schema = schema
    return file


def find_source_shards(data: object, keywords: Mapping[str, Any]) -> Shards | None:
    """Dask itself understands ** among Parquet files."""
    if (
        isinstance(data, str | os.PathLike)
        and "**/" in (path := os.fspath(data))
        and path.endswith(PARQUET_EXTENSIONS)
    ):
        return None
    return find_shards(data, keywords)


def _read_parquet(path: str | list[str]) -> Any:
    filesystem, _, paths = fsspec.get_fs_token_paths(path)
    if len(paths) == 1 and filesystem.isdir(paths[0]):
        paths = [each for each in filesystem.find(paths[0]) if each.endswith(PARQUET_EXTENSIONS)]
    # pandas would round long integers to floats where one is missing.
    options: dict[str, Any] = {"arrow_to_pandas": {"integer_object_nulls": True}}
    layout = find_layout(paths, filesystem)
    if not layout.is_uniform:
        partitioning = {"flavor": "hive", "schema": layout.keys}
        options["dataset"] = {"schema": layout.schema, "partitioning": partitioning}
    with as_given():
        frame = dd.read_parquet(path, **options)
        # A saved index is a column to one machine, so it can be named here too.
        return frame if frame.index.name is None else frame.reset_index()


def open_source(
    client: Client, data: Any, shards: Shards | None, side: str, *arguments: Any
) -> Collection | Files:
    """The other arguments are those of TextFile."""
    if is_text(data, shards):
        return Files(client, os.fspath(data), shards, side, *arguments)
    if shards and not os.path.isdir(data):
        return Collection(client, _read_parquet(shards.paths))
    if isinstance(data, str | os.PathLike):
        return Collection(client, _read_parquet(os.fspath(data)))
    if not isinstance(data, dd.DataFrame | dd.Series):
        raise TypeError(
            f"{side}: expected a Dask data frame or series, or the path of a Parquet data set or "
            f"of text files, not {type(data).__name__}"
        )
    return Collection(client, data)
