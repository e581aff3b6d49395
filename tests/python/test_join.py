"""Each keyword and each kind of answer, against brute force."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

import reference
import ssjoin_cl
from reference import rows, text_pairs

LEFT = reference.names(220)
RIGHT = reference.names(90, seed=2) + LEFT[100:140]
MEASURES = {"jaccard": "0.6", "cosine": "0.7", "dice": "0.7", "containment": "0.9", "overlap": "12"}


@pytest.mark.parametrize("right", [None, RIGHT], ids=["self", "two"])
@pytest.mark.parametrize("measure", MEASURES)
def test_measures(measure, right):
    expected = text_pairs(LEFT, right, MEASURES[measure], measure)
    assert len(expected) > 20
    found = ssjoin_cl.join(LEFT, right, threshold=MEASURES[measure], measure=measure)
    assert rows(found) == expected


def test_the_table_and_the_default_threshold():
    found = ssjoin_cl.join(LEFT)
    assert found.schema == pa.schema({"left": "int64", "right": "int64", "similarity": "float64"})
    assert rows(found) == text_pairs(LEFT, threshold="0.8")


@pytest.mark.parametrize("left, right", [([], None), (["oak"], None), ([], ["a"]), (["a"], [None])])
def test_no_pairs(left, right):
    found = ssjoin_cl.join(left, right)
    assert (found.num_rows, found.column_names) == (0, ["left", "right", "similarity"])


@pytest.mark.parametrize(
    "threshold, count",
    [
        (0.8, 1),  # the double is above 4/5
        (np.float64(0.8), 1),
        (np.float32(0.8), 1),
        (Fraction(4, 5), 1),
        (Decimal("0.8"), 1),
        ("4/5", 1),
        (1e-5, 1),
        (0.8000001, 0),
        (0.8000000000000002, 0),
        (1, 0),
    ],
)
def test_a_threshold_is_its_shortest_decimal(threshold, count):
    texts = ["a b c d", "a b c d e"]
    assert ssjoin_cl.join(texts, threshold=threshold, tokens="words").num_rows == count


def shingles(text):
    return set(zip(text.split(), text.split()[1:], strict=False))


WORDY = [" ".join(name.replace(" ", "")) for name in LEFT]


@pytest.mark.parametrize(
    "keywords, tokenize",
    [
        ({"qgram": 5}, lambda text: reference.qgrams(text, 5)),
        ({"tokens": "words"}, lambda text: set(text.split())),
        ({"tokens": "words", "shingle": 2}, shingles),
        ({"tokens": "words", "multiset": True}, lambda text: reference.multiset(text.split())),
    ],
)
def test_tokens(keywords, tokenize):
    texts = [text for text in WORDY if " " in text]
    expected = reference.pairs(list(map(tokenize, texts)), threshold="0.7")
    assert rows(ssjoin_cl.join(texts, threshold=0.7, **keywords)) == expected


@pytest.mark.parametrize("tokens, score", [("pg_trgm", 4 / 11), ("py_stringmatching", 2 / 15)])
def test_other_tools_tokens(tokens, score):
    found = ssjoin_cl.join(["word", "", ""], ["two words", ""], threshold=0.1, tokens=tokens)
    assert rows(found) == [(0, 0, round(score, 9))]


def test_pg_trgm_keeps_vowel_signs_inside_words():
    texts = ["रिपब्लिक ऑफ माल्टा", "रिपब्लिक ऑफ मॉरिशस"]
    found = ssjoin_cl.join(texts, threshold=0.1, tokens="pg_trgm")
    assert rows(found) == [(0, 1, 13 / 25)]  # PostgreSQL 15's score


@pytest.mark.parametrize(
    "keep, matches",
    [
        (None, [0, 1, 2]),
        ("case", [1, 2]),
        (["accents"], [0, 2]),
        ("case,punctuation", [1]),
        (("case", "accents", "punctuation"), []),
    ],
)
def test_keep(keep, matches):
    found = ssjoin_cl.join(["nino"], ["NINO", "niño", "nino!"], threshold=1, keep=keep)
    assert found["right"].to_pylist() == matches


@pytest.mark.parametrize("right", [None, RIGHT], ids=["self", "two"])
def test_top(right):
    expected = reference.top(text_pairs(LEFT, right, "0.3"), 2, self_join=right is None)
    assert rows(ssjoin_cl.join(LEFT, right, threshold=0.3, top=2)) == expected


def test_one_to_one():
    expected = reference.one_to_one(text_pairs(LEFT, RIGHT, "0.3"))
    assert rows(ssjoin_cl.join(LEFT, RIGHT, threshold=0.3, one_to_one=True)) == expected


def test_unmatched():
    matched = {i for i, _, _ in text_pairs(LEFT, RIGHT)}
    expected = [text for i, text in enumerate(LEFT) if i not in matched]
    assert ssjoin_cl.join(LEFT, RIGHT, unmatched=True) == expected
    assert ssjoin_cl.join(LEFT, RIGHT, unmatched=True, count=True) == len(expected)


def test_count_passes_32_bits():
    assert ssjoin_cl.join(["oak"] * 100_000, count=True) == 4_999_950_000


def test_histogram():
    expected = text_pairs(LEFT, threshold="0.5")
    bands = ssjoin_cl.join(LEFT, threshold=0.5, histogram=True, text=True).to_pylist()
    assert sum(band["pairs"] for band in bands) == len(expected)
    for band in bands:
        low, high = round(band["low"], 9), round(band["high"], 9)
        inside = {(i, j) for i, j, s in expected if low <= s < high or low == s == high}
        assert band["pairs"] == len(inside)
        assert bool(band["examples"]) == bool(inside)
        for example in band["examples"]:
            assert (example["left"], example["right"]) in inside
            assert example["right_text"] == LEFT[example["right"]]


def test_unsorted_and_shards():
    expected = text_pairs(LEFT, threshold="0.5")
    assert sorted(rows(ssjoin_cl.join(LEFT, threshold=0.5, unsorted=True))) == expected
    shards = [rows(ssjoin_cl.join(LEFT, threshold=0.5, shard=f"{i}/3")) for i in (1, 2, 3)]
    assert sorted(pair for shard in shards for pair in shard) == expected


def test_batches():
    reader = ssjoin_cl.join(["oak"] * 2_500, batches=True)
    assert isinstance(reader, pa.RecordBatchReader)
    batches = list(reader)
    assert len(batches) > 1
    found = pa.Table.from_batches(batches)
    left, right = np.triu_indices(2_500, 1)
    assert np.array_equal(found["left"], left)
    assert np.array_equal(found["right"], right)


def test_batches_carry_labels():
    table = pa.table({"name": LEFT, "code": [f"c{i}" for i in range(len(LEFT))]})
    keywords = {"column": "name", "id": "code", "text": True}
    assert ssjoin_cl.join(table, batches=True, **keywords).read_all() == ssjoin_cl.join(
        table, **keywords
    )


def test_clusters():
    stats = {}
    found = ssjoin_cl.clusters(LEFT, threshold=0.6, stats=stats)
    expected = reference.clusters(len(LEFT), text_pairs(LEFT, threshold="0.6"))
    assert found.to_pydict() == {"record": list(range(len(LEFT))), "cluster": expected}
    assert stats["clusters"] == len(set(expected))
    assert stats["largest_cluster"] == max(map(expected.count, expected))


def test_clusters_by_id():
    table = pa.table({"name": ["elm", "oak", "ELM"], "code": ["x", "y", "z"]})
    found = ssjoin_cl.clusters(table, column="name", id="code")
    assert found.to_pydict() == {"record": ["x", "y", "z"], "cluster": ["x", "y", "x"]}


def test_dedup_prefers_rows_and_lists_those_that_it_drops():
    table = pa.table({"name": ["oak", "Oak", "elm"], "year": [1990, 2001, None], "n": [7, 8, 9]})
    keywords = {"column": "name", "id": "n", "dropped": True}
    kept, dropped = ssjoin_cl.dedup(table, prefer="year", show="year", **keywords)
    assert kept == table[1:]
    assert dropped.to_pylist() == [
        {"dropped": 7, "kept": 8, "similarity": 1, "dropped_year": 1990, "kept_year": 2001}
    ]
    assert not any(field.metadata for field in dropped.schema)
    assert ssjoin_cl.dedup(table, prefer=("year", "lowest"), **keywords)[0] == table.take([0, 2])


@pytest.mark.parametrize(
    "values", [[[], [0]], [{"a": None}, {"a": 0}], [b"", b"\xff"], [float("nan"), 0.0]]
)
def test_an_empty_value_makes_no_row_fuller(values):
    table = pa.table({"name": ["oak", "oak"], "value": values})
    assert ssjoin_cl.dedup(table, column="name", prefer="fullest") == table[1:]


def test_ordered_categories_are_not_preferred_by_their_spelling():
    grades = pa.DictionaryArray.from_arrays([0, 1], ["low", "high"], ordered=True)
    with pytest.raises(TypeError, match="column 'grade': cannot prefer by ordered categories"):
        ssjoin_cl.dedup(
            pa.table({"name": ["a", "a"], "grade": grades}), column="name", prefer="grade"
        )


def test_a_flag_takes_no_text():
    with pytest.raises(ValueError, match=r"dropped takes True or False, not 'gone\.csv'"):
        ssjoin_cl.dedup(["oak", "oak"], dropped="gone.csv")


def test_columns_blocks_and_labels():
    left = pa.table(
        {
            "first": ["ann", "bo", "ann", "ann"],
            "last": ["lee", None, "lee", "lee"],
            "year": [2001, 2001, 2002, None],
            "id": [10, 11, 12, 13],
        }
    )
    right = pa.table(
        {
            "name": ["Bo", "Ann Lee", "Ann Lee"],
            "born": ["2001", "2001", None],
            "code": ["p", "q", "r"],
            "city": ["Oslo", "Rome", "Lima"],
        }
    )
    stats = {}
    found = ssjoin_cl.join(
        left,
        right,
        column=["first", "last"],
        right_column="name",
        block="year",
        right_block="born",
        id="id",
        right_id="code",
        show=["year", "city"],
        stats=stats,
    )
    assert found.to_pydict() == {
        "left": [10, 11],
        "right": ["q", "p"],
        "similarity": [1.0, 1.0],
        "left_year": [2001, 2001],
        "right_city": ["Rome", "Oslo"],
    }
    assert (stats["records"], stats["pairs"], stats["empty_keys"]) == (7, 2, 2)


def test_columns_are_joined_by_a_space_only_between_texts():
    table = pa.table(
        {"a": ["x", None, "", "x"], "b": ["", None, "y", "y"], "c": ["z", "", "", "z"]}
    )
    keywords = {"column": ["a", "b", "c"], "tokens": "py_stringmatching", "threshold": 1}
    found = ssjoin_cl.join(table, ["x z", " ", "  ", "y", "x y z"], **keywords)
    assert rows(found) == [(0, 0, 1.0), (2, 3, 1.0), (3, 4, 1.0)]


def test_a_list_against_a_table():
    table = pa.table({"name": ["elm", "oak"], "code": ["x", "y"]})
    assert rows(ssjoin_cl.join(["oak"], table, column="name")) == [(0, 1, 1.0)]
    assert rows(ssjoin_cl.join(table, ["oak"], column="name", id="code")) == [("y", 0, 1.0)]


def test_device_and_memory_keywords(tmp_path):
    listed = ssjoin_cl.devices()
    assert [device.index for device in listed] == list(range(len(listed)))
    (default,) = (device for device in listed if device.is_default)
    stats = {}
    found = ssjoin_cl.join(
        LEFT,
        device=default.index,
        portable=True,
        max_memory="64M",
        max_device_memory=32 << 20,
        temp_dir=tmp_path,
        stats=stats,
    )
    assert rows(found) == text_pairs(LEFT)
    assert stats["device"] == default.name
    assert stats["join_ms"] > 0
