"""Records: what a join needs of an input, as one Arrow table.

Its columns are `record` (text, or token sets), `key 0`, `key 1`, ..., `value 0`, ... for the
requirements, and the labels that the answer carries: `id`, and `show NAME` for each further column.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol
from unicodedata import normalize

import pyarrow as pa

from . import _columns, _missing
from ._frames import Frame
from ._options import names, own_names, required_columns


class Selection(NamedTuple):
    """The columns that one input gives to a join. None names a lone column."""

    text: list[Any]
    keys: list[Any]
    values: list[Any]
    labels: dict[str, Any]
    show_text: bool
    na: list[str]

    def columns(self) -> list[Any]:
        return list(dict.fromkeys([*self.text, *self.keys, *self.values, *self.labels.values()]))


class Labels(Protocol):
    """What an answer needs of records."""

    column_names: list[str]

    def __getitem__(self, label: str) -> Any: ...


def _as_spelled(name: Any, available: list[Any] | None) -> Any:
    """An accent may be a character of its own in one of a header and a keyword."""
    if not isinstance(name, str) or not available or name in available:
        return name
    composed = normalize("NFC", name)
    alike = (each for each in available if normalize("NFC", str(each)) == composed)
    return next((each for each in alike if isinstance(each, str)), name)


def _select_side(
    available: list[Any] | None, side: str, keywords: Mapping[str, Any], alone: bool
) -> Selection:
    is_table = available is not None
    text, keys, ids = (
        [_as_spelled(each, available) for each in own_names(keywords, name, side, is_table)]
        for name in ("column", "block", "id")
    )
    values = [_as_spelled(each, available) for each in required_columns(keywords, side)]
    if len(ids) > 1:
        raise ValueError(f"{side}: id takes one column, not {ids}")
    shown = {f"show {name}": _as_spelled(name, available) for name in names(keywords.get("show"))}
    labels = {"id": ids[0]} if ids else {}
    labels |= {label: name for label, name in shown.items() if name in (available or ())}
    if available is None and text and not alone and keywords.get("right_column") is None:
        text = []  # `column` is meant for the table on the right
    for name in (*text, *keys, *values, *labels.values()):
        _check_name(name, available, side)
    if not text and available is not None and len(available) != 1 and None not in available:
        raise ValueError(f"{side}: say which column to compare, with column=; {_listed(available)}")
    only = available if available and len(available) == 1 else [None]
    na = list(map(str, names(keywords.get("na"))))
    return Selection(text or only, keys, values, labels, bool(keywords.get("text")), na)


def _listed(available: list[Any]) -> str:
    return f"the columns are {', '.join(map(repr, available))}" if available else "there are none"


def _check_name(name: Any, available: list[Any] | None, side: str) -> None:
    if available is None:
        raise ValueError(f"{side} is not a table, so it has no column {name!r}")
    if name not in available:
        raise ValueError(f"{side} has no column {name!r}; {_listed(available)}")
    if available.count(name) > 1:
        raise ValueError(f"{side} has several columns named {name!r}")


def select(
    available: Mapping[str, list[Any] | None],
    keywords: Mapping[str, Any],
    beside: Sequence[str] | None = None,
) -> list[Selection]:
    """Resolves the keywords that name columns, given each input's names (None if it has none).

    `beside` are the columns that an index on the right can show.
    """
    for name in ("right_column", "right_block", "right_require", "right_id"):
        if len(available) == 1 and beside is None and keywords.get(name) is not None:
            raise ValueError(f"{name} needs a right input")
    every = list(dict.fromkeys(n for each in (*available.values(), beside) for n in each or ()))
    for name in names(keywords.get("show")):
        _check_name(_as_spelled(name, every), every or None, "the input")
    if keywords.get("text") and "text" in names(keywords.get("show")):
        raise ValueError("text=True and show='text' would give two columns one name")
    alone = available.get("right") is None and beside is None
    selections = [_select_side(each, side, keywords, alone) for side, each in available.items()]
    if len(selections[0].keys) != len(selections[-1].keys):
        raise ValueError("left and right need the same number of block columns")
    return selections


def read_records(frame: Frame, selection: Selection, markers: Counter[str]) -> pa.Table:
    """Adds to `markers` the compared values that look like missing ones."""
    columns = {name: frame.column(name) for name in selection.columns()}

    def as_text(name: Any, is_key: bool = False) -> pa.Array:
        text = _columns.to_text(columns[name], frame.place(name), is_key)
        text = _missing.empty_named(text, selection.na)
        if not is_key:
            markers.update(_missing.count_markers(text))
        return text

    first, *others = selection.text
    if not others and _columns.is_token_sets(columns[first]):
        record = _columns.to_token_sets(columns[first], frame.place(first))
    elif not others and columns[first].null_count == len(columns[first]):
        record = pa.nulls(len(columns[first]))  # fits text and token sets alike
    else:
        record = reduce(_columns.join_texts, map(as_text, selection.text))
    table = {"record": record}
    table |= {f"key {i}": as_text(name, is_key=True) for i, name in enumerate(selection.keys)}
    table |= {f"value {i}": as_text(name) for i, name in enumerate(selection.values)}
    if selection.show_text:
        table["show text"] = record
    for label, name in selection.labels.items():
        table[label] = _columns.widen(_columns.whole(columns[name]))
    return pa.table(table)


def has_token_sets(inputs: Sequence[pa.Schema]) -> bool:
    kinds = [schema.field("record").type for schema in inputs]
    found = {pa.types.is_large_list(kind) for kind in kinds if not pa.types.is_null(kind)}
    if len(found) > 1:
        raise TypeError("some records are text and others are token sets")
    return True in found


def library_columns(inputs: Sequence[pa.Table], as_words: bool) -> list[list[pa.Array]]:
    """For each input, its text, block keys and required values. `as_words` is about token sets."""
    records = [_columns.whole(table["record"]) for table in inputs]
    if has_token_sets([table.schema for table in inputs]):
        no_sets = pa.large_list(pa.null())
        records = _columns.write_tokens(
            [each if _columns.is_token_sets(each) else each.cast(no_sets) for each in records],
            as_words,
        )
    return [
        [_columns.to_text(record, "record")]
        + [_columns.whole(table[n]) for n in table.column_names if n.startswith(("key ", "value "))]
        for record, table in zip(records, inputs, strict=True)
    ]


def identify(positions: pa.Array | pa.ChunkedArray, records: Labels) -> Any:
    """The ids at these positions, or the positions themselves where there are no ids."""
    return records["id"].take(positions) if "id" in records.column_names else positions


def label_pairs(pairs: pa.Table, left: Labels, right: Labels) -> pa.Table:
    """Puts ids in place of positions, and adds the columns to be shown."""
    sides = {"left": left, "right": right}
    columns = {side: identify(pairs[side], records) for side, records in sides.items()}
    columns |= {score: pairs[score] for score in pairs.column_names if score not in sides}
    for label in dict.fromkeys(left.column_names + right.column_names):
        for side, records in sides.items():
            if label.startswith("show ") and label in records.column_names:
                columns[f"{side}_{label.removeprefix('show ')}"] = records[label].take(pairs[side])
    return pa.table(columns)
