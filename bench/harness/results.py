"""Measurements, and the JSON file that holds them."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, timezone
from pathlib import Path
from statistics import median
from typing import Any

from .process import BenchError, Finished

FORMAT = 1
OURS = "ssjoin-cl"
OPENER = "ssjoin-open-device"


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


@dataclass
class Row:
    """One program on one cell. The lists have an item for each run."""

    machine: str
    program: str  # OURS, OPENER or a peer
    device: str = ""
    driver: str = ""
    device_kind: str = ""
    mode: str = ""  # how our command was run
    data: str = ""
    threshold: str = ""
    question: str = ""  # of its mode
    parameters: str = ""  # our flags, or the peer's best
    date: str = field(default_factory=_now)
    input_bytes: int = 0
    generated_lines: int = 0
    pairs: int | None = None
    join_ms: list[float] = field(default_factory=list)
    wall_ms: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)
    stats: list[dict[str, Any]] = field(default_factory=list)  # from --stats
    trials: dict[str, float | str] = field(default_factory=dict)  # a peer's ms by parameters
    scaled_from: int = 0  # the rows that a peer searched for, if its time is scaled up to all
    answer: dict[str, int] = field(default_factory=dict)  # what its output sums up to
    checked: list[str] = field(default_factory=list)  # the checks that it passed
    error: str = ""  # why the row has no valid time

    @property
    def key(self) -> tuple[str, ...]:
        return (*self.series, self.data, self.threshold)

    @property
    def series(self) -> tuple[str, ...]:
        return (self.machine, self.program, self.device, self.driver, self.mode)

    @property
    def cell(self) -> tuple[str, str]:
        return (self.data, self.threshold)

    @property
    def is_peer(self) -> bool:
        return self.program not in (OURS, OPENER)

    @property
    def join(self) -> float:
        return median(self.join_ms)

    @property
    def wall(self) -> float:
        return median(self.wall_ms)

    @property
    def peak(self) -> float:
        return median(self.peak_bytes)

    @property
    def device_bytes(self) -> int:
        return max((run.get("device_bytes", 0) for run in self.stats), default=0)

    def add_run(self, done: Finished) -> None:
        self.wall_ms.append(round(done.wall_ms, 3))
        self.peak_bytes.append(done.peak_bytes)


def merged(rows: Iterable[Row]) -> list[Row]:
    """Of two rows for the same thing, the later one stays."""
    return list({row.key: row for row in rows}.values())


def load(path: Path) -> list[Row]:
    known = {item.name for item in fields(Row)}
    try:
        document = json.loads(path.read_text(encoding="utf-8"))
        if document["format"] != FORMAT:
            raise BenchError(f"{path} has format {document['format']}; this reads {FORMAT}")
        return [Row(**{key: row[key] for key in known & set(row)}) for row in document["rows"]]
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"{path} is not a results file: {error}") from None


def to_json(rows: list[Row]) -> str:
    lines = ",\n".join(json.dumps(asdict(row)) for row in rows)
    return f'{{"format": {FORMAT}, "rows": [\n{lines}\n]}}\n'


def problems(rows: list[Row]) -> list[str]:
    """Our runs that failed, and the cells on which devices or modes gave different answers."""
    own = [row for row in rows if not row.is_peer]
    found = [
        f"{row.data} at {row.threshold}, {row.mode}, on {row.device}: {row.error}"
        for row in own
        if row.error
    ]
    for (data, threshold), question in dict.fromkeys((row.cell, row.question) for row in own):
        asked = [row for row in own if (row.cell, row.question) == ((data, threshold), question)]
        same = [row for row in asked if not row.error]
        digests = {row.answer["digest"] for row in same if row.answer}
        if len(digests) > 1 or len({row.pairs for row in same} - {None}) > 1:
            answers = "; ".join(
                f"{row.device}, {row.mode}: {row.pairs} pairs, digest {row.answer.get('digest')}"
                for row in same
            )
            found.append(f"{data} at {threshold}: the answers differ ({answers})")
    return found
