"""Times ssjoin-cl on one cell, and checks its answer."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from . import scores
from .cells import QUERY_LINES
from .data import DataSet, Store
from .machine import Device
from .modes import DEDUP, SHARD_COUNT, Mode
from .process import BenchError, Finished, run
from .results import Row

MOST_PAIRS_TO_READ = 200_000_000
WARM_UP_LINES = 1000
# Ours, PoCL's, NVIDIA's, and the folder under which other drivers keep theirs.
CACHE_VARIABLES = ("SSJOIN_CL_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME")


@dataclass(frozen=True)
class Join:
    device: Device
    mode: Mode
    data: DataSet
    threshold: str
    peer_scores: dict[str, scores.Scores] = field(default_factory=dict)  # to agree with, by peer


def _stats(done: Finished) -> dict[str, Any]:
    """Warnings may stand around the object."""
    for line in done.stderr.splitlines():
        if line.startswith("{"):
            stats: dict[str, Any] = json.loads(line)
            return stats
    raise BenchError("--stats printed no JSON object")


def _record(row: Row, done: Finished) -> int | None:
    """Returns the run's number of pairs, if it counted them."""
    stats = _stats(done)
    row.add_run(done)
    row.join_ms.append(stats["join_ms"])
    row.stats.append(stats)
    return None if stats["pairs"] is None else int(stats["pairs"])


def _summed_up(file: Path) -> dict[str, int]:
    digest, lines = hashlib.sha256(), 0
    with file.open("rb") as output:
        while chunk := output.read(2**20):
            digest.update(chunk)
            lines += chunk.count(b"\n")
    return {"rows": lines, "digest": int.from_bytes(digest.digest()[:8], "big")}


def _require(row: Row, check: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise BenchError(f"wrong answer: {check} is {got}, and should be {wanted}")
    row.checked.append(check)


def _compare_scores(join: Join, row: Row, output: Path) -> None:
    for peer, theirs in join.peer_scores.items():
        if wrong := scores.differences(scores.read(output, theirs), theirs):
            share = f"{len(wrong):,} of {len(theirs):,} rows"
            raise BenchError(f"wrong answer: {share} differ from {peer}'s; {wrong[0]}")
        row.checked.append(f"{len(theirs):,} rows' scores by {peer}")


@dataclass
class Runner:
    store: Store
    repeats: int
    limit: float
    reads_pairs: bool  # whether a timed count is followed by a run whose pairs are checked
    _answers: dict[tuple[str, ...], dict[str, int]] = field(default_factory=dict)
    _warm: set[tuple[str, ...]] = field(default_factory=set)

    def measure(self, join: Join, row: Row) -> None:
        """Fills in `row`. Raises BenchError if a run fails or is wrong."""
        mode, inputs = join.mode, self._inputs(join)
        row.input_bytes = sum(file.stat().st_size for file in inputs)
        row.generated_lines = join.data.generated_lines
        row.parameters, row.question = " ".join(mode.flags), mode.question
        tokens = "ints" if "sets" in mode.sources else join.data.tokens
        command = [str(self.store.programs.command), "-t", join.threshold]
        command += ["--tokens", tokens] if tokens != "qgrams" else []
        command += ["--device", join.device.number, *mode.flags]
        command += ["--stats"] if mode.stats else []
        command += ["--count"] if mode.result == "count" else []
        self._warm_up(command, inputs)
        ways = {
            "count": self._discard,
            "stream": self._discard,
            "file": self._write,
            "shards": self._shard,
            "rows": self._digest,
        }
        ways[mode.result](join, [*command, *map(str, inputs)], row)
        _judge(join, row)
        if mode.pairs_from:
            with self.store.pairs(join.data, join.threshold).open() as lines:
                pairs = ((int(left), int(right)) for left, right, _ in map(str.split, lines))
                _require(row, "count by the self-join", row.pairs, mode.pairs_from(pairs))

    def _inputs(self, join: Join) -> list[Path]:
        store, data = self.store, join.data
        makers: dict[str, Callable[[], Path]] = {
            "text": lambda: store.text(data),
            "sets": lambda: store.sets(data),
            "table": lambda: store.table(data),
            "keyed": lambda: store.table(data, keyed=True),
            "queries": lambda: store.head(store.text(data), QUERY_LINES),
            "tenth": lambda: store.head(store.text(data), data.generated_lines // 10),
        }
        return [makers[name]() for name in join.mode.sources]

    def _warm_up(self, command: list[str], inputs: list[Path]) -> None:
        """Builds the kernels that these options need, so that no timed run does."""
        key = (*command, str(len(inputs)))
        if key not in self._warm:
            run([*command, *(self.store.head(file, WARM_UP_LINES) for file in inputs)])
            self._warm.add(key)

    def _repeat(self, join: Join, row: Row, once: Callable[[], Finished]) -> None:
        for _ in range(1 if join.mode.once else self.repeats):
            if join.mode.stats:
                row.pairs = _record(row, once())
            else:
                row.add_run(once())
        if len(counts := {stats["pairs"] for stats in row.stats}) > 1:
            raise BenchError(f"wrong answer: the repeats found {sorted(counts, key=str)} pairs")

    def _discard(self, join: Join, command: list[str], row: Row) -> None:
        """The pairs are read in one more run, which the checker may slow down."""
        with open(os.devnull, "wb") as nowhere:
            self._repeat(join, row, lambda: run(command, self.limit, nowhere))
        too_many = (row.pairs or 0) >= MOST_PAIRS_TO_READ
        # Exported sets are in another order, so only their count can be compared.
        if not self.reads_pairs or "sets" in join.mode.sources or too_many:
            return
        listing = tuple("--unsorted" if word == "--count" else word for word in command)
        if listing not in self._answers:
            self._answers[listing] = self._check_pipe(
                join, lambda pipe: run(listing, self.limit, pipe)
            )
        row.answer = self._answers[listing]
        if join.mode.result == "stream":
            _require(row, "sorted", row.answer["sorted"], True)

    def _digest(self, join: Join, command: list[str], row: Row) -> None:
        def write() -> Finished:
            with tempfile.TemporaryDirectory(dir=self.store.folder) as scratch:
                output = Path(scratch, "rows")
                variables = dict.fromkeys(CACHE_VARIABLES, scratch) if join.mode.cold else {}
                variables |= {"SSJOIN_CL_TUNE": "skip=1"} if join.mode.skips else {}
                with output.open("wb") as out:
                    done = run(command, self.limit, out, variables)
                earlier, row.answer = row.answer, _summed_up(output)
                if not earlier:
                    _compare_scores(join, row, output)
            if earlier and earlier != row.answer:
                raise BenchError("wrong answer: the repeats wrote different bytes")
            return done

        self._repeat(join, row, write)

    def _write(self, join: Join, command: list[str], row: Row) -> None:
        output = self.store.folder / "pairs.tsv"

        def write() -> Finished:
            output.unlink(missing_ok=True)  # freeing the last run's file is no part of this one
            return run([*command, "-o", output], self.limit)

        self._repeat(join, row, write)
        with output.open("rb") as pairs:
            row.answer = _verdict(self._start_checker(join, pairs))
        output.unlink()
        _require(row, "sorted", row.answer["sorted"], True)

    def _shard(self, join: Join, command: list[str], row: Row) -> None:
        """Each shard is one of the row's runs."""

        def run_shards(pipe: IO[bytes]) -> None:
            shards = [[*command, f"--shard={i + 1}/{SHARD_COUNT}"] for i in range(SHARD_COUNT)]
            row.pairs = sum(_record(row, run(shard, self.limit, pipe)) or 0 for shard in shards)

        row.answer = self._check_pipe(join, run_shards)

    def _start_checker(self, join: Join, pairs: IO[bytes] | int) -> "subprocess.Popen[bytes]":
        command: list[str | Path] = [self.store.programs.check]
        if join.data.generated_lines:
            command += [*self.store.recipe(join.data), join.threshold]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pairs, stdout=pipe, stderr=pipe)

    def _check_pipe(self, join: Join, produce: Callable[[IO[bytes]], object]) -> dict[str, int]:
        with self._start_checker(join, subprocess.PIPE) as checker:
            assert checker.stdin
            try:
                produce(checker.stdin)
            except BenchError:
                if checker.poll() is None:  # else the checker closed the pipe, and knows why
                    raise
            return _verdict(checker)


def _verdict(checker: "subprocess.Popen[bytes]") -> dict[str, int]:
    out, err = checker.communicate()
    if checker.returncode != 0:
        said = " ".join((err + out).decode(errors="replace").split())
        raise BenchError(f"wrong answer: {said}")
    answer: dict[str, int] = json.loads(out)
    return answer


def _judge(join: Join, row: Row) -> None:
    expected = join.data.expected.get(join.threshold)
    if expected and join.mode.stats:
        _require(row, "count", row.pairs, expected.pairs)
    if join.data.is_log and join.mode == DEDUP:
        _require(row, "rows kept", row.answer["rows"], 1)
    if "pairs" in row.answer:
        _require(row, "lines", row.answer["pairs"], row.pairs)
        if expected:
            _require(row, "checksum", row.answer["checksum"], expected.checksum)
        if "missing" in row.answer:
            _require(row, "planted", row.answer["missing"], 0)
