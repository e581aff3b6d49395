"""What every task of one call is told, and how it makes a query of parts.

A part is a table of an input's columns, and last its rows' rising POSITION in the whole input. A
result of parts ends with the POSITION of each row's left record, and that of its PARTNER.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import dask
import numpy as np
import pyarrow as pa
from distributed import get_worker
from numpy.typing import NDArray

from .._arguments import Argument, to_arguments
from .._keywords import OPTIONS, Asks
from .._library import Listener, devices, native
from .._query import About, Query, Table

POSITION, PARTNER = "ssjoin.position", "ssjoin.partner"

Integers = NDArray[np.int64]


def positions(table: pa.Table, name: str = POSITION) -> Integers:
    numbers: Integers = table[name].to_numpy()
    return numbers


def worker_device() -> Any:
    """The device in this worker's configuration; else numbered workers take turns at the GPUs."""
    configured = dask.config.get("ssjoin_cl.device", None)
    number = re.fullmatch(r"(?:.*-)?(\d+)", str(get_worker().name))
    if configured is not None or not number:
        return configured
    found = devices()
    best = next(device for device in found if device.is_default)
    alike = [
        each.index for each in found if (each.platform, each.type) == (best.platform, best.type)
    ]
    return alike[int(number[1]) % len(alike)]


def _as_table(part: pa.Table, about: About) -> Table:
    if about.positions is None:
        about = about._replace(positions=positions(part))
    return Table(part.drop_columns(POSITION), about)


@dataclass(frozen=True)
class Settings:
    arguments: tuple[Argument, ...]
    tables: int
    # For each input, once it is read.
    abouts: tuple[About, ...] = ()
    schemas: tuple[pa.Schema, ...] = field(default=(), repr=False)
    frequencies: bytes = field(default=b"", repr=False)

    def has(self, name: str) -> bool:
        return any(each.name == name for each in self.arguments)

    def without(self, asks: Asks, *more: Argument) -> "Settings":
        """Leaves out the options that ask for these, or need them."""
        options = ((each, OPTIONS[each.name]) for each in self.arguments)
        kept = (each for each, option in options if not (option.asks | option.needs) & asks)
        return replace(self, arguments=(*kept, *more))

    def empty_part(self, side: int) -> pa.Table:
        schema = self.schemas[side % self.tables]
        return schema.append(pa.field(POSITION, pa.int64())).empty_table()

    def check(self, tables: int) -> Query:
        """On a worker. Its warnings are kept, since those about parts say nothing of the whole."""
        device = {} if self.has("device") else {"device": worker_device()}
        return Query(self.arguments + to_arguments("", device), tables, Listener())

    def bind(self, *parts: pa.Table) -> Query:
        """Two parts may be of one input."""
        query = self.check(len(parts))
        left, right = (positions(part).tobytes() for part in (parts[0], parts[-1]))
        native.query_as_parts(query.handle, left, right)
        query.bind(*map(_as_table, parts, (self.abouts[0], self.abouts[-1])))
        if self.frequencies:
            native.query_weigh(query.handle, self.frequencies)
        return query

    def bind_empty(self) -> Query:
        return self.bind(*map(self.empty_part, range(self.tables)))

    def bind_alone(self, side: int, part: pa.Table) -> Query:
        """With no row of the other input."""
        return self.bind(*(part if i == side else self.empty_part(i) for i in range(self.tables)))

    def run(self, *parts: pa.Table) -> pa.Table:
        return self.bind(*parts).run()[0]
