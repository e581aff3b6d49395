#!/usr/bin/env python3
"""Fits the constants of --link to labelled tables, and scores them with each domain left out.

    ninja -C build bench/libssjoin-link-features.so
    bench/fit_link.py build labelled.tar.xz --write src/link/constants.c

Besides the tables as they are, it fits to variants of them and to generated ones, so that the
constants meet one column and many, few rows, few partners, duplicates on either side, look-alikes
and very large clusters.
"""

import argparse
import ctypes as c
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from harness.labelled import WAYS, One, Rows, Two, f1, group_of, misspelt, people, read_archive

Array = np.ndarray[Any, Any]
Constants = dict[str, Array]

STEPS = ("rank", "partner", "duplicate", "one_column")
RIDGE = 1e-4
SAMPLED = 400  # rows of a table, or pairs of each kind
WAY_WEIGHTS = {"strangers": 0.6}  # few people link tables that have nobody in common
# In one table of two shops' descriptions, a product is nearer to its shop's other products than to
# its duplicate. No constants serve that, and trying costs all other tables.
UNFIT = {"duplicate": "abt-buy"}
SAME_DOMAIN = {
    "chicago-halves": "chicago",
    "historical-halves": "historical",
    "crowds": "people",
    "misspelt": "autofj",
    "febrl3": "febrl",
    "febrl4": "febrl",
    "cora": "dblp-acm",
    "amazon-google": "abt-buy",
}
# Subsets of the columns, in which a name has little else to go by.
FEW_COLUMNS = {
    **dict.fromkeys(("abt-buy", "amazon-google", "dblp-acm", "chicago-halves"), (1,)),
    "chicago": (1,),
    "patstat": (1,),
    "cora": (2,),
    "fodors-zagats": (1, 3),
    "febrl4": (1, 2, 7),
    "febrl3": (1, 2, 5),
    "people": (1, 2, 4, 5, 6),
    "historical-halves": (1, 2, 3),
    "fake-1000": (1, 2, 3),
}


class Column(c.Structure):
    _fields_ = (("bytes", c.c_char_p), ("offsets", c.c_void_p), ("gap", c.c_uint32))


class Input(c.Structure):
    _fields_ = (
        *(("struct_size", c.c_size_t), ("count", c.c_uint64), ("text", Column)),
        *((name, c.c_void_p) for name in ("keys", "key_count", "trim", "user", "values")),
        *(("fields", c.POINTER(Column)), ("field_count", c.c_uint32)),
    )


def address(array: Array) -> c.c_void_p:
    return c.c_void_p(array.ctypes.data)


def flatten(constants: Constants) -> Array:
    return np.concatenate([constants[step] for step in STEPS])


def as_input(table: Rows, held: list[Array]) -> Any:
    fields = (Column * (len(table[0]) - 1))()
    for field in range(len(fields)):
        values = [row[field + 1].encode() for row in table[1:]]
        held.append(np.cumsum([0, *map(len, values)]).astype(np.uint64))
        fields[field] = Column(b"".join(values), address(held[-1]), 0)
    return c.pointer(Input(count=len(table) - 1, fields=fields, field_count=len(fields)))


class Case:
    """One link, searched once."""

    def __init__(
        self, library: c.CDLL, tables: One | Two, way: str, is_variant: bool, budget: int
    ) -> None:
        self.library, self.tables, self.way, self.is_variant = library, tables, way, is_variant
        self.group = group_of(tables.name)
        self.domain = SAME_DOMAIN.get(self.group, self.group)
        left, right = (
            (tables.left, tables.right) if isinstance(tables, Two) else (tables.table, None)
        )
        self.held: list[Array] = []
        self.input, self.budget = as_input(left, self.held), budget
        library.link_search.restype = c.c_void_p
        searched = library.link_search(self.input, right and as_input(right, self.held), budget)
        if not searched:
            raise MemoryError(tables.name)
        self.searched = c.c_void_p(searched)
        sizes = np.zeros(2 + len(STEPS), np.uint32)
        library.link_sizes(self.searched, address(sizes))
        self.sizes = dict(zip(STEPS, map(int, sizes[2:]), strict=True))
        self.steps = STEPS[:2] if right else (STEPS[2 + sizes[1]],)
        self.originals = np.zeros(len(left) - 1, np.int32)
        self.candidates = np.zeros((len(left) - 1, sizes[0]), np.int32)
        library.link_candidates(self.searched, address(self.originals), address(self.candidates))
        self.ids = [row[0] for row in left[1:] + (right or [[]])[1:]]
        self.exists = self.candidates >= 0
        self.rows = np.flatnonzero(self.exists[:, 0])
        if isinstance(tables, Two):
            numbers = {name: i for i, name in enumerate(self.ids) if i >= len(self.originals)}
            lefts = {row[0]: i for i, row in enumerate(left[1:])}
            truth = [
                lefts[a] << 32 | numbers[b] for a, b in tables.truth if a in lefts and b in numbers
            ]
            pairs = np.arange(len(self.originals))[:, None] << 32 | self.candidates
            self.hits = np.isin(pairs, truth)
        else:
            entities = np.array([tables.entities.get(name, "") for name in self.ids])
            own = np.where(entities == "", -1, np.unique(entities, return_inverse=True)[1])
            self.exists &= (own[:, None] >= 0) & (own[self.candidates] >= 0)
            self.hits = self.exists & (own[:, None] == own[self.candidates])

    def weigh(self, constants: Constants, step: str | None = None) -> tuple[Array, Array]:
        """Each edge's probability, and its features for that step."""
        features = np.zeros((*self.exists.shape, self.sizes[step] if step else 0))
        places = (c.c_void_p * len(STEPS))(
            *(address(features) if s == step else None for s in STEPS)
        )
        probabilities = np.zeros(self.exists.shape)
        flat = flatten(constants)
        self.library.link_weigh(self.searched, address(flat), places, address(probabilities))
        return probabilities * (self.candidates >= 0), features

    def score(self, constants: Constants) -> float:
        """F1, or for strangers the share of the rows that are linked."""
        if isinstance(self.tables, One):
            clusters, flat = np.zeros_like(self.originals), flatten(constants)
            self.library.link_cluster(self.input, address(flat), self.budget, address(clusters))
            return self.tables.pair_f1(zip(self.ids, clusters.tolist(), strict=True))
        probabilities, _ = self.weigh(constants)
        best = self.candidates[np.arange(len(probabilities)), probabilities.argmax(1)]
        linked = (probabilities.max(1) >= 0.5)[self.originals] & (self.originals >= 0)
        links = {(self.ids[i], self.ids[best[self.originals[i]]]) for i in np.flatnonzero(linked)}
        if self.way == "strangers":
            return len(links) / len(linked)
        return f1(len(links & self.tables.truth), len(links), len(self.tables.truth))


def variants(tables: One | Two) -> Iterator[One | Two]:
    few = FEW_COLUMNS.get(tables.name)
    if isinstance(tables, One):
        yield from [tables.with_columns(*few)] if few else []
        many = tables.split(5).shrunk(2000)
        yield from (many, many.swapped().shrunk(900))
        return
    if group_of(tables.name) == "autofj":
        yield from [tables.stacked()] if len(tables.left) > 400 else []
        return
    some = tables.shrunk(1500)
    twos = [
        some.swapped(),
        tables.shrunk(40),
        tables.shrunk(6),
        some.glued(),
        *([some.with_columns(*few)] if few else []),
    ]
    yield from twos
    yield from (two.thinned(*WAYS["half"]).stacked() for two in twos[1:])
    yield from (some.stacked(), some.thinned(10, 1).stacked())


def misspelt_names(given: list[One | Two]) -> Iterator[One]:
    """From AutoFJ's right tables, in which no two rows are one thing."""
    lists = [t.right for t in given if isinstance(t, Two) and group_of(t.name) == "autofj"]
    for number, table in enumerate(lists):
        percent = (3, 30, 80)[number % 3]
        yield misspelt("misspelt", [row[1:2] for row in table[1:1500]], percent, number)


def look_alikes(invented: One) -> Iterator[One]:
    """Things that differ in one word: the houses of a street, and each make in each colour."""
    places = {row[4].partition(" ")[2]: row[5:7] for row in invented.table[1:80] if all(row)}
    houses = [[f"{n} {street}", *rest] for street, rest in places.items() for n in range(1, 150, 7)]
    words = sorted({row[2] for row in invented.table[1:80] if row[2]})
    makes = [[" ".join(w), w[0]] for w in product(words[:8], words[8:24], words[24:32])]
    for seed, things in enumerate(
        (houses, makes, [[" ".join(h)] for h in houses], [m[:1] for m in makes])
    ):
        yield misspelt("look-alikes", things, 15, seed)


def make_cases(build: Path, archive: Path, budget: int) -> list[Case]:
    library = c.CDLL(str(build / "bench/libssjoin-link-features.so"))
    given = list(read_archive(archive))
    generator = build / "bench/ssjoin-people"
    invented = [people(generator, 12000, percent) for percent in (25, 2)]
    crowded = [replace(people(generator, 2500, percent), name="crowds") for percent in (80, 93)]
    others = [
        *invented,
        *crowded,
        *misspelt_names(given),
        *look_alikes(invented[0]),
        *(v for tables in [*given, invented[0]] for v in variants(tables)),
    ]
    cases = []
    for is_variant, tables in [*((False, t) for t in given), *((True, t) for t in others)]:
        if isinstance(tables, One):
            cases.append(Case(library, tables, "single", is_variant, budget))
        else:
            ways = (way for way in WAYS if is_variant or way != "half")
            cases += [
                Case(library, tables.thinned(*WAYS[way]), way, is_variant, budget) for way in ways
            ]
    return [case for case in cases if len(case.rows)]


@dataclass
class Choices:
    """Rows that each choose among some options and none, whose score is 0."""

    features: Array  # by row and option
    exists: Array
    chosen: Array
    weights: Array  # by row
    cases: Array  # by row: the number of its case

    @staticmethod
    def of(parts: list[tuple[Array, Array, Array, Array]]) -> "Choices":
        numbers = np.concatenate([np.full(len(part[0]), i) for i, part in enumerate(parts)])
        features, exists, hits, weights = map(np.concatenate, zip(*parts, strict=True))
        chosen = hits / np.maximum(hits.sum(1, keepdims=True), 1)
        return Choices(features, exists, chosen, weights, numbers)

    def shares(self, constants: Array, offsets: Array) -> Array:
        bits = self.features @ constants + offsets[self.cases, None]
        odds = np.exp2(np.clip(bits, -40, 40)) * self.exists
        return np.asarray(odds / (1 + odds.sum(1, keepdims=True)))

    def fit(self, wanted: Array, offsets: Array, constants: Array) -> Array:
        """Newton's method for a conditional logit, on the wanted cases."""
        weights = self.weights * wanted[self.cases]
        weights /= weights.sum()
        ridge = RIDGE * (self.features[self.exists].var(0) + 1e-6)
        flat = self.features.reshape(-1, len(constants))

        def loss(constants: Array) -> float:
            p = self.shares(constants, offsets)
            bits = (self.chosen * np.log(p + 1e-30)).sum(1)
            bits += (1 - self.chosen.sum(1)) * np.log1p(-p.sum(1))
            return float(ridge @ constants**2 / 2 - weights @ bits)

        now = loss(constants)
        while True:
            p = self.shares(constants, offsets)
            means = np.einsum("ro,rof->rf", p, self.features)
            gradient = np.log(2) * flat.T @ ((p - self.chosen) * weights[:, None]).ravel()
            spread = (flat.T * (p * weights[:, None]).ravel()) @ flat - (means.T * weights) @ means
            curvature = np.log(2) ** 2 * spread + np.diag(ridge)
            step = np.linalg.solve(curvature, gradient + ridge * constants)
            while (after := loss(constants - step)) > now + 1e-9:
                step /= 2
            constants, gain, now = constants - step, now - after, after
            if gain < 1e-5:
                return constants


def case_weights(cases: list[Case]) -> list[float]:
    """Each group, or domain of single tables, counts alike, however many tables it has, and its
    variants half as much."""
    kinds = [(x.domain if x.way == "single" else x.group, x.way, x.is_variant) for x in cases]
    counts = Counter(kinds)
    return [WAY_WEIGHTS.get(kind[1], 1) / (1 + kind[2]) / counts[kind] for kind in kinds]


def spaced(items: Array) -> Array:
    return items[:: max(1, len(items) // SAMPLED)]


def rank_choices(cases: list[Case], constants: Constants) -> Choices:
    parts = []
    for case, weight in zip(cases, case_weights(cases), strict=True):
        rows = spaced(case.rows)[:: 3 if case.group == "autofj" or case.is_variant else 1]
        features = case.weigh(constants, "rank")[1][rows]
        parts.append(
            (features, case.exists[rows], case.hits[rows], np.full(len(rows), weight / len(rows)))
        )
    return Choices.of(parts)


def fit_rank(choices: Choices, wanted: Array, constants: Array) -> Array:
    """Each case has an offset of its own, held near its share of rows with a partner."""
    rows = np.bincount(choices.cases)
    partnered = np.bincount(choices.cases, choices.chosen.sum(1))
    share = np.clip(partnered / rows, 0.03, 0.95)
    offsets = expected = np.log2(share / (1 - share))
    for _ in range(4):
        constants = choices.fit(wanted, offsets, constants)
        for _ in range(4):
            p = choices.shares(constants, offsets).sum(1)
            pull = partnered - np.bincount(choices.cases, p) - 0.003 * rows * (offsets - expected)
            spread = np.log(2) * np.bincount(choices.cases, p * (1 - p)) + 0.003 * rows
            offsets = offsets + np.clip(pull / spread, -2, 2)
    return constants


def pair_choices(cases: list[Case], constants: Constants, step: str) -> Choices:
    """Of each left row's best candidate, or in one table of every candidate."""
    parts = []
    for case, weight in zip(cases, case_weights(cases), strict=True):
        features = case.weigh(constants, step)[1]
        if step == "partner":
            kinds = [features[..., 0] == 1]
            total = len(case.rows)
        else:
            near = np.arange(case.exists.shape[1]) < 2
            kinds = [
                case.exists & kind for kind in (case.hits, ~case.hits & near, ~case.hits & ~near)
            ]
            total = kinds[0].sum() + len(case.rows) / 10
        pairs = [spaced(np.flatnonzero(kind)) for kind in kinds]
        scales = [
            np.full(len(p), k.sum() / max(len(p), 1)) for k, p in zip(kinds, pairs, strict=True)
        ]
        taken = np.concatenate(pairs)
        hits = case.hits.reshape(-1, 1)[taken]
        rows = features.reshape(-1, 1, features.shape[2])[taken]
        parts.append((rows, np.ones_like(hits), hits, np.concatenate(scales) * weight / total))
    return Choices.of(parts)


def fit(cases: list[Case], left_out: str | None, start: Constants) -> Constants:
    constants = dict(start)
    for step in STEPS:
        some = [case for case in cases if step in case.steps]
        wanted = np.array([case.domain not in (left_out, UNFIT.get(step)) for case in some])
        if step == "rank":
            constants[step] = fit_rank(rank_choices(some, constants), wanted, constants[step])
        else:
            choices = pair_choices(some, constants, step)
            constants[step] = choices.fit(wanted, np.zeros(len(some)), constants[step])
    return constants


def print_scores(title: str, scores: dict[Case, float]) -> None:
    print(title)
    for way in ("whole", "sparse", "strangers", "single"):
        groups = defaultdict(list)
        for case, score in scores.items():
            if case.way == way:
                groups[case.group].append(100 * score)
        means = {group: mean(figures) for group, figures in groups.items()}
        means["mean"] = mean(means.values())
        print(f"  {way:10}", ", ".join(f"{name} {x:.1f}" for name, x in means.items()), flush=True)


def as_c(constants: Constants) -> str:
    lists = (f"    .{s} = {{{', '.join(f'{x:.2f}' for x in constants[s])}}},\n" for s in STEPS)
    return (
        '/* Written by bench/fit_link.py. */\n#include "link/weigh.h"\n\n'
        f"const struct link_constants fitted_constants = {{\n{''.join(lists)}}};\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("archive", type=Path, help="labelled tables; see harness/labelled.py")
    parser.add_argument("--write", type=Path, help="where to write the constants, as C")
    parser.add_argument("--budget", type=int, default=0, help="postings for each row's search")
    arguments = parser.parse_args()
    cases = make_cases(arguments.build, arguments.archive, arguments.budget)
    given = [case for case in cases if not case.is_variant]
    constants = fit(cases, None, {step: np.zeros(size) for step, size in cases[0].sizes.items()})
    print(as_c(constants))
    if arguments.write:
        arguments.write.write_text(as_c(constants))
    print_scores("Fitted to all", {case: case.score(constants) for case in given})
    without = {domain: fit(cases, domain, constants) for domain in {case.domain for case in given}}
    print_scores("Each domain left out", {case: case.score(without[case.domain]) for case in given})


if __name__ == "__main__":
    main()
