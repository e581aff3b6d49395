"""Every kind of input as partitions on the cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from operator import attrgetter, methodcaller
from typing import Any

import dask
import dask.dataframe as dd
import fsspec  # type: ignore[import-untyped]
from distributed import Client, Future

from .._inputs import is_text_file
from .._parquet import find_layout
from .._text_files import TextFile
from . import _tasks

_PARQUET_EXTENSIONS = (".parq", ".parquet", ".pq")  # the files of a folder that Dask reads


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


class File:
    """A text file, which one worker reads as one partition."""

    def __init__(self, client: Client, *arguments: Any) -> None:
        self._client = client
        self._file = submit(client, TextFile, *arguments)
        self.names = submit(client, methodcaller("names"), self._file).result()
        self.warnings = submit(client, attrgetter("warnings"), self._file).result()

    def partitions(self, columns: list[Any] | None) -> list[Future[Any]]:
        return [self._file]

    def meta(self) -> Any:
        return submit(self._client, _tasks.keep_firsts, None, self._file, range(0)).result()


def _read_parquet(path: str) -> Any:
    filesystem, _, paths = fsspec.get_fs_token_paths(path)
    if len(paths) == 1 and filesystem.isdir(paths[0]):
        paths = [each for each in filesystem.find(paths[0]) if each.endswith(_PARQUET_EXTENSIONS)]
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
    client: Client, data: Any, side: str, keywords: Mapping[str, Any], alone: bool, whole_rows: bool
) -> Collection | File:
    if is_text_file(data):
        return File(client, os.path.abspath(data), side, keywords, alone, whole_rows)
    if isinstance(data, str | os.PathLike):
        return Collection(client, _read_parquet(os.fspath(data)))
    if not isinstance(data, dd.DataFrame | dd.Series):
        raise TypeError(
            f"{side}: expected a Dask data frame or series, or the path of a Parquet data set or "
            f"of a text file, not {type(data).__name__}"
        )
    return Collection(client, data)
