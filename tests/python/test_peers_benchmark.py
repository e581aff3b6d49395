"""The scripts in bench/ that run Python peers, with brute force as the peer."""

import argparse
import importlib
from pathlib import Path

import pyarrow as pa
import pytest

import reference


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "bench")
    return importlib.import_module("python_peers")


@pytest.mark.parametrize(
    "records, chosen, estimate", [(100_000, 100_000, 110), (10**6, 70_000, 10_100)]
)
def test_a_peer_gets_a_sample_only_beyond_five_minutes(
    benchmark, monkeypatch, records, chosen, estimate
):
    monkeypatch.setattr(benchmark, "timed", lambda call: (call(), None))

    def seconds(texts):
        return 1e-4 * len(texts) + 1e-8 * len(texts) ** 2

    found = benchmark.choose_count(seconds, [""] * records, sample_seconds=56)
    assert found == pytest.approx((chosen, estimate), rel=1e-4)


def test_a_differing_answer_is_reported(benchmark, monkeypatch):
    def peer(texts, threshold):
        sets = [{f"##{text}$$"[i : i + 3] for i in range(len(text) + 2)} for text in texts]
        found = [(i, j) for i, j, _ in reference.pairs(sets, threshold=threshold)]
        return lambda: {*found[2:], (-1, -1)}

    monkeypatch.setitem(benchmark.PEERS, "pytest", peer)
    texts = [text for text in reference.names(60) if text]
    options = argparse.Namespace(threshold=0.6, device=None, sample_seconds=60)
    row = benchmark.compare(Path("names.txt"), texts, "pytest", options)
    assert (row.records, row.peer_missed, row.peer_extra) == (len(texts), 2, 1)


@pytest.fixture
def sampled(benchmark):
    return importlib.import_module("tfidf_peers")


@pytest.mark.parametrize("records, count", [(10, 10), (700, 700), (10**6, 1016)])
def test_only_what_grows_with_the_rows_is_scaled_up(sampled, monkeypatch, records, count):
    monkeypatch.setattr(sampled, "timed", lambda search, rows: (3 + len(rows) / 1000, None))
    found = sampled.estimate(None, range(records), seconds=1)
    assert found[:2] == (pytest.approx(3 + records / 1000), count)


def test_a_row_is_not_its_own_match_even_among_its_copies(sampled):
    matches = [[(1, 0.2), (0, 1.0), (2, 0.7)], [(0, 1.0), (2, 1.0), (3, 1.0)], [(2, 1.0)], []]
    found = sampled.measure(lambda rows: lambda n: matches[rows[n]], 4, top=2, seconds=1)
    assert found["scores"] == {1: [0.7, 0.2], 2: [1.0, 1.0], 3: [], 4: []}


def test_differing_nearest_scores_are_reported(benchmark, monkeypatch):
    nearest = importlib.import_module("python_nearest")

    def join(left, right, **options):
        assert options == {"measure": "tfidf", "top": 10, "threshold": 0, "device": None}
        assert sorted(left + right) == list("ABCDEF")
        return pa.table({"left": [0, 0, 1], "similarity": [0.9, 0.5, 0.4]})

    def peer(left, right):
        assert sorted(left + right) == [f" {letter} " for letter in "abcdef"]
        return lambda: {0: [0.9005, 0.5], 1: [0.402], 2: [0.1]}

    monkeypatch.setattr(nearest.ssjoin_cl, "join", join)
    monkeypatch.setattr(nearest, "peer", peer)
    row = nearest.compare("letters", list("ABCDEF"), 2000, None)
    assert (row.rows, row.differing_rows) == (3, 2)
    assert nearest.describe(row).endswith("| 2 rows differ |")


def test_the_index_benchmark_refuses_too_few_lines(benchmark, monkeypatch, tmp_path):
    script = importlib.import_module("python_index")
    (tmp_path / "few.txt").write_text("a title\n" * 5000)
    monkeypatch.setattr("sys.argv", ["python_index.py", str(tmp_path / "few.txt")])
    with pytest.raises(script.BenchError, match="has 5,000 lines, and 30,300 are needed"):
        script.main()
