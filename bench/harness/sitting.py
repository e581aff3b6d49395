"""One run of the benchmark: measures each cell once, however many suites ask, and saves it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from . import report, sampled_peers
from .data import DataSet, Store
from .machine import Device
from .modes import NEAREST, Mode
from .ours import Join, Runner
from .peers import PeerRunner
from .process import BenchError, run
from .results import OPENER, OURS, Row, merged
from .scores import Scores

MOST_PAIRS_ON_A_CPU = 100_000_000
MOST_LINES_ON_A_CPU = 10_000_000
MOST_LOG_LINES_ON_A_CPU = 100_000


@dataclass(frozen=True)
class Selection:
    """What the user asked for. An empty list leaves the choice to the suite."""

    devices: list[Device]
    data_names: list[str]
    thresholds: list[str]
    sizes: list[int]
    all_cells: bool


@dataclass
class Sitting:
    machine: str
    selection: Selection
    runner: Runner
    peers: dict[str, PeerRunner]
    sample_seconds: int
    out: Path
    earlier: list[Row]  # already in `out`
    rows: list[Row] = field(default_factory=list)
    _peer_scores: dict[tuple[str, str], dict[str, Scores]] = field(default_factory=dict)

    @property
    def store(self) -> Store:
        return self.runner.store

    def devices(self, kind: str) -> list[Device]:
        return [device for device in self.selection.devices if device.kind == kind]

    def join(
        self, mode: Mode, data: DataSet, threshold: str, devices: Iterable[Device] | None = None
    ) -> None:
        for device in self.selection.devices if devices is None else devices:
            peer_scores = self._peer_scores.get((mode.question, data.name), {})
            job = Join(device, mode, data, threshold, peer_scores)
            if self._is_too_heavy(job):
                say(f"{data.name} at {threshold}: skipped on a CPU without --all-cells")
                continue
            row = self._device_row(OURS, device)
            row.mode, row.data, row.threshold = mode.name, data.name, threshold
            self._measure(row, partial(self.runner.measure, job))

    def run_peers(self, names: Iterable[str], data: DataSet, threshold: str) -> None:
        for name in names:
            if name in self.peers:
                row = Row(self.machine, name, data=data.name, threshold=threshold)
                self._measure(row, partial(self.peers[name].measure, self.store, data))

    def run_sampled_peers(self, names: Iterable[str], data: DataSet, threshold: str) -> None:
        """Our later searches for the nearest matches in `data` must agree with their scores."""
        scores = self._peer_scores.setdefault((NEAREST.question, data.name), {})

        def measure(row: Row) -> None:
            scores[row.program] = sampled_peers.measure(
                self.store, data, self.sample_seconds, self.runner.limit, row
            )

        for name in names:
            if missing := sampled_peers.missing_packages(name):
                say(f"{name} on {data.name}: skipped, as Python lacks {' and '.join(missing)}")
                continue
            row = Row(self.machine, name, data=data.name, threshold=threshold)
            row.question = NEAREST.question
            self._measure(row, measure)

    def open_devices(self) -> None:
        def measure(device: Device, row: Row) -> None:
            for _ in range(self.runner.repeats):
                row.add_run(run([self.store.programs.open_device, device.number]))

        for device in self.selection.devices:
            self._measure(self._device_row(OPENER, device), partial(measure, device))

    def _device_row(self, program: str, device: Device) -> Row:
        return Row(self.machine, program, device.name, device.driver, device.kind)

    def _is_too_heavy(self, job: Join) -> bool:
        if job.device.kind != "cpu" or self.selection.all_cells:
            return False
        expected = job.data.expected.get(job.threshold)
        pairs = expected.pairs if expected else 0
        most_lines = MOST_LOG_LINES_ON_A_CPU if job.data.is_log else MOST_LINES_ON_A_CPU
        return pairs > MOST_PAIRS_ON_A_CPU or job.data.generated_lines > most_lines

    def _measure(self, row: Row, measure: Callable[[Row], None]) -> None:
        if any(row.key == other.key for other in self.rows):
            return
        try:
            measure(row)
        except BenchError as error:
            row.error = str(error)
        self.rows.append(row)
        say(report.progress_line(row))
        report.save(merged(self.earlier + self.rows), self.out)


def say(line: str) -> None:
    print(line, flush=True)
