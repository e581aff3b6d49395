"""The answers by brute force, in exact arithmetic, sharing nothing with the package."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

SYLLABLES = ["ba", "ko", "ri", "tan", "mel", "su", "dor", "vi", "мо", "ст", "東", "京"]


def names(count, seed=1):
    """Text that folding leaves alone: near copies, exact copies, and a few empty records."""
    rng = random.Random(seed)
    made = []
    for _ in range(count):
        kind = rng.random()
        source = rng.choice(made) if made else ""
        if kind < 0.04:
            made.append("")
        elif kind < 0.12:
            made.append(source)
        elif kind < 0.5:
            made.append(source + rng.choice(SYLLABLES))
        else:
            words = ("".join(rng.choices(SYLLABLES, k=2)) for _ in range(rng.randint(1, 6)))
            made.append(" ".join(words))
    return made


def qgram_list(text, q=3):
    text = f" {' '.join(text.split())} " if text and text.strip() else ""
    return [text[i : i + q] for i in range(max(1, len(text) - q + 1))] if text else []


def qgrams(text, q=3):
    return set(qgram_list(text, q))


def multiset(tokens):
    return {(token, i) for token, count in Counter(tokens).items() for i in range(count)}


def exact_score(measure, a, b):
    """The similarity as a fraction; for the cosine, its square."""
    common = len(a & b)
    return {
        "jaccard": lambda: Fraction(common, len(a | b)),
        "cosine": lambda: Fraction(common * common, len(a) * len(b)),
        "dice": lambda: Fraction(2 * common, len(a) + len(b)),
        "containment": lambda: Fraction(common, min(len(a), len(b))),
        "overlap": lambda: Fraction(common),
    }[measure]()


def pairs(left, right=None, threshold="0.8", measure="jaccard"):
    """(left, right, similarity) for lists of sets, sorted."""
    power = 2 if measure == "cosine" else 1
    least = Fraction(threshold) ** power
    candidates = (
        combinations(enumerate(left), 2)
        if right is None
        else product(enumerate(left), enumerate(right))
    )
    scored = ((i, j, exact_score(measure, a, b)) for (i, a), (j, b) in candidates if a & b)
    return [(i, j, round(float(s) ** (1 / power), 9)) for i, j, s in scored if s >= least]


def text_pairs(left, right=None, threshold="0.8", measure="jaccard"):
    sides = [None if side is None else list(map(qgrams, side)) for side in (left, right)]
    return pairs(*sides, threshold, measure)


def tfidf_pairs(left, right=None, threshold="0.8"):
    """As `pairs`, for lists of lists of tokens. Weights are whole 256ths."""
    bags = [Counter(tokens) for tokens in left + (right or [])]
    records, frequency = sum(map(bool, bags)), Counter(token for bag in bags for token in bag)
    idf = {t: round(256 * (math.log((1 + records) / (1 + n)) + 1)) for t, n in frequency.items()}
    vectors = [{token: count * idf[token] for token, count in bag.items()} for bag in bags]
    squares = [sum(weight**2 for weight in vector.values()) for vector in vectors]
    first = 0 if right is None else len(left)
    found = []
    for i, a in enumerate(vectors[: len(left)]):
        for j in range(max(first, i + 1), len(vectors)):
            dot = sum(a[token] * vectors[j][token] for token in a.keys() & vectors[j].keys())
            square = Fraction(dot**2, squares[i] * squares[j]) if dot else 0
            if dot and square >= Fraction(threshold) ** 2:
                found.append((i, j - first, round(math.sqrt(square), 9)))
    return found


def top(found, k, self_join):
    if self_join:
        found = found + [(j, i, s) for i, j, s in found]
    taken = Counter()
    best = []
    for pair in sorted(found, key=lambda pair: (pair[0], -pair[2], pair[1])):
        taken[pair[0]] += 1
        if taken[pair[0]] <= k:
            best.append(pair)
    return best


def one_to_one(found):
    chosen = []
    for i, j, s in sorted(found, key=lambda pair: (-pair[2], pair[0], pair[1])):
        if all(i != a and j != b for a, b, _ in chosen):
            chosen.append((i, j, s))
    return sorted(chosen)


def clusters(count, found):
    """Each record's first connected record."""
    first = list(range(count))
    for i, j, _ in found:
        keep, drop = sorted((first[i], first[j]))
        first = [keep if each == drop else each for each in first]
    return first


def kept(count, found):
    """Takes pairs in order."""
    dropped = set()
    for left, right, _ in found:
        if left not in dropped:
            dropped.add(right)
    return [i for i in range(count) if i not in dropped]


def firsts(texts, threshold):
    return kept(len(texts), text_pairs(texts, threshold=threshold))


def rows(table):
    """A table of the package's in the form of `pairs`."""
    columns = (table[name].to_pylist() for name in ("left", "right", "similarity"))
    return [(i, j, round(s, 9)) for i, j, s in zip(*columns, strict=True)]
