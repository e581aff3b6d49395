"""One call on one machine, from its inputs and keywords to what it returns."""

from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from ._arguments import to_arguments
from ._frames import Frame
from ._inputs import open_inputs
from ._keywords import Asks
from ._query import Query
from ._relay import Relay
from ._results import finish, without_notes


class Call:
    def __init__(
        self, function: str, inputs: Mapping[str, Any], keywords: Mapping[str, Any]
    ) -> None:
        options = dict(keywords)
        self._relay = Relay(bool(options.pop("progress", False)))
        self._arguments = to_arguments(function, options)
        self._inputs = inputs
        self._keywords = options
        self.changed = 0  # records that an index gained or lost

    def result(self, index: object = None, *, is_quick: bool = False) -> Any:
        call = self._relay.call_here if is_quick else self._relay.call
        return call(lambda: self._answer(*self._bind(index)))

    def batches(self) -> pa.RecordBatchReader:
        query, _ = self._relay.call(self._bind)
        if query.asks & (Asks.COUNT | Asks.HISTOGRAM | Asks.DEDUP | Asks.UNMATCHED | Asks.NO_JOIN):
            raise ValueError("batches goes only with an answer that is a table of pairs")
        schema = without_notes(query.schema)

        def work(give: Callable[[pa.RecordBatch], None]) -> None:
            def on_rows(batch: pa.RecordBatch) -> None:
                give(pa.record_batch(batch.columns, schema=schema))

            query.visit(on_rows, take_turn=False).deliver(self._keywords)

        return pa.RecordBatchReader.from_batches(schema, self._relay.stream(work))

    def _bind(self, index: object = None) -> tuple[Query, Frame]:
        query = Query(self._arguments, len(self._inputs), self._relay, index)
        frames = open_inputs(self._inputs, self._arguments, query)
        query.bind(*(frame.table(query, side) for side, frame in enumerate(frames)))
        return query, frames[0]

    def _answer(self, query: Query, left: Frame) -> Any:
        try:
            rows, outcome = query.run()
            outcome.deliver(self._keywords)
            kept = None if outcome.selection is None else left.take(outcome.selection)
            answer = shape_answer(query.asks, outcome.total, kept, finish(rows))
            self._relay.advance("done", 1.0)  # after Ctrl-C, no index may take undelivered rows
        except BaseException:
            query.abandon()  # a traceback keeps it alive, and with it its lock
            raise
        self.changed = query.commit()
        return answer


def shape_answer(asks: Asks, count: int, kept: Any, rows: Any) -> Any:
    if asks & Asks.NO_JOIN:
        return None
    if asks & Asks.COUNT:
        return count
    if asks & Asks.OWN_ROWS:
        return kept
    return rows if kept is None else (kept, rows)
