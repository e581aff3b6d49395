"""Sends packets from tasks to tasks, through Dask's own shuffle."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from distributed import Client, Future

from ._settings import Integers, positions
from ._sources import as_given, submit


def mail(packets: Iterable[tuple[int, bytes]]) -> Any:
    """What a sender returns, given each packet with its receiver's number."""
    listed = list(packets)
    to = np.array([number for number, _ in listed], np.int64)
    return pd.DataFrame({"to": to, "packet": pd.Series([each for _, each in listed], dtype=object)})


def exchange(client: Client, sent: Sequence[Future[Any]], receivers: int) -> list[Future[Any]]:
    """For each receiver, a frame whose column `packet` has its packets, in any order."""
    with as_given():
        frame = dd.from_delayed(
            list(sent) or [submit(client, mail, [])], mail([]), verify_meta=False
        )
        placed = frame.set_index("to", divisions=list(range(receivers + 1)))
        received: list[Future[Any]] = client.compute(placed.to_delayed())
    return received


def mail_rows(table: pa.Table, receivers: Integers) -> Any:
    """Sends each row to its receiver, or with -1 nowhere."""
    order = np.argsort(receivers, kind="stable")
    numbers, starts = np.unique(receivers[order], return_index=True)
    chosen = zip(numbers, np.split(order, starts[1:]), strict=False)
    return mail((number, _packed(table.take(rows))) for number, rows in chosen if number >= 0)


def _packed(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def open_rows(received: Any) -> list[pa.Table]:
    return [pa.ipc.open_stream(packet).read_all() for packet in received["packet"]]


def mail_by_position(table: pa.Table, offsets: Integers) -> Any:
    return mail_rows(table, np.searchsorted(offsets, positions(table), "right") - 1)


def send_home(
    client: Client, tables: Sequence[Future[Any]], offsets: Sequence[int]
) -> list[Future[Any]]:
    """For each partition, a list of tables: the rows whose POSITION lies in it."""
    sent = [submit(client, mail_by_position, table, np.array(offsets)) for table in tables]
    return [submit(client, open_rows, each) for each in exchange(client, sent, len(offsets) - 1)]


def merge(client: Client, function: Callable[..., Any], tables: list[Future[Any]]) -> Future[Any]:
    """Reduces the tables to one, in a tree."""
    step = 8
    tables = [submit(client, function, tables[i : i + step]) for i in range(0, len(tables), step)]
    return tables[0] if len(tables) == 1 else merge(client, function, tables)
