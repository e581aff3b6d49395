"""Parquet in the command as pip installs it."""

import datetime
import os
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from command import ssjoin

TABLE = pa.table(
    {
        "Name": ["oak", "elm", None, "OAK", "ash", "Elm", "yew"],
        "id": range(2**62, 2**62 + 7),
        "meta": [{"year": 2000.0 + i % 3} for i in range(7)],
        "ids": [[1, 2], [3], None, [], [2, None, 1], [4], [5]],
        "kind": pa.array(list("ababcab")).dictionary_encode(),
    },
    metadata={"made by": "a test"},
)
KEPT = [0, 1, 2, 4, 6]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, table, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path, **options)


def test_columns_are_named_as_in_any_table():
    write("in", TABLE, row_group_size=2)
    Path("pyarrow.py").write_text("raise SystemExit('a file of the user was run')")
    assert ssjoin("in --column name --block meta.year --id 2 --show kind --origin") == (
        f"{2**62}\t{2**62 + 3}\t1.000000\ta\tb\tin\t1\tin\t4\n"
    )
    assert ssjoin("in --column ids --tokens ints") == "1\t5\t1.000000\n"
    assert "its columns are 'Name', 'id', 'meta'" in ssjoin("in --column nom", 2)


def test_a_left_join_has_nulls():
    write("in.parquet", TABLE)
    Path("list").write_text("elm\n")
    ssjoin("in.parquet list --column name --link --all-left --text -o out.parquet")
    lone, linked, *_ = pq.read_table("out.parquet").to_pylist()
    nulls = dict.fromkeys(["right", "similarity", "confidence", "right_text"])
    assert lone == {"left": 1, "left_text": "oak"} | nulls
    assert (linked["right"], type(linked["confidence"])) == (1, float)


def test_dedup_keeps_columns_row_groups_and_compression():
    write("in.parquet", TABLE, row_group_size=3, compression="zstd")
    ssjoin("in.parquet --column name --dedup -o out.parquet")
    out = pq.ParquetFile("out.parquet")
    assert out.read().to_pylist() == TABLE.take(KEPT).to_pylist()
    assert out.schema_arrow.equals(pq.read_schema("in.parquet"), check_metadata=True)
    groups = [out.metadata.row_group(i) for i in range(out.num_row_groups)]
    assert [(g.num_rows, g.column(0).compression) for g in groups] == [
        (n, "ZSTD") for n in (3, 1, 1)
    ]


def test_shards_that_differ():
    far = pa.array([datetime.datetime(9999, 12, 31)] * 2, pa.timestamp("us"))
    shards = {
        "year=2020/part-2.parquet": pa.table({"name": ["oak", "elm", "oak"], "n": [1, 2, 3]}),
        "year=2020/part-10.parquet": pa.table({"until": far, "name": ["elm", "ash"]}),
        "year=2021/a.parquet": pa.table({"name": pa.array([], pa.string())}),
        "year=2021/b.parquet": pa.table({"name": ["oak"], "n": [0.5]}),
    }
    for name, table in shards.items():
        write(f"in/{name}", table, use_deprecated_int96_timestamps=True, compression="none")
    Path("in/_SUCCESS").touch()
    ssjoin("in --column name --dedup -o out/")
    for (name, table), rows in zip(shards.items(), [(0, 2), (1, 1), (0, 0), (0, 0)], strict=True):
        kept = pq.ParquetFile(f"out/{name}", coerce_int96_timestamp_unit="us").read()
        assert kept == table.slice(*rows)
    ssjoin("in --column name --block year --dedup -o all.parquet")
    assert pq.read_table("all.parquet").to_pydict() == {
        "name": ["oak", "elm", "ash", "oak"],
        "n": [1, 2, None, 0.5],
        "year": ["2020", "2020", "2020", "2021"],
        "until": [None, None, far[0].as_py(), None],
    }


def test_a_shard_that_lacks_the_column_keeps_its_rows():
    write("in/1.parquet", pa.table({"name": ["oak", "oak"]}))
    write("in/2.parquet", pa.table({"n": [1, 1]}))
    Path("in/3.parquet").touch()
    assert "in/2.parquet has no column 'name'" in ssjoin("in --column name --dedup --count", 1)
    ssjoin("in --column name --dedup --allow-missing-columns -o out.parquet")
    assert pq.read_table("out.parquet")["n"].to_pylist() == [None, 1, 1]


def described(path):
    return duckdb.sql(f"SELECT COLUMNS(*)::VARCHAR, typeof(COLUMNS(*)) FROM '{path}'").fetchall()


def test_dedup_keeps_the_types_that_arrow_lacks():
    values = """INTERVAL 3 DAY, TIMETZ '10:00:00+00', TIME '10:00:00', [INTERVAL 1 MONTH],
        MAP {1: {'a': INTERVAL 1 DAY}}, {'a': 1}::VARIANT, 'POINT(1 2)'::GEOMETRY, uuid(),
        '[1]'::JSON, 1.5::DECIMAL(4, 1), 1 AS __filename"""
    Path("in").mkdir()
    duckdb.sql(f"COPY (SELECT unnest(['oak', 'Oak']) AS name, {values}) TO 'in/1.parquet'")
    ssjoin("in --column name --block __filename --dedup -o out.parquet")
    assert described("out.parquet") == described("in/1.parquet")[:1]
    duckdb.sql("COPY (SELECT 'oak' AS name, TIME '10:00:00' AS opens) TO 'in/1.parquet'")
    duckdb.sql("COPY (SELECT 'elm' AS name, TIMETZ '10:00:00+00' AS opens) TO 'in/2.parquet'")
    assert "TIME of the column 'opens'" in ssjoin("in --column name --dedup -o out.parquet", 1)
    ssjoin("in --column name --dedup -o out/")
    assert described("out/2.parquet") == described("in/2.parquet")


@pytest.mark.parametrize(
    "index",
    [pd.RangeIndex(500, 503, name="id"), pd.RangeIndex(9, 0, -3), pd.RangeIndex(3, name="name")],
)
def test_dedup_keeps_the_index_of_pandas(index):
    frame = pd.DataFrame({"name": ["oak", "Oak", "elm"]}, index=index)
    frame.to_parquet("in.parquet", row_group_size=2)
    ssjoin("in.parquet --dedup -o out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame.iloc[[0, 2]])
    if index.name == "id":
        assert ssjoin("in.parquet --column name --id id") == "500\t501\t1.000000\n"


def test_hadoops_lz4_becomes_the_plain_one():
    write("in.parquet", pa.table({"name": ["oak", "Oak"]}), compression="lz4")
    # The two differ in the footer's codec, 7 or 5, and Arrow reads either framing as Hadoop's.
    codec = b"name\x15\x0e"
    assert Path("in.parquet").read_bytes().count(codec) == 1
    Path("in.parquet").write_bytes(Path("in.parquet").read_bytes().replace(codec, b"name\x15\x0a"))
    ssjoin("in.parquet --dedup -o out.parquet")
    assert pq.read_table("out.parquet").to_pydict() == {"name": ["oak"]}


def test_a_path_leads_through_lists():
    chats = [[{"text": "old"}, {"text": None}, {"text": "oak"}], None, [{"text": "old oak"}]]
    write("in.parquet", pa.table({"messages": chats}))
    assert (
        ssjoin("in.parquet --column messages.text --text") == "1\t3\t1.000000\told oak\told oak\n"
    )


def test_text_and_parquet_shards_in_one_folder():
    write("in/1.parquet", pa.table({"name": ["oak"]}))
    Path("in/2.csv").write_text("n,name\n1,Oak\n2,elm\n")
    ssjoin("in --column name --dedup -o out/")
    assert Path("out/2.csv").read_text() == "n,name\n2,elm\n"
    assert "cannot go into one file" in ssjoin("in --column name --dedup -o out.parquet", 2)


def test_reports():
    Path("in.csv").write_text('id,name\n007,"oak\n""é"""\n2020-01-01,oak e\n')
    ssjoin("in.csv --column name --id id --text --origin --tokens words -o pairs.parquet")
    assert list(pq.read_table("pairs.parquet").to_pylist()[0].values()) == [
        *("007", "2020-01-01", 1.0, 'oak\n"é"', "oak e", "in.csv", 1, "in.csv", 2)
    ]
    ssjoin("in.csv --column name --histogram -o bands.parquet")
    assert sum(pq.read_table("bands.parquet")["pairs"].to_pylist()) == 1
    ssjoin("in.csv --column id -o none.parquet")
    empty = pq.read_table("none.parquet")
    assert (len(empty), empty.schema.types) == (0, [pa.int64(), pa.int64(), pa.float64()])


def test_a_long_report_has_several_row_groups():
    ssjoin("- -o pairs.parquet", input=b"oak\n" * 1500)
    pairs = pq.ParquetFile("pairs.parquet")
    assert pairs.num_row_groups > 1
    assert pairs.read()["right"].to_pylist() == [r for i in range(2, 1501) for r in range(i, 1501)]


def test_errors_name_the_place_and_lose_nothing():
    write("in.parquet", TABLE)
    write("bad/1.parquet", pa.table({"t": ["1"]}))
    write("bad/2.parquet", pa.table({"t": [b"1", b"\xff"]}), row_group_size=1)
    write("ints/1.parquet", pa.table({"t": ["1", "2", "x"]}))
    Path("cut.parquet").write_bytes(Path("in.parquet").read_bytes()[:-9])
    Path("in.txt").write_text("oak\n")
    Path("old.parquet").write_text("old")
    os.symlink("/dev/full", "full.parquet")
    for line, (status, said) in {
        "bad -o old.parquet": (1, "bad/2.parquet, row 2: the bytes of column 't' are not UTF-8"),
        "ints --tokens ints -o old.parquet": (1, "ints/1.parquet, row 3: "),
        "cut.parquet": (1, "cannot read cut.parquet as Parquet"),
        "in.parquet --column name --dedup -o out.csv": (2, "stay Parquet"),
        "in.txt --dedup -o old.parquet": (2, "stay text"),
        "in.parquet --column name --dedup -o full.parquet": (1, "No space left"),
        "in.txt -o full.parquet": (1, "No space left"),
    }.items():
        assert said in ssjoin(line, status)
    assert "not a pipe" in ssjoin("-", 1, input=Path("in.parquet").read_bytes())
    assert Path("old.parquet").read_text() == "old"
