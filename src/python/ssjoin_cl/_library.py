"""The way to libssjoin: loading it, listing its devices, and the contexts that stay open.

The extension is imported inside functions, so that the package imports where OpenCL is missing.
"""

import os
import threading
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from _ssjoin_cl_launcher import load_opencl

from ._options import DeviceChoice, Options
from ._warn import warn

Listener = Callable[[tuple[bool, str]], object]

_load_once = cache(load_opencl)
_driver_process: int | None = None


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


def native() -> ModuleType:
    _load_once()
    from . import _native

    return _native


def check_options(options: Options, inputs: int) -> None:
    _load_once()
    from . import _native

    try:
        _native.check_options(options, inputs)
    except ValueError as error:
        raise ValueError(str(error).replace("--top K or --link", "top=K or link()")) from None


def size_bounds(options: Options, size: int) -> tuple[int, int]:
    _load_once()
    from . import _native

    return _native.size_bounds(options, size)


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
    from . import _native

    found: list[Device] = []
    messages: list[tuple[bool, str]] = []
    try:
        _native.list_devices(lambda fields: found.append(Device(*fields)), messages.append)
    finally:
        for _, text in messages:
            warn(text)
    return found


class _Context:
    def __init__(self, choice: DeviceChoice, listener: Listener) -> None:
        from . import _native

        self.listener: Listener | None = listener
        indexes = array("I", choice.indexes).tobytes()
        self.handle = _native.open_context(indexes, choice.all, choice.portable, self._hear)

    def _hear(self, message: tuple[bool, str]) -> None:
        if self.listener:
            self.listener(message)


_pools: dict[DeviceChoice, tuple[threading.Lock, list[_Context]]] = {}


@contextmanager
def borrow_context(choice: DeviceChoice, listener: Listener, take_turn: bool) -> Iterator[object]:
    """Lends an open context, opening one only if none is idle.

    Joins from several threads take turns on one context. A stream must not, because its reader
    may well start another join before it reads on.
    """
    turn, idle = _pools.setdefault(choice, (threading.Lock(), []))
    with turn if take_turn else nullcontext():
        context = None
        with suppress(IndexError):
            context = idle.pop()
        context = context or _Context(choice, listener)
        context.listener = listener
        try:
            yield context.handle
        finally:
            context.listener = None
            idle.append(context)
