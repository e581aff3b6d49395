"""Index: records that are prepared once. docs/index.md describes it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from . import _options as kinds
from ._engine import Run
from ._frames import Frame
from ._inputs import open_inputs
from ._job import Job, read_frames
from ._options import WORDS, Answer, Options, Threshold, make_options, names, refuse_unknown
from ._origins import locate
from ._records import Selection, has_token_sets, select
from ._requests import Request, join_request, link_request, novel_request
from ._shards import denied_modes
from ._stored import TOKEN_SETS, Layout, Stored, StoredLabels, value_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FIXED = "an index's tokens and folding are fixed when it is built"


class Index:
    """Records that stay prepared on the device, to be searched, added to and saved.

    Make one with `Index.build` or `Index.load`. Any number of threads may use it.
    """

    _stored: Stored
    _limits: dict[str, Any]
    _denied = 0  # the permissions that the files of its records lack

    def __init__(self) -> None:
        raise TypeError("make an index with Index.build(data) or Index.load(path)")

    @classmethod
    def _of(cls, stored: Stored, keywords: Mapping[str, Any]) -> Index:
        index = object.__new__(cls)
        index._stored = stored
        index._limits = {k: v for k, v in keywords.items() if k in kinds.Limits.__annotations__}
        return index

    @classmethod
    def build(cls, data: object, **keywords: Unpack[kinds.BuildKeywords]) -> Index:
        """Prepares any input that `join` takes. It keeps the compared text, the `block` keys, and
        the `id` and `show` columns. Its tokens and folding, such as `qgram`, are then fixed.
        """
        refuse_unknown("build", keywords, kinds.BuildKeywords, "a search chooses the measure")
        frame, selection, records = _read({"data": data}, keywords)
        layout = _layout_of(selection, records, keywords)
        options = _options(layout, None, Request(Answer.PAIRS), keywords)
        index = cls._of(Stored.new(layout, options), keywords)
        index._add(frame, selection, records, keywords)
        index._denied = denied_modes(data)
        return index

    @classmethod
    def load(cls, path: str | os.PathLike[str], **keywords: Unpack[kinds.Limits]) -> Index:
        """Reads and checks a file of `save`, or of the command's --save-index."""
        refuse_unknown("load", keywords, kinds.Limits, _FIXED)
        return cls._of(
            Stored.load(path, make_options(None, Answer.PAIRS, keywords, False)), keywords
        )

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes a file, whole or not at all. The file that it was last loaded from or saved to
        only gets the records that were added since, after any that other writers have added.

        Only with `force` does it replace a file that is no index, or another index that has grown.
        """
        self._stored.call("save", os.fsencode(path), force, self._denied)

    def __len__(self) -> int:
        return int(self._stored.call("describe")[0])

    def __repr__(self) -> str:
        return f"<ssjoin_cl.Index of {len(self):,} records>"

    def add(self, data: object, **keywords: Unpack[kinds.AddKeywords]) -> None:
        """Appends all of these records, or after an error none. They need the index's columns."""
        refuse_unknown("add", keywords, kinds.AddKeywords, _FIXED)
        layout = self._stored.layout
        given = self._with_defaults(keywords)
        if given.get("id") is not None and not layout.has_id:
            raise ValueError("id contradicts the index, which has no ids")
        shown = {name: name for name in layout.values[layout.has_id :]}
        for name in names(given.get("show")):
            if str(name) not in shown:
                raise ValueError(f"show={name!r} contradicts the index, which lacks it")
            shown[str(name)] = name
        if layout.has_id:
            given.setdefault("id", layout.values[0])
        given["show"] = list(shown.values())
        alone = bool(layout.values) or not layout.columns
        self._add(*_read({"data": data}, given, layout, alone=alone), given)
        self._denied |= denied_modes(data)

    def search(
        self,
        queries: object,
        *,
        threshold: Threshold | None = None,
        link: bool = False,
        dedup: bool = False,
        count: bool = False,
        unmatched: bool = False,
        histogram: bool = False,
        **keywords: Unpack[kinds.SearchKeywords],
    ) -> Any:
        """Answers as `join(queries, records)` would, or with `link=True` as `link` would.

        `dedup=True` returns the queries' own rows that match nothing in the index and are the first
        of their cluster among the queries. TF-IDF and links weigh tokens by the index alone.
        """
        refuse_unknown("search", keywords, kinds.SearchKeywords, _FIXED)
        request = _request(keywords, link, dedup, count, unmatched, histogram)
        layout, given = self._stored.layout, self._with_defaults(keywords)
        if given.get("text") and layout.holds_token_sets():
            raise ValueError("text=True needs text, but the index holds token sets")
        frame, _, left = _read({"left": queries}, given, layout, False, request.takes_rows())
        options = _options(layout, threshold, request, given)
        options = replace(options, requirements=_place_rules(layout, options, given))
        run = self._run("search", frame, left, options, given)
        right = StoredLabels(self._stored, names(given.get("show")), bool(given.get("text")))
        return Job(request, run, frame, left, right).result()

    def _with_defaults(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        layout = self._stored.layout
        given = {"column": layout.columns or None, "block": layout.keys} | self._limits
        given |= {name: value for name, value in keywords.items() if value is not None}
        if len(names(given["block"])) != len(layout.keys):
            raise ValueError(f"block contradicts the index, whose keys are {list(layout.keys)}")
        return given

    def _add(
        self, frame: Frame, selection: Selection, records: pa.Table, keywords: Mapping[str, Any]
    ) -> None:
        for i, (label, name) in enumerate(selection.labels.items()):
            records = records.append_column(
                f"value {i}", value_text(records[label], frame.place(name))
            )
        limits = {name: keywords.get(name) for name in (*self._limits, "progress")}
        options = _options(self._stored.layout, None, Request(Answer.PAIRS), limits)
        self._run("add", frame, records, options, limits).count()

    def _run(
        self, verb: str, frame: Frame, rows: pa.Table, options: Options, given: Mapping[str, Any]
    ) -> Run:
        def place(side: int, record: int) -> tuple[str, int]:
            return ("the index", record) if side else locate([frame], side, record)

        call = partial(self._stored.call, verb)
        return Run({frame.side: rows}, options, given, locate=place, call=call)


def _request(
    keywords: Mapping[str, Any], link: bool, dedup: bool, count: bool, unmatched: bool, bands: bool
) -> Request:
    if dedup:
        return novel_request(keywords, count, link=link, unmatched=unmatched, histogram=bands)
    if not link:
        return join_request(keywords, count, False, unmatched, bands)
    for name in keywords.keys() - kinds.LinkKeywords.__annotations__.keys():
        kinds.at_most_one(link=True, **{name: keywords[name] is not None})
    return link_request(keywords, count, unmatched, bands)


def _read(
    data: Mapping[str, Any],
    keywords: Mapping[str, Any],
    layout: Layout | None = None,
    alone: bool = True,
    whole_rows: bool = False,
) -> tuple[Frame, Selection, pa.Table]:
    """Unless it is `alone`, it may be a plain list, and lack columns that the index can show."""
    [frame] = open_inputs(data, keywords, whole_rows, alone)
    beside = None if alone or layout is None else layout.values
    [selection] = select({frame.side: frame.names()}, keywords, beside)
    [records] = read_frames([frame], [selection], keywords)
    is_empty = pa.types.is_null(records["record"].type)
    if layout and not is_empty and has_token_sets([records.schema]) != layout.holds_token_sets():
        held, other = (
            ("token sets", "text") if layout.holds_token_sets() else ("text", "token sets")
        )
        raise TypeError(f"{frame.side}: the index holds {held}, but these records are {other}")
    return frame, selection, records


def _layout_of(selection: Selection, records: pa.Table, keywords: Mapping[str, Any]) -> Layout:
    own = TOKEN_SETS if has_token_sets([records.schema]) else "large_string"
    return Layout(
        tuple(map(str, names(keywords.get("column")))),
        tuple(map(str, selection.keys)),
        tuple(map(str, selection.labels.values())),
        (own, *(str(records[label].type) for label in selection.labels)),
        "id" in selection.labels,
    )


def _options(
    layout: Layout, threshold: Threshold | None, request: Request, keywords: Mapping[str, Any]
) -> Options:
    """Token sets are kept as words, since an id would stand for another token in the next call."""
    token_sets = layout.holds_token_sets()
    options = make_options(threshold, request.answer, keywords, token_sets, request.flags)
    return replace(options, tokens=WORDS, keep=0, fold=0) if token_sets else options


def _place_rules(
    layout: Layout, options: Options, keywords: Mapping[str, Any]
) -> tuple[kinds.Requirement, ...]:
    placed = []
    for rule, name in zip(
        options.requirements, kinds.required_columns(keywords, "right"), strict=True
    ):
        value = layout.find(name)
        if value is None:
            raise ValueError(f"require needs the column {name!r}; build the index with it in show")
        placed.append(rule._replace(value=value))
    return tuple(placed)
