"""Without `stats` the library may skip pairs. No answer shows it, and `stats` counts them all."""

import pytest

import reference
import ssjoin_cl
from reference import text_pairs

# One large cluster, most of whose pairs decide nothing.
LEFT = reference.names(120) + [f"connection to host {i} timed out" for i in range(150)]
RIGHT = reference.names(60, seed=2) + LEFT[100:160]
THRESHOLD = "0.6"

SKIPPING_JOINS = [
    {"top": 1},
    {"top": 3, "count": True},
    {"one_to_one": True},
    {"unmatched": True},
    {"unmatched": True, "one_to_one": True},
]
CALLS = [
    (ssjoin_cl.clusters, [LEFT], {}),
    (ssjoin_cl.dedup, [LEFT], {}),
    *(
        (ssjoin_cl.join, inputs, keywords)
        for inputs in ([LEFT], [LEFT, RIGHT])
        for keywords in [{}, {"count": True}, {"histogram": True}, *SKIPPING_JOINS]
    ),
]


@pytest.fixture(scope="module")
def pair_counts():
    """By the number of inputs."""
    return {n: len(text_pairs(*[LEFT, RIGHT][:n], threshold=THRESHOLD)) for n in (1, 2)}


@pytest.fixture
def summaries(monkeypatch):
    """The JSON of each run, which a caller without `stats` never sees."""
    ssjoin_cl.devices()  # the extension needs the ICD loader
    from ssjoin_cl import _native

    seen, visit = [], _native.query_visit

    def recording(*arguments):
        outcome = visit(*arguments)
        seen.append(outcome[3])
        return outcome

    monkeypatch.setattr(_native, "query_visit", recording)
    return seen


@pytest.mark.parametrize("function, inputs, keywords", CALLS)
def test_stats_change_no_answer_and_count_every_pair(function, inputs, keywords, pair_counts):
    stats = {}
    counted = function(*inputs, threshold=THRESHOLD, stats=stats, **keywords)
    assert function(*inputs, threshold=THRESHOLD, **keywords) == counted
    assert stats["pairs"] == pair_counts[len(inputs)]


def test_a_stream_counts_every_pair(pair_counts):
    stats = {}
    ssjoin_cl.join(LEFT, threshold=THRESHOLD, top=1, batches=True, stats=stats).read_all()
    assert stats["pairs"] == pair_counts[1]


@pytest.mark.parametrize("no_stats", [{}, {"stats": None}])
def test_a_call_without_stats_skips(summaries, no_stats):
    ssjoin_cl.clusters(LEFT, **no_stats)
    ssjoin_cl.dedup(LEFT, **no_stats)
    for keywords in SKIPPING_JOINS:
        ssjoin_cl.join(LEFT, **keywords, **no_stats)
    assert ['"pairs":null' in text for text in summaries] == [True] * (2 + len(SKIPPING_JOINS))
