"""Typed values as block keys and as compared text: equal ones meet, and unequal ones never do."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import ssjoin_cl
from reference import rows

DAYS = ["2020-03-04", "2020-03-05", "1969-12-31"]
MOMENTS = pd.to_datetime(
    ["2020-03-04 00:00:00.0", "2020-03-04 00:00:00.5", "2020-03-04 10:00:00.0"]
)
FINE = pd.to_datetime(["2020-03-04 00:00:00.000000001", "2020-03-04 00:00:00.000000010"])
IDS = [uuid.UUID(int=1), uuid.UUID(int=2), uuid.UUID(int=2**128 - 1)]
DIGESTS = [b"\xff\x01", b"\xff\x02", b"\x00\x01", b"\x00\x02", b"\x01A", b"\x02a", b"\x1e\x10"]
SPANS = [dt.timedelta(seconds=s) for s in (0, 5, 0.5, 0.005, 5000)]


def objects(values):
    return pd.Series(values, dtype=object)


# Each list holds spellings of the same distinct values, in the same order.
SAME = {
    "days": [
        DAYS,
        [f"{day} 00:00:00.000" for day in DAYS],
        *(pd.to_datetime(DAYS).as_unit(unit) for unit in ("s", "ms", "us", "ns")),
        pd.Series(pd.to_datetime(DAYS), dtype="category"),
        pa.array(DAYS).cast(pa.date32()),
        pa.array(DAYS).cast(pa.date32()).cast(pa.date64()),
        pl.Series(DAYS).str.to_date(),
        objects([dt.date(2020, 3, 4), dt.datetime(2020, 3, 5), "1969-12-31"]),
        objects([np.datetime64(day) for day in DAYS]),
    ],
    "moments": [
        *(MOMENTS.as_unit(unit) for unit in ("ms", "ns")),
        objects([dt.date(2020, 3, 4), *MOMENTS[1:].to_pydatetime()]),
    ],
    "nanoseconds": [FINE, objects(list(FINE))],
    "instants": [
        MOMENTS.tz_localize("UTC").as_unit("ms"),
        MOMENTS.tz_localize("UTC").tz_convert("Asia/Kolkata").as_unit("ns"),
        objects(list(MOMENTS.tz_localize("UTC").tz_convert("America/Lima").to_pydatetime())),
    ],
    "times": [pa.array(MOMENTS.time, kind) for kind in (pa.time32("ms"), pa.time64("ns"))],
    "durations": [pa.array(SPANS, pa.duration(unit)) for unit in ("ms", "ns")],
    "numbers": [
        [7, 70, 0, 700],
        [7.0, 70.0, -0.0, 700.0],
        pa.array([7, 70, 0, 700], pa.decimal128(20, 9)),
        objects([Decimal("7.00"), 70.0, 0, "700"]),
        pd.Series([7.0, 70, 0, 700], dtype="category"),
        np.array([7, 70, 0, 700], np.float16),
    ],
    "fractions": [[0.5, 0.05, 10.25], np.float32([0.5, 0.05, 10.25]), ["0.5", "0.05", "10.25"]],
    "infinities": [[np.inf, -np.inf], np.float32([np.inf, -np.inf])],
    "long integers": [
        objects([2**64, 2**64 + 1, 2**60 + 1]),
        pa.array([2**64, 2**64 + 1, 2**60 + 1], pa.decimal128(30, 2)),
        [str(2**64), str(2**64 + 1), str(2**60 + 1)],
    ],
    "uuids": [
        objects(IDS),
        [str(each).upper() for each in IDS],
        pa.array([each.bytes for each in IDS], pa.uuid()),
        pa.array([each.bytes for each in IDS], pa.binary(16)),
        pl.Series(IDS, dtype=pl.Object),
    ],
    "wide integers": [
        [str(2**100), str(2**100 + 1), "-5"],
        pl.Series([2**100, 2**100 + 1, -5], dtype=pl.Int128),
    ],
    "runs": [[7, 8], pc.run_end_encode(pa.array([7, 8]))],
    "periods": [
        ["2020-03", "2020-04"],
        pd.Series(pd.period_range("2020-03", periods=2, freq="M")),
        objects(list(pd.period_range("2020-03", periods=2, freq="M"))),
    ],
    "bins": [
        ["(-10, -5]", "(-5, 5]", "(5, 10]"],
        pd.cut([-7, 0, 7], [-10, -5, 5, 10]),
        pd.IntervalIndex.from_breaks([-10, -5, 5, 10]),
    ],
    "digests": [DIGESTS, pa.array(DIGESTS, pa.binary(2)), pa.array(DIGESTS, pa.binary_view())],
    "bytes that are text": [["Köln", "Oslo"], ["KÖLN".encode(), b"oslo"]],
}


def keyed(keys):
    name = ["oak"] * len(keys)
    if isinstance(keys, pa.Array):
        return pa.table({"name": name, "key": keys})
    return (pl if isinstance(keys, pl.Series) else pd).DataFrame({"name": name, "key": keys})


@pytest.mark.parametrize("kind", SAME)
def test_block_keys(kind):
    first, *others = SAME[kind]
    for keys in others:
        found = ssjoin_cl.join(keyed(first), keyed(keys), column="name", block="key")
        assert rows(found) == [(i, i, 1.0) for i in range(len(first))], keys


def test_a_time_with_a_zone_is_not_one_without():
    keys = objects([dt.datetime(2020, 3, 4), dt.datetime(2020, 3, 4, tzinfo=dt.timezone.utc)] * 2)
    found = ssjoin_cl.join(keyed(keys), column="name", block="key")
    assert rows(found) == [(0, 2, 1.0), (1, 3, 1.0)]


def test_the_librarys_warning_about_keys_reaches_the_caller():
    ours, theirs = keyed(pd.to_datetime(DAYS[:1])), keyed(["4 March"])
    with pytest.warns(RuntimeWarning, match="(?i)2020.*March|March.*2020") as said:
        assert ssjoin_cl.join(ours, theirs, column="name", block="key").num_rows == 0
    assert [each.filename for each in said] == [__file__]


def texts(column):
    found = ssjoin_cl.join(column, column, threshold=1, top=1, text=True)
    return found["left_text"].to_pylist()


def test_a_compared_date_has_no_midnight():
    expected = ["2020-03-04", "2020-03-04 00:00:00.5", "2020-03-04 10:00:00"]
    assert texts(MOMENTS.as_unit("ns")) == texts(MOMENTS.as_unit("ms")) == expected
    assert texts(pd.to_datetime(DAYS).tz_localize("Europe/Oslo"))[0] == "2020-03-03 23:00:00Z"
    assert texts(np.array(DAYS, "M8[h]")) == DAYS


def test_a_column_that_mixes_kinds():
    mixed = ["Winter", 1984, None, 2.5, dt.datetime(2020, 3, 4), True, np.nan, 7.0, pd.NA, 2**70]
    expected = ["Winter", "1984", "2.5", "2020-03-04", "true", "7", str(2**70)]
    assert texts(mixed) == texts(objects(mixed)) == expected
    assert texts(pd.Series(["Winter", 1984], dtype="category")) == expected[:2]
    frame = pd.DataFrame({"name": ["1984", 1984, "oak"], "code": ["a", 2, None]})
    assert rows(ssjoin_cl.join(frame, column="name", id="code")) == [("a", "2", 1.0)]
    pd.testing.assert_frame_equal(ssjoin_cl.dedup(frame, column="name"), frame.iloc[[0, 2]])


def test_views_and_categories_through_the_arrow_stream():
    frame = pl.DataFrame(
        {
            "name": pl.Series(["oak", "Oak", "elm"], dtype=pl.Categorical),
            "zone": pl.Series(["n", "n", None], dtype=pl.Enum(["s", "n"])),
            "bytes": [b"a", b"b", b"c"],
            "tags": [["a"], ["a"], None],
            "kinds": pl.Series([["a"], ["a"], ["b"]], dtype=pl.List(pl.Categorical)),
            "pair": pl.Series([["a"], ["b"], ["c"]], dtype=pl.Array(pl.String, 1)),
            "deep": [{"x": [b"1"], "y": str(i)} for i in range(3)],
        }
    )
    views = pa.map_(pa.string_view(), pa.binary_view())
    table = pa.table(frame).append_column("map", pa.array([[("k", b"v")]] * 3, views))
    given = table.to_pylist()
    kept = ssjoin_cl.dedup(table, column="name", block="zone")
    assert (kept.schema, kept.to_pylist()) == (table.schema, [given[0], given[2]])
    for column in ("tags", "kinds"):
        assert rows(ssjoin_cl.join(table, column=column)) == [(0, 1, 1.0)]
    [pair] = ssjoin_cl.join(table, column="name", id="name", show="deep").to_pylist()
    assert (pair["right"], pair["right_deep"]) == ("Oak", given[1]["deep"])


def test_words_for_missing_values():
    frame = pd.DataFrame({"name": ["NA", "oak", " NA", "oak", "\\N"], "zone": [1, -9, 1, -9, 1]})
    assert list(ssjoin_cl.dedup(frame, column="name").index) == [0, 1, 2, 4]
    assert list(ssjoin_cl.dedup(frame["name"]).index) == [0, 1, 2, 4]
    assert ssjoin_cl.dedup(list(frame["name"])) == ["NA", "oak", "\\N"]
    assert list(ssjoin_cl.dedup(frame, column="name", na="oak").index) == [0, 1, 3, 4]
    assert list(ssjoin_cl.dedup(frame, column="name", na=[]).index) == [0, 1, 4]
    assert ssjoin_cl.join(frame, column="name", block="zone", na=["NA", -9], count=True) == 0


def test_a_name_with_decomposed_accents():
    frame = pd.DataFrame({"Socie\u0301te\u0301": ["oak", "Oak"], "n": [1, 2]})
    found = ssjoin_cl.join(frame, column="Société", show="Société")
    assert found["right_Société"].to_pylist() == ["Oak"]


def test_the_rows_that_one_to_one_leaves_over():
    left, both = ["oak", "elm", "Oak", "", "OAK"], {"one_to_one": True, "unmatched": True}
    assert ssjoin_cl.join(left, ["oak", "oak", "ash"], **both) == ["elm", "", "OAK"]
    assert ssjoin_cl.join(left, **both) == ["elm", "", "OAK"]
    assert ssjoin_cl.join(left, ["oak"], count=True, **both) == 4
    assert ssjoin_cl.join(left, [], **both) == left
    assert ssjoin_cl.join([], left, **both) == []
