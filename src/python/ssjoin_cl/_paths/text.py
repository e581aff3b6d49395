"""Files of lines, CSV, TSV and JSON, through the command's own reader."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from .. import _files
from .reader import Facts, FileOptions, Piece, Shard, Wanted
from .tables import CONVERSION_ERRORS, TEXT, keep_rows, table_of

_SURROGATE = re.compile("[\ud800-\udfff]")


class _Parsed(NamedTuple):
    format: str
    table: pa.Table
    facts: Facts


class TextReader:
    """Keeps the wanted columns, and reads the file again for whole rows."""

    def __init__(
        self, shard: Shard, options: FileOptions, wanted: Wanted, content: bytes | None = None
    ) -> None:
        if content is None and not os.path.isfile(shard.location):
            content = Path(shard.path).read_bytes()  # a pipe can be read only once
        self._shard, self._options, self._wanted, self._content = shard, options, wanted, content
        self._version = self._find_version()
        self._format, self._table, self.facts = self._parse(wanted, False)

    def _find_version(self) -> tuple[int, int] | None:
        if self._content is not None:
            return None
        status = os.stat(self._shard.location)
        return status.st_size, status.st_mtime_ns

    def _parse(self, wanted: Wanted, whole_objects: bool) -> _Parsed:
        shard, options = self._shard, self._options
        # Messages name the path as it was given, unless this process has another working folder.
        path = shard.path if os.path.abspath(shard.path) == shard.location else shard.location
        said: list[str] = []
        with options.failures(said):
            owner, (kind, is_blank, rows, columns, own_names) = _files.read(
                options.spec(path),
                self._content,
                None if shard.name is None else os.fsencode(shard.name),
                (tuple(map(os.fsencode, wanted.names)), *wanted[1:]),
                whole_objects,
                None if options.temp_dir is None else os.fsencode(options.temp_dir),
                said,
            )

        def array(buffers: tuple[tuple[int, int], ...]) -> pa.Array:
            borrowed = [pa.foreign_buffer(at, size, owner) if at else None for at, size in buffers]
            return pa.Array.from_buffers(TEXT, rows, borrowed)

        found = [
            (name, array(at)) for name, _, is_found, at in columns if is_found and not is_blank
        ]
        table = table_of(found, rows)
        lacks = [name for name, _, is_found, _ in columns if name and not is_found]
        warnings = list(map(options.word, said))
        facts = Facts(shard.path, rows, table.schema, own_names, lacks, warnings, kind == "lines")
        numbered = {name: own for name, own, _, _ in columns if own}
        return _Parsed(kind, table, facts._replace(numbered=numbered))

    def pieces(self) -> list[Piece]:
        return [Piece(0, lambda: iter([self._table]))]

    def take(self, keep: pa.BooleanArray) -> pa.Table:
        if self._format == "lines":
            return keep_rows(
                pa.table({"text": self._table[0] if self.facts.rows else pa.array([], TEXT)}), keep
            )
        rows = self._parse(self._wanted._replace(needs_all=True), True).table
        if self._find_version() != self._version:
            raise ValueError(
                f"{self._shard.path} changed while it was being read; join a copy of it"
            )
        if self._format == "jsonl" and self.facts.rows:
            rows = _objects_to_table(rows[0])
        return keep_rows(rows, keep)


def _objects_to_table(objects: pa.ChunkedArray) -> pa.Table:
    rows = [json.loads(text, strict=False) for text in objects.to_pylist()]
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = [(_valid(key), _json_column([row.get(key) for row in rows])) for key in keys]
    return table_of(columns, len(rows))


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
