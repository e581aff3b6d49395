"""Runs the Python packages that find nearest matches, which are too slow to run on every row."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

from .cells import NEAREST_TOP
from .data import DataSet, Store
from .process import run
from .results import Row
from .scores import Scores

SCRIPT = Path(__file__).resolve().parents[1] / "tfidf_peers.py"


def missing_packages(peer: str) -> list[str]:
    return [name for name in ("sklearn", peer) if not find_spec(name)]


def measure(store: Store, data: DataSet, seconds: int, limit: float, row: Row) -> Scores:
    """Fills in `row`, and returns the peer's scores for some of the sampled rows."""
    command = [row.program, str(store.tfidf_matrix(data)), str(NEAREST_TOP), str(seconds)]
    done = run([sys.executable, SCRIPT, *command], limit)
    found = json.loads(done.stdout.splitlines()[-1])
    row.add_run(done)
    row.join_ms.append(round(found["join_ms"], 3))
    row.parameters = found["version"]
    if found["sampled"] < found["records"]:
        row.scaled_from = found["sampled"]
    return {int(left): scores for left, scores in found["scores"].items()}
