"""Components on Dask: one machine's answers, by work that grows with the input."""

import random

import dask
import pandas as pd
import pytest

import reference
import ssjoin_cl
import ssjoin_cl.dask
from on_dask import gathered, spread
from ssjoin_cl.dask import _components


def documents(count, seed=1, crowd=0):
    """Every fourth is an edited copy. The crowd's are near-copies of one."""
    chance = random.Random(seed)
    found = []
    for i in range(count):
        words = [f"w{chance.randrange(5000)}" for _ in range(chance.choice([8, 30, 31, 300]))]
        if i % 4 == 3:
            words = chance.choice(found)[chance.randrange(3) :] + words[: chance.randrange(3)]
        found.append(words)
    found += [[f"c{j}" for j in range(20 + i % 9)] + [f"own{i}"] for i in range(crowd)]
    chance.shuffle(found)
    texts = [" ".join(words) for words in found]
    return pd.DataFrame({"text": texts, "site": [i % 2 for i in range(len(texts))]}).assign(
        code=lambda frame: [f"c{i}" for i in frame.index]
    )


LEFT = documents(300, crowd=90)
RIGHT = pd.concat([documents(40, seed=2), LEFT[::3]], ignore_index=True)
WORDS = {"column": "text", "tokens": "words"}


@pytest.mark.parametrize("sides", [[LEFT], [LEFT, RIGHT]], ids=["self", "two"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"id": "code", "block": "site"},
        {"top": 2, "measure": "cosine", "threshold": 0.9},
        {"one_to_one": True, "all_left": True},
        {"one_to_one": True, "measure": "tfidf"},
        {"require": [("code", "edits", 1)]},
    ],
    ids=str,
)
def test_pairs(client, sides, keywords):
    expected = ssjoin_cl.join(*sides, **WORDS, **keywords).to_pylist()
    found = ssjoin_cl.dask.join(*(spread(side, 6) for side in sides), **WORDS, **keywords)
    assert gathered(found).to_pylist() == expected != []


@pytest.mark.parametrize("sides", [[LEFT], [LEFT, RIGHT]], ids=["self", "two"])
@pytest.mark.parametrize(
    "keywords", [{}, {"one_to_one": True}, {"measure": "containment"}], ids=str
)
def test_unmatched(client, sides, keywords):
    keywords = keywords | WORDS | {"unmatched": True}
    expected = ssjoin_cl.join(*sides, **keywords)
    found = ssjoin_cl.dask.join(*(spread(side, 6) for side in sides), **keywords).compute()
    assert list(found["code"]) == list(expected["code"]) != []


@pytest.mark.parametrize("sides", [[LEFT], [LEFT, RIGHT]], ids=["self", "two"])
@pytest.mark.parametrize(
    "keywords", [{"id": "code"}, {"measure": "overlap", "threshold": 9}], ids=str
)
def test_histogram(client, sides, keywords):
    keywords = keywords | WORDS | {"histogram": True}
    found = ssjoin_cl.dask.join(*(spread(side, 6) for side in sides), **keywords)
    assert found.to_pylist() == ssjoin_cl.join(*sides, **keywords).to_pylist()


def test_covers(client):
    keywords = WORDS | {"measure": "covers", "threshold": 0.9}
    found = ssjoin_cl.dask.join(spread(LEFT), spread(RIGHT), **keywords)
    assert gathered(found).to_pylist() == ssjoin_cl.join(LEFT, RIGHT, **keywords).to_pylist()


def test_covers_reports_short_records(client):
    questions = spread(pd.Series(["why", "why not now", "", "why not"]), 2)
    keywords = {"tokens": "words", "shingle": 3, "measure": "covers"}
    with pytest.warns(RuntimeWarning, match="^right, partition .: 1 of the right records"):
        found = ssjoin_cl.dask.join(spread(pd.Series(["so why not now"])), questions, **keywords)
    assert reference.rows(gathered(found)) == [(0, 1, 1.0)]
    with pytest.raises(
        ValueError, match=r"right, partition (0, record 0|1, record 1): .*too short"
    ):
        ssjoin_cl.dask.join(spread(pd.Series(["so why"])), questions, unmatched=True, **keywords)


def test_clusters_of_groups_and_of_a_crowd(client, watch):
    seen = watch()
    found = gathered(ssjoin_cl.dask.clusters(spread(LEFT, 8), **WORDS, id="code"))
    assert found.to_pydict() == ssjoin_cl.clusters(LEFT, **WORDS, id="code").to_pydict()
    assert len(seen.finished["receive_part"]) > 8


def test_token_sets(client, watch):
    seen = watch()
    sets = [text.split() for text in LEFT["text"]]
    with dask.config.set({"dataframe.convert-string": False}):
        found = ssjoin_cl.dask.join(spread(pd.Series(sets), 6))
    assert reference.rows(gathered(found)) == reference.pairs(list(map(set, sets)))
    assert len(seen.finished["connect"]) == 6


def test_tasks_grow_with_the_parts_and_not_with_their_square(client, watch):
    seen = watch()
    tasks = []
    for parts in (8, 24):
        data = documents(50 * parts)
        seen.finished.clear()
        kept = ssjoin_cl.dask.dedup(spread(data, parts), **WORDS, parts=parts).compute()
        assert list(kept["code"]) == list(ssjoin_cl.dedup(data, **WORDS)["code"])
        assert len(seen.finished["link_records"]) == parts
        tasks.append(sum(map(len, seen.finished.values())))
    assert tasks[1] < 3.5 * tasks[0]


def test_workers_with_different_builds_are_refused(client, monkeypatch):
    choose_scheme = _components.choose_scheme

    def of_another_build(*arguments):
        recipe = choose_scheme(*arguments)
        return bytes([recipe[0] ^ 1]) + recipe[1:]

    monkeypatch.setattr(_components, "choose_scheme", of_another_build)
    with pytest.raises(ValueError, match="different builds"):
        gathered(ssjoin_cl.dask.join(spread(LEFT, 6), **WORDS))
