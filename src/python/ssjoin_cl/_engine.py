"""Runs one join on a thread of its own.

The caller only waits on a queue, so Ctrl-C reaches it at once, even while the driver builds
kernels, and an answer can be read batch by batch.
"""

import json
import queue
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from . import _library
from ._options import WORDS, Answer, Flag, Options, checked_stats, choose_devices
from ._records import library_columns
from ._requirements import requirements, score_names
from ._warn import warn

_PAIRS = {"left": pa.int64(), "right": pa.int64(), "similarity": pa.float64()}

_POLL_SECONDS = 0.1
_BATCHES_AHEAD = 2
_BAR_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"


def pair_schema(keywords: Mapping[str, Any], flags: Flag = Flag.NONE) -> pa.Schema:
    columns = dict(_PAIRS)
    if Flag.LINK in flags:
        columns["confidence"] = pa.float64()
    if keywords.get("max_edits") is not None:
        columns["edits"] = pa.int64()
    rules = requirements(keywords)
    for rule, name in zip(rules, score_names(rules), strict=True):
        columns[name] = pa.int64() if rule.measure == "edits" else pa.float64()
    return pa.schema(columns)


class RecordError(ValueError):
    """The library refused a record. Dask's tasks restate it, as they know where it came from."""

    def __str__(self) -> str:
        message, side, record = self.args
        return f"{side}, record {record}: {message}"


class Band(NamedTuple):
    low: float
    high: float
    pairs: int
    examples: pa.Table


class _Progress(NamedTuple):
    phase: str
    done: float


class _AbandonedError(Exception):
    pass


class Run:
    """One join. Call one of table(), count() and stream(); then `bands` and `frequencies` are set.

    The library's warnings are issued, unless there is a list to add them to. `locate` turns an
    input's number and a record's into the place and the number that a message should give.
    `call` stands in for the library's join, and for the right input.
    """

    def __init__(
        self,
        inputs: Mapping[str, pa.Table],
        options: Options,
        keywords: Mapping[str, Any],
        warned: list[str] | None = None,
        *,
        locate: Callable[[int, int], tuple[str, int]] | None = None,
        call: Callable[..., Any] | None = None,
    ) -> None:
        _library.claim_driver()
        _library.check_options(options, 2 if call else len(inputs))
        self._call = call
        sides = list(inputs)
        self._locate = locate or (lambda side, record: (sides[side], record))
        self._columns = library_columns(list(inputs.values()), options.tokens == WORDS)
        self._options = options
        self._devices = choose_devices(keywords)
        self._show_progress = bool(keywords.get("progress"))
        self._stats = checked_stats(keywords)
        self._events: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._room: threading.Semaphore | None = None
        self._reader = threading.current_thread()
        self._abandoned = False
        self._rows = 0
        self._warned = warned
        has_pairs = options.answer <= Answer.ONE_TO_ONE and Flag.BANDS not in options.flags
        self.schema = pair_schema(keywords if has_pairs else {}, options.flags)
        self.bands: Sequence[Band] = ()
        self.frequencies = b""

    def table(self) -> pa.Table:
        return pa.concat_tables(list(self._results(True)) or [self.schema.empty_table()])

    def count(self) -> int:
        list(self._results(False))
        return self._rows

    def stream(self) -> Iterator[pa.Table]:
        self._room = threading.Semaphore(_BATCHES_AHEAD)
        for table in self._results(True):
            self._room.release()
            yield table

    # On the caller's thread.

    def _results(self, want_rows: bool) -> Iterator[pa.Table]:
        bar = None
        if self._show_progress:
            from tqdm.auto import tqdm

            bar = tqdm(total=1.0, bar_format=_BAR_FORMAT, miniters=0)
        _library.claim_driver()
        try:
            threading.Thread(target=self._work, args=(want_rows,), name="ssjoin_cl").start()
            while (event := self._next_event()) is not None:
                if isinstance(event, Warning):
                    warn(str(event))
                elif isinstance(event, BaseException):
                    raise event
                elif not isinstance(event, _Progress):
                    yield event
                elif bar is not None:
                    bar.set_description_str(event.phase, refresh=event.done == 0)
                    bar.update(max(0.0, event.done - bar.n))
        finally:
            self._abandoned = True
            if bar is not None:
                bar.close()

    def _next_event(self) -> object:
        self._reader = threading.current_thread()
        _library.claim_driver()  # a stream may have been carried through a fork
        while True:
            # A signal that lands on one of the driver's threads does not end a wait here.
            with suppress(queue.Empty):
                return self._events.get(timeout=_POLL_SECONDS)

    # On the join's thread, or one of the library's.

    def _work(self, want_rows: bool) -> None:
        try:
            self._call_library(want_rows)
            self._events.put(_Progress("done", 1.0))
            self._events.put(None)
        except BaseException as error:
            self._events.put(error)

    def _call_library(self, want_rows: bool) -> None:
        from . import _native

        left, *right = (tuple(c.__arrow_c_array__() for c in side) for side in self._columns)
        call = self._call or partial(_native.run, right[0] if right else None)
        on_batch = self._on_batch if want_rows else None
        with _library.borrow_context(self._devices, self._on_message, not self._room) as context:
            try:
                summary = call(context, left, self._options, on_batch, self._on_progress)
            except ValueError as error:
                match error.args:
                    case (message, int(side), record):
                        raise RecordError(message, *self._locate(side, record)) from None
                raise
        text, self._rows, empty_keys, clusters, largest, bands, cut, self.frequencies = summary
        self.bands = [Band(low, high, n, self._to_table(rows)) for low, high, n, rows in bands]
        if self._stats is not None:
            self._stats.update(json.loads(text), empty_keys=empty_keys)
            if self._options.answer in (Answer.CLUSTERS, Answer.DEDUP):
                self._stats.update(clusters=clusters, largest_cluster=largest)
            if Flag.LINK in self._options.flags:
                self._stats.update(cut=round(cut, 6))

    def _to_table(self, columns: tuple[bytes, ...]) -> pa.Table:
        count = len(columns[0]) // 8
        arrays = []
        for i, (field, data) in enumerate(zip(self.schema, columns, strict=True)):
            given = pa.uint32() if field.name == "edits" else pa.float64() if i > 1 else pa.int64()
            array = pa.Array.from_buffers(given, count, [None, pa.py_buffer(data)])
            arrays.append(array.cast(field.type))
        if Flag.ALL_LEFT in self._options.flags:
            matched = pc.greater_equal(arrays[1], 0)  # SSJOIN_NO_RECORD reads as -1
            arrays[1:] = [pc.if_else(matched, each, None) for each in arrays[1:]]
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def _on_message(self, message: tuple[bool, str]) -> None:
        is_warning, text = message
        if is_warning and self._warned is not None:
            self._warned.append(text)
        else:
            self._events.put(RuntimeWarning(text) if is_warning else _Progress(text, 0.0))

    def _on_progress(self, progress: tuple[str, float]) -> None:
        self._stop_if_abandoned()
        if self._show_progress:
            self._events.put(_Progress(*progress))

    def _on_batch(self, columns: tuple[bytes, ...]) -> None:
        while self._room and not self._room.acquire(timeout=_POLL_SECONDS):
            self._stop_if_abandoned()
        self._stop_if_abandoned()
        self._events.put(self._to_table(columns))

    def _stop_if_abandoned(self) -> None:
        # Python waits for this thread at exit, so a half-read stream must end by itself.
        exiting = self._room and not threading.main_thread().is_alive()
        if self._abandoned or (exiting and (self._reader.daemon or not self._reader.is_alive())):
            raise _AbandonedError
