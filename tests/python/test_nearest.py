"""TF-IDF, best matches with no threshold, left joins and the folding of names."""

import pyarrow as pa
import pytest

import reference
import ssjoin_cl
from reference import qgram_list, rows, text_pairs, tfidf_pairs

LEFT = reference.names(150)
RIGHT = reference.names(60, seed=2) + LEFT[100:130]
BOTH_WAYS = pytest.mark.parametrize("right", [None, RIGHT], ids=["self", "two"])


def weighted(left, right, threshold):
    return tfidf_pairs(list(map(qgram_list, left)), right and [*map(qgram_list, right)], threshold)


@BOTH_WAYS
@pytest.mark.parametrize("threshold", ["0.3", "1"])
def test_tfidf(right, threshold):
    found = rows(ssjoin_cl.join(LEFT, right, measure="tfidf", threshold=threshold))
    assert found == weighted(LEFT, right, threshold) != []


def test_tfidf_counts_the_repeats_in_a_list_of_tokens():
    lists = [["oak", "oak", "ltd"], ["oak", "ltd"], ["elm", "ltd"], [], ["ltd"]]
    found = ssjoin_cl.join(lists, measure="tfidf", threshold=0.1)
    assert rows(found) == tfidf_pairs(lists, None, "0.1")


@BOTH_WAYS
@pytest.mark.parametrize("top", [1, 4, 1000])
@pytest.mark.parametrize("measure", ["tfidf", "jaccard", "overlap"])
def test_top_with_no_threshold(measure, top, right):
    stats = {}
    found = ssjoin_cl.join(LEFT, right, measure=measure, top=top, threshold=0, stats=stats)
    every = weighted(LEFT, right, 0) if measure == "tfidf" else text_pairs(LEFT, right, 0, measure)
    assert rows(found) == reference.top(every, top, right is None)
    assert (stats["pairs"], stats["rows"]) == (None, len(found))


@pytest.mark.parametrize("tokens, analyzer", [("qgrams", qgram_list), ("words", str.split)])
def test_scores_are_those_of_scikit_learn(tokens, analyzer):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    spaced = str.maketrans("東京", "xy")  # only then are our words those of split()
    left, right = ([name.translate(spaced) for name in side if name] for side in (LEFT, RIGHT))
    matrix = text.TfidfVectorizer(analyzer=analyzer).fit_transform(left + right)
    theirs = (matrix[: len(left)] @ matrix[len(left) :].T).todok()
    found = ssjoin_cl.join(left, right, measure="tfidf", tokens=tokens, top=len(right), threshold=0)
    assert len(found) > 100
    assert {(i, j): s for i, j, s in rows(found)} == pytest.approx(dict(theirs.items()), abs=1e-3)


@pytest.mark.parametrize(
    "keywords, message",
    [
        ({"threshold": 0}, "use top K or link"),
        ({"top": 2, "histogram": True}, "needs top 1"),
        ({"all_left": True, "unmatched": True}, "unmatched cannot go with all_left"),
        ({"all_left": True, "histogram": True}, "histogram cannot go with all_left"),
        ({"fold": True}, "bad fold 'True': give names"),
    ],
)
def test_what_is_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        ssjoin_cl.join(LEFT, **keywords)


@BOTH_WAYS
@pytest.mark.parametrize("answer", [{}, {"top": 2}, {"one_to_one": True}], ids=str)
def test_all_left_adds_the_unmatched_in_their_places(answer, right):
    pairs = ssjoin_cl.join(LEFT, right, **answer).to_pylist()
    sides = ["left"] if right else ["left", "right"]
    lone = set(range(len(LEFT))) - {pair[side] for pair in pairs for side in sides}
    assert pairs and lone
    added = [{"left": i, "right": None, "similarity": None} for i in lone]
    found = ssjoin_cl.join(LEFT, right, all_left=True, **answer)
    assert found.to_pylist() == sorted(pairs + added, key=lambda pair: pair["left"])
    assert ssjoin_cl.join(LEFT, right, all_left=True, count=True, **answer) == len(found)
    assert ssjoin_cl.join(LEFT, right, all_left=True, batches=True, **answer).read_all() == found


@pytest.mark.parametrize("rights", [0, 1])
def test_all_left_has_nulls_for_every_right_column(rights):
    left = pa.table({"name": ["oak"], "code": [7]})
    right = pa.table({"name": ["elm"], "code": [8]})[:rights]
    found = ssjoin_cl.join(left, right, column="name", id="code", text=True, all_left=True)
    assert found.to_pylist() == [
        {"left": 7, "right": None, "similarity": None, "left_text": "oak", "right_text": None}
    ]


def test_fold_names():
    ours, theirs = ["I.B.M.", "O'Brien", "Łódź"], ["IBM", "OBrien", "Lodz"]
    assert len(ssjoin_cl.join(ours, theirs)) == 0
    assert rows(ssjoin_cl.join(ours, theirs, fold="names")) == [(i, i, 1.0) for i in range(3)]
    assert ssjoin_cl.dedup(ours + theirs, fold="names") == ours


def test_a_histogram_of_best_scores():
    keywords = {"measure": "tfidf", "top": 1, "threshold": 0, "text": True}
    best = ssjoin_cl.join(LEFT, RIGHT, **keywords).to_pylist()
    bands = ssjoin_cl.join(LEFT, RIGHT, histogram=True, **keywords).to_pylist()
    assert sum(band["pairs"] for band in bands) == len(best)
    for band in bands:
        low, high = band["low"], band["high"]
        within = [p for p in best if low <= p["similarity"] < high or low == p["similarity"]]
        assert (band["pairs"], band["examples"]) == (len(within), within[:3])
