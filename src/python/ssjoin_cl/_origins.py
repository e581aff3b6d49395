"""Where records came from: their file, and their row in it."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ._frames import Frame

LABELS = ("show file", "show row")


def _valid(path: str) -> str:
    return path.encode(errors="surrogateescape").decode(errors="replace")


def with_origins(frames: Sequence[Frame], tables: Sequence[pa.Table]) -> list[pa.Table]:
    """Adds the two labels to the records of each input that is read from files."""
    sides = [frame.files() for frame in frames]
    if not any(sides):
        raise ValueError("origin applies to files, but no input is a path")
    if any(label in table.column_names for label in LABELS for table in tables):
        raise ValueError("origin=True and show= would give two columns one name")
    return [_add(*each) if each[0] else each[1] for each in zip(sides, tables, strict=True)]


def _add(files: Sequence[tuple[str, int]], records: pa.Table) -> pa.Table:
    numbers = [pa.repeat(pa.scalar(i, pa.int32()), rows) for i, (_, rows) in enumerate(files)]
    names = pa.DictionaryArray.from_arrays(pa.concat_arrays(numbers), [_valid(f[0]) for f in files])
    rows = [pc.indices_nonzero(pa.repeat(True, rows)).cast(pa.int64()) for _, rows in files]
    return records.append_column(LABELS[0], names).append_column(LABELS[1], pa.concat_arrays(rows))


def locate(frames: Sequence[Frame], side: int, record: int) -> tuple[str, int]:
    """For a message: among several files, the record's own and its row there."""
    frame = frames[side]
    files = frame.files()
    for path, rows in files if len(files) > 1 else ():
        if record < rows:
            return f"{frame.side}, {path}", record
        record -= rows
    return frame.side, record
