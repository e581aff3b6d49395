"""Writes the results as JSON, Markdown tables and a chart."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median

from . import chart, growth, modes, results, targets
from .labels import Comparison, Labels, figure, join_time
from .results import OURS, Row

RESULTS_FILE = "results.json"
_VERDICTS = {True: "met", False: "missed", None: "-"}


def _table(title: str, header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    def join(texts: Sequence[str]) -> str:
        return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |\n"

    body = "".join(map(join, lines))
    return f"## {title}\n\n{join(header)}{join(['---'] * len(header))}{body}\n" if body else ""


def _devices(rows: list[Row], labels: Labels) -> str:
    devices = {labels.device(row): row for row in rows if row.program == OURS}
    lines = [(label, row.driver, row.machine, row.date[:10]) for label, row in devices.items()]
    return _table("Devices", ["device", "driver", "machine", "date"], lines)


def _targets(rows: list[Row], labels: Labels) -> str:
    lines = [
        (labels.device(row), item.target, item.measured, item.goal, _VERDICTS[item.met])
        for row, item in targets.outcomes(rows)
    ]
    return _table("Targets", ["device", "target", "measured", "goal", "verdict"], lines)


def _comparison(title: str, grid: Comparison, value: Callable[[Row], float]) -> str:
    def text(row: Row | None) -> str:
        return "-" if not row else "no result" if row.error else figure(value(row))

    lines = [
        [*cell, *(text(grid.rows.get((cell, column))) for column in grid.columns)]
        for cell in grid.cells
    ]
    return _table(title, ["data", "t", *grid.columns], lines)


def _nearest(rows: list[Row], labels: Labels) -> str:
    asked = [row for row in rows if row.question == modes.NEAREST.question]

    def speed_ups(peer: Row) -> str:
        return "; ".join(
            f"{labels.device(row)}: {figure(peer.join / max(row.join, targets.SHORTEST_MS))}x"
            for row in asked
            if (row.program, row.machine, row.cell, row.error)
            == (OURS, peer.machine, peer.cell, "")
        )

    def result(row: Row) -> list[str]:
        if row.error:
            return [row.error, "-"]
        return [join_time(row).strip(), speed_ups(row) if row.is_peer else "-"]

    lines = [
        [row.data, labels.device(row), row.parameters, *result(row)]
        for row in sorted(asked, key=lambda row: (row.data, row.is_peer))
    ]
    header = ["data", "device or peer", "flags or version", "join time", "our speed-up"]
    return _table("Nearest matches by TF-IDF", header, lines)


def _growth(rows: list[Row], labels: Labels) -> str:
    lines = [
        [
            *(labels.device(item.large), *item.large.cell, item.large.mode),
            *map(figure, (item.small.join, item.large.join, item.time, item.output)),
            *(figure(row.peak / targets.MIB) for row in (item.small, item.large)),
            *(figure(row.device_bytes / targets.MIB) for row in (item.small, item.large)),
            "steep" if item.is_steep else "",
        ]
        for item in growth.growths(rows)
    ]
    header = ["device", "data", "t", "mode", "ms at a tenth", "ms", "times the time"]
    header += ["times the output", "MiB at a tenth", "MiB", "device MiB at a tenth", "device MiB"]
    return _table("Growth", [*header, "verdict"], lines)


def _runs(rows: list[Row], labels: Labels) -> str:
    header = ["device", "data", "t", "mode", "pairs", "runs", "join ms", "process ms", "peak MiB"]
    lines = [
        [
            *(labels.device(row), *row.cell, row.mode),
            "-" if row.pairs is None else f"{row.pairs:,}",
            str(len(row.wall_ms)),
            figure(row.join) if row.join_ms else "-",
            *map(figure, (row.wall, row.peak / targets.MIB)),
            figure(row.device_bytes / targets.MIB) if row.stats else "-",
            ", ".join(row.checked),
        ]
        for row in rows
        if row.program == OURS and not row.error
    ]
    return _table("Runs of ssjoin-cl", [*header, "device MiB", "checked"], lines)


def _phases(rows: list[Row], labels: Labels) -> str:
    timed = [row for row in rows if row.stats and not row.error]
    names = list(dict.fromkeys(name for row in timed for name in row.stats[0]["phases"]))
    lines = [
        [
            labels.series(row),
            *row.cell,
            *(figure(median(run["phases"].get(name, 0) for run in row.stats)) for name in names),
        ]
        for row in timed
    ]
    return _table("Phases in ms", ["device", "data", "t", *names], lines)


def _peers(rows: list[Row], labels: Labels) -> str:
    own = [row for row in rows if row.program == OURS and not row.error and not row.question]
    right = {row.cell: row.pairs for row in own}

    def count(row: Row) -> str:
        pairs = right.get(row.cell, row.pairs)
        return f"{row.pairs:,}" if row.pairs == pairs else f"{row.pairs:,}, not {pairs:,}"

    def trials(row: Row) -> str:
        return "; ".join(f"{name} = {outcome}" for name, outcome in row.trials.items())

    header = ["peer", "data", "t", "pairs", "runs", "best parameters", "tried (ms)"]
    lines = [
        [
            *(labels.device(row), *row.cell, row.error or count(row)),
            *(str(len(row.wall_ms)), row.parameters, trials(row)),
        ]
        for row in rows
        if row.is_peer and not row.question
    ]
    return _table("Runs of the peers", header, lines)


def to_markdown(rows: list[Row], labels: Labels, grid: Comparison) -> str:
    return "".join(
        [
            "# Benchmark results\n\nEach figure is the median of its runs.\n\n",
            _table("Problems", ["problem"], ([text] for text in results.problems(rows))),
            _devices(rows, labels),
            _targets(rows, labels),
            _comparison("Join time in ms, count only", grid, lambda row: row.join),
            "![Join times](chart.svg)\n\n" if grid.cells else "",
            _comparison("Whole process in ms, count only", grid, lambda row: row.wall),
            _nearest(rows, labels),
            _growth(rows, labels),
            _phases(rows, labels),
            _runs(rows, labels),
            _peers(rows, labels),
        ]
    )


def save(rows: list[Row], folder: Path) -> None:
    """Each file is replaced whole, so a run that is killed leaves all that it had finished."""
    labels = Labels(rows)
    grid = Comparison(rows, labels)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (
        (RESULTS_FILE, results.to_json(rows)),
        ("report.md", to_markdown(rows, labels, grid)),
        ("chart.svg", chart.to_svg(grid)),
    ):
        partial = folder / f"{name}.partial"
        partial.write_text(text, encoding="utf-8")
        partial.replace(folder / name)


def progress_line(row: Row) -> str:
    where = f"{row.data} at {row.threshold}" if row.data else "opening"
    who = f"{row.program} {row.parameters}" if row.is_peer else f"{row.device[:28]} {row.mode}"
    start = f"{where:<27} {who:<50}"
    if row.error:
        return f"{start} FAILED: {row.error}"
    process = f"process {figure(row.wall):>6} ms {row.peak / targets.MIB:6,.0f} MiB"
    checked = f" (checked: {', '.join(row.checked)})" if row.checked else ""
    if not row.join_ms:
        return f"{start} {process}{checked}"
    if row.scaled_from:  # its process says nothing of a whole run
        return f"{start} join {join_time(row)}"
    pairs = "" if row.pairs is None else f", {row.pairs:,} pairs"
    return f"{start} join {join_time(row)}, {process}{pairs}{checked}"


def conclude(rows: list[Row], folder: Path) -> int:
    """Prints the targets and the problems, and returns the exit status."""
    print(f"\n{_targets(rows, Labels(rows))}The tables and the chart are in {folder}.")
    found = results.problems(rows)
    for problem in found:
        print(f"PROBLEM: {problem}")
    return 1 if found else 0
