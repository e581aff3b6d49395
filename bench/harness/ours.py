"""Times ssjoin-cl on one cell, and checks its answer."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from .data import DataSet, Store
from .machine import Device
from .modes import SHARD_COUNT, Mode
from .process import BenchError, Finished, run
from .results import Row

MOST_PAIRS_TO_READ = 200_000_000


@dataclass(frozen=True)
class Join:
    device: Device
    mode: Mode
    data: DataSet
    threshold: str


def _stats(done: Finished) -> dict[str, Any]:
    """Warnings may stand around the object."""
    for line in done.stderr.splitlines():
        if line.startswith("{"):
            stats: dict[str, Any] = json.loads(line)
            return stats
    raise BenchError("--stats printed no JSON object")


def _record(row: Row, done: Finished) -> int:
    """Returns the run's number of pairs."""
    stats = _stats(done)
    row.add_run(done)
    row.join_ms.append(stats["join_ms"])
    row.stats.append(stats)
    return int(stats["pairs"])


def _require(row: Row, check: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise BenchError(f"wrong answer: {check} is {got}, and should be {wanted}")
    row.checked.append(check)


@dataclass
class Runner:
    store: Store
    repeats: int
    limit: float
    reads_pairs: bool  # whether a timed count is followed by a run whose pairs are checked
    _answers: dict[tuple[str, ...], dict[str, int]] = field(default_factory=dict)

    def measure(self, join: Join, row: Row) -> None:
        """Fills in `row`. Raises BenchError if a run fails or is wrong."""
        source = self._source(join)
        row.input_bytes = source.stat().st_size
        row.generated_lines = join.data.generated_lines
        row.parameters = " ".join(join.mode.flags)
        tokens = "ints" if join.mode.source == "sets" else join.data.tokens
        command = [str(self.store.programs.command), str(source), "--tokens", tokens, "--stats"]
        command += ["-t", join.threshold, "--device", join.device.number, *join.mode.flags]
        {"count": self._count, "file": self._write, "shards": self._shard}[join.mode.result](
            join, command, row
        )
        _judge(join, row)

    def _source(self, join: Join) -> Path:
        makers = {"text": self.store.text, "sets": self.store.sets, "table": self.store.table}
        return makers[join.mode.source](join.data)

    def _repeat(self, join: Join, row: Row, once: Callable[[], Finished]) -> int:
        counts = {_record(row, once()) for _ in range(1 if join.mode.once else self.repeats)}
        if len(counts) > 1:
            raise BenchError(f"wrong answer: the repeats found {sorted(counts)} pairs")
        return counts.pop()

    def _count(self, join: Join, command: list[str], row: Row) -> None:
        row.pairs = self._repeat(join, row, lambda: run([*command, "--count"], self.limit))
        # Exported sets are in another order, so only their count can be compared.
        if not self.reads_pairs or join.mode.source == "sets" or row.pairs >= MOST_PAIRS_TO_READ:
            return
        key = tuple(command)
        if key not in self._answers:
            self._answers[key] = self._check_pipe(
                join, lambda pipe: run([*command, "--unsorted"], self.limit, pipe)
            )
        row.answer = self._answers[key]

    def _write(self, join: Join, command: list[str], row: Row) -> None:
        output = self.store.folder / "pairs.tsv"

        def write() -> Finished:
            output.unlink(missing_ok=True)  # freeing the last run's file is no part of this one
            return run([*command, "-o", output], self.limit)

        row.pairs = self._repeat(join, row, write)
        with output.open("rb") as pairs:
            row.answer = _verdict(self._start_checker(join, pairs))
        output.unlink()
        _require(row, "sorted", row.answer["sorted"], True)

    def _shard(self, join: Join, command: list[str], row: Row) -> None:
        """Each shard is one of the row's runs."""

        def run_shards(pipe: IO[bytes]) -> None:
            shards = [[*command, f"--shard={i + 1}/{SHARD_COUNT}"] for i in range(SHARD_COUNT)]
            row.pairs = sum(_record(row, run(shard, self.limit, pipe)) for shard in shards)

        row.answer = self._check_pipe(join, run_shards)

    def _start_checker(self, join: Join, pairs: IO[bytes] | int) -> "subprocess.Popen[bytes]":
        command: list[str | Path] = [self.store.programs.check]
        if join.data.generated_lines:
            command += [self.store.text(join.data), self.store.planted(join.data), join.threshold]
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
    if expected:
        _require(row, "count", row.pairs, expected.pairs)
    if row.answer:
        _require(row, "lines", row.answer["pairs"], row.pairs)
        if expected:
            _require(row, "checksum", row.answer["checksum"], expected.checksum)
        if "missing" in row.answer:
            _require(row, "planted", row.answer["missing"], 0)
