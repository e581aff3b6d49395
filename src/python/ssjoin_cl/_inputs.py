"""Tells what kind of input a call was given, and opens it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ._arguments import Argument
from ._frames import Frame, open_frame
from ._keywords import OPTIONS
from ._paths import Listing, Source, list_shards
from ._query import About, Batches, Kind, Query, Table

_PATHS_TO_TRY = 100


class Files(Frame):
    """Reads a path's columns that a query wants."""

    def __init__(self, listing: Listing, query: Query, side: int) -> None:
        super().__init__(listing, listing.name)
        self.source = Source(listing, query.file_options(side), query.wanted(side))

    def table(self, query: Query, side: int) -> Table:
        source = self.source
        kind = Kind.LINES if source.is_lines else Kind.TABLE
        columns = next((each.own_names for each in source.facts if each.rows), "")
        about = About(self.name, kind, source.files, source.file_starts, self.data.denied, columns)
        return Table(Batches(source.schema, source.batches()), about)

    def take(self, keep: pa.BooleanArray) -> pa.Table:
        return self.source.take(keep)


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def refuse_file_options(inputs: Iterable[object], arguments: Sequence[Argument]) -> None:
    given = [each.name for each in arguments if OPTIONS[each.name].is_for_files]
    if given and not any(map(is_path, inputs)):
        raise ValueError(f"{given[0]} applies to files, but no input is the path of one")


def _names_files(data: object) -> bool:
    records = data[:_PATHS_TO_TRY] if isinstance(data, list | tuple) else ()
    return bool(records) and all(is_path(each) and os.path.isfile(each) for each in records)


def open_inputs(
    inputs: Mapping[str, Any], arguments: Sequence[Argument], query: Query
) -> list[Frame]:
    refuse_file_options(inputs.values(), arguments)
    frames: list[Frame] = []
    for side, (name, data) in enumerate(inputs.items()):
        if _names_files(data):
            query.listener.warn(
                f"{name} is a list of records, so these names of files are compared as text; to "
                f"read the files, give their folder or a pattern such as 'corpus/*.jsonl'"
            )
        if is_path(data):
            listing = list_shards(os.fspath(data), query.file_options(side))
            frames.append(files := Files(listing, query, side))
            for text in [*listing.warnings, *files.source.warnings]:
                query.listener.warn(text)
        else:
            frames.append(open_frame(data, name))
    return frames
