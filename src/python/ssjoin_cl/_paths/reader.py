"""What the readers of all formats are asked, and what they give."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from .. import _files

Write = Callable[[Any], object]  # takes the next bytes of an output

_FLAGS = "no-quotes|backslash-quotes|allow-missing-columns"


class OptionError(ValueError):
    """The fault lies in what was asked for, not in the data."""


_BY_STATUS: dict[int, type[Exception]] = {1: OptionError, 5: MemoryError, 6: OSError}


@dataclass(frozen=True)
class FileOptions:
    """As for input_spec_init in src/io/spec.h. A flag that is set has the value ""."""

    values: dict[str, str] = field(default_factory=dict)
    side: int = 0  # the only input; 1 is the left, and 2 the right
    asks: int = 0
    temp_dir: str | bytes | os.PathLike[str] | None = None
    max_memory: int = 0  # 0 if there is no limit
    spells_flags: bool = False

    def spec(self, path: str) -> tuple[bytes, dict[str, str], int, int]:
        return os.fsencode("./-" if path == "-" else path), self.values, self.side, self.asks

    def word(self, message: str) -> str:
        """Messages are written for the command, so this turns flags into keywords."""
        if self.spells_flags:
            return message
        message = re.sub(rf" --({_FLAGS})", r" --\1=True", message)
        message = message.replace("--format csv --delimiter tab", 'format="csv", delimiter="tab"')
        message = re.sub(r"( --[-a-z]*encoding) ([a-z]+-[-\w]+)", r'\1="\2"', message)
        return re.sub(r" --([a-z][-a-z]*)=?", lambda m: f" {m[1].replace('-', '_')}=", message)

    @contextmanager
    def failures(self, warnings: Sequence[str] = ()) -> Iterator[None]:
        """Raises the failures of _files as the built-in exceptions that fit."""
        try:
            yield
        except RuntimeError as error:
            message, status = error.args
            kind = _BY_STATUS.get(status, ValueError)
            kind = FileNotFoundError if "No such file" in message and kind is OSError else kind
            raise kind(self.word("; ".join([*warnings, message]))) from None


class Wanted(NamedTuple):
    """As ssjoin_columns."""

    names: Sequence[str] = ()
    needed: int = 0
    needs_only: bool = False
    needs_all: bool = False
    may_be_lines: bool = False


class Shard(NamedTuple):
    path: str  # as the user would name it
    location: str  # from any working folder
    name: str | None  # the end of the path, below the input's folder; None for a lone file
    format: str | None
    keys: Mapping[str, pa.Scalar] = {}  # columns that it has beside the file's own
    live: pa.BooleanArray | None = None  # the rows that a Delta table has not deleted
    filesystem: Any = None  # Arrow's, if it is not on this machine
    groups: range | None = None  # of a Parquet file, if only these row groups are read


class Facts(NamedTuple):
    """What the other shards of an input need to know of one."""

    path: str
    rows: int
    schema: pa.Schema  # of the wanted columns that it has
    own_names: str  # all of its columns, for messages
    lacks: Sequence[str] = ()  # the needed columns that it does not have
    warnings: Sequence[str] = ()
    is_lines: bool = False
    numbered: Mapping[str, str] = {}  # the own names of the columns that are wanted by number


class Piece(NamedTuple):
    """Some rows of the wanted columns, which any thread can read."""

    size: int  # about, in bytes
    read: Callable[[], Iterator[pa.Table]]


class Reader(Protocol):
    """One file."""

    facts: Facts

    def pieces(self) -> list[Piece]: ...

    def take(self, keep: pa.BooleanArray) -> pa.Table:
        """All of its own columns, in the rows that are true."""


def best_matches(names: Sequence[str], name: str) -> list[int]:
    """The positions of the names that agree best with one, as people would compare them."""
    ranks = [_files.match_names(each, name) for each in names]
    best = max(ranks, default=0)
    return [i for i, rank in enumerate(ranks) if rank == best > 0]
