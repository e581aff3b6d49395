"""Mistakes raise ordinary exceptions that name the cause and the place."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import ssjoin_cl

TEXTS = ["oak", "elm"]
FRAME = pd.DataFrame({"name": TEXTS, "city": ["Oslo", "Rome"]})


@pytest.mark.parametrize(
    "keywords, error, message",
    [
        ({"threshold": 0}, ValueError, "threshold"),
        ({"threshold": 80}, ValueError, "threshold"),
        ({"threshold": float("nan")}, ValueError, "threshold"),
        ({"threshold": "high"}, ValueError, "threshold"),
        ({"threshold": 2, "batches": True}, ValueError, "threshold"),
        ({"treshold": 0.5}, TypeError, "unexpected keyword argument 'treshold'"),
        ({"measure": "hamming"}, ValueError, "bad measure 'hamming': give jaccard, cosine"),
        ({"tokens": "chars"}, ValueError, "bad tokens 'chars': give qgrams"),
        ({"keep": "case,spaces"}, ValueError, "give case, accents or punctuation"),
        ({"qgram": 0}, ValueError, "bad qgram '0'"),
        ({"qgram": 2.5}, ValueError, "give a whole number"),
        ({"qgram": 2**32 + 3}, ValueError, "from 1 to 64"),
        ({"qgram": 65}, ValueError, "64"),
        ({"top": 0}, ValueError, "bad top '0'"),
        ({"top": 1, "one_to_one": True}, ValueError, "one_to_one cannot go with top"),
        ({"count": True, "batches": True}, ValueError, "batches goes only with"),
        ({"shard": "0/2"}, ValueError, "I from 1 to N"),
        ({"shard": (1, 2)}, ValueError, "I from 1 to N"),
        ({"max_memory": "lots"}, ValueError, "bad max_memory 'lots'"),
        ({"device": 99}, ValueError, "99"),
        ({"device": "gpu"}, ValueError, "bad device 'gpu'"),
        ({"device": []}, ValueError, "bad device ''"),
        ({"encoding": "latin1"}, ValueError, "encoding applies to files"),
        ({"stats": True}, TypeError, "stats takes a dict"),
        ({"column": "name"}, ValueError, "left is not a table"),
        ({"right_column": "name"}, ValueError, "needs two inputs"),
        ({"tokens": "ints"}, ValueError, "^left, record 0: .*oak"),
    ],
)
def test_bad_keywords(keywords, error, message):
    with pytest.raises(error, match=message):
        ssjoin_cl.join(TEXTS, **keywords)


@pytest.mark.parametrize(
    "inputs, keywords, error, message",
    [
        ([FRAME], {}, ValueError, "choose with column.*'name', 'city'"),
        ([FRAME], {"column": "nam"}, ValueError, "left has no column 'nam'.*'name', 'city'"),
        ([FRAME], {"column": "name", "show": "zip"}, ValueError, "no column 'zip'"),
        ([FRAME, FRAME[["city"]]], {"column": "name"}, ValueError, "right has no column 'name'"),
        ([FRAME[["name", "name"]]], {"column": "name"}, ValueError, "2 columns named"),
        ([FRAME, TEXTS], {"column": "name", "block": "city"}, ValueError, "right has no"),
        (
            [TEXTS, TEXTS],
            {"column": "name"},
            ValueError,
            "left is not a table",
        ),
        ([["a", "b", 3j, "c"]], {}, TypeError, "left, record 2: cannot use 3j"),
        ([TEXTS, ["a", "\ud800"]], {}, TypeError, "right, record 1"),
        ([pd.DataFrame({"x": ["a", object()]})], {}, TypeError, "column 'x', record 1"),
        ([[b"a", b"b", b"\xff", b"c"]], {}, TypeError, "left, record 2: .*UTF"),
        ([[{2**64 - 1}, {2**64}, {1}]], {}, TypeError, "record 1"),
        ([[{"a"}, {1}]], {}, TypeError, "record 1"),
        ([[{"a"}, "ab"]], {}, TypeError, "record 1"),
        ([[{0.5}]], {}, TypeError, "tokens must be strings, bytes or integers"),
        ([[{"1"}], [{1}]], {}, TypeError, "integers and the other's are strings"),
        ([TEXTS, [{"oak"}]], {}, TypeError, "text and others are token sets"),
        ([[{"oak"}]], {"qgram": 2}, ValueError, "token sets already"),
        ([[{"name": "oak"}]], {}, TypeError, "cannot read struct"),
        ([["1 2"], ["1", "2 x"]], {"tokens": "ints"}, ValueError, "^right, record 1: "),
        (["oak"], {}, FileNotFoundError, "No such file.*'oak'"),
        ([{"oak", "elm"}], {}, TypeError, "not set"),
        ([None], {}, TypeError, "not NoneType"),
        ([np.zeros((2, 2))], {}, TypeError, "one dimension"),
        ([pl.LazyFrame({"x": TEXTS})], {}, TypeError, "collect"),
    ],
)
def test_bad_inputs(inputs, keywords, error, message):
    with pytest.raises(error, match=message):
        ssjoin_cl.join(*inputs, **keywords)


@pytest.mark.parametrize("function", [ssjoin_cl.clusters, ssjoin_cl.dedup])
def test_keywords_of_join_alone(function):
    with pytest.raises(ValueError, match=f"^{function.__name__} cannot go with top"):
        function(TEXTS, top=1)


def test_an_error_in_a_stream_keeps_its_type_and_the_device_stays_usable():
    with pytest.raises(ValueError, match=r"^left, record 1: "):
        ssjoin_cl.join(["1", "x"], tokens="ints", batches=True).read_all()
    assert ssjoin_cl.join(["oak", "oak"]).num_rows == 1


def test_a_folder_for_spills_that_is_missing(tmp_path):
    texts = [f"{i} a b c d e f g h i j" for i in range(3_000)]
    with pytest.raises(OSError, match="missing"):
        ssjoin_cl.join(texts, tokens="words", max_memory="32M", temp_dir=tmp_path / "missing")
