"""The files that a path stands for: itself, or the shards of a folder, a pattern or a table."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key

import pyarrow as pa

from .. import _files
from . import delta
from .reader import FileOptions, Shard

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,8}")


@dataclass(frozen=True)
class Listing:
    name: str
    shards: Sequence[Shard]  # in natural order
    needs_columns: bool  # whether every shard must have the needed columns
    denied: int = 0  # the permissions that a copy must lack to be no more readable
    warnings: Sequence[str] = ()
    evolves: bool = False  # its older files lack newer columns by design
    is_part: bool = False

    @property
    def is_text(self) -> bool:
        return all(shard.format not in ("parquet", "xlsx") for shard in self.shards)

    def part(self, number: int) -> "Listing":
        """One shard, which `review` must later check against the others."""
        return replace(self, shards=[self.shards[number]], warnings=(), is_part=True)


def list_shards(path: str | os.PathLike[str], options: FileOptions) -> Listing:
    path = os.fspath(path)
    with options.failures():
        needs_columns, _ = _files.options(options.spec(path))
    if "://" in path and not os.path.exists(path):
        return Listing(path, _with_keys(_list_remote(path), options), needs_columns)
    with options.failures():
        files, left_out, sentence, is_lone, denied = _files.shards(options.spec(path))
    shards = [
        Shard(
            os.fsdecode(own),
            os.path.abspath(os.fsdecode(own)),
            None if is_lone else os.fsdecode(name),
            kind if size or not os.path.isfile(own) else None,
        )
        for own, name, kind, size in files
    ]
    if is_lone:
        return Listing(path, shards, needs_columns, denied)
    shards = _with_keys(shards, options)
    folders = {os.path.dirname(shard.location) for shard in shards if shard.format == "parquet"}
    tables = [folder for folder in _with_ancestors(folders) if _is_delta_table(folder)]
    for table in tables:
        shards = delta.current_shards(table, shards)
    # Python has no summary, and what Spark leaves beside its shards is not worth a warning.
    is_notable = any(
        size and not re.search(rb"\.crc$|_delta_log", own) for own, *_, size in left_out
    )
    warnings = [sentence] if is_notable else []
    return Listing(path, shards, needs_columns, denied, warnings, bool(tables))


def _with_ancestors(folders: set[str]) -> Iterator[str]:
    seen = set()
    for folder in map(os.path.realpath, sorted(folders)):
        while folder not in seen:
            seen.add(folder)
            yield folder
            folder = os.path.dirname(folder)


def _is_delta_table(folder: str) -> bool:
    """Refuses the other formats whose folders keep deleted rows."""
    is_iceberg = glob.glob(os.path.join(glob.escape(folder), "metadata", "*.metadata.json"))
    if is_iceberg or os.path.isdir(os.path.join(folder, ".hoodie")):
        raise _not_current(folder, "an Iceberg" if is_iceberg else "a Hudi")
    return os.path.isdir(os.path.join(folder, "_delta_log"))


def _not_current(folder: str, kind: str) -> ValueError:
    return ValueError(
        f"{folder} is {kind} table, whose files also hold deleted rows; export its current rows "
        "to Parquet, or give them to Python as an Arrow table"
    )


def _list_remote(address: str) -> list[Shard]:
    """Parquet on any file system that Arrow knows."""
    from pyarrow import fs

    system, base = fs.FileSystem.from_uri(address)
    if system.get_file_info(base).type != fs.FileType.Directory:
        return [Shard(address, base, None, "parquet", filesystem=system)]
    found = system.get_file_info(fs.FileSelector(base, recursive=True))
    sizes = {each.path[len(base) :].lstrip("/"): each.size for each in found if each.is_file}
    for mark, kind in (
        ("_delta_log/", "a Delta"),
        (".metadata.json", "an Iceberg"),
        (".hoodie/", "a Hudi"),
    ):
        if any(mark in name for name in sizes):
            raise _not_current(address, kind)
    return [
        Shard(
            f"{address.rstrip('/')}/{name}",
            f"{base.rstrip('/')}/{name}",
            name,
            "parquet",
            filesystem=system,
        )
        for name in sorted(sizes, key=cmp_to_key(_files.order_paths))
        if sizes[name] and not any(map(_files.leaves_out, name.split("/")))
    ]


def _with_keys(shards: Sequence[Shard], options: FileOptions) -> list[Shard]:
    """Folders such as year=2020 give text. In Python's tables from Parquet they give integers, as
    Arrow's do, unless that would change a value."""
    keys = [dict(_files.folder_keys(os.fsencode(shard.name or ""))) for shard in shards]
    all_text = options.spells_flags or all(shard.format != "parquet" for shard in shards)
    texts = {
        name
        for own in keys
        for name, value in own.items()
        if all_text or not _PLAIN_INTEGER.fullmatch("0" if value is None else value)
    }

    def typed(name: str, value: str | None) -> pa.Scalar:
        return pa.scalar(value, pa.string()).cast(pa.string() if name in texts else pa.int32())

    return [
        shard._replace(keys={name: typed(name, value) for name, value in own.items()})
        for shard, own in zip(shards, keys, strict=True)
    ]
