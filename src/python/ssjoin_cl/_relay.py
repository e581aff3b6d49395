"""Runs a call on a thread of its own.

The caller only waits on a queue, so Ctrl-C reaches it at once, even while the driver builds
kernels, and an answer can be read batch by batch.
"""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from ._library import Listener, claim_driver
from ._warn import warn

Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_ITEMS_AHEAD = 2
_BAR_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"


class _Progress(NamedTuple):
    phase: str
    done: float


class _Item(NamedTuple):
    value: Any


class _AbandonedError(Exception):
    pass


class Relay(Listener):
    """Issues the warnings and draws the progress that it hears, on the caller's thread."""

    def __init__(self, shows_progress: bool) -> None:
        self._shows_progress = shows_progress
        self._events: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._room: threading.Semaphore | None = None
        self._reader = threading.current_thread()
        self._is_abandoned = False

    def call(self, work: Callable[[], Result]) -> Result:
        result: Result
        [result] = self._items(lambda: self._events.put(_Item(work())))
        return result

    def call_here(self, work: Callable[[], Result]) -> Result:
        """For work that may take less than starting a thread. Ctrl-C waits for its next report."""
        if self._shows_progress:
            return self.call(work)
        claim_driver()
        try:
            return work()
        finally:
            while not self._events.empty():
                warn(str(self._events.get()))

    def stream(self, work: Callable[[Callable[[Any], None]], object]) -> Iterator[Any]:
        """Yields what `work` gives to its argument. It starts at the first item that is read."""
        room = self._room = threading.Semaphore(_ITEMS_AHEAD)

        def give(value: Any) -> None:
            while not room.acquire(timeout=_POLL_SECONDS):
                self._stop_if_abandoned()
            self._stop_if_abandoned()
            self._events.put(_Item(value))

        for value in self._items(lambda: work(give)):
            room.release()
            yield value

    def _items(self, work: Callable[[], object]) -> Iterator[Any]:
        bar = None
        if self._shows_progress:
            from tqdm.auto import tqdm

            bar = tqdm(total=1.0, bar_format=_BAR_FORMAT, miniters=0)
        claim_driver()
        self._is_abandoned = False
        try:
            threading.Thread(target=self._work, args=(work,), name="ssjoin_cl").start()
            while (event := self._next_event()) is not None:
                if isinstance(event, str):
                    warn(event)
                elif isinstance(event, BaseException):
                    raise event
                elif isinstance(event, _Item):
                    yield event.value
                elif isinstance(event, _Progress) and bar is not None:
                    bar.set_description_str(event.phase, refresh=event.done == 0)
                    bar.update(max(0.0, event.done - bar.n))
        finally:
            self._is_abandoned = True
            if bar is not None:
                bar.close()

    def _next_event(self) -> object:
        self._reader = threading.current_thread()
        claim_driver()  # a stream may have been carried through a fork
        while True:
            # A signal that lands on one of the driver's threads does not end a wait here.
            with suppress(queue.Empty):
                return self._events.get(timeout=_POLL_SECONDS)

    # On the call's thread, or one of the library's.

    def _work(self, work: Callable[[], object]) -> None:
        try:
            work()
            self._events.put(_Progress("done", 1.0))
            self._events.put(None)
        except BaseException as error:
            self._events.put(error)

    def warn(self, text: str) -> None:
        self._events.put(text)

    def advance(self, phase: str, done: float) -> None:
        self._stop_if_abandoned()
        if self._shows_progress:
            self._events.put(_Progress(phase, done))

    def _stop_if_abandoned(self) -> None:
        # Python waits for this thread at exit, so a half-read stream must end by itself.
        exiting = self._room and not threading.main_thread().is_alive()
        if self._is_abandoned or (exiting and (self._reader.daemon or not self._reader.is_alive())):
            raise _AbandonedError
