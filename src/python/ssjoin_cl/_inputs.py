"""Tells what kind of input a call was given, and opens it."""

import os
from collections.abc import Mapping
from typing import Any

from ._frames import Frame, open_frame
from ._options import FileKeywords
from ._text_files import TextFile

_PARQUET_START = b"PAR1"


def is_text_file(data: object) -> bool:
    """Any other path is Parquet's: a file, a folder, or an address that only Arrow knows."""
    if not isinstance(data, str | os.PathLike) or not os.path.exists(data) or os.path.isdir(data):
        return False
    if not os.path.isfile(data):  # a pipe, which can be read only once
        return True
    with open(data, "rb") as file:
        return file.read(4) != _PARQUET_START and not os.fspath(data).endswith(".parquet")


def refuse_file_keywords(inputs: Mapping[str, Any], keywords: Mapping[str, Any]) -> None:
    given = [name for name in FileKeywords.__annotations__ if keywords.get(name)]
    if given and not any(map(is_text_file, inputs.values())):
        raise ValueError(f"{given[0]} applies to text files, but no input is the path of one")


def open_inputs(
    inputs: Mapping[str, Any], keywords: Mapping[str, Any], whole_rows: bool
) -> list[Frame]:
    """With `whole_rows`, the first input's rows will be taken."""
    refuse_file_keywords(inputs, keywords)
    frames: list[Frame] = []
    for side, data in inputs.items():
        if is_text_file(data):
            alone = len(inputs) == 1
            frames.append(TextFile(data, side, keywords, alone, whole_rows and not frames))
        elif isinstance(data, str | os.PathLike):
            from ._parquet import Parquet  # importing pyarrow.dataset takes long

            frames.append(Parquet(os.fspath(data), side))
        else:
            frames.append(open_frame(data, side))
    return frames
