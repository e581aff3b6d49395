#!/usr/bin/env python3
"""Saves scikit-learn's TF-IDF matrix of a file's lines, on the trigrams that ssjoin-cl makes."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from harness.folding import padded
from harness.machine import core_count

TRIGRAMS = {"analyzer": "char", "ngram_range": (3, 3), "lowercase": False, "dtype": np.float32}


def read_lines(path: Path) -> list[str]:
    return path.read_bytes().decode("utf-8-sig").removesuffix("\n").split("\n")


def count(lines: list[str]) -> tuple[dict[str, int], Any]:
    """Each trigram's column, and the counts."""
    texts = list(map(padded, lines))
    if not any(texts):  # which scikit-learn refuses
        return {}, import_module("scipy.sparse").csr_matrix((len(texts), 0), dtype=np.float32)
    counter = import_module("sklearn.feature_extraction.text").CountVectorizer(**TRIGRAMS)
    counts = counter.fit_transform(texts)
    return counter.vocabulary_, counts


def weigh(lines: list[str]) -> Any:
    """TfidfVectorizer's matrix, counted on every core: on one, it takes longer than the suite."""
    sparse = import_module("scipy.sparse")
    weigher = import_module("sklearn.feature_extraction.text").TfidfTransformer()
    step = -(-len(lines) // core_count())
    with ProcessPoolExecutor(core_count()) as pool:
        parts = list(pool.map(count, (lines[i : i + step] for i in range(0, len(lines), step))))
    trigrams = sorted({trigram for own, _ in parts for trigram in own})
    columns = {trigram: column for column, trigram in enumerate(trigrams)}

    def widened(own: dict[str, int], part: Any) -> Any:
        moved = np.array([columns[trigram] for trigram in sorted(own, key=own.__getitem__)], "i4")
        shape = (part.shape[0], len(columns))
        return sparse.csr_matrix((part.data, moved[part.indices], part.indptr), shape)

    counts = sparse.vstack([widened(*part) for part in parts], format="csr")
    filled = counts.getnnz(axis=1) > 0  # an empty record is no document
    return weigher.fit(counts if filled.all() else counts[filled]).transform(counts, copy=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="UTF-8, one record a line")
    parser.add_argument("matrix", type=Path, help="the .npz file to write")
    args = parser.parse_args()
    matrix = weigh(read_lines(args.text))
    import_module("scipy.sparse").save_npz(args.matrix, matrix, compressed=False)


if __name__ == "__main__":
    main()
