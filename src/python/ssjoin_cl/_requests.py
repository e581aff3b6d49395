"""What the keywords of a join, a link or a search ask for: an answer, and the form to give it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ._options import Answer, Flag, at_most_one, row_flags, whole_number


class Request(NamedTuple):
    answer: Answer
    flags: Flag = Flag.NONE
    counts: bool = False
    batches: bool = False
    histogram: bool = False
    own_rows: bool = False  # of the first input, and not pairs

    def takes_rows(self) -> bool:
        return self.own_rows and not self.counts


def join_request(
    keywords: Mapping[str, Any], count: bool, batches: bool, unmatched: bool, histogram: bool
) -> Request:
    top, one_to_one = keywords.get("top"), keywords.get("one_to_one")
    at_most_one(batches=batches, count=count, histogram=histogram)
    at_most_one(batches=batches, unmatched=unmatched)
    at_most_one(all_left=keywords.get("all_left"), unmatched=unmatched, histogram=histogram)
    answer = at_most_one(
        top=top is not None,
        one_to_one=one_to_one,
        unmatched=unmatched and not one_to_one,
        histogram=histogram and top is None,
    )
    flags = row_flags(keywords)
    if histogram and top is not None:
        flags |= Flag.BANDS
        if whole_number("top", top) > 1:
            raise ValueError("histogram shows each record's best score, so it needs top=1")
    return Request(Answer[(answer or "pairs").upper()], flags, count, batches, histogram, unmatched)


def link_request(
    keywords: Mapping[str, Any], count: bool, unmatched: bool, histogram: bool
) -> Request:
    at_most_one(count=count, histogram=histogram)
    at_most_one(all_left=keywords.get("all_left"), unmatched=unmatched, histogram=histogram)
    answer = Answer.UNMATCHED if unmatched else Answer.PAIRS
    if keywords.get("one_to_one"):
        answer = Answer.ONE_TO_ONE
    flags = Flag.LINK | (Flag.BANDS if histogram else row_flags(keywords))
    return Request(answer, flags, count, False, histogram, unmatched)


def novel_request(keywords: Mapping[str, Any], count: bool, **others: object) -> Request:
    """The queries that match nothing in an index, nor an earlier query."""
    rows = {name: keywords.get(name) for name in ("top", "one_to_one", "all_left")}
    at_most_one(dedup=True, **rows, **others)
    return Request(Answer.UNMATCHED, Flag.DEDUP_LEFT, count, own_rows=True)
