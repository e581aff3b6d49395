"""The edit measures and `require` against rapidfuzz, on one machine and on Dask."""

import importlib
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from rapidfuzz.distance import OSA, Indel, JaroWinkler, Levenshtein

import reference
import ssjoin_cl
import ssjoin_cl.dask
from on_dask import gathered, spread

NAMES = reference.names(150)
PEOPLE = pd.DataFrame(
    {
        "name": NAMES,
        "other": reference.names(150, seed=2),
        "born": [None if i % 13 == 0 else 1970 + i % 23 for i in range(150)],
        "town": [f"t{i % 5}" for i in range(150)],
    }
)
PEERS = {"levenshtein": Levenshtein, "osa": OSA, "indel": Indel}
FILLED = [(i, j) for i, j in combinations(range(150), 2) if NAMES[i] and NAMES[j]]


def column(table, name):
    return {(row["left"], row["right"]): row[name] for row in table.to_pylist()}


@pytest.mark.parametrize("measure", PEERS)
def test_similarities_and_edits_are_those_of_rapidfuzz(measure):
    peer = PEERS[measure]
    scores = {(i, j): peer.normalized_similarity(NAMES[i], NAMES[j]) for i, j in FILLED}
    found = column(ssjoin_cl.join(NAMES, measure=measure, threshold=0.4), "similarity")
    assert found == pytest.approx({pair: s for pair, s in scores.items() if s > 0.4 - 1e-9})
    edits = {(i, j): peer.distance(NAMES[i], NAMES[j]) for i, j in FILLED}
    found = column(ssjoin_cl.join(NAMES, measure=measure, max_edits=4), "edits")
    assert found == {pair: count for pair, count in edits.items() if count <= 4}


def test_jaro_winkler_is_that_of_rapidfuzz():
    table = ssjoin_cl.join(PEOPLE, column="name", max_edits=99, require="name:jaro-winkler:0.01")
    scores = {(i, j): JaroWinkler.similarity(NAMES[i], NAMES[j]) for i, j in FILLED}
    # At exactly 0.7, rapidfuzz's rounding decides whether the prefix counts.
    found = {p: s for p, s in column(table, "name_jaro_winkler").items() if s != 0.7}
    assert len(found) > 5000 and set(column(table, "edits")) == {p for p in scores if scores[p]}
    assert found == pytest.approx({pair: scores[pair] for pair in found})


def test_rules_in_every_spelling_and_from_a_file(tmp_path):
    def join(data, rules, **keywords):
        return ssjoin_cl.join(data, column="name", threshold=0.5, require=rules, **keywords)

    expected = join(PEOPLE, [("born", "edits", 1)])
    assert expected.schema.field("born_edits").type == "int64" and len(expected) > 5
    PEOPLE.astype({"born": "Int64"}).to_csv(tmp_path / "people.csv")
    assert join(PEOPLE, "born:edits:1") == join(PEOPLE, ("born", "edits", 1)) == expected
    assert join(tmp_path / "people.csv", ["born:edits:1"]) == expected
    assert join(PEOPLE, "born:edits:1", batches=True).read_all() == expected
    assert sum(join(PEOPLE, "born:edits:1", histogram=True)["pairs"].to_pylist()) == len(expected)
    renamed = PEOPLE.rename(columns={"born": "year"})
    both = join(PEOPLE, ["born:edits:0"] * 2, right=renamed, right_require=["year"] * 2)
    assert both.column_names[3:] == ["born_edits", "born_edits_2"]


@pytest.mark.parametrize(
    "keywords, message",
    [
        ({"require": "born"}, "give COL:MEASURE:T"),
        ({"require": "born:tfidf:0.5"}, "as its measure"),
        ({"require": "age:edits:1"}, "no column 'age'"),
        ({"max_edits": -1}, "from 0 to"),
        ({"max_edits": 1, "measure": "dice"}, "needs the measure"),
        ({"block_any": True}, "needs block"),
    ],
)
def test_what_is_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        ssjoin_cl.join(PEOPLE, column="name", **keywords)


@pytest.mark.parametrize(
    "function, keywords",
    [
        ("join", {"max_edits": 3, "all_left": True, "require": "born:edits:1"}),
        ("join", {"measure": "osa", "threshold": 0, "top": 2, "require": "other:dice:0.1"}),
        ("join", {"measure": "tfidf", "threshold": 0.4, "require": "other:jaro-winkler:0.5"}),
        ("join", {"threshold": 0.4, "block": ["born", "town"], "block_any": True}),
        ("clusters", {"measure": "indel", "require": "born:edits:1"}),
    ],
    ids=str,
)
def test_dask_gives_one_machines_rows(client, function, keywords):
    expected = getattr(ssjoin_cl, function)(PEOPLE, column="name", **keywords).to_pylist()
    found = getattr(ssjoin_cl.dask, function)(spread(PEOPLE, 3), column="name", **keywords)
    assert gathered(found).to_pylist() == expected != []


@pytest.mark.parametrize("job", ["2-edits", "0.8", "top-1"])
def test_the_benchmark_sees_a_missing_pair(monkeypatch, job):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    bench = importlib.import_module("edit_peers")
    texts = ["smith", "smyth", "jones", "jonas"]
    queries = ["smit", "jone"] if job == "top-1" else texts
    rows = bench.np.array([[0, 0, 0.8], [1, 2, 0.8]] if job == "top-1" else [[0, 1], [2, 3]])
    assert bench.run_rapidfuzz(job, queries, texts, rows, 0)[1]
    assert not bench.run_rapidfuzz(job, queries, texts, rows[:1], 0)[1]
