"""TF-IDF, left joins and links on Dask give one machine's rows, to the last bit."""

import dask
import pandas as pd
import pytest

import reference
import ssjoin_cl
import ssjoin_cl.dask
from on_dask import gathered, spread


def table(texts):
    towns = [None if i % 11 == 0 else ["Łódź", "Lodz", "Ely"][i % 3] for i in range(len(texts))]
    return pd.DataFrame({"name": texts, "town": towns, "code": range(2**60, 2**60 + len(texts))})


LEFT = table(reference.names(200))
RIGHT = table(reference.names(50, seed=2) + reference.names(200)[100:130])


def compare(function, sides, parts=None, **keywords):
    expected = getattr(ssjoin_cl, function)(*sides, **keywords).to_pylist()
    keywords |= {"parts": parts} if parts else {}
    found = getattr(ssjoin_cl.dask, function)(*(spread(side, 3) for side in sides), **keywords)
    assert gathered(found).to_pylist() == expected != []


@pytest.mark.parametrize("sides", [[LEFT], [LEFT, RIGHT]], ids=["self", "two"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"measure": "tfidf", "threshold": 0.3},
        {"measure": "tfidf", "threshold": 0, "top": 3, "block": "town", "fold": "names"},
        {"measure": "overlap", "threshold": 0, "top": 2},
        {"all_left": True, "id": "code", "show": "town", "text": True},
        {"all_left": True, "top": 2, "unsorted": True},
    ],
    ids=str,
)
def test_join(client, sides, keywords):
    compare("join", sides, column="name", **keywords)


def test_frequencies_add_up_over_many_parts(client):
    compare("clusters", [LEFT], parts=9, column="name", measure="tfidf", threshold=0.6)


@pytest.mark.parametrize("tokens", [["", "Oak", "oak", "a b", "é"], [-1, 0, 5, 2**62, 7]], ids=str)
def test_tfidf_of_token_sets(client, tokens):
    sets = [[tokens[i * j % 5] for j in range(i % 7)] for i in range(40)]
    with dask.config.set({"dataframe.convert-string": False}):
        compare("join", [pd.Series(sets)], measure="tfidf", threshold=0.5)


def test_equal_scores_that_round_apart_still_tie(client):
    """Repeating a record leaves its direction, and so its exact scores, as they were."""
    words = [f"w{i}" for i in range(41)]
    right = pd.Series([" ".join(words * repeats) for repeats in range(1, 60, 2)])
    left = pd.Series([" ".join(words[:i] * 37 + ["other"]) for i in range(5, 40, 3)])
    keywords = {"measure": "tfidf", "tokens": "words", "threshold": 0, "top": 20}
    found = ssjoin_cl.join(left, right, **keywords)
    assert found["right"].to_pylist() == [*range(20)] * len(left)
    compare("join", [left, right], **keywords)


def test_all_left_beside_an_empty_input(client):
    compare("join", [pd.Series(["oak", ""]), pd.Series([""])], all_left=True, measure="tfidf")


@pytest.mark.parametrize(
    "keywords",
    [{}, {"one_to_one": True, "all_left": True, "id": "code"}, {"threshold": 0, "block": "town"}],
    ids=str,
)
def test_link(client, keywords):
    compare("link", [LEFT, RIGHT], column="name", **keywords)


def test_a_link_within_one_table_and_its_report(client, tmp_path):
    compare("link", [LEFT], column="name")
    compare("clusters", [LEFT], column="name", link=True)
    ssjoin_cl.link(LEFT, column="name", report=tmp_path / "here.html")
    ssjoin_cl.dask.link(spread(LEFT), column="name", report=tmp_path / "there.html")
    assert (tmp_path / "there.html").read_text() == (tmp_path / "here.html").read_text()


def test_link_reports_its_cut_and_warnings(client):
    here, there = {}, {}
    ssjoin_cl.link(LEFT, RIGHT, column="name", stats=here)
    ssjoin_cl.dask.link(spread(LEFT), spread(RIGHT), column="name", stats=there)
    assert there["cut"] == here["cut"]
    keywords = {"column": "name", "block": "town", "right_block": "code"}
    with pytest.warns(RuntimeWarning, match="share no block key") as said:
        assert len(ssjoin_cl.dask.link(spread(LEFT), spread(RIGHT), **keywords)) == 0
    assert [each.filename for each in said] == [__file__]


def test_no_threshold_needs_top(client):
    with pytest.raises(ValueError, match="use top K"):
        ssjoin_cl.dask.join(spread(LEFT), column="name", threshold=0)
