"""All the shards of an input as one table."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise

import pyarrow as pa

from .listing import Listing
from .reader import Facts, FileOptions, OptionError, Piece, Reader, Shard, Wanted, best_matches
from .tables import TEXT, conform, merged_schema, with_keys
from .text import TextReader

_MOST_THREADS = 16  # these two are as in the command
_MOST_WARNINGS = 10
_AHEAD_BYTES = 256 << 20  # a larger piece is read a batch at a time, and not ahead


def _open(options: FileOptions, wanted: Wanted, shard: Shard) -> Reader:
    """The libraries of the binary formats take long to import."""
    if shard.format == "parquet":
        from .parquet import ParquetReader

        return ParquetReader(shard, options, wanted)
    if shard.format == "xlsx":
        from .xlsx import XlsxReader

        return XlsxReader(shard, options, wanted)
    return TextReader(shard, options, wanted)


class Source:
    """Reads text files now, and of Parquet only the footers."""

    def __init__(self, listing: Listing, options: FileOptions, wanted: Wanted) -> None:
        self.listing, self._wanted = listing, wanted
        affordable = (
            options.max_memory // (4 * _AHEAD_BYTES) if options.max_memory else _MOST_THREADS
        )
        self._threads = max(1, min(os.cpu_count() or 1, _MOST_THREADS, affordable))
        with ThreadPoolExecutor(self._threads) as threads:
            self.readers = list(threads.map(partial(_open, options, wanted), listing.shards))
        self.facts = [reader.facts for reader in self.readers]
        self.files = [each.path for each in self.facts]
        self.file_starts = list(accumulate((each.rows for each in self.facts), initial=0))
        self.is_lines = bool(self.facts) and all(each.is_lines for each in self.facts)
        self.warnings = [] if listing.is_part else review(listing, self.facts, options)
        self.schema = wanted_schema(self.facts, wanted)

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The wanted columns. Each is named as it was asked for, unless all or the only one are."""
        pieces = (piece for reader in self.readers for piece in reader.pieces())
        for table in _read_ahead(pieces, self._threads):
            if _is_only_column(table.schema, self._wanted):
                table = table.rename_columns(self.schema.names[:1])
            yield from conform(table, self.schema).to_batches()

    def stream(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches())

    def keeps(self, keep: pa.BooleanArray) -> list[pa.BooleanArray]:
        """Each shard's part."""
        return [keep[start:end] for start, end in pairwise(self.file_starts)]

    def take(self, keep: pa.BooleanArray) -> pa.Table:
        """All columns of the rows that are true."""
        parts = zip(self.listing.shards, self.readers, self.keeps(keep), strict=True)
        tables = [
            with_keys(each.take(own), {} if each.facts.is_lines else shard.keys)
            for shard, each, own in parts
        ]
        filled = [each for each in tables if len(each)]
        schema = merged_schema([table.schema for table in tables])
        return pa.concat_tables(
            [conform(table, schema) for table in filled] or [schema.empty_table()]
        )


def _is_only_column(schema: pa.Schema, wanted: Wanted) -> bool:
    """Such a column is the same one in all shards, whatever its names."""
    return len(schema) == 1 and (
        schema.names == [""] or (wanted.needs_only and not wanted.needs_all)
    )


def wanted_schema(shards: Sequence[Facts], wanted: Wanted) -> pa.Schema:
    """An input with neither rows nor a header has every column."""
    schemas = [each.schema for each in shards if len(each.schema)]
    if not schemas:
        return pa.schema((name, TEXT) for name in wanted.names or [""])
    first = next((each.names[0] for each in schemas if each.names[0]), "")
    schema = merged_schema(
        [
            pa.schema([each[0].with_name(first)]) if _is_only_column(each, wanted) else each
            for each in schemas
        ]
    )
    for name in dict.fromkeys(name for each in shards for name in each.lacks):
        if not best_matches(schema.names, name):
            schema = schema.append(pa.field(name, TEXT))
    own = {name: own for each in reversed(shards) for name, own in each.numbered.items()}
    return pa.schema(
        field.with_metadata({"ssjoin.name": f"{own[field.name]}\0"}) if field.name in own else field
        for field in schema
    )


def _read_ahead(pieces: Iterable[Piece], count: int) -> Iterator[pa.Table]:
    """In order, with up to `count` pieces under way."""
    with ThreadPoolExecutor(count) as threads:
        waiting: deque[Future[Iterable[pa.Table]]] = deque()
        for piece in pieces:
            waiting.append(
                threads.submit(list if piece.size <= _AHEAD_BYTES else iter, piece.read())
            )
            if len(waiting) > count:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()


def review(
    listing: Listing, shards: Sequence[Facts], options: FileOptions | None = None
) -> list[str]:
    """The warnings of all shards together. Some may lack a column, but not all."""
    said = [text for shard in shards for text in shard.warnings]
    if (more := len(said) - _MOST_WARNINGS) > 0:
        said[_MOST_WARNINGS:] = [
            f"{listing.name}: {more} more warning{'s' * (more > 1)} about its shards"
        ]
    filled = [shard for shard in shards if shard.rows]
    for column in dict.fromkeys(column for shard in filled for column in shard.lacks):
        first, *others = (shard for shard in filled if column in shard.lacks)
        if len(others) + 1 == len(filled):
            raise OptionError(
                f"{listing.name} has no column '{column}'; the columns of {first.path} are "
                f"{first.own_names}"
            )
        if listing.evolves:
            continue
        if listing.needs_columns:
            raise ValueError(
                (options or FileOptions()).word(
                    f"{first.path} has no column '{column}', so its rows cannot be checked; rename "
                    "the column there, choose the other shards with a pattern, or add "
                    "--allow-missing-columns to take it as empty"
                )
            )
        said.append(
            f"the column '{column}' is missing, and so empty, in {len(others) + 1} "
            f"shard{'s' * bool(others)}, first in {first.path}"
        )
    return said
