"""The data sets and thresholds for which the project states its targets."""

from itertools import product

Cell = tuple[str, str]

THRESHOLDS = ("0.5", "0.7", "0.9")
DEFAULT_THRESHOLD = "0.8"

HEADLINE = list(product(("dblp-titles", "place-names", "debian-paths"), THRESHOLDS))
SMALL = list(product(("arxiv-abstracts", "debian-descriptions", "bms-webview2"), ["0.5"]))
CPU = list(product(("dblp-titles", "place-names"), THRESHOLDS))
OUTPUT = ("debian-paths", "0.9")
CSV = ("place-names", DEFAULT_THRESHOLD)
SPLIT = ("place-names", "0.7")
SPILL = ("place-names", "0.5")
SORTED = ("debian-paths", "0.7")
ANSWERS = {  # by kind of device
    "gpu": list(product(["debian-paths"], THRESHOLDS[:2])),
    "cpu": list(
        product(
            ("dblp-titles", "place-names", "debian-descriptions", "bms-webview2"), THRESHOLDS[:2]
        )
    ),
}
NEAREST = {  # by kind of device
    "gpu": list(product(("dblp-titles", "place-names", "debian-paths"), ["0"])),
    "cpu": list(product(("dblp-titles", "place-names"), ["0"])),
}
NEAREST_TOP = 10
EXAMPLE = ("sample", "0.7")

STARTUP_LINES = 1000
SCALE_LINES = [100_000, 1_000_000, 10_000_000]
LOG_LINES = [10_000, 100_000, 1_000_000]
TITLE_LINES = 1_000_000  # under blocks, and against queries
NAMES = "place-names"  # that short names are grown from
MEASURE_LINES = {"gpu": [1_000_000, 10_000_000], "cpu": [500_000]}
GROWTH_LINES = {"gpu": 100_000, "cpu": 10_000}  # and ten times as many
GROWTH = 10
MOST_GROWTH = 20  # of the time, unless the output grows as much
BLOCK_ROWS = (3, 100, 10_000, 500_000)
QUERY_LINES = 10
