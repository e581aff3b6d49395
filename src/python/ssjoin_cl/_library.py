"""The way to libssjoin: loading it, listing its devices, and the contexts that stay open."""

from __future__ import annotations

import os
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from _ssjoin_cl_launcher import load_opencl

from ._warn import warn

_load_once = cache(load_opencl)
_driver_process: int | None = None


class _Extension:
    """Is imported at its first use, so that the package imports where OpenCL is missing."""

    def __getattr__(self, name: str) -> object:
        _load_once()
        from . import _native

        return getattr(_native, name)


if TYPE_CHECKING:
    from . import _native

    native = _native
else:
    native = _Extension()


def claim_driver() -> None:
    """Comes before every use of a driver. A driver's threads do not survive a fork."""
    global _driver_process
    if _driver_process not in (None, os.getpid()):
        raise RuntimeError(
            "ssjoin_cl cannot run in a process that was forked after its parent had used OpenCL. "
            'Start processes with multiprocessing.get_context("spawn"), or fork before the first '
            "call."
        )
    _load_once()
    _driver_process = os.getpid()


class Listener:
    """Hears the library, on any thread. An exception in a method ends the library's call."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def advance(self, phase: str, done: float) -> None:
        pass


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `index` is what the `device` keyword takes; `memory` is in bytes."""

    index: int
    name: str
    type: str
    vendor: str
    platform: str
    driver: str
    compute_units: int
    memory: int
    is_default: bool


def devices() -> list[Device]:
    """Lists the OpenCL devices. With none, raises a RuntimeError that says what to install."""
    claim_driver()
    found: list[Device] = []
    listener = Listener()
    try:
        native.list_devices(lambda *fields: found.append(Device(*fields)), listener)
    finally:
        for text in listener.warnings:
            warn(text)
    return found


class _Context(Listener):
    """Passes its messages on to whoever has borrowed it."""

    def __init__(self, query: object, borrower: Listener) -> None:
        self.borrower = borrower
        self.handle = native.open_context(query, self)

    def warn(self, text: str) -> None:
        self.borrower.warn(text)

    def advance(self, phase: str, done: float) -> None:
        self.borrower.advance(phase, done)


_pools: dict[Hashable, tuple[threading.Lock, list[_Context]]] = {}


@contextmanager
def borrow_context(
    query: object, choice: Hashable, listener: Listener, take_turn: bool
) -> Iterator[object]:
    """Lends a context on the query's `choice` of devices, opening one only if none is idle.

    Joins from several threads take turns on one context. A stream must not, because its reader
    may well start another join before it reads on.
    """
    claim_driver()
    turn, idle = _pools.setdefault(choice, (threading.Lock(), []))
    with turn if take_turn else nullcontext():
        context = None
        with suppress(IndexError):
            context = idle.pop()
        context = context or _Context(query, listener)
        context.borrower = listener
        try:
            yield context.handle
        finally:
            context.borrower = Listener()
            idle.append(context)
