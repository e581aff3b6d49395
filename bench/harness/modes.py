"""The ways in which the benchmark runs ssjoin-cl."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from .cells import BLOCK_ROWS, NEAREST_TOP, QUERY_LINES

Source = Literal["text", "sets", "table", "keyed", "queries", "tenth"]
Pairs = Iterable[tuple[int, int]]


@dataclass(frozen=True)
class Mode:
    name: str
    flags: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ("text",)
    result: Literal["count", "stream", "file", "shards", "rows"] = "count"
    once: bool = False  # its time matters too little, or is too long, to repeat it
    question: str = ""  # modes that share one must give the same output; empty: all the pairs
    stats: bool = True  # without --stats the search may skip, and only the process is timed
    skips: bool = False  # it may skip even with --stats, so the join is timed but not counted
    cold: bool = False  # each run starts with empty caches
    pairs_from: Callable[[Pairs], int] | None = None  # its count, given the plain self-join


SHARD_COUNT = 7
MEASURES = (
    *("jaccard", "cosine", "dice", "containment", "overlap", "covers", "tfidf"),
    *("levenshtein", "osa", "indel"),
)

COUNT = Mode("count")
CHECK = Mode("check", once=True)
PORTABLE = Mode("portable", ("--portable",))
FROM_SETS = Mode("from sets", sources=("sets",))
WRITE = Mode("write", result="file")
FROM_CSV = Mode("from CSV", ("--column", "text"), sources=("table",), result="file")
DEVICE_32M = Mode("device 32M", ("--max-device-memory", "32M"), result="file", once=True)
DEVICE_128M = Mode("device 128M", ("--max-device-memory", "128M"), result="file")
HOST_64M = Mode("host 64M", ("--max-memory", "64M"), result="file", once=True)
TWO_DEVICES = Mode("two devices", result="file", once=True)
SHARDS = Mode(f"{SHARD_COUNT} shards", result="shards")
SORTED = Mode("sorted", result="stream")
FIRST_RUN = Mode("first run", ("--text",), result="rows", question="text", stats=False, cold=True)


def _answer(name: str) -> Mode:
    return Mode(name, tuple(f"--{name}".split()), result="rows", question=name)


def without_stats(mode: Mode) -> Mode:
    return replace(mode, name=f"{mode.name}, no stats", stats=False)


ONE_TO_ONE = _answer("one-to-one")
ANSWERS = [
    *map(_answer, ("clusters", "dedup", "top 1", "top 10", "unmatched", "histogram")),
    ONE_TO_ONE,
]
DEDUP = without_stats(_answer("dedup"))
NEAREST = Mode(
    "nearest", ("--measure", "tfidf", "--top", str(NEAREST_TOP)), result="rows", question="nearest"
)


def _by(measure: str, answer: str = "count") -> Mode:
    """Only a count and a histogram need every pair."""
    name = f"{measure}, {answer}"
    flags = ("--measure", measure, *f"--{answer}".split())
    sources: tuple[Source, ...] = ("text", "tenth") if measure == "covers" else ("text",)
    skips = answer not in ("count", "histogram")
    return Mode(name, flags, sources, "rows", question=name, skips=skips)


TFIDF, LEVENSHTEIN, JACCARD = map(_by, ("tfidf", "levenshtein", "jaccard"))
IN_A_CROWD = [DEDUP, *(without_stats(_answer(name)) for name in ("top 1", "one-to-one"))]
GROWTH = [
    replace(_by(measure, answer), once=True)
    for measure in MEASURES
    for answer in ("count", "clusters", "dedup", "top 1", "unmatched", "histogram", "one-to-one")
    if measure != "covers" or answer not in ("clusters", "dedup")  # those take one input
]


def _blocks(rows: int) -> Mode:
    def count(pairs: Pairs) -> int:
        return sum((left - 1) // rows == (right - 1) // rows for left, right in pairs)

    name, flags = f"blocks of {rows}", (*NO_BLOCKS.flags, "--block", f"every{rows}")
    return Mode(name, flags, ("keyed",), "rows", question=name, pairs_from=count)


NO_BLOCKS = Mode("no blocks", ("--column", "text"), sources=("keyed",), result="file")
BLOCKS = [_blocks(rows) for rows in BLOCK_ROWS]


def _query_pairs(pairs: Pairs) -> int:
    """The queries are the text's first lines, so each also finds itself."""
    return QUERY_LINES + sum(line <= QUERY_LINES for pair in pairs for line in pair)


def _queries(side: str, *sources: Source) -> Mode:
    name = f"queries on the {side}"
    return Mode(name, (), sources, "rows", question=name, pairs_from=_query_pairs)


QUERIES = [_queries("left", "queries", "text"), _queries("right", "text", "queries")]
