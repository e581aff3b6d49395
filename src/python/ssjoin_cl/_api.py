"""join, clusters and dedup on one machine. docs/python.md describes their keywords."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

import pyarrow as pa
import pyarrow.compute as pc

from ._columns import whole
from ._engine import PAIRS, Band, Run
from ._inputs import list_warnings, open_inputs
from ._missing import marker_warnings
from ._options import (
    Answer,
    ClusterKeywords,
    JoinKeywords,
    LocalKeywords,
    Threshold,
    make_options,
    refuse_unknown,
)
from ._origins import LABELS, locate, with_origins
from ._records import has_token_sets, identify, label_pairs, read_records, select

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = TypeVar("Data")


class _Job:
    """The inputs of one call, read and ready to run."""

    def __init__(
        self,
        inputs: Mapping[str, Any],
        threshold: Threshold,
        answer: Answer,
        keywords: Mapping[str, Any],
        whole_rows: bool = False,
    ) -> None:
        for text in list_warnings(inputs):
            warnings.warn(text, RuntimeWarning, stacklevel=3)
        frames = open_inputs(inputs, keywords, whole_rows)
        selections = select({frame.side: frame.names() for frame in frames}, keywords)
        markers: Counter[str] = Counter()
        tables = [read_records(*each, markers) for each in zip(frames, selections, strict=True)]
        said = [text for frame in frames for text in frame.warnings]
        for text in said + marker_warnings(markers):
            warnings.warn(text, RuntimeWarning, stacklevel=3)
        if keywords.get("origin"):
            tables = with_origins(frames, tables)
        token_sets = has_token_sets([table.schema for table in tables])
        options = make_options(threshold, answer, keywords, token_sets)
        self.frame, self.left, self.right = frames[0], tables[0], tables[-1]
        self.run = Run(
            dict(zip(inputs, tables, strict=True)),
            options,
            keywords,
            locate=partial(locate, frames),
        )

    def label(self, pairs: pa.Table) -> pa.Table:
        return label_pairs(pairs, self.left, self.right)

    def batches(self) -> Iterator[pa.RecordBatch]:
        for pairs in self.run.stream():
            yield from self.label(pairs).to_batches()

    def unlinked(self, links: pa.Table, is_self_join: bool) -> pa.Array:
        """The left records that are in none of these pairs."""
        linked = links["left"].chunks + (links["right"].chunks if is_self_join else [])
        every = pc.indices_nonzero(pa.repeat(True, len(self.left))).cast(pa.int64())
        return every.filter(pc.invert(pc.is_in(every, pa.chunked_array(linked, pa.int64()))))

    def histogram(self, bands: Sequence[Band]) -> pa.Table:
        example = pa.struct(self.label(PAIRS.empty_table()).schema)
        schema = pa.schema(
            {"low": "float64", "high": "float64", "pairs": "int64", "examples": pa.list_(example)}
        )
        rows = [b._asdict() | {"examples": self.label(b.examples).to_pylist()} for b in bands]
        return pa.Table.from_pylist(rows, schema)


def _at_most_one(**given: object) -> str | None:
    chosen = [name for name, value in given.items() if value]
    if len(chosen) > 1:
        raise ValueError(f"{chosen[0]} and {chosen[1]} cannot be combined")
    return chosen[0] if chosen else None


@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold = 0.8,
    count: Literal[True],
    unmatched: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> int: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold = 0.8,
    batches: Literal[True],
    **keywords: Unpack[JoinKeywords],
) -> pa.RecordBatchReader: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold = 0.8,
    count: Literal[False] = False,
    batches: Literal[False] = False,
    unmatched: Literal[False] = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> pa.Table: ...
@overload
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold = 0.8,
    count: bool = False,
    batches: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> Any: ...
def join(
    left: object,
    right: object = None,
    *,
    threshold: Threshold = 0.8,
    count: bool = False,
    batches: bool = False,
    unmatched: bool = False,
    histogram: bool = False,
    **keywords: Unpack[JoinKeywords],
) -> Any:
    """Finds every pair of records whose similarity is at or above `threshold`.

    `left` and `right` are lists of strings or of token sets; NumPy, pandas, Polars or PyArrow
    columns or frames; or paths of Parquet, CSV, TSV, JSON or text files. A folder or a pattern
    such as "corpus/*.zst" is one input. Without `right`, `left` is joined with itself.

    Returns a PyArrow table of `left`, `right` (positions from 0) and `similarity`, sorted by left
    and then right. `batches` returns a RecordBatchReader instead, `count` the number of rows,
    `unmatched` the left rows that have no match, and `histogram` the pairs per similarity band.

    The other keywords are the command's options, such as `column`, `block`, `id`, `measure`,
    `tokens`, `qgram`, `top`, `one_to_one` and `device`; `progress=True` shows a bar.
    """
    refuse_unknown("join", keywords, JoinKeywords)
    _at_most_one(batches=batches, count=count, histogram=histogram)
    _at_most_one(batches=batches, unmatched=unmatched)
    answer = _at_most_one(
        top=keywords.get("top") is not None,
        one_to_one=keywords.get("one_to_one"),
        unmatched=unmatched and not keywords.get("one_to_one"),
        histogram=histogram,
    )
    inputs = {"left": left} if right is None else {"left": left, "right": right}
    takes_rows = unmatched and not count
    job = _Job(inputs, threshold, Answer[(answer or "pairs").upper()], keywords, takes_rows)
    if unmatched and answer == "one_to_one":
        unlinked = job.unlinked(job.run.table(), right is None)
        return len(unlinked) if count else job.frame.take(unlinked)
    if count:
        return job.run.count()
    if batches:
        schema = job.label(PAIRS.empty_table()).schema
        return pa.RecordBatchReader.from_batches(schema, job.batches())
    rows = job.run.table()
    if unmatched:
        return job.frame.take(whole(rows["left"]))
    return job.histogram(job.run.bands) if histogram else job.label(rows)


def clusters(
    data: object, *, threshold: Threshold = 0.8, **keywords: Unpack[ClusterKeywords]
) -> pa.Table:
    """Groups the records that matches connect, directly or through others.

    Returns a PyArrow table with a row for every record, in order: `record` is its position, and
    `cluster` is the position of its cluster's first record. Inputs and keywords are as for `join`.
    """
    refuse_unknown("clusters", keywords, ClusterKeywords)
    job = _Job({"data": data}, threshold, Answer.CLUSTERS, keywords)
    rows = job.run.table()
    named = {
        "record": identify(rows["left"], job.left),
        "cluster": identify(rows["right"], job.left),
    }
    if keywords.get("origin"):
        named |= {label.removeprefix("show "): job.left[label] for label in LABELS}
    return pa.table(named)


@overload
def dedup(
    data: str | os.PathLike[str], *, threshold: Threshold = 0.8, **keywords: Unpack[LocalKeywords]
) -> pa.Table: ...
@overload
def dedup(data: Data, *, threshold: Threshold = 0.8, **keywords: Unpack[LocalKeywords]) -> Data: ...
def dedup(data: object, *, threshold: Threshold = 0.8, **keywords: Unpack[LocalKeywords]) -> Any:
    """Keeps the first record of each cluster, and every empty record.

    Returns the kind of list, column or frame that it was given, with all its columns; a path
    gives a PyArrow table. Inputs and keywords are as for `join`.
    """
    refuse_unknown("dedup", keywords, LocalKeywords)
    job = _Job({"data": data}, threshold, Answer.CLUSTERS, keywords, whole_rows=True)
    rows = job.run.table()
    return job.frame.take(whole(rows["left"].filter(pc.equal(rows["left"], rows["right"]))))
