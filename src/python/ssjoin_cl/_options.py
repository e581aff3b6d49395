"""Keywords, and their translation into the library's options. The library judges the values."""

import operator
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum, IntFlag
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypedDict, get_args

from ._requirements import Rules, requirements

Threshold = float | str | Fraction | Decimal
Names = str | Sequence[str]

# These three are in the order of their values in ssjoin.h.
Measure = Literal[
    "jaccard",
    "cosine",
    "dice",
    "containment",
    "overlap",
    "covers",
    "tfidf",
    "levenshtein",
    "osa",
    "indel",
]
Tokens = Literal["qgrams", "words", "ints", "pg_trgm", "py_stringmatching"]
_KEEP = ("case", "accents", "punctuation")

_EVERY_MEASURE = (*get_args(Measure), "jaro-winkler", "edits")
_LEVENSHTEIN = _EVERY_MEASURE.index("levenshtein")
WORDS = get_args(Tokens).index("words")

# In the order of ssjoin_fold, from 1.
Fold = Literal["names"]

# In the order of enum file_format, from 1.
Format = Literal["lines", "csv", "tsv", "jsonl"]
FORMATS = get_args(Format)


class Answer(IntEnum):
    PAIRS = 0
    TOP = 1
    ONE_TO_ONE = 2
    CLUSTERS = 3
    UNMATCHED = 4
    HISTOGRAM = 5
    SIZES = 6
    FREQUENCIES = 8
    DEDUP = 9


class Flag(IntFlag):
    NONE = 0
    MAY_SKIP = 1
    ALL_LEFT = 2
    BANDS = 4
    LINK = 8
    LIMIT_EDITS = 16
    ANY_KEY = 32
    DEDUP_LEFT = 64


class FileKeywords(TypedDict, total=False):
    """How text files are read."""

    format: Format | None
    delimiter: str | None
    no_header: bool
    no_quotes: bool
    backslash_quotes: bool
    encoding: str | None


class InputKeywords(FileKeywords, total=False):
    allow_missing_columns: bool
    column: Names | None
    block: Names | None
    na: Names | None


class Limits(TypedDict, total=False):
    device: int | Sequence[int] | Literal["all"] | None
    portable: bool
    max_memory: int | str | None
    max_device_memory: int | str | None
    temp_dir: str | os.PathLike[str] | None


class CommonKeywords(InputKeywords, Limits):
    """What every function takes, on one machine or on Dask."""


class TokenKeywords(TypedDict, total=False):
    tokens: Tokens | None
    qgram: int | None
    shingle: int | None
    keep: Names | None
    fold: Fold | None
    multiset: bool


class MeasureKeywords(TypedDict, total=False):
    measure: Measure
    max_edits: int | None


class ScoreKeywords(TokenKeywords, MeasureKeywords):
    """What a link chooses for itself."""


class RuleKeywords(TypedDict, total=False):
    """Which pairs count, beyond their score."""

    require: Rules | None
    block_any: bool


class MatchKeywords(CommonKeywords, ScoreKeywords, RuleKeywords):
    pass


class RowKeywords(CommonKeywords, total=False):
    """What joins and links take, on one machine or on Dask."""

    right_column: Names | None
    right_block: Names | None
    right_encoding: str | None
    id: str | None
    right_id: str | None
    show: Names | None
    text: bool
    all_left: bool


class PairKeywords(RowKeywords, ScoreKeywords, RuleKeywords, total=False):
    right_require: Names | None
    top: int | None
    unsorted: bool


class LocalKeywords(MatchKeywords, total=False):
    progress: bool
    stats: dict[str, Any] | None


class DaskJoinKeywords(PairKeywords, total=False):
    one_to_one: bool


class JoinKeywords(DaskJoinKeywords, LocalKeywords, total=False):
    shard: str | None
    origin: bool


class DaskLinkKeywords(RowKeywords, total=False):
    one_to_one: bool
    stats: dict[str, Any] | None


class LinkKeywords(DaskLinkKeywords, total=False):
    progress: bool
    origin: bool


class ClusterKeywords(LocalKeywords, total=False):
    id: str | None
    origin: bool


class DaskClusterKeywords(MatchKeywords, total=False):
    id: str | None


class AddKeywords(InputKeywords, total=False):
    id: str | None
    show: Names | None
    progress: bool


class BuildKeywords(AddKeywords, TokenKeywords, Limits):
    pass


class SearchKeywords(AddKeywords, MeasureKeywords, RuleKeywords, total=False):
    right_require: Names | None
    text: bool
    origin: bool
    top: int | None
    one_to_one: bool
    all_left: bool
    unsorted: bool
    stats: dict[str, Any] | None


class Requirement(NamedTuple):
    """As ssjoin_requirement."""

    measure: int
    threshold: str
    value: int = 0


@dataclass(frozen=True, kw_only=True)
class Options:
    """The members of ssjoin_options, which the extension reads by name."""

    threshold: str | None
    measure: int
    tokens: int
    qgram: int
    shingle: int
    keep: int
    multiset: bool
    answer: Answer
    top: int
    unsorted: bool
    shard: int
    shards: int
    max_memory: int
    max_device_memory: int
    temp_dir: bytes | None
    flags: Flag
    fold: int
    max_edits: int
    requirements: tuple[Requirement, ...]
    frequencies: bytes = b""


@dataclass(frozen=True, kw_only=True)
class FileSpec:
    """The members of struct input_spec, likewise."""

    path: bytes
    format: int
    encoding: str | None
    delimiter: int
    no_header: bool
    no_quotes: bool
    backslash_quotes: bool
    side: int
    columns: tuple[str, ...]
    blocks: tuple[str, ...]
    shows: tuple[str, ...]
    shows_optional: bool
    may_be_lines: bool
    keep_cells: bool
    may_lack: bool


class DeviceChoice(NamedTuple):
    indexes: tuple[int, ...]
    all: bool
    portable: bool


def refuse_unknown(function: str, keywords: Iterable[str], known: type, reason: str = "") -> None:
    """`reason` is why it lacks some of the keywords that make a score."""
    for name in keywords:
        if name in known.__annotations__:
            continue
        if name in ScoreKeywords.__annotations__:
            own = f"{function}() chooses its own measure, tokens and folding, so it"
            who = f"{reason}, so {function}()" if reason else own
            raise TypeError(f"{who} takes no {name!r}")
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")


def at_most_one(**given: object) -> str | None:
    chosen = [name for name, value in given.items() if value]
    if len(chosen) > 1:
        raise ValueError(f"{chosen[0]} and {chosen[1]} cannot be combined")
    return chosen[0] if chosen else None


def names(value: Names | None) -> list[Any]:
    """One name or several, as a list. pandas also allows names that are not strings."""
    if value is None:
        return []
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def own_names(
    keywords: Mapping[str, Any], name: str, side: str, is_table: bool = True
) -> list[Any]:
    """A right table follows the left's names unless it has its own."""
    own = keywords.get(f"right_{name}") if side == "right" else keywords.get(name)
    return names(keywords.get(name) if own is None and is_table else own)


def required_columns(keywords: Mapping[str, Any], side: str) -> list[Any]:
    left = [rule.column for rule in requirements(keywords)]
    own = names(keywords.get("right_require")) if side == "right" else []
    if own and len(own) != len(left):
        raise ValueError("right_require needs one column for each rule of require")
    return own or left


def whole_number(name: str, value: Any, least: int = 1, bits: int = 32) -> int:
    """Checks what a C field can hold. None is 0, the library's word for its default."""
    if value is None:
        return 0
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = operator.index(value)
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    if number >> bits:
        raise ValueError(f"{name} is too large: {number}")
    return number


def _choice(name: str, value: object, choices: Sequence[str]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def _keep_bits(keep: Names | None) -> int:
    words = keep.split(",") if isinstance(keep, str) else names(keep)
    return sum({1 << _choice("keep", word, _KEEP) for word in words})


def _size(name: str, value: int | str | None) -> int:
    if isinstance(value, str):
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(?:I?B)?|B)?", value.upper())
        if not match:
            raise ValueError(f"{name} must be bytes or a size such as '512M', not {value!r}")
        value = int(Fraction(match[1]) * 1024 ** " KMGT".index(match[2] or " "))
    return whole_number(name, value, bits=64)


def _shard(shard: object) -> tuple[int, int]:
    if shard is None:
        return 0, 0
    match = re.fullmatch(r"(\d+)/(\d+)", shard) if isinstance(shard, str) else None
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError(f"shard must be 'I/N' with I from 1 to N, such as '2/7', not {shard!r}")
    return int(match[1]) - 1, whole_number("the number of shards", int(match[2]))


def _tokens(keywords: Mapping[str, Any], token_sets: bool) -> int:
    tokens = keywords.get("tokens")
    if token_sets:
        for name in ("tokens", "qgram", "shingle"):
            if keywords.get(name) not in (None, "ints"):
                raise ValueError(f"{name} applies to text, but the records are token sets already")
        tokens = "ints"
    return _choice("tokens", "qgrams" if tokens is None else tokens, get_args(Tokens))


def _requirements(keywords: Mapping[str, Any]) -> tuple[Requirement, ...]:
    rules = requirements(keywords)
    for rule in rules:
        _choice(
            "require's measure",
            rule.measure,
            [m for m in _EVERY_MEASURE if m not in ("covers", "tfidf")],
        )
    return tuple(Requirement(_EVERY_MEASURE.index(rule.measure), rule.threshold) for rule in rules)


def temp_dir(keywords: Mapping[str, Any]) -> bytes | None:
    folder = keywords.get("temp_dir")
    return None if folder is None else os.fsencode(folder)


def _delimiter(value: object) -> int:
    character = "\t" if value == "tab" else value
    if not isinstance(character, str) or not re.fullmatch(r'(?!["\r\n])[\x01-\x7f]', character):
        raise ValueError(
            f"delimiter must be one ASCII character that is not a quote or a line break, "
            f"not {value!r}"
        )
    return ord(character)


def file_spec(
    path: str,
    keywords: Mapping[str, Any],
    side: str,
    columns: Sequence[Any],
    others: Sequence[Any],
    shown: Sequence[Any],
    **flags: bool,
) -> FileSpec:
    """The reader joins `columns`, so further ones go as blocks, which it needs and keeps apart."""
    kind, delimiter = keywords.get("format"), keywords.get("delimiter")
    return FileSpec(
        path=b"./-" if os.fsencode(path) == b"-" else os.fsencode(path),
        format=0 if kind is None else 1 + _choice("format", kind, FORMATS),
        encoding=next(iter(own_names(keywords, "encoding", side)), None),
        side={"left": 1, "right": 2}.get(side, 0),
        backslash_quotes=bool(keywords.get("backslash_quotes")),
        delimiter=0 if delimiter is None else _delimiter(delimiter),
        no_header=bool(keywords.get("no_header")),
        no_quotes=bool(keywords.get("no_quotes")),
        columns=tuple(map(str, columns)),
        blocks=tuple(map(str, others)),
        shows=tuple(map(str, shown)),
        **flags,
    )


def make_options(
    threshold: Threshold | None,
    answer: Answer,
    keywords: Mapping[str, Any],
    token_sets: bool,
    flags: Flag = Flag.NONE,
) -> Options:
    if Flag.LINK in flags and token_sets:
        raise TypeError("link compares text, but the records are token sets; use join")
    fold, max_edits = keywords.get("fold"), keywords.get("max_edits")
    default = "jaccard" if max_edits is None else "levenshtein"
    measure = _choice("measure", keywords.get("measure", default), get_args(Measure))
    if token_sets and (measure >= _LEVENSHTEIN or keywords.get("require")):
        raise TypeError("edit distances and require go with text, but the records are token sets")
    if keywords.get("block_any") and not names(keywords.get("block")):
        raise ValueError("block_any needs block, with the keys")
    flags |= Flag.NONE if max_edits is None else Flag.LIMIT_EDITS
    flags |= Flag.ANY_KEY if keywords.get("block_any") else Flag.NONE
    shard, shards = _shard(keywords.get("shard"))
    return Options(
        # A float prints as its shortest decimal form, which the library reads exactly.
        threshold=None if threshold is None else str(threshold),
        measure=measure,
        tokens=_tokens(keywords, token_sets),
        qgram=whole_number("qgram", keywords.get("qgram")),
        shingle=whole_number("shingle", keywords.get("shingle")),
        keep=_keep_bits(keywords.get("keep")),
        multiset=bool(keywords.get("multiset")),
        answer=answer,
        top=whole_number("top", keywords.get("top")),
        unsorted=bool(keywords.get("unsorted")) and answer == Answer.PAIRS,
        shard=shard,
        shards=shards,
        max_memory=_size("max_memory", keywords.get("max_memory")),
        max_device_memory=_size("max_device_memory", keywords.get("max_device_memory")),
        temp_dir=temp_dir(keywords),
        # Only `stats` shows the count of all pairs, which skipping gives up.
        flags=flags | Flag.MAY_SKIP if keywords.get("stats") is None else flags,
        fold=0 if fold is None else 1 + _choice("fold", fold, get_args(Fold)),
        max_edits=whole_number("max_edits", max_edits, least=0),
        requirements=_requirements(keywords),
    )


def checked_stats(keywords: Mapping[str, Any]) -> dict[str, Any] | None:
    stats = keywords.get("stats")
    if not isinstance(stats, dict | None):
        raise TypeError("stats takes a dict, which the call fills in")
    return stats


def row_flags(keywords: Mapping[str, Any]) -> Flag:
    return Flag.ALL_LEFT if keywords.get("all_left") else Flag.NONE


def choose_devices(keywords: Mapping[str, Any]) -> DeviceChoice:
    device = keywords.get("device")
    every = isinstance(device, str) and device == "all"
    indexes = () if every else tuple(whole_number("device", i, least=0) for i in names(device))
    if device is not None and not every and not indexes:
        raise ValueError("device is an empty list")
    return DeviceChoice(indexes, every, bool(keywords.get("portable")))
