"""Data sets, their known answers, and the files made from them, each of which is made once."""

import csv
import lzma
import random
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from .cells import BLOCK_ROWS
from .machine import Programs
from .process import BenchError, run

GROWN_FROM = "dblp-titles"
EXAMPLE_FILE = Path(__file__).resolve().parents[2] / "docs/sample.txt"
MATRIX_SCRIPT = Path(__file__).resolve().parents[1] / "tfidf_matrix.py"
# Its numbers are so small a part of it that any two lines match at the default threshold.
LOG_LINE = (
    "May 14 09:30:00 gateway proxy[2114]: warning, upstream timed out while reading the response"
    " header for job {job}; the client gave up after {wait} ms, and will retry on a backup server\n"
)
_SCALES = {"M": 10**6, "k": 10**3, "": 1}


@dataclass(frozen=True)
class Expected:
    pairs: int
    checksum: int


@dataclass(frozen=True)
class DataSet:
    name: str
    tokens: str = "qgrams"
    file: Path | None = None  # its text, or what it is grown from; perhaps packed by xz
    generated_lines: int = 0
    expected: dict[str, Expected] = field(default_factory=dict, compare=False)  # by threshold
    is_log: bool = False  # generated from LOG_LINE


def parse_size(text: str) -> int:
    size = re.fullmatch(r"([1-9][0-9]*)([kM]?)", text)
    if not size:
        raise BenchError(f"a size looks like 5000, 100k or 10M, not '{text}'")
    return int(size[1]) * _SCALES[size[2]]


def _size_label(lines: int) -> str:
    return next(f"{lines // scale}{unit}" for unit, scale in _SCALES.items() if lines % scale == 0)


def _stem(file: Path) -> str:
    return file.name.removesuffix(".xz").removesuffix(".txt")


def read_corpora(path: Path) -> dict[str, DataSet]:
    """`path` is one text file, or a folder whose expected.tsv lists its files and their answers."""
    if path.is_file():
        return {_stem(path): DataSet(_stem(path), file=path)}
    corpora: dict[str, DataSet] = {}
    with (path / "expected.tsv").open(newline="") as table:
        for line, row in enumerate(csv.DictReader(table, delimiter="\t"), 2):
            try:
                file = path / row["file"]
                data = corpora.setdefault(_stem(file), DataSet(_stem(file), row["tokens"], file))
                data.expected[row["threshold"]] = Expected(int(row["pairs"]), int(row["checksum"]))
            except (KeyError, TypeError, ValueError):
                raise BenchError(
                    f"{table.name}, line {line}: expected file, tokens, threshold, pairs, checksum"
                ) from None
    return corpora


class Store:
    """Keeps its files in `folder`, where a later run finds them again."""

    def __init__(
        self, folder: Path, programs: Programs, corpora: dict[str, DataSet], seed: int
    ) -> None:
        self.folder = folder
        self.programs = programs
        self.corpora = corpora
        self.seed = seed

    def generated(self, lines: int, grown_from: str = GROWN_FROM) -> DataSet:
        """Grown from that corpus, else from the only corpus, else from invented words."""
        only = next(iter(self.corpora.values())) if len(self.corpora) == 1 else None
        source = self.corpora.get(grown_from, only)
        name = self._generated_name(source.name if source else "invented", lines)
        return DataSet(name, file=source.file if source else None, generated_lines=lines)

    def log(self, lines: int) -> DataSet:
        return DataSet(self._generated_name("log", lines), generated_lines=lines, is_log=True)

    def _generated_name(self, source: str, lines: int) -> str:
        return f"{source}-{_size_label(lines)}" + (f"-seed{self.seed}" if self.seed != 1 else "")

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            partial = self.folder / f"partial-{name}"
            make(partial)
            partial.rename(path)
        return path

    def _unpacked(self, file: Path) -> Path:
        def unpack(target: Path) -> None:
            with lzma.open(file) as packed, target.open("wb") as out:
                shutil.copyfileobj(packed, out)

        return self._made(f"{_stem(file)}.txt", unpack) if file.suffix == ".xz" else file

    def text(self, data: DataSet) -> Path:
        if data.file and not data.generated_lines:
            return self._unpacked(data.file)

        def generate(target: Path) -> None:
            with target.open("wb") as out:
                run([self.programs.generate, *self.recipe(data)], stdout=out)

        def write_log(target: Path) -> None:
            draw = random.Random(self.seed).random  # the one method that Python keeps the same
            with target.open("w", encoding="utf-8") as out:
                for _ in range(data.generated_lines):
                    out.write(LOG_LINE.format(job=int(draw() * 10**8), wait=int(draw() * 10**4)))

        return self._made(f"{data.name}.txt", write_log if data.is_log else generate)

    def head(self, file: Path, lines: int) -> Path:
        def cut(target: Path) -> None:
            with file.open("rb") as whole:
                target.write_bytes(b"".join(islice(whole, lines)))

        return self._made(f"first-{lines}-of-{file.name}", cut)

    def recipe(self, data: DataSet) -> list[str]:
        """The arguments that make generated data."""
        corpus = [f"--corpus={self._unpacked(data.file)}"] if data.file else []
        return [*corpus, f"--seed={self.seed}", str(data.generated_lines)]

    def table(self, data: DataSet, keyed: bool = False) -> Path:
        """The records as CSV: `id`, `text`, and if `keyed` an `everyN` that N rows share."""
        blocks = BLOCK_ROWS if keyed else ()

        def convert(target: Path) -> None:
            with (
                self.text(data).open(encoding="utf-8", newline="\n") as lines,
                target.open("w", encoding="utf-8", newline="") as out,
            ):
                writer = csv.writer(out)
                writer.writerow(["id", "text", *(f"every{rows}" for rows in blocks)])
                for row, line in enumerate(lines):
                    keys = (row // rows for rows in blocks)
                    writer.writerow([row + 1, line.removesuffix("\n"), *keys])

        return self._made(f"{data.name}{'-keyed' if keyed else ''}.csv", convert)

    def pairs(self, data: DataSet, threshold: str) -> Path:
        """The output of a plain self-join."""

        def join(target: Path) -> None:
            options = ["--tokens", data.tokens, "-t", threshold]
            run([self.programs.command, self.text(data), *options, "-o", target])

        return self._made(f"{data.name}-{threshold}.pairs", join)

    def sets(self, data: DataSet) -> Path:
        def export(target: Path) -> None:
            command = self.programs.command
            run([command, self.text(data), "--tokens", data.tokens, "--export-sets", target])

        return self._made(f"{data.name}.sets", export)

    def tfidf_matrix(self, data: DataSet) -> Path:
        def weigh(target: Path) -> None:
            run([sys.executable, MATRIX_SCRIPT, self.text(data), target])

        return self._made(f"{data.name}.tfidf.npz", weigh)

    def counted_sets(self, data: DataSet) -> Path:
        """The sets as Fier's join reads them: totals first, a size on each line, ids from 0."""

        def convert(target: Path) -> None:
            records = distinct = total = 0
            with self.sets(data).open("rb") as lines:
                for ids in map(bytes.split, lines):
                    records += 1
                    distinct = max(distinct, int(ids[-1]))
                    total += len(ids)
                lines.seek(0)
                with target.open("wb") as out:
                    out.write(b"%d %d %d\n" % (records, distinct, total))
                    for ids in map(bytes.split, lines):
                        lowered = b",".join([b"%d" % (int(token) - 1) for token in ids])
                        out.write(b"%d\t%s\n" % (len(ids), lowered))

        return self._made(f"{data.name}.counted", convert)
