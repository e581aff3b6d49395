"""Index: records that are prepared once. docs/index.md describes it."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._answers import Call
from ._arguments import to_arguments
from ._keywords import AddKeywords, BuildKeywords, Limits, SearchKeywords
from ._library import Listener, claim_driver, native
from ._query import Query
from ._values import Path

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NAME = "<Index>"  # in messages, in place of a path


class Index:
    """Records that stay prepared on the device, to be searched, added to and saved.

    Make one with `Index.build` or `Index.load`. Any number of threads may use it.
    """

    _handle: object
    _turn: threading.Lock
    _limits: dict[str, Any]

    def __init__(self) -> None:
        raise TypeError("make an index with Index.build(data) or Index.load(path)")

    @classmethod
    def _new(cls, keywords: Mapping[str, Any]) -> Index:
        index = object.__new__(cls)
        index._handle = native.index_new()
        index._turn = threading.Lock()
        index._limits = {k: v for k, v in keywords.items() if k in Limits.__annotations__}
        return index

    @classmethod
    def build(cls, data: object, **keywords: Unpack[BuildKeywords]) -> Index:
        """Prepares any input that `join` takes. It keeps the compared text, the `block` keys, and
        the `id` and `show` columns. Its tokens and folding, such as `qgram`, are then fixed.
        """
        index = cls._new(keywords)
        index._ask("build", {"data": data}, {**keywords, "save_index": _NAME})
        return index

    @classmethod
    def load(cls, path: Path, **keywords: Unpack[Limits]) -> Index:
        """Reads and checks a file of `save`, or of the command's --save-index."""
        index = cls._new(keywords)
        for name in keywords.keys() - index._limits.keys():
            raise TypeError(f"load() got an unexpected keyword argument {name!r}")
        limits = Query(to_arguments("load", keywords), 1, Listener())
        native.index_load(index._handle, os.fsencode(path), limits.handle)
        return index

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a file, whole or not at all. The file that it was last loaded from or saved to
        only gets the records that were added since, after any that other writers have added.

        Only with `force` does it replace a file that is no index, or another index that has grown.
        """
        with self._take_turn():
            native.index_save(self._handle, os.fsencode(path), force)

    def __len__(self) -> int:
        with self._take_turn():
            return native.index_count(self._handle)

    def __repr__(self) -> str:
        return f"<ssjoin_cl.Index of {len(self):,} records>"

    def add(self, data: object, **keywords: Unpack[AddKeywords]) -> None:
        """Appends all of these records, or after an error none. They need the index's columns."""
        self._ask("add", {"data": data}, {**keywords, "add_to_index": _NAME})

    def search(self, queries: object, **keywords: Unpack[SearchKeywords]) -> Any:
        """Answers as `join(queries, records)` would, or with `link=True` as `link` would.

        `dedup=True` returns the queries' own rows that match neither the index nor an earlier query
        that is kept. TF-IDF and links weigh tokens by the index alone.
        """
        return self._ask("search", {"left": queries}, {**keywords, "index": _NAME})

    def _take_turn(self) -> threading.Lock:
        claim_driver()  # a thread that did not survive a fork may hold it
        return self._turn

    def _ask(self, function: str, inputs: Mapping[str, Any], keywords: Mapping[str, Any]) -> Any:
        given = {k: v for k, v in keywords.items() if v is not None or k not in self._limits}
        return Call(function, inputs, self._limits | given).result(self._handle, self._take_turn())
