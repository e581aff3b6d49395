"""The DuckDB extension; see docs/sql.md. `python -m ssjoin_cl.duckdb` prints its path."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ._library import claim_driver

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

__all__ = ["load", "path"]


def path() -> Path:
    """The file that `LOAD` takes, in any of DuckDB's clients."""
    file = Path(__file__).with_name("ssjoin.duckdb_extension")
    if not file.exists():
        raise FileNotFoundError(
            "this build of ssjoin-cl has no DuckDB extension, since pip could not download its "
            "headers then; install it again where pip can reach PyPI"
        )
    return file


def load(connection: DuckDBPyConnection) -> None:
    """Adds `ssjoin.link`, `pairs`, `clusters`, `dedup` and `unmatched` to a connection."""
    [(is_allowed,)] = connection.sql(
        "SELECT current_setting('allow_unsigned_extensions')"
    ).fetchall()
    if not is_allowed:
        raise ValueError(
            "the extension is not signed, so connect with "
            'duckdb.connect(..., config={"allow_unsigned_extensions": True})'
        )
    claim_driver()
    quoted = str(path()).replace("'", "''")
    connection.execute(f"LOAD '{quoted}'")


if __name__ == "__main__":
    print(path())
