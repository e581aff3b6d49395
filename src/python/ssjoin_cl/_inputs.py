"""Tells what kind of input a call was given, and opens it."""

import os
from collections.abc import Mapping
from typing import Any

from ._frames import Frame, open_frame
from ._options import FileKeywords
from ._shards import Shards, TextShards, find_shards, starts_as_parquet
from ._text_files import TextFile
from ._warn import warn

_PATHS_TO_TRY = 100


def is_text_file(data: object) -> bool:
    """Any other path is that of shards or of Parquet, perhaps an address that only Arrow knows."""
    if not isinstance(data, str | os.PathLike) or not os.path.exists(data) or os.path.isdir(data):
        return False
    if not os.path.isfile(data):  # a pipe, which can be read only once
        return True
    return not starts_as_parquet(data) and not os.fspath(data).endswith(".parquet")


def is_text(data: object, shards: Shards | None) -> bool:
    return not shards.is_parquet if shards else is_text_file(data)


def refuse_file_keywords(any_text: bool, keywords: Mapping[str, Any]) -> None:
    given = [name for name in FileKeywords.__annotations__ if keywords.get(name)]
    if given and not any_text:
        raise ValueError(f"{given[0]} applies to text files, but no input is the path of one")


def list_warnings(inputs: Mapping[str, Any]) -> list[str]:
    return [
        f"{side} is a list of records, so these names of files are compared as text; to read the "
        f"files, give their folder or a pattern such as 'corpus/*.jsonl'"
        for side, data in inputs.items()
        if isinstance(data, list | tuple) and data and all(map(_is_file, data[:_PATHS_TO_TRY]))
    ]


def _is_file(record: object) -> bool:
    return isinstance(record, str | os.PathLike) and os.path.isfile(record)


def for_reading(keywords: Mapping[str, Any], whole_rows: bool) -> dict[str, Any]:
    """Rows that are returned are taken as checked, so by default no shard may lack a column."""
    return {"allow_missing_columns": not whole_rows, **keywords}


def open_inputs(
    inputs: Mapping[str, Any], keywords: Mapping[str, Any], whole_rows: bool, alone: bool
) -> list[Frame]:
    """With `whole_rows`, the first input's rows will be taken."""
    for text in list_warnings(inputs):
        warn(text)
    found = [find_shards(data, keywords) for data in inputs.values()]
    refuse_file_keywords(any(map(is_text, inputs.values(), found)), keywords)
    frames: list[Frame] = []
    for (side, data), shards in zip(inputs.items(), found, strict=True):
        how = (side, for_reading(keywords, whole_rows), alone, whole_rows and not frames)
        if is_text(data, shards):
            path = os.fspath(data)
            frames.append(TextShards(path, shards.paths, *how) if shards else TextFile(path, *how))
        elif isinstance(data, str | os.PathLike):
            from ._parquet import Parquet  # importing pyarrow.dataset takes long

            frames.append(Parquet(os.fspath(data), shards, side))
        else:
            frames.append(open_frame(data, side))
    return frames
