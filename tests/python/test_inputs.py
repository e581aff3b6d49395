"""Every kind of input gives the same pairs, and comes back from dedup as the same kind."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import reference
import ssjoin_cl
from reference import rows

TEXTS = [None if i % 17 == 3 else text for i, text in enumerate(reference.names(120))]
PLAIN = [text or "" for text in TEXTS]
PAIRS = reference.text_pairs(TEXTS, threshold="0.6")
FIRSTS = reference.firsts(TEXTS, "0.6")
FRAME = {"number": list(range(len(TEXTS))), "name": TEXTS}


def sliced(kind):
    return pa.array(["before", None, "it", *TEXTS, "after"], kind)[3:-1]


def chunked():
    array = sliced(pa.string())
    return pa.chunked_array([array[:7], array[:0], array[7:80], array[80:]])


def nulls_over_text():
    """Arrow lets a null slot span bytes, which must not be read as a record."""
    full = pa.array([PLAIN[0] if text is None else text for text in TEXTS], pa.large_string())
    buffers = [pa.array(TEXTS).buffers()[0], *full.buffers()[1:]]
    return pa.Array.from_buffers(full.type, len(full), buffers)


COLUMNS = {
    "list": lambda: TEXTS,
    "tuple": lambda: tuple(TEXTS),
    "list with NaN": lambda: [float("nan") if text is None else text for text in TEXTS],
    "bytes": lambda: [text.encode() for text in PLAIN],
    "numpy unicode": lambda: np.array(PLAIN),
    "numpy strided": lambda: np.repeat(PLAIN, 2)[::2],
    "numpy objects": lambda: np.array(TEXTS, object),
    "numpy strings": lambda: np.array(PLAIN, np.dtypes.StringDType()),
    "pandas": lambda: pd.Series(TEXTS, index=range(500, 500 - len(TEXTS), -1)),
    "pandas objects": lambda: pd.Series(TEXTS, dtype=object),
    "pandas arrow": lambda: pd.Series(TEXTS, dtype="string[pyarrow]"),
    "pandas category": lambda: pd.Series(TEXTS, dtype="category"),
    "pandas index": lambda: pd.Index(TEXTS),
    "pandas array": lambda: pd.array(TEXTS, dtype="string"),
    "polars": lambda: pl.Series(TEXTS),
    "polars category": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "arrow": lambda: pa.array(TEXTS),
    "arrow sliced": lambda: sliced(pa.string()),
    "arrow large sliced": lambda: pa.array(["before", *PLAIN], pa.large_string())[1:],
    "arrow view": lambda: sliced(pa.string_view()),
    "arrow chunked": chunked,
    "arrow dictionary": lambda: chunked().dictionary_encode(),
    "arrow runs": lambda: pc.run_end_encode(pa.array(TEXTS)),
    "arrow nulls over text": nulls_over_text,
}
FRAMES = {
    "pandas": lambda: pd.DataFrame(FRAME, index=[7] * len(TEXTS)),
    "polars": lambda: pl.DataFrame(FRAME),
    "arrow table": lambda: pa.table(FRAME | {"name": chunked(), "view": sliced(pa.string_view())}),
    "arrow batch": lambda: pa.record_batch(FRAME),
    "numpy": lambda: np.array(list(enumerate(PLAIN)), [("number", "i8"), ("name", "U99")]),
}


def values(column):
    return column.to_pylist() if hasattr(column, "to_pylist") else list(column)


@pytest.mark.parametrize("kind", COLUMNS)
def test_columns(kind):
    column = COLUMNS[kind]()
    assert rows(ssjoin_cl.join(column, threshold=0.6)) == PAIRS
    kept = ssjoin_cl.dedup(column, threshold=0.6)
    assert type(kept) is type(column)
    assert getattr(kept, "type", None) == getattr(column, "type", None)
    given = values(column)
    assert list(map(repr, values(kept))) == [repr(given[i]) for i in FIRSTS]


@pytest.mark.parametrize("kind", FRAMES)
def test_frames(kind):
    frame = FRAMES[kind]()
    assert rows(ssjoin_cl.join(frame, column="name", threshold=0.6)) == PAIRS
    kept = ssjoin_cl.dedup(frame, column="name", threshold=0.6)
    assert type(kept) is type(frame)
    assert getattr(kept, "schema", None) == getattr(frame, "schema", None)
    assert values(kept["number"]) == FIRSTS
    assert len(ssjoin_cl.dedup(frame[:0], column="name")) == 0


def test_dedup_keeps_the_pandas_index():
    frame = pd.DataFrame({"name": ["oak", "elm", "Oak"]}, index=["x", "y", "z"])
    pd.testing.assert_frame_equal(ssjoin_cl.dedup(frame), frame.loc[["x", "y"]])


def test_a_generator_and_foreign_arrow_data():
    class Foreign:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.table(FRAME).__arrow_c_stream__(requested_schema)

    assert rows(ssjoin_cl.join(iter(TEXTS), threshold=0.6)) == PAIRS
    assert rows(ssjoin_cl.join(Foreign(), column="name", threshold=0.6)) == PAIRS


def test_parquet(tmp_path):
    table = pa.table(FRAME)
    pq.write_table(table, tmp_path / "one.parquet", row_group_size=50)
    (tmp_path / "many").mkdir()
    for i in range(12):
        pq.write_table(table[i * 10 : i * 10 + 10], tmp_path / "many" / f"part.{i}.parquet")
    for path in (tmp_path / "one.parquet", str(tmp_path / "many")):
        assert rows(ssjoin_cl.join(path, column="name", threshold=0.6)) == PAIRS
        assert ssjoin_cl.dedup(path, column="name", threshold=0.6) == table.take(FIRSTS)


def test_numbers_read_the_same_whatever_their_type():
    left = pd.DataFrame({"name": "oak", "code": [123456789012, np.nan, 0.5]})
    right = pl.DataFrame({"name": "oak", "code": ["0.5", "nan", "123456789012"]})
    with_nan = pa.table({"name": ["oak"] * 3, "code": [123456789012.0, np.nan, 0.5]})
    for table in (left, with_nan):
        found = ssjoin_cl.join(table, right, column="name", block="code")
        assert rows(found) == [(0, 2, 1.0), (2, 0, 1.0)]


def test_a_nul_does_not_end_a_record():
    texts = ["a\0b", "a\0c", "a b"]
    for column in (texts, np.array(texts), np.array(texts, bytes)):
        assert rows(ssjoin_cl.join(column, threshold=1)) == [(0, 2, 1.0)]


def test_unused_columns_are_not_converted():
    frame = pd.DataFrame({0: ["oak", "oak"], 1: [object(), 3]})
    assert rows(ssjoin_cl.join(frame, column=0)) == [(0, 1, 1.0)]


SETS = [reference.qgrams(text) for text in TEXTS]
NUMBERS = {token: i for i, token in enumerate(sorted(set().union(*SETS)))}
LISTS = [None if text is None else sorted(tokens) for text, tokens in zip(TEXTS, SETS, strict=True)]
TOKEN_SETS = {
    "sets": lambda: SETS,
    "frozensets": lambda: list(map(frozenset, SETS)),
    "repeats": lambda: [[*tokens, *tokens] for tokens in SETS],
    "null tokens": lambda: [(None, *tokens) for tokens in SETS],
    "bytes": lambda: [{b"\xff" + token.encode() for token in tokens} for tokens in SETS],
    "integers": lambda: [{NUMBERS[token] for token in tokens} for tokens in SETS],
    "negative": lambda: [{NUMBERS[token] - 50 for token in tokens} for tokens in SETS],
    "64 bits": lambda: [{2**64 - 1 - NUMBERS[token] for token in tokens} for tokens in SETS],
    "numpy rows": lambda: [np.array([NUMBERS[t] for t in tokens], np.uint32) for tokens in SETS],
    "pandas": lambda: pd.Series(LISTS),
    "polars": lambda: pl.Series(LISTS),
    "arrow sliced": lambda: pa.array([["before"], *LISTS])[1:],
    "arrow chunked": lambda: pa.chunked_array([LISTS[:30], LISTS[30:]]),
}


@pytest.mark.parametrize("kind", TOKEN_SETS)
def test_token_sets(kind):
    sets = TOKEN_SETS[kind]()
    assert rows(ssjoin_cl.join(sets, threshold=0.6)) == PAIRS
    expected = reference.pairs(SETS[:40], SETS[25:], "0.6")
    assert rows(ssjoin_cl.join(sets[:40], sets[25:], threshold=0.6)) == expected


def test_tokens_are_taken_as_they_are():
    sets = [{"A b"}, {"a b"}, {"A", "b"}, {"A b"}, {""}, {""}, set(), set()]
    assert rows(ssjoin_cl.join(sets, threshold=0.1)) == [(0, 3, 1.0), (4, 5, 1.0)]
    assert ssjoin_cl.join(sets, []).num_rows == 0
    assert ssjoin_cl.join(sets, pd.Series([np.nan])).num_rows == 0
    assert ssjoin_cl.join([set(), set()]).num_rows == 0


def test_token_lists_as_multisets():
    found = ssjoin_cl.join([["a", "a", "b"], ["a", "b"]], threshold=0.5, multiset=True)
    assert rows(found) == [(0, 1, round(2 / 3, 9))]


def test_unused_columns_take_no_memory():
    names = pa.array([f"oak {i}" for i in range(20_000)])
    frame = pd.DataFrame({str(i): names.to_pylist() for i in range(11)}, dtype=object)
    held = []
    for data in (frame[["0"]], frame):
        before = pa.total_allocated_bytes()
        reader = ssjoin_cl.join(data, column="0", batches=True)
        held.append(pa.total_allocated_bytes() - before)
        reader.read_all()
        del reader
    assert names.nbytes <= held[1] < held[0] * 1.05


def test_large_strings_are_not_copied():
    column = pa.array(["oak " * 250] * 4_000, pa.large_string())[1:]
    before = pa.total_allocated_bytes()
    reader = ssjoin_cl.join(column, batches=True)
    assert pa.total_allocated_bytes() - before < 1_000
    assert reader.read_next_batch()["right"][0].as_py() == 1
