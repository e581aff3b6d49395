"""One call on one machine: its inputs, its run, and the forms that its answer can take."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._columns import whole
from ._engine import Run
from ._inputs import list_warnings, open_inputs
from ._missing import marker_warnings
from ._options import Answer, Flag, Threshold, make_options
from ._origins import locate, with_origins
from ._records import has_token_sets, label_pairs, read_records, select
from ._warn import warn


class Job:
    """Creating one reads the inputs. Then call one method."""

    def __init__(
        self,
        inputs: Mapping[str, Any],
        threshold: Threshold | None,
        answer: Answer,
        keywords: Mapping[str, Any],
        whole_rows: bool = False,
        flags: Flag = Flag.NONE,
    ) -> None:
        for text in list_warnings(inputs):
            warn(text)
        frames = open_inputs(inputs, keywords, whole_rows)
        selections = select({frame.side: frame.names() for frame in frames}, keywords)
        markers: Counter[str] = Counter()
        tables = [read_records(*each, markers) for each in zip(frames, selections, strict=True)]
        said = [text for frame in frames for text in frame.warnings]
        for text in said + marker_warnings(markers):
            warn(text)
        if keywords.get("origin"):
            tables = with_origins(frames, tables)
        token_sets = has_token_sets([table.schema for table in tables])
        options = make_options(threshold, answer, keywords, token_sets, flags)
        self._answer, self._is_self_join = answer, len(inputs) == 1
        self.frame, self.left, self._right = frames[0], tables[0], tables[-1]
        self.run = Run(
            dict(zip(inputs, tables, strict=True)),
            options,
            keywords,
            locate=partial(locate, frames),
        )

    def _label(self, pairs: pa.Table) -> pa.Table:
        return label_pairs(pairs, self.left, self._right)

    def _schema(self) -> pa.Schema:
        return self._label(self.run.schema.empty_table()).schema

    def pairs(self) -> pa.Table:
        return self._label(self.run.table())

    def batches(self) -> pa.RecordBatchReader:
        def labelled() -> Iterator[pa.RecordBatch]:
            for pairs in self.run.stream():
                yield from self._label(pairs).to_batches()

        return pa.RecordBatchReader.from_batches(self._schema(), labelled())

    def unmatched(self, count: bool) -> Any:
        """The left rows that got no partner, or their number."""
        if self._answer == Answer.UNMATCHED:
            return self.run.count() if count else self.frame.take(whole(self.run.table()["left"]))
        links = self.run.table()
        linked = links["left"].chunks + (links["right"].chunks if self._is_self_join else [])
        every = pc.indices_nonzero(pa.repeat(True, len(self.left))).cast(pa.int64())
        rows = every.filter(pc.invert(pc.is_in(every, pa.chunked_array(linked, pa.int64()))))
        return len(rows) if count else self.frame.take(rows)

    def histogram(self) -> pa.Table:
        self.run.count()
        examples = pa.list_(pa.struct(self._schema()))
        schema = pa.schema(
            {"low": "float64", "high": "float64", "pairs": "int64", "examples": examples}
        )
        rows = [
            band._asdict() | {"examples": self._label(band.examples).to_pylist()}
            for band in self.run.bands
        ]
        return pa.Table.from_pylist(rows, schema)
