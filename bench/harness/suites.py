"""The named suites. Each one's docstring is its line in --help."""

from collections.abc import Callable, Iterator

from . import cells, modes
from .data import EXAMPLE_FILE, DataSet
from .machine import Device
from .peers import PEERS
from .sitting import Sitting, say

GPU_PEERS = ("fgssjoin", "bitmap")
CPU_PEERS = ("fier", "mann")
NEAREST_PEERS = {"gpu": ("sparse_dot_topn", "torch"), "cpu": ("sparse_dot_topn",)}

Cells = Iterator[tuple[DataSet, str]]


def _named(sitting: Sitting, wanted: list[cells.Cell]) -> Cells:
    """Those of a target's cells that the user has and has selected."""
    names, thresholds = sitting.selection.data_names, sitting.selection.thresholds
    for name, threshold in wanted:
        if (names and name not in names) or (thresholds and threshold not in thresholds):
            continue
        if name in sitting.store.corpora:
            yield sitting.store.corpora[name], threshold
        else:
            say(f"{name} at {threshold}: skipped, as --data does not have it")


def _generated(sitting: Sitting, sizes: list[int], *thresholds: str) -> Cells:
    for lines in sitting.selection.sizes or sizes:
        for threshold in sitting.selection.thresholds or thresholds:
            yield sitting.store.generated(lines), threshold


def _everything(sitting: Sitting) -> Cells:
    for name in sitting.selection.data_names or sitting.store.corpora:
        data = sitting.store.corpora[name]
        for threshold in sitting.selection.thresholds or data.expected or cells.THRESHOLDS:
            yield data, threshold
    if sitting.selection.sizes or not sitting.store.corpora:
        yield from _generated(sitting, cells.SCALE_LINES[:1], *cells.THRESHOLDS)


def grid(sitting: Sitting) -> None:
    """every data set and threshold, counted, against every peer (the default)"""
    for data, threshold in _everything(sitting):
        sitting.join(modes.COUNT, data, threshold)
        sitting.run_peers(PEERS, data, threshold)


def check(sitting: Sitting) -> None:
    """the same cells once each, only to check them"""
    for data, threshold in _everything(sitting):
        sitting.join(modes.CHECK, data, threshold)


def _against_gpu_peers(sitting: Sitting, mode: modes.Mode, wanted: list[cells.Cell]) -> None:
    for data, threshold in _named(sitting, wanted):
        sitting.join(mode, data, threshold)
        sitting.run_peers(GPU_PEERS, data, threshold)


def headline(sitting: Sitting) -> None:
    """the nine headline cells, counted from text, against the GPU peers"""
    _against_gpu_peers(sitting, modes.COUNT, cells.HEADLINE)


def portable(sitting: Sitting) -> None:
    """the same with --portable"""
    _against_gpu_peers(sitting, modes.PORTABLE, cells.HEADLINE)


def small(sitting: Sitting) -> None:
    """three small cells, from the integer sets that the GPU peers read"""
    _against_gpu_peers(sitting, modes.FROM_SETS, cells.SMALL)


def cpu(sitting: Sitting) -> None:
    """the whole process on CPU devices, against the CPU peers"""
    for data, threshold in _named(sitting, cells.CPU):
        sitting.join(modes.COUNT, data, threshold, sitting.devices("cpu"))
        sitting.run_peers(CPU_PEERS, data, threshold)


def output(sitting: Sitting) -> None:
    """the whole process, with millions of sorted pairs written to a file"""
    for data, threshold in _named(sitting, [cells.OUTPUT]):
        sitting.join(modes.WRITE, data, threshold)


def answers(sitting: Sitting) -> None:
    """clusters, best matches and the other answers against counting, with --stats and without"""
    for kind, wanted in cells.ANSWERS.items():
        devices = sitting.devices(kind)
        for data, threshold in _named(sitting, wanted if devices else []):
            sitting.join(modes.COUNT, data, threshold, devices)
            for mode in modes.ANSWERS:
                sitting.join(mode, data, threshold, devices)
                sitting.join(modes.without_stats(mode), data, threshold, devices)


def nearest(sitting: Sitting) -> None:
    """each record's ten nearest by TF-IDF, against sparse_dot_topn and PyTorch"""
    for kind, wanted in cells.NEAREST.items():
        devices = sitting.devices(kind)
        for data, threshold in _named(sitting, wanted if devices else []):
            sitting.run_sampled_peers(NEAREST_PEERS[kind], data, threshold)
            sitting.join(modes.NEAREST, data, threshold, devices)


def sorted_pairs(sitting: Sitting) -> None:
    """172 M sorted pairs, which are not kept"""
    for data, threshold in _named(sitting, [cells.SORTED]):
        sitting.join(modes.SORTED, data, threshold)


def logs(sitting: Sitting) -> None:
    """the whole process of --dedup, --top 1 and --one-to-one, on log lines that all match"""
    for lines in sitting.selection.sizes or cells.LOG_LINES:
        for mode in modes.IN_A_CROWD:
            sitting.join(mode, sitting.store.log(lines), cells.DEFAULT_THRESHOLD)


def measures(sitting: Sitting) -> None:
    """counts by TF-IDF, by Levenshtein and at a low threshold, of generated titles and names"""
    store, usual = sitting.store, cells.DEFAULT_THRESHOLD
    for kind, sizes in cells.MEASURE_LINES.items():
        devices = sitting.devices(kind)
        for lines in (sitting.selection.sizes or sizes) if devices else []:
            titles = store.generated(lines)
            sitting.join(modes.JACCARD, titles, usual, devices)
            sitting.join(modes.TFIDF, titles, usual, devices)
            sitting.join(modes.TFIDF, store.generated(lines, cells.NAMES), usual, devices)
            if kind == "gpu":
                sitting.join(modes.LEVENSHTEIN, titles, usual, devices)
                sitting.join(modes.JACCARD, titles, cells.THRESHOLDS[0], devices)


def _growth_cells(sitting: Sitting, lines: int) -> Iterator[tuple[modes.Mode, DataSet, str]]:
    store = sitting.store
    # An overlap of about 0.8 of a usual record's trigrams.
    for data, overlap in (
        (store.generated(lines), "50"),
        (store.generated(lines, cells.NAMES), "12"),
        (store.log(lines), "120"),
    ):
        for mode in modes.GROWTH:
            # All log lines match, so a count of their pairs is quadratic by definition.
            if mode.skips or not data.is_log:
                yield mode, data, overlap if "overlap" in mode.flags else cells.DEFAULT_THRESHOLD


def growth(sitting: Sitting) -> None:
    """every measure with every answer, at N and 10 N titles, short names and log lines"""
    for kind, lines in cells.GROWTH_LINES.items():
        devices = sitting.devices(kind)
        for few in (sitting.selection.sizes or [lines]) if devices else []:
            for size in (few, cells.GROWTH * few):
                for mode, data, threshold in _growth_cells(sitting, size):
                    sitting.join(mode, data, threshold, devices)


def _on_titles(sitting: Sitting, *wanted: modes.Mode) -> None:
    for data, threshold in _generated(sitting, [cells.TITLE_LINES], cells.DEFAULT_THRESHOLD):
        for mode in wanted:
            sitting.join(mode, data, threshold)


def blocks(sitting: Sitting) -> None:
    """1 M generated titles in blocks of four sizes, against no blocks"""
    _on_titles(sitting, modes.NO_BLOCKS, *modes.BLOCKS)


def queries(sitting: Sitting) -> None:
    """ten lines against 1 M generated titles, both ways round, against the self-join"""
    _on_titles(sitting, modes.WRITE, *modes.QUERIES)


def first_run(sitting: Sitting) -> None:
    """the README's example, with our cache and the driver's empty"""
    name, threshold = cells.EXAMPLE
    sitting.join(modes.FIRST_RUN, DataSet(name, file=EXAMPLE_FILE), threshold)


def scale(sitting: Sitting) -> None:
    """time and memory for 0.1, 1 and 10 M generated titles, pairs written"""
    for data, threshold in _generated(sitting, cells.SCALE_LINES, cells.DEFAULT_THRESHOLD):
        sitting.join(modes.WRITE, data, threshold)


def startup(sitting: Sitting) -> None:
    """1,000 lines, against a program that only opens the device"""
    sitting.open_devices()
    data = sitting.store.generated(cells.STARTUP_LINES)
    sitting.join(modes.WRITE, data, cells.DEFAULT_THRESHOLD)


def csv(sitting: Sitting) -> None:
    """the same records as CSV and as lines"""
    for data, threshold in _named(sitting, [cells.CSV]):
        sitting.join(modes.WRITE, data, threshold)
        sitting.join(modes.FROM_CSV, data, threshold)


def _first_two(devices: list[Device]) -> list[Device]:
    if len(devices) < 2:
        say("two devices at once: skipped, as there is only one")
        return []
    a, b = devices[:2]
    return [
        Device(f"{a.number},{b.number}", a.kind, f"{a.name} + {b.name}", f"{a.driver} + {b.driver}")
    ]


def limits(sitting: Sitting) -> None:
    """the same answer under memory caps, from two devices and from shards"""
    for data, threshold in _named(sitting, [cells.SPLIT]):
        for mode in (modes.WRITE, modes.DEVICE_128M, modes.DEVICE_32M, modes.SHARDS):
            sitting.join(mode, data, threshold)
        sitting.join(modes.TWO_DEVICES, data, threshold, _first_two(sitting.selection.devices))
    for data, threshold in _named(sitting, [cells.SPILL]):
        for mode in (modes.COUNT, modes.WRITE, modes.HOST_64M):
            sitting.join(mode, data, threshold)


SUITES: dict[str, Callable[[Sitting], None]] = {
    "grid": grid,
    "check": check,
    "headline": headline,
    "portable": portable,
    "small": small,
    "cpu": cpu,
    "output": output,
    "answers": answers,
    "nearest": nearest,
    "sorted": sorted_pairs,
    "logs": logs,
    "measures": measures,
    "growth": growth,
    "blocks": blocks,
    "queries": queries,
    "first-run": first_run,
    "scale": scale,
    "startup": startup,
    "csv": csv,
    "limits": limits,
}
