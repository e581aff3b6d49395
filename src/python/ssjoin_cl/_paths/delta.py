"""A Delta table's folder also holds the files of its older versions."""

import os
from collections.abc import Sequence
from urllib.parse import unquote

import pyarrow as pa

from .reader import Shard

# The others change how the files must be read.
_HARMLESS_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantType",
    "variantType-preview",
}


def current_shards(folder: str, shards: Sequence[Shard]) -> list[Shard]:
    """Drops the table's shards that its newest version lacks, and completes the others."""
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise ValueError(
            f"{folder} is a Delta table, whose files also hold deleted rows; to read it, "
            "pip install 'ssjoin-cl[delta]'"
        ) from None
    try:
        table = DeltaTable(folder)
        features = set(table.protocol().reader_features or ())
        unknown = features - _HARMLESS_FEATURES
        if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
            unknown.add("columnMapping")
        if unknown:
            raise DeltaError(f"it uses {', '.join(sorted(unknown))}; export it to Parquet")
        actions = pa.table(table.get_add_actions(flatten=True))
        vectors = pa.table(table.deletion_vectors()) if "deletionVectors" in features else None
        key_names = table.metadata().partition_columns
    except (DeltaError, OSError) as error:
        raise ValueError(f"cannot read the Delta table {folder}: {error}") from None

    def place(address: str) -> str:
        return os.path.realpath(os.path.join(folder, unquote(address.removeprefix("file://"))))

    rows = {place(address): i for i, address in enumerate(actions["path"].to_pylist())}
    if lost := next(
        (each for each in rows if not each.startswith(folder + os.sep) or not os.path.exists(each)),
        None,
    ):
        raise ValueError(f"cannot read the Delta table {folder}: its folder lacks {lost}")
    live = {
        place(address.as_py()): mask.values
        for address, mask in (
            zip(vectors["filepath"], vectors["selection_vector"], strict=True) if vectors else ()
        )
    }
    current = []
    for shard in shards:
        real = os.path.realpath(shard.location)
        if real in rows:
            keys = {name: actions[f"partition.{name}"][rows[real]] for name in key_names}
            current.append(shard._replace(keys={**shard.keys, **keys}, live=live.get(real)))
        elif not real.startswith(folder + os.sep):
            current.append(shard)
    return current
