"""Files of lines, CSV, TSV and JSON, through the command's own reader."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from . import _files
from ._columns import conform
from ._frames import Frame
from ._options import FORMATS, file_spec, names, own_names, required_columns, temp_dir
from ._text import CONVERSION_ERRORS, TEXT

_KEYWORDS = {
    "--no-quotes": "no_quotes=True",
    "--backslash-quotes": "backslash_quotes=True",
    "--format csv --delimiter tab": 'format="csv", delimiter="tab"',
    "--right-encoding": "right_encoding=",
    "--encoding": "encoding=",
    "--column": "column=",
    "--format": "format=",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def with_keywords(message: str) -> str:
    for option, keyword in _KEYWORDS.items():
        message = message.replace(f" {option}", f" {keyword}")
    return re.sub(r"encoding= ([a-z]+-[-\w]+)", r'encoding="\1"', message)


def _to_array(column: tuple[bytes, bytes]) -> pa.Array:
    count = len(column[0]) // 8 - 1
    return pa.Array.from_buffers(TEXT, count, [None, *map(pa.py_buffer, column)])


class Facts(NamedTuple):
    """What the other shards of an input need to know of one."""

    path: str
    rows: int
    names: list[Any] | None
    lacks: list[str]  # the named columns that it does not have, which are empty
    columns: str  # all that it has, for messages
    warnings: list[str]
    needs: list[str]  # the columns that no shard may lack


class TextFile(Frame):
    """The columns that the keywords name, since the reader finds the header by them.

    None names the only column of a table. With `whole_rows`, take() can be called. A shard may
    lack columns.
    """

    schema: pa.Schema | None = None  # set it to make take() give these columns

    def __init__(
        self,
        path: str,
        side: str,
        keywords: Mapping[str, Any],
        alone: bool,
        whole_rows: bool,
        is_shard: bool = False,
    ) -> None:
        text, keys, ids = (own_names(keywords, name, side) for name in ("column", "block", "id"))
        keys += required_columns(keywords, side)
        others = [*text[1:], *keys, *ids]
        shown = names(keywords.get("show"))
        spec = file_spec(
            path,
            keywords,
            "" if alone else side,
            columns=text[:1],
            others=others,
            shown=shown,
            shows_optional=not alone,
            may_be_lines=not (alone or keys or _has_own_names(keywords, side)),
            keep_cells=whole_rows,
            may_lack=is_shard,
        )
        said: list[str] = []
        try:
            found = _files.read(spec, temp_dir(keywords), said)
        except ValueError as error:
            raise ValueError("; ".join(map(with_keywords, [*said, str(error)]))) from None
        kind, columns, self._width, cells, lacks, listed = found
        named = zip([*(text[:1] or [None]), *others, *shown], columns, strict=True)
        super().__init__({name: _to_array(column) for name, column in named if column}, side)
        self.warnings = list(map(with_keywords, said))
        self._format = FORMATS[kind - 1]
        self._has_header = not spec.no_header
        self._cells = _to_array(cells) if cells else pa.array([], TEXT)
        self.is_shard = is_shard
        needs = (
            list(map(str, text + keys)) if keywords.get("allow_missing_columns") is False else []
        )
        rows = len(self.column(None))
        self.facts = Facts(path, rows, self.names(), lacks, listed, self.warnings, needs)

    def names(self) -> list[Any] | None:
        return None if self._format == "lines" else list(self.data)

    def files(self) -> list[tuple[str, int]]:
        return [(self.facts.path, self.facts.rows)]

    def column(self, name: Any) -> pa.Array:
        if name is None:
            return next(iter(self.data.values()))
        if name in self.data:
            return self.data[name]
        return pa.repeat(pa.scalar("", TEXT), self.facts.rows)  # only other shards have it

    def take(self, rows: pa.Array) -> pa.Table:
        own = self._take_own(rows)
        return own if self.schema is None else conform(own, self.schema)

    def _take_own(self, rows: pa.Array) -> pa.Table:
        if self._format == "lines":
            return pa.table({"text": self.column(None).take(rows)})
        if self._format == "jsonl":
            return _objects_to_table(self._cells).take(rows)
        header = list(map(str, range(1, self._width + 1)))
        if self._has_header:
            header = self._cells[: self._width].to_pylist()
        firsts = pc.multiply(pc.add(rows, int(self._has_header)), self._width)
        return pa.table([self._cells.take(pc.add(firsts, i)) for i in range(self._width)], header)


def _has_own_names(keywords: Mapping[str, Any], side: str) -> bool:
    """Whether names are meant for this input, and not perhaps just for the other."""
    if side == "right":
        return any(keywords.get(f"right_{name}") is not None for name in ("column", "block", "id"))
    return keywords.get("column") is not None and keywords.get("right_column") is not None


def _objects_to_table(objects: pa.Array) -> pa.Table:
    rows = [json.loads(text, strict=False) for text in objects.to_pylist()]
    keys = dict.fromkeys(key for row in rows for key in row)
    return pa.table({_valid(key): _json_column([row.get(key) for row in rows]) for key in keys})


def _json_column(values: list[Any]) -> pa.Array:
    """Values that no one Arrow type holds become text: strings as they are, the rest as JSON."""
    try:
        return pa.array(values)
    except CONVERSION_ERRORS:
        return pa.array([None if each is None else _json_text(each) for each in values], TEXT)


def _json_text(value: object) -> str:
    return _valid(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _valid(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
