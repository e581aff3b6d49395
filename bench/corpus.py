#!/usr/bin/env python3
"""Times whole-corpus runs on generated text: by size, under memory limits, and from shards.

Each cell runs once, after a short run that builds the kernels. The data goes to a folder under
TMPDIR, which needs room for the largest input and half as much again.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.process import BenchError, exit_with, run

DOCUMENTS = ["--tokens", "words", "--shingle", "5", "-t", "0.8"]
SHARDS = 64
MIB = 1 << 20


@dataclass
class Figure:
    what: str
    stats: dict[str, Any]
    text_bytes: int  # 0 from a pipe
    seconds: float
    peak_bytes: int = 0
    agrees: bool | None = None

    def row(self) -> str:
        join_ms = self.stats["join_ms"]
        verdict = {None: "", True: "right", False: "WRONG"}[self.agrees]
        by_size = "| |"
        if size := self.text_bytes:
            passes = self.stats["tokenized_bytes"] / size
            by_size = f"{size / 1e9:.2f} | {1e6 * join_ms / size:.3f} | {passes:.2f}"
        return (
            f"| {self.what} | {join_ms / 1000:.2f} | {self.seconds:.2f} | {by_size} "
            f"| {self.peak_bytes // MIB or ''} | {verdict} |"
        )


@dataclass
class Bench:
    args: argparse.Namespace
    folder: Path

    def tool(self, name: str, lines: int) -> list[str]:
        program = self.args.build / f"bench/ssjoin-{name}"
        return [str(program), "--corpus", str(self.args.corpus), str(lines)]

    def command(self, *arguments: str | Path) -> list[str]:
        device = [] if self.args.device is None else ["--device", self.args.device]
        return [
            str(self.args.build / "src/cli/ssjoin-cl"),
            *device,
            "--stats",
            *map(str, arguments),
        ]

    def generate(self, lines: int) -> Path:
        path = self.folder / "input.txt"
        with path.open("wb") as file:
            run(self.tool("generate", lines), stdout=file)
        return path

    def warm_up(self, *options: str) -> None:
        sample = self.generate(5000)
        run(self.command(sample, *options), variables={"SSJOIN_CL_TUNE": "fingerprints=1"})

    def time(self, what: str, text_bytes: int, *arguments: str | Path) -> Figure:
        done = run(self.command(*arguments))
        stats = json.loads(done.stderr.splitlines()[-1])
        return Figure(what, stats, text_bytes, done.wall_ms / 1000, done.peak_bytes)


def json_lines(source: Path, number: int) -> bytes:
    """A shard has the lines that start in its share of the bytes."""
    size = source.stat().st_size
    with source.open("rb") as file:
        cuts = []
        for share in (number, number + 1):
            file.seek(max(size * share // SHARDS - 1, 0))
            cuts.append(file.tell() + len(file.readline()) if share else 0)
        file.seek(cuts[0])
        text = file.read(cuts[1] - cuts[0]).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return text and b'{"text":"' + text[:-1].replace(b"\n", b'"}\n{"text":"') + b'"}\n'


def write_shard(source: Path, folder: Path, number: int) -> None:
    path = folder / f"part-{number}.jsonl.zst"
    with import_module("pyarrow").CompressedOutputStream(str(path), "zstd") as shard:
        shard.write(json_lines(source, number))


def one_file(bench: Bench, source: Path) -> Iterator[Figure]:
    size = source.stat().st_size
    with tempfile.TemporaryDirectory(dir=bench.folder) as name:
        objects, output = Path(name, "in.jsonl"), Path(name, "out")
        options: list[str | Path] = [*DOCUMENTS, "--dedup", "-o", output]
        plain = bench.time("one file of lines to one", size, source, *options)
        yield plain
        output.unlink()
        with objects.open("wb") as file:
            file.writelines(json_lines(source, number) for number in range(SHARDS))
        parsed = bench.time("one file of JSON to one", size, objects, "--column", "text", *options)
    parsed.agrees = parsed.stats["rows"] == plain.stats["rows"]
    yield parsed


def documents(bench: Bench) -> Iterator[Figure]:
    args, labels = bench.args, bench.folder / "labels.tsv"
    for answer in ("--clusters", "--dedup"):
        bench.warm_up(*DOCUMENTS, answer)
    for lines in args.lines:
        source = bench.generate(lines)
        size = source.stat().st_size
        clusters: list[str | Path] = [source, *DOCUMENTS, "--clusters", "-o", labels]
        whole = bench.time(f"{lines:,} documents", size, *clusters)
        digest = sha256(labels.read_bytes()).digest()
        yield whole
        if args.limits:
            limits = ["--max-device-memory", args.limits[0], "--max-memory", args.limits[1]]
            limited = bench.time("in {} and {}".format(*args.limits), size, *clusters, *limits)
            limited.agrees = sha256(labels.read_bytes()).digest() == digest
            yield limited
        if args.one_file:
            yield from one_file(bench, source)
        if args.shards:
            with tempfile.TemporaryDirectory(dir=bench.folder) as name:
                shards = Path(name, "in")
                shards.mkdir()
                with ProcessPoolExecutor() as pool:
                    list(pool.map(partial(write_shard, source, shards), range(SHARDS)))
                options = ["--column", "text", *DOCUMENTS, "--dedup", "-o", f"{name}/out/"]
                cleaned = bench.time(f"{SHARDS} shards to shards", size, shards, *options)
            cleaned.agrees = cleaned.stats["clusters"] == whole.stats["clusters"]
            yield cleaned


def piped(bench: Bench, what: str, lines: int, *options: str | Path) -> Figure:
    """Its time includes generating."""
    start = time.perf_counter()
    with subprocess.Popen(bench.tool("generate", lines), stdout=subprocess.PIPE) as generator:
        command = bench.command("-", *options)
        done = subprocess.run(command, stdin=generator.stdout, capture_output=True, text=True)
    if done.returncode or generator.returncode:
        raise BenchError(f"the piped run failed: {done.stderr[-500:]}")
    stats = json.loads(done.stderr.splitlines()[-1])
    return Figure(f"{what}, piped", stats, 0, time.perf_counter() - start)


def titles(bench: Bench) -> Iterator[Figure]:
    args, pairs = bench.args, bench.folder / "pairs.tsv"
    bench.warm_up("-t", args.thresholds[0])
    for lines in args.lines:
        source = None if args.pipe else bench.generate(lines)
        for threshold in args.thresholds:
            what = f"{lines:,} titles at {threshold}"
            if source:
                figure = bench.time(
                    what, source.stat().st_size, source, "-t", threshold, "-o", pairs
                )
            else:
                figure = piped(bench, what, lines, "-t", threshold, "-o", pairs)
                print(f"{figure.what}: {figure.seconds:.0f} s; checking", file=sys.stderr)
            with pairs.open("rb") as found:
                check = [*bench.tool("check", lines), threshold]
                checked = subprocess.run(check, stdin=found, stdout=subprocess.DEVNULL)
            figure.agrees = checked.returncode == 0
            yield figure


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kind", choices=["documents", "titles"])
    add("corpus", type=Path, help="the text that the generator takes its words and lengths from")
    add("lines", type=int, nargs="+")
    add("--limits", nargs=2, metavar=("DEVICE", "HOST"), help="documents: also in this memory")
    add("--shards", action="store_true", help="documents: also --dedup of .jsonl.zst shards")
    add("--one-file", action="store_true", help="documents: also --dedup of lines and of JSON")
    add("--thresholds", nargs="+", default=["0.9", "0.8"], help="titles; default: %(default)s")
    add("--pipe", action="store_true", help="titles: read them from the running generator")
    add("--build", type=Path, default=Path("build"), help="default: %(default)s")
    add("-d", "--device", help="default: the best GPU, else the CPU")
    add("--json", type=Path, help="also write each run's --stats to this file")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    figures: list[Figure] = []
    with tempfile.TemporaryDirectory() as folder:
        job = documents if args.kind == "documents" else titles
        for figure in job(Bench(args, Path(folder))):
            if not figures:
                print(f"On {figure.stats['device']}\n")
                print("| run | join, s | process, s | GB | ns a byte | passes | MiB | answer |")
                print("|---" * 8 + "|")
            figures.append(figure)
            print(figure.row(), flush=True)
            if args.json:
                args.json.write_text(json.dumps({f.what: f.stats for f in figures}) + "\n")
    return int(any(figure.agrees is False for figure in figures))


if __name__ == "__main__":
    exit_with(main)
