"""One call on one machine: its inputs, its run, and the forms that its answer can take."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ._columns import whole
from ._engine import Band, Run
from ._frames import Frame
from ._inputs import open_inputs
from ._missing import marker_warnings
from ._options import Answer, Threshold, make_options
from ._origins import locate, with_origins
from ._records import Labels, Selection, has_token_sets, label_pairs, read_records, select
from ._requests import Request
from ._warn import warn


def read_frames(
    frames: Sequence[Frame], selections: Sequence[Selection], keywords: Mapping[str, Any]
) -> Sequence[pa.Table]:
    markers: Counter[str] = Counter()
    tables = [read_records(*each, markers) for each in zip(frames, selections, strict=True)]
    said = [text for frame in frames for text in frame.warnings]
    for text in said + marker_warnings(markers):
        warn(text)
    return with_origins(frames, tables) if keywords.get("origin") else tables


class Job(NamedTuple):
    """Call result(), or use the run."""

    request: Request
    run: Run
    frame: Frame
    left: pa.Table
    right: Labels

    def result(self) -> Any:
        request = self.request
        if request.own_rows:
            return self._unmatched(request.counts)
        if request.counts:
            return self.run.count()
        if request.batches:
            return self._batches()
        return self._histogram() if request.histogram else self._label(self.run.table())

    def _label(self, pairs: pa.Table) -> pa.Table:
        return label_pairs(pairs, self.left, self.right)

    def _schema(self) -> pa.Schema:
        return self._label(self.run.schema.empty_table()).schema

    def _batches(self) -> pa.RecordBatchReader:
        def labelled() -> Iterator[pa.RecordBatch]:
            for pairs in self.run.stream():
                yield from self._label(pairs).to_batches()

        return pa.RecordBatchReader.from_batches(self._schema(), labelled())

    def _unmatched(self, count: bool) -> Any:
        """The left rows that got no partner, or their number."""
        if self.request.answer == Answer.UNMATCHED:
            return self.run.count() if count else self.frame.take(whole(self.run.table()["left"]))
        links = self.run.table()
        linked = links["left"].chunks + (links["right"].chunks if self.right is self.left else [])
        every = pc.indices_nonzero(pa.repeat(True, len(self.left))).cast(pa.int64())
        rows = every.filter(pc.invert(pc.is_in(every, pa.chunked_array(linked, pa.int64()))))
        return len(rows) if count else self.frame.take(rows)

    def _histogram(self) -> pa.Table:
        self.run.count()
        bands = self.run.bands
        found = [self.run.schema.empty_table(), *(band.examples for band in bands)]
        return histogram_table(bands, self._label(pa.concat_tables(found)))


def histogram_table(bands: Sequence[Band], examples: pa.Table) -> pa.Table:
    """Takes the examples of all bands, with their labels."""
    kind = pa.list_(pa.struct(examples.schema))
    schema = pa.schema({"low": "float64", "high": "float64", "pairs": "int64", "examples": kind})
    each = iter(examples.to_pylist())
    rows = [b._asdict() | {"examples": list(islice(each, len(b.examples)))} for b in bands]
    return pa.Table.from_pylist(rows, schema)


def make_job(
    inputs: Mapping[str, Any],
    threshold: Threshold | None,
    request: Request,
    keywords: Mapping[str, Any],
) -> Job:
    """Reads the inputs."""
    frames = open_inputs(inputs, keywords, request.takes_rows(), alone=len(inputs) == 1)
    selections = select({frame.side: frame.names() for frame in frames}, keywords)
    tables = read_frames(frames, selections, keywords)
    token_sets = has_token_sets([table.schema for table in tables])
    options = make_options(threshold, request.answer, keywords, token_sets, request.flags)
    sides = dict(zip(inputs, tables, strict=True))
    run = Run(sides, options, keywords, locate=partial(locate, frames))
    return Job(request, run, frames[0], tables[0], tables[-1])
