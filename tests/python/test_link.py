"""ssjoin_cl.link. Its scores may improve, so these tests pin only what it promises."""

import pandas as pd
import pytest

import reference
import ssjoin_cl

RIGHT = list(dict.fromkeys(filter(None, reference.names(120))))
LEFT = [f"{name} ltd" for name in RIGHT[:40]] + ["", "zzz"] + reference.names(40, seed=3)


def test_it_links_what_a_person_would():
    ours = ["I.B.M. Corp", "Łódź Textiles", "Quill", "O'Brien & Sons Ltd"]
    theirs = ["OBrien and Sons", "Acme Ltd", "IBM Corp.", "Lodz textiles", "Brown Ltd"]
    links = ssjoin_cl.link(ours, theirs, text=True)
    assert links.column_names[2:] == ["similarity", "confidence", "left_text", "right_text"]
    assert (links["left"].to_pylist(), links["right"].to_pylist()) == ([0, 1, 3], [2, 3, 0])


@pytest.mark.parametrize("one_to_one", [False, True])
def test_the_reported_cut_gives_the_same_rows(one_to_one):
    stats = {}
    chosen = ssjoin_cl.link(LEFT, RIGHT, one_to_one=one_to_one, stats=stats)
    assert ssjoin_cl.link(LEFT, RIGHT, one_to_one=one_to_one, threshold=stats["cut"]) == chosen
    every = ssjoin_cl.link(LEFT, RIGHT, one_to_one=one_to_one, threshold=0).to_pylist()
    assert chosen.to_pylist() == [row for row in every if row["confidence"] >= stats["cut"]]
    assert 0 < len(chosen) < len(every)
    for side in ["left", "right"][: 1 + one_to_one]:
        assert len({row[side] for row in every}) == len(every)


@pytest.mark.parametrize("one_to_one", [False, True])
def test_the_other_answers_agree_with_the_links(one_to_one):
    def link(**keywords):
        return ssjoin_cl.link(LEFT, RIGHT, one_to_one=one_to_one, **keywords)

    links = {row["left"]: row for row in link().to_pylist()}
    assert link(count=True) == len(links)
    assert link(unmatched=True) == [name for i, name in enumerate(LEFT) if i not in links]
    assert link(unmatched=True, count=True) == len(LEFT) - len(links)
    nulls = dict.fromkeys(["right", "similarity", "confidence"])
    whole = [links.get(i, {"left": i} | nulls) for i in range(len(LEFT))]
    assert link(all_left=True).to_pylist() == whole


def test_the_histogram_shows_both_sides_of_the_cut():
    stats, same = {}, {}
    ssjoin_cl.link(LEFT, RIGHT, stats=same)
    bands = ssjoin_cl.link(LEFT, RIGHT, histogram=True, stats=stats).to_pylist()
    every = ssjoin_cl.link(LEFT, RIGHT, threshold=0).to_pylist()
    assert (sum(band["pairs"] for band in bands), stats["cut"]) == (len(every), same["cut"])
    for band in bands:
        for example in band["examples"]:
            assert example in every and band["low"] <= example["confidence"] <= band["high"]


def test_blocks_ids_and_shown_columns():
    ours = pd.DataFrame({"name": ["oak inn"] * 2, "town": ["Ely", "Rye"], "id": [5, 6]})
    theirs = pd.DataFrame({"pub": ["Oak Inn"] * 2, "place": ["RYE", "ely"], "id": ["a", "b"]})
    names = {"column": "name", "right_column": "pub", "block": "town", "right_block": "place"}
    links = ssjoin_cl.link(ours, theirs, id="id", show="place", **names)
    assert links.drop_columns(["similarity", "confidence"]).to_pydict() == {
        "left": [5, 6],
        "right": ["b", "a"],
        "right_place": ["ely", "RYE"],
    }


def test_one_frame_is_compared_in_every_typed_column_but_its_id():
    frame = pd.DataFrame(
        {
            "key": [7, 8, 9, 10],
            "name": ["Martha Freiman", "Russell Dixon", "Marhta Freiman", None],
            "born": pd.to_datetime(["1952-03-11", "1979-08-25", "1952-03-11", None]),
            "photo": [b"\xff", b"\xfe", b"\xfd", b"\xfc"],
        }
    )
    stats = {}
    links = ssjoin_cl.link(frame, id="key", stats=stats)
    assert links.select(["left", "right"]).to_pylist() == [{"left": 7, "right": 9}]
    assert [weight["column"] for weight in stats["weights"]] == ["name", "born"]
    assert ssjoin_cl.clusters(frame, id="key", link=True)["cluster"].to_pylist() == [7, 8, 7, 10]
    assert list(ssjoin_cl.dedup(frame, id="key", link=True, prefer="key")["key"]) == [8, 9, 10]


def test_labels_and_the_report(tmp_path):
    labels, report = tmp_path / "labels.csv", tmp_path / "links.html"
    for text in "left,right,match\n41,5,1\n", "left_record,right_record,match\n42,6,1\n":
        labels.write_text(text)
        links = ssjoin_cl.link(LEFT, RIGHT, labels=labels, report=report).to_pylist()
        assert [(row["right"], row["confidence"]) for row in links if row["left"] == 41] == [(5, 1)]
        assert '"labels":[{"ids":["42","6"],"is_match":true}]' in report.read_text()


def test_empty_inputs_keep_the_columns():
    for left, right in ([], RIGHT), (LEFT, []):
        links = ssjoin_cl.link(left, right)
        assert (len(links), links.column_names[-1]) == (0, "confidence")


def test_what_is_refused():
    with pytest.raises(ValueError, match="qgram cannot go with link, which chooses its own"):
        ssjoin_cl.link(LEFT, RIGHT, qgram=2)
    with pytest.raises(ValueError, match="top cannot go with link"):
        ssjoin_cl.link(LEFT, RIGHT, top=2)
    with pytest.raises(TypeError, match="go with text"):
        ssjoin_cl.link([{1, 2}], [{2}])
    with pytest.raises(ValueError, match="at most 1"):
        ssjoin_cl.link(LEFT, RIGHT, threshold=2)
