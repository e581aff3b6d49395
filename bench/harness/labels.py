"""Names and numbers as the tables and the chart show them."""

from . import modes
from .results import OURS, Row

COMPARED_MODES = {modes.COUNT.name, modes.PORTABLE.name, modes.FROM_SETS.name}


def figure(value: float) -> str:
    """At least three significant digits, and no exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def join_time(row: Row) -> str:
    scaled = f" (scaled from {row.scaled_from:,} rows)" if row.scaled_from else ""
    return f"{figure(row.join):>6} ms{scaled}"


class Labels:
    """Tells machines apart by number, and devices of one name by their drivers."""

    def __init__(self, rows: list[Row]) -> None:
        self.machines = list(dict.fromkeys(row.machine for row in rows))
        self._devices = {(row.machine, row.device, row.driver) for row in rows}

    def device(self, row: Row) -> str:
        label = row.program if row.is_peer else row.device
        drivers = sum(device[:2] == (row.machine, row.device) for device in self._devices)
        if drivers > 1 or row.device_kind == "cpu":  # a processor's name does not say whose runtime
            label += f" ({row.driver})"
        if len(self.machines) > 1:
            label += f" [{self.machines.index(row.machine) + 1}]"
        return label

    def series(self, row: Row) -> str:
        plain = row.is_peer or row.mode == modes.COUNT.name
        return self.device(row) if plain else f"{self.device(row)}, {row.mode}"


def is_compared(row: Row) -> bool:
    """Whether it only counts, as most peers do."""
    return not row.question if row.is_peer else row.program == OURS and row.mode in COMPARED_MODES


class Comparison:
    """The counting rows as a grid: a line for each cell, a column for each device and peer."""

    def __init__(self, rows: list[Row], labels: Labels) -> None:
        compared = sorted(filter(is_compared, rows), key=lambda row: row.is_peer)
        self.cells = list(dict.fromkeys(row.cell for row in compared))
        self.columns = list(dict.fromkeys(map(labels.series, compared)))
        self.rows = {(row.cell, labels.series(row)): row for row in compared}
