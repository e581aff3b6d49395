"""Holds each device's rows against the project's targets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations
from statistics import geometric_mean

from . import cells, modes
from .cells import Cell
from .results import OPENER, OURS, Row

MIB = 2**20
GIB = 2**30
SHORTEST_MS = 0.001  # a time that was printed as 0 must not break a ratio

JOIN, PROCESS, MEMORY = "join time", "whole process", "host memory"
_MEASURES: dict[str, Callable[[Row], float]] = {
    JOIN: lambda row: max(row.join, SHORTEST_MS),
    PROCESS: lambda row: row.wall,
    MEMORY: lambda row: row.peak,
}


@dataclass(frozen=True)
class Outcome:
    target: str
    measured: str
    goal: str
    met: bool | None  # None: cells are missing, or the goal is for another kind of device


Outcomes = Iterator[Outcome]


class DeviceRows:
    """The valid rows of one device, with the peers' rows from its machine."""

    def __init__(self, rows: list[Row], device: Row) -> None:
        self.kind = device.device_kind
        self.machine = [row for row in rows if row.machine == device.machine and not row.error]
        self.own = [
            r for r in self.machine if (r.device, r.driver) == (device.device, device.driver)
        ]

    def ours(self, mode: modes.Mode, cell: Cell) -> Row | None:
        return next((row for row in self.own if (row.mode, row.cell) == (mode.name, cell)), None)

    def generated(self, mode: modes.Mode, lines: int, threshold: str) -> list[Row]:
        wanted = (mode.name, lines, threshold)
        return [row for row in self.own if (row.mode, row.generated_lines, row.threshold) == wanted]

    def best_peer(self, names: tuple[str, ...], cell: Cell) -> Row | None:
        peers = [row for row in self.machine if row.program in names and row.cell == cell]
        return min(peers, key=lambda row: row.join, default=None)

    def on(self, kind: str, met: bool) -> bool | None:
        return met if self.kind == kind else None


@dataclass(frozen=True)
class _Race:
    target: str
    kind: str
    mode: modes.Mode
    cells: list[Cell]
    peers: tuple[str, ...]
    mean: float = 0
    least: float = 0
    whole_process: bool = False


_RACES = [
    _Race("headline against fgSSJoin", "gpu", modes.COUNT, cells.HEADLINE, ("fgssjoin",), 60, 25),
    _Race("portable against fgSSJoin", "gpu", modes.PORTABLE, cells.HEADLINE, ("fgssjoin",), 45),
    _Race("small against fgSSJoin", "gpu", modes.FROM_SETS, cells.SMALL, ("fgssjoin",), least=15),
    _Race("process against CPU peers", "cpu", modes.COUNT, cells.CPU, ("mann", "fier"), 5, 4, True),
    _Race(
        "nearest, process against sparse_dot_topn",
        "cpu",
        modes.NEAREST,
        cells.NEAREST["cpu"],
        ("sparse_dot_topn",),
        least=10,
        whole_process=True,
    ),
]


def _race(rows: DeviceRows, race: _Race) -> Outcomes:
    ratios, scaled = [], False
    for cell in race.cells:
        ours, theirs = rows.ours(race.mode, cell), rows.best_peer(race.peers, cell)
        if ours and theirs:
            our_ms = ours.wall if race.whole_process else ours.join
            ratios.append(max(theirs.join, SHORTEST_MS) / max(our_ms, SHORTEST_MS))
            scaled |= theirs.scaled_from > 0
    if not ratios or rows.kind != race.kind:
        return
    mean, least = geometric_mean(ratios), min(ratios)
    goals = {"geometric mean": race.mean, "least": race.least}
    yield Outcome(
        race.target + (" (scaled)" if scaled else ""),
        f"geometric mean {mean:.1f}x, least {least:.1f}x, {len(ratios)} of {len(race.cells)} cells",
        ", ".join(f"{name} {times}x" for name, times in goals.items() if times),
        mean >= race.mean and least >= race.least if len(ratios) == len(race.cells) else None,
    )


def _title(row: Row, measure: str) -> str:
    return f"{row.data} at {row.threshold}, {row.mode}: {measure}"


def _seconds(
    rows: DeviceRows, row: Row, most: float, kind: str = "gpu", measure: str = PROCESS
) -> Outcome:
    seconds = _MEASURES[measure](row) / 1000
    goal = f"{most} s on a {kind.upper()}"
    return Outcome(
        _title(row, measure),
        f"{seconds:.{3 if most < 0.5 else 2}f} s",
        goal,
        rows.on(kind, seconds <= most),
    )


def _times(row: Row, base: Row, base_name: str, measure: str, most: float) -> Outcome:
    ratio = _MEASURES[measure](row) / _MEASURES[measure](base)
    target = f"{_title(row, measure)} against {base_name}"
    return Outcome(target, f"{ratio:.2f}x", f"{most}x", ratio <= most)


def _memory(target: str, used: float, most: float, why: str) -> Outcome:
    goal = f"{most / MIB:,.0f} MiB ({why})"
    return Outcome(target, f"{used / MIB:,.0f} MiB", goal, used <= most)


def _fixed_goals(rows: DeviceRows) -> Outcomes:
    if row := rows.ours(modes.WRITE, cells.OUTPUT):
        yield _seconds(rows, row, 0.8)
    for row in rows.generated(modes.WRITE, cells.SCALE_LINES[-1], cells.DEFAULT_THRESHOLD):
        yield _seconds(rows, row, 4)
        if rows.kind == "gpu":  # a CPU device's buffers are host memory too
            most = 3 * row.input_bytes + GIB
            yield _memory(
                f"{row.data}: host memory", row.peak, most, "3 times the input, and 1 GiB"
            )
    if row := rows.ours(modes.SORTED, cells.SORTED):
        yield _seconds(rows, row, 1.5, measure=JOIN)
    if row := rows.ours(modes.FIRST_RUN, cells.EXAMPLE):
        yield _seconds(rows, row, 3 if rows.kind == "gpu" else 8, rows.kind)


def _nearest(rows: DeviceRows) -> Outcomes:
    for cell, most in zip(cells.NEAREST["gpu"], (0.12, 0.15, 1.5), strict=True):
        if row := rows.ours(modes.NEAREST, cell):
            yield _seconds(rows, row, most, measure=JOIN)
    if row := rows.ours(modes.NEAREST, cells.NEAREST["gpu"][-1]):
        yield _memory(_title(row, "device memory"), row.device_bytes, 4 * GIB, "a small card")


def _logs(rows: DeviceRows) -> Outcomes:
    few, more = (
        rows.generated(modes.DEDUP, n, cells.DEFAULT_THRESHOLD) for n in cells.LOG_LINES[:2]
    )
    for mode in modes.IN_A_CROWD:
        for row in rows.generated(mode, cells.LOG_LINES[-1], cells.DEFAULT_THRESHOLD):
            yield _seconds(rows, row, 2)
    for row in few:
        yield _seconds(rows, row, 1, "cpu")
    for row, base in zip(more, few, strict=False):
        yield _times(row, base, base.data, PROCESS, 15)


def _measures(rows: DeviceRows) -> Outcomes:
    usual = cells.DEFAULT_THRESHOLD
    few, many = cells.MEASURE_LINES["gpu"]
    for mode, lines, threshold, most in (
        (modes.TFIDF, few, usual, 0.15),
        (modes.TFIDF, many, usual, 5),
        (modes.LEVENSHTEIN, many, usual, 2),
        (modes.JACCARD, many, cells.THRESHOLDS[0], 3),
    ):
        for row in rows.generated(mode, lines, threshold):
            is_names = row.data.startswith(cells.NAMES)
            yield _seconds(rows, row, min(most, 1) if is_names else most, measure=JOIN)
    for row in rows.generated(modes.TFIDF, cells.MEASURE_LINES["cpu"][0], usual):
        if base := rows.ours(modes.JACCARD, row.cell):
            yield _times(row, base, base.mode, JOIN, 8)


def _startup(rows: DeviceRows) -> Outcomes:
    opener = next((row for row in rows.own if row.program == OPENER), None)
    for row in rows.generated(modes.WRITE, cells.STARTUP_LINES, cells.DEFAULT_THRESHOLD):
        if opener:
            extra = (row.wall - opener.wall) / 1000
            measured = f"{extra:+.3f} s over {opener.wall / 1000:.3f} s"
            target = "1,000 lines against opening the device"
            yield Outcome(target, measured, "+0.15 s", extra <= 0.15)


_OVER_COUNT = {"one-to-one": 4, "dedup": 4}

# A mode, the mode that it is held against on the same cell, in what, and the greatest ratio.
_RATIOS = [
    (modes.FROM_CSV, modes.WRITE, PROCESS, 1.3),
    (modes.DEVICE_128M, modes.WRITE, PROCESS, 3),
    *((mode, modes.COUNT, JOIN, _OVER_COUNT.get(mode.name, 2)) for mode in modes.ANSWERS),
    *((mode, modes.NO_BLOCKS, what, 1.2) for mode in modes.BLOCKS for what in (JOIN, PROCESS)),
    *((mode, modes.WRITE, what, 1) for mode in modes.QUERIES for what in (JOIN, MEMORY)),
    *((mode, other, JOIN, 1.2) for mode, other in permutations(modes.QUERIES)),
]


def _ratios(rows: DeviceRows) -> Outcomes:
    for row in rows.own:
        for mode, against, measure, most in _RATIOS:
            if row.mode == mode.name and (base := rows.ours(against, row.cell)):
                yield _times(row, base, against.name, measure, most)


def _limits(rows: DeviceRows) -> Outcomes:
    split = (modes.DEVICE_32M, modes.DEVICE_128M, modes.SHARDS, modes.TWO_DEVICES)
    for mode, cell in [*((mode, cells.SPLIT) for mode in split), (modes.HOST_64M, cells.SPILL)]:
        plain = [r for r in rows.machine if (r.mode, r.cell) == (modes.WRITE.name, cell)]
        if plain and (row := rows.ours(mode, cell)):
            same = row.answer["digest"] == plain[0].answer["digest"]
            target = f"{row.data} at {row.threshold}, {row.mode}: output against a plain run"
            yield Outcome(target, "the same" if same else "different", "the same", same)
    # A count holds no pairs, so it stands for what the driver and the device's buffers take.
    row, count = rows.ours(modes.HOST_64M, cells.SPILL), rows.ours(modes.COUNT, cells.SPILL)
    if row and count:
        target = f"{row.data} at {row.threshold}, {row.mode}: host memory"
        yield _memory(target, row.peak, count.peak + 64 * MIB, "a count's peak, and 64 MiB")


def outcomes(all_rows: list[Row]) -> Iterator[tuple[Row, Outcome]]:
    """Each outcome comes with a row that names its device."""
    devices = {(r.machine, r.device, r.driver): r for r in all_rows if r.program == OURS}
    for device in devices.values():
        rows = DeviceRows(all_rows, device)
        races = [_race(rows, race) for race in _RACES]
        for group in (
            *races,
            _fixed_goals(rows),
            _nearest(rows),
            _logs(rows),
            _measures(rows),
            _startup(rows),
            _ratios(rows),
            _limits(rows),
        ):
            for outcome in group:
                yield device, outcome
