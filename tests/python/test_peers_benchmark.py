"""bench/python_peers.py, with brute force as the peer."""

import argparse
import importlib
from pathlib import Path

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
