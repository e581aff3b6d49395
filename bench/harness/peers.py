"""Runs other people's joins on exported sets, each at the best of a few parameters."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from .data import DataSet, Store
from .machine import core_count
from .process import BenchError, Finished, TimeLimitError, run
from .results import Row

# The peers compute bounds in floating point, and would drop pairs that sit on the threshold.
THRESHOLD_SLACK = Decimal("1e-8")
SLOW_RUN_MS = 20_000  # a slower peer runs once

_NUMBER = r"([0-9.]+(?:e[-+]?[0-9]+)?)"


@dataclass(frozen=True)
class Peer:
    arguments: str  # between spaces; {0} and {1} are the parameters
    parameters: tuple[str, ...]  # to try, the likeliest first; colons separate the parts of each
    pairs: str  # the pattern of its count
    times: tuple[str, ...]  # the patterns of the times that add up to its join time
    unit_ms: float
    prepare: Callable[[Store, DataSet], Path] = Store.sets


PEERS = {
    "fgssjoin": Peer(
        arguments="{sets} {threshold} /dev/null 1 {0} 1",
        parameters=("8000", "4000", "16000"),
        pairs=r"^Result: (\d+)",
        times=(rf"^Runtime: {_NUMBER} secs",),
        unit_ms=1000,
    ),
    "bitmap": Peer(
        arguments="--input {sets} --threshold {threshold} --bitmap {0} --block {1}",
        parameters=("256:50000", "128:50000", "256:20000"),
        pairs=r"^(\d+),",
        times=(rf"^\d+,{_NUMBER}",),
        unit_ms=1000,
    ),
    "mann": Peer(
        arguments="--timings {sets} {0} {threshold}",
        parameters=("ppjoin", "groupjoin", "allpairs"),
        pairs=r"^Result pair count: (\d+)",
        times=(rf"^ *algoindex +{_NUMBER} ms", rf"^ *algojoin +{_NUMBER} ms"),
        unit_ms=1,
    ),
    "fier": Peer(
        arguments="-input_file {sets} -threshold {threshold} -threads {cores}"
        " -method {0} -pos_filter {1}",
        parameters=("allph:1", "allph:0"),
        pairs=r"# Results\.+: (\d+)",
        times=(rf"Total Duration\.+: {_NUMBER}",),
        unit_ms=1000,
        prepare=Store.counted_sets,
    ),
}


@dataclass(frozen=True)
class _Trial:
    parameters: str
    pairs: int
    join_ms: float
    done: Finished


@dataclass(frozen=True)
class PeerRunner:
    peer: Peer
    path: Path
    parameters: tuple[str, ...]
    repeats: int
    limit: float

    def measure(self, store: Store, data: DataSet, row: Row) -> None:
        """Fills in `row`. Raises BenchError if no parameters work."""
        sets = self.peer.prepare(store, data)
        row.input_bytes = sets.stat().st_size
        best = self._search(sets, row)
        row.parameters, row.pairs = best.parameters, best.pairs
        more = 0 if best.done.wall_ms > SLOW_RUN_MS else self.repeats - 1
        repeats = [self._run(sets, row.threshold, best.parameters, self.limit) for _ in range(more)]
        for trial in [best, *repeats]:
            row.join_ms.append(trial.join_ms)
            row.add_run(trial.done)

    def _search(self, sets: Path, row: Row) -> _Trial:
        best = None
        for parameters in self.parameters:
            # A run that is well past the best one's time cannot win.
            limit = min(self.limit, 1.25 * best.done.wall_ms / 1000 + 1) if best else self.limit
            try:
                trial = self._run(sets, row.threshold, parameters, limit)
            except BenchError as error:
                beaten = best and isinstance(error, TimeLimitError)
                row.trials[parameters] = "slower" if beaten else str(error)
                continue
            row.trials[parameters] = trial.join_ms
            if not best or trial.join_ms < best.join_ms:
                best = trial
        if not best:
            raise BenchError(str(row.trials[self.parameters[0]]))
        return best

    def _run(self, sets: Path, threshold: str, parameters: str, limit: float) -> _Trial:
        lowered = Decimal(threshold) - THRESHOLD_SLACK
        arguments = [
            word.format(*parameters.split(":"), sets=sets, threshold=lowered, cores=core_count())
            for word in self.peer.arguments.split()
        ]
        done = run([self.path, *arguments], limit)

        def number(pattern: str) -> str:
            found = re.search(pattern, done.stdout, re.MULTILINE)
            if not found:
                raise BenchError(f"{self.path.name} printed no result: {done.stdout[-200:]!r}")
            return found[1]

        join_ms = self.peer.unit_ms * sum(float(number(time)) for time in self.peer.times)
        return _Trial(parameters, int(number(self.peer.pairs)), round(join_ms, 3), done)
