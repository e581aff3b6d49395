"""Tables with known answers, and the ways in which a link is tried on them.

An archive has a folder for each set, with truth.csv and either left.csv and right.csv or one
table.csv. Every table has a header, and its first column is the id.
"""

import csv
import io
import random
import subprocess
import tarfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

Rows = list[list[str]]

# In tenths: the left rows that stay, and those that keep their partners.
WAYS = {"whole": (10, 10), "half": (10, 5), "sparse": (5, 1), "strangers": (5, 0)}


@dataclass(frozen=True)
class Two:
    name: str
    left: Rows
    right: Rows
    truth: frozenset[tuple[str, str]]

    def thinned(self, stay: int, keep: int) -> "Two":
        def tenth(left: str) -> int:
            return zlib.crc32(left.encode()) % 10

        truth = {(a, b) for a, b in self.truth if tenth(a) < stay}
        gone = {b for a, b in truth if tenth(a) >= keep}
        return Two(
            self.name,
            [self.left[0], *(row for row in self.left[1:] if tenth(row[0]) < stay)],
            [self.right[0], *(row for row in self.right[1:] if row[0] not in gone)],
            frozenset((a, b) for a, b in truth if b not in gone),
        )

    def swapped(self) -> "Two":
        return Two(self.name, self.right, self.left, frozenset((b, a) for a, b in self.truth))

    def with_columns(self, *columns: int) -> "Two":
        return replace(self, left=project(self.left, columns), right=project(self.right, columns))

    def glued(self) -> "Two":
        left, right = ([[row[0], " ".join(row[1:])] for row in t] for t in (self.left, self.right))
        return replace(self, left=left, right=right)

    def shrunk(self, rows: int) -> "Two":
        """About so many left rows, with their partners and some strangers."""
        step = max(1, len(self.left) // rows)
        left = self.left[1::step]
        ids = {row[0] for row in left}
        truth = frozenset(pair for pair in self.truth if pair[0] in ids)
        partners = {b for _, b in truth}
        right = [r for i, r in enumerate(self.right[1:]) if r[0] in partners or i % (3 * step) == 0]
        return Two(self.name, [self.left[0], *left], [self.right[0], *right], truth)

    def stacked(self) -> "One":
        width = min(len(self.left[0]), len(self.right[0]))
        sides = (("l", self.left), ("r", self.right))
        rows = [[side + row[0], *row[1:width]] for side, table in sides for row in table[1:]]
        parents = {row[0]: row[0] for row in rows}

        def root(name: str) -> str:
            while parents[name] != name:
                name = parents[name]
            return name

        for a, b in sorted(self.truth):
            if "l" + a in parents and "r" + b in parents:
                parents[root("l" + a)] = root("r" + b)
        return One(self.name, [self.left[0][:width], *rows], {name: root(name) for name in parents})


@dataclass(frozen=True)
class One:
    name: str
    table: Rows
    entities: dict[str, str]  # by id; some rows may have none

    def with_columns(self, *columns: int) -> "One":
        return replace(self, table=project(self.table, columns))

    def split(self, most: int) -> Two:
        """Each entity's first row on the right, and up to so many of its others on the left."""
        groups = defaultdict(list)
        for row in self.table[1:]:
            if row[0] in self.entities:
                groups[self.entities[row[0]]].append(row)
        pairs = [(row, rows[0]) for rows in groups.values() for row in rows[1 : most + 1]]
        return Two(
            self.name,
            [self.table[0], *(row for row, _ in pairs)],
            [self.table[0], *(rows[0] for rows in groups.values())],
            frozenset((a[0], b[0]) for a, b in pairs),
        )

    def pair_f1(self, clusters: Iterable[tuple[str, Hashable]]) -> float:
        found = [(c, self.entities[name]) for name, c in clusters if name in self.entities]
        sizes = Counter(found), Counter(c for c, _ in found), Counter(self.entities.values())
        return f1(*(count_pairs(counts.values()) for counts in sizes))


def project(table: Rows, columns: tuple[int, ...]) -> Rows:
    return [[row[0], *(row[column] for column in columns)] for row in table]


def count_pairs(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) // 2 for size in sizes)


def f1(hits: float, found: float, true: float) -> float:
    return 2 * hits / max(found + true, 1)


def group_of(name: str) -> str:
    """The many small sets of AutoFJ count as one."""
    return "autofj" if name.startswith("autofj") else name


def parse(text: str) -> Rows:
    return list(csv.reader(io.StringIO(text, newline="")))


def read_archive(path: Path) -> Iterator[One | Two]:
    folders: dict[str, dict[str, Rows]] = defaultdict(dict)
    with tarfile.open(path) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                name = Path(member.name)
                folders[name.parent.name][name.stem] = parse(file.read().decode())
    for folder, files in sorted(folders.items()):
        truth = [(a, b) for a, b in files["truth"][1:]]
        if "table" in files:
            yield One(folder, files["table"], dict(truth))
        else:
            yield Two(folder, files["left"], files["right"], frozenset(truth))


def person_of(row_id: str) -> str:
    return row_id.partition("-")[0]


def people(generator: Path, rows: int, percent: int) -> One:
    table = parse(subprocess.check_output([generator, str(rows), str(percent)], text=True))
    return One("people", table, {row[0]: person_of(row[0]) for row in table[1:]})


def misspelt(name: str, things: Rows, percent: int, seed: int) -> One:
    """A table in which so many percent of the rows repeat an earlier one, with errors in its first
    value. A thing that has more rows is repeated more, so a high share gives crowds."""
    chance = random.Random(seed)

    def spoil(text: str) -> str:
        words = text.split()
        if chance.random() < 0.3:
            words.append(chance.choice(("Inc", "Ltd", "LLC", "Co", "(old)")))
        if chance.random() < 0.1 and len(words) > 2:
            words.pop(chance.randrange(len(words)))
        if chance.random() < 0.1:
            chance.shuffle(words)
        text = " ".join(words)
        while text and chance.random() < 0.45:
            at, letter = chance.randrange(len(text)), chance.choice("abcdefghilmnorstu")
            text = text[:at] + letter * chance.randrange(2) + text[at + chance.randrange(2) :]
        return text

    rows: Rows = []
    for number, thing in enumerate(chance.sample(things, len(things))):
        first = number
        if rows and chance.randrange(100) < percent:
            first = int(person_of(chance.choice(rows)[0]))
            thing = [spoil(rows[first][1]), *rows[first][2:]]
        rows.append([f"{first}-{number}", *thing])
    header = [str(column) for column in range(len(rows[0]))]
    return One(name, [header, *rows], {row[0]: person_of(row[0]) for row in rows})
