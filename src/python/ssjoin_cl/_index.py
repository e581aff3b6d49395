"""Index: records that are prepared once. docs/index.md describes it."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ._answers import Call
from ._arguments import to_arguments
from ._keywords import AddKeywords, BuildKeywords, Limits, RemoveKeywords, SearchKeywords
from ._library import Listener, claim_driver, native
from ._query import Query
from ._values import Path

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NAME = "<Index>"  # in messages, in place of a path
_FEW_QUERIES = 1024


class Index:
    """Records that stay prepared, to be searched, changed and saved.

    Make one with `Index.build` or `Index.load`. Any number of threads may use it: changes take
    turns, and a search sees the index as it was when the search began.
    """

    _handle: object
    _turn: threading.RLock
    _limits: dict[str, Any]
    _was_searched = False  # the first search may wait long for the driver

    def __init__(self) -> None:
        raise TypeError("make an index with Index.build(data) or Index.load(path)")

    @classmethod
    def _new(cls, keywords: Mapping[str, Any]) -> Index:
        index = object.__new__(cls)
        index._handle = native.index_new()
        index._turn = threading.RLock()
        index._limits = {k: v for k, v in keywords.items() if k in Limits.__annotations__}
        return index

    @classmethod
    def build(cls, data: object, **keywords: Unpack[BuildKeywords]) -> Index:
        """Prepares any input that `join` takes. It keeps the compared text, the `block` keys, and
        the `id` and `show` columns. Its tokens and folding, such as `qgram`, are then fixed.
        It remembers a `threshold`, `measure`, `require` and the like as the defaults of searches.
        """
        index = cls._new(keywords)
        index._call("build", {"data": data}, {**keywords, "save_index": _NAME}).result(
            index._handle
        )
        return index

    @classmethod
    def load(cls, path: Path, **keywords: Unpack[Limits]) -> Index:
        """Opens a file of `save`, or of the command's --save-index. Each part of it is read and
        checked when it is first needed."""
        index = cls._new(keywords)
        for name in keywords.keys() - index._limits.keys():
            raise TypeError(f"load() got an unexpected keyword argument {name!r}")
        limits = Query(to_arguments("load", keywords), 1, Listener())
        native.index_load(index._handle, os.fsencode(path), limits.handle)
        return index

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a file, whole or not at all. The file that it was last loaded from or saved to
        only gets the changes since, after those of other writers, which the index then has too.

        Only with `force` does it replace a file that is no index, or another index that has grown.
        """
        with self._take_turn():
            native.index_save(self._handle, os.fsencode(path), force)

    def __len__(self) -> int:
        return native.index_count(self._handle)

    def __repr__(self) -> str:
        return f"<ssjoin_cl.Index of {len(self):,} records>"

    def add(self, data: object, *, dedup: bool = False, **keywords: Unpack[AddKeywords]) -> Any:
        """Appends all of these records, or after an error none. They need the index's columns. An
        id that it holds is refused, unless `replace=True`.

        `dedup=True` adds only the rows that `search` would keep, and returns them. It refuses a
        batch that the index already took; `replay=True` then returns the same rows again.
        """
        asks = {"add_to_index": _NAME} | ({"index": _NAME, "dedup": True} if dedup else {})
        with self._take_turn():
            return self._call("add", {"data": data}, {**keywords, **asks}).result(self._handle)

    def remove(self, ids: object, **keywords: Unpack[RemoveKeywords]) -> int:
        """Takes a list, a column or a table of ids, and returns how many records it removed. An id
        that the index lacks is refused and none is removed, unless `if_present=True`.
        """
        call = self._call("remove", {"ids": ids}, {**keywords, "remove_from_index": _NAME})
        with self._take_turn():
            call.result(self._handle)
        return call.changed

    def compact(self) -> None:
        """Saves to its file, if it has one, so that no byte of a removed record is left there."""
        with self._take_turn():
            native.index_compact(self._handle)

    def refresh(self) -> None:
        """Takes in what other writers have saved to its file."""
        with self._take_turn():
            native.index_refresh(self._handle)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Waits until no other writer has its file, refreshes, and saves at the end of the block.
        An exception drops all unsaved changes.
        """
        with self._take_turn():
            native.index_begin(self._handle)
            try:
                yield
                native.index_commit(self._handle)
            finally:
                native.index_roll_back(self._handle)

    def search(self, queries: object, **keywords: Unpack[SearchKeywords]) -> Any:
        """Answers as `join(queries, records)` would, or with `link=True` as `link` would.

        `dedup=True` returns the queries' own rows that match neither the index nor an earlier query
        that is kept. TF-IDF and links weigh tokens by the index alone.
        """
        call = self._call("search", {"left": queries}, {**keywords, "index": _NAME})
        is_few = isinstance(queries, list | tuple) and len(queries) <= _FEW_QUERIES
        answer = call.result(self._handle, is_quick=is_few and self._was_searched)
        self._was_searched = True
        return answer

    def _take_turn(self) -> threading.RLock:
        claim_driver()  # a thread that did not survive a fork may hold it
        return self._turn

    def _call(self, function: str, inputs: Mapping[str, Any], keywords: Mapping[str, Any]) -> Call:
        given = {k: v for k, v in keywords.items() if v is not None or k not in self._limits}
        return Call(function, inputs, self._limits | given)
