"""Paths: text files as the command reads them, and folders of Parquet files that differ."""

import datetime as dt
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ssjoin_cl
from reference import rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

OBJECTS = [
    {"name": "Café Zoë", "meta": {"zip": "01"}, "n": 1},
    {"name": "elm", "meta": {"zip": "02"}, "n": "two"},
    {"name": "CAFE ZOE", "meta": {"zip": "01"}, "late": [1.5]},
]
TABLE = 'Zip;Name;Note\r\n01;Café Zoë\r\n02;elm;"a;""b""\r\nc"\r\n01;CAFE ZOE;x\r\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "name, content, keywords",
    [
        ("in.txt", "Café Zoë\r\n\r\nCAFE ZOE", {}),
        ("in.csv", "name\nCafé Zoë\nelm\nCAFE ZOE\n", {}),
        ("in.csv", TABLE, {"column": "name", "block": "zip"}),
        ("in.csv.gz", gzip.compress(TABLE.encode("utf-16")), {"column": ["name", 1]}),
        ("in", TABLE.encode("cp850"), {"column": "name", "encoding": "cp850"}),
        (
            "in.tsv",
            'n\tname\n1\t"Café Zoë\n2\telm\n3\tCAFE ZOE"\n',
            {"column": 2, "no_quotes": True},
        ),
        (
            "in.json",
            "1:oak\n2:elm\n3:oak",
            {"format": "csv", "delimiter": ":", "no_header": True, "column": 2},
        ),
        ("in.json", json.dumps(OBJECTS, indent=1), {"column": "name", "block": "meta.zip"}),
        ("in.jsonl", "\n".join(map(json.dumps, OBJECTS)), {"column": "name"}),
    ],
    ids=range(9),
)
def test_text_files(name, content, keywords):
    assert rows(ssjoin_cl.join(Path(saved(name, content)), **keywords)) == [(0, 2, 1.0)]
    assert ssjoin_cl.dedup(name, **keywords).num_rows == 2


def test_dedup_keeps_every_column():
    assert ssjoin_cl.dedup(saved("in.csv", TABLE), column="name").to_pydict() == {
        "Zip": ["01", "02"],
        "Name": ["Café Zoë", "elm"],
        "Note": ["", 'a;"b"\r\nc'],
    }
    assert ssjoin_cl.dedup(saved("in.json", json.dumps(OBJECTS)), column="name").to_pydict() == {
        "name": ["Café Zoë", "elm"],
        "meta": [{"zip": "01"}, {"zip": "02"}],
        "n": ["1", "two"],
        "late": [None, None],
    }
    bare = ssjoin_cl.dedup(saved("in.tsv", "a\toak\nb\toak"), column=2, no_header=True)
    assert bare.to_pydict() == {"1": ["a"], "2": ["oak"]}
    assert ssjoin_cl.dedup(saved("in.txt", "oak\nOak\n")).to_pydict() == {"text": ["oak"]}


@pytest.mark.parametrize("name", ["in.txt", "in.csv", "in.json"])
def test_an_empty_file(name):
    assert ssjoin_cl.dedup(saved(name, "")).num_rows == 0


def test_a_table_and_a_plain_list():
    table, plain = saved("in.csv", TABLE), saved("in.txt", "ash\nELM\n")
    found = ssjoin_cl.join(table, plain, column="name", id="zip", show="note")
    assert found.to_pylist() == [
        {"left": "02", "right": 1, "similarity": 1.0, "left_note": 'a;"b"\r\nc'}
    ]
    assert rows(ssjoin_cl.join(plain, pa.table({"t": ["elm"]}), column="t")) == [(1, 0, 1.0)]
    assert (
        ssjoin_cl.join(table, plain, column="name", unmatched=True)["Zip"].to_pylist() == ["01"] * 2
    )


def test_the_readers_messages_name_keywords():
    with pytest.raises(ValueError, match=r'in\.txt, line 1: .* add encoding="windows-1252"'):
        ssjoin_cl.join(saved("in.txt", b"caf\xe9\ncafe\n"))
    assert (
        ssjoin_cl.join(saved("u.txt", "café"), "in.txt", right_encoding="cp1252", count=True) == 2
    )
    with pytest.raises(ValueError, match=r"in\.csv, line 2: .* add no_quotes=True"):
        ssjoin_cl.join(saved("in.csv", 'name\n"oak\n'))
    with pytest.raises(ValueError, match="no column 'nom'; its columns are 'Zip', 'Name', 'Note'"):
        ssjoin_cl.join(saved("in.csv", TABLE), column="nom")
    for name, value in {"encoding": "klingon", "delimiter": "ab", "format": "xml"}.items():
        with pytest.raises(ValueError, match=f"{name}.*{value}"):
            ssjoin_cl.join("in.csv", **{name: value})


def test_parquet_is_known_by_content():
    pq.write_table(pa.table({"name": ["oak", "Oak"]}), "in.csv")
    assert rows(ssjoin_cl.join("in.csv")) == [(0, 1, 1.0)]


def test_parquet_shards_that_differ():
    day, noon = dt.date(2020, 3, 4), dt.datetime(2020, 3, 4, 12)
    shards = [
        {
            "name": ["oak", "Oak"],
            "note": [None, None],
            "n": [1, 2],
            "code": [1, 2],
            "at": [day] * 2,
        },
        {"late": ["MIT"], "name": ["elm"], "note": ["x"], "n": [0.5], "code": ["c"], "at": [noon]},
        {"name": pa.array(["ash"]).dictionary_encode()},
    ]
    Path("in").mkdir()
    for i, shard in enumerate(shards):
        pq.write_table(pa.table(shard), f"in/part-{i + 9}.parquet")
    assert ssjoin_cl.dedup("in", column="name").to_pydict() == {
        "name": ["oak", "elm", "ash"],
        "note": [None, "x", None],
        "n": [1, 0.5, None],
        "code": ["1", "c", None],
        "at": [dt.datetime(2020, 3, 4), noon, None],
        "late": [None, "MIT", None],
    }
    with pytest.warns(RuntimeWarning, match="'late' is missing"):
        assert rows(ssjoin_cl.join("in", ["mit"], column="late")) == [(2, 0, 1.0)]


def test_a_nested_field_that_the_first_shard_lacks():
    Path("in").mkdir()
    pq.write_table(pa.table({"name": ["oak"], "meta": [{"a": 1}], "tags": [[]]}), "in/0.parquet")
    pq.write_table(pa.table({"name": ["elm"], "meta": [{"b": 2}], "tags": [[3]]}), "in/1.parquet")
    kept = ssjoin_cl.dedup("in", column="name")
    assert kept["meta"].to_pylist() == [{"a": 1, "b": None}, {"a": None, "b": 2}]
    assert kept["tags"].to_pylist() == [[], [3]]


@pytest.mark.parametrize(
    "keys",
    [
        ["01234", "1234"],
        ["0x1F", "31"],
        [2020, 2021],
        [dt.date(2020, 3, 4), dt.date(2020, 3, 5)],
        [dt.datetime(2020, 3, 4), dt.datetime(2020, 3, 4, 0, 0, 1, 500)],
    ],
)
def test_the_keys_in_the_names_of_folders(keys):
    table = pa.table({"name": ["oak"] * 3, "key": [*keys, None], "n": [0, 1, 2]})
    pq.write_to_dataset(table, "in", partition_cols=["key"])
    found = ssjoin_cl.join("in", table, column="name", block="key", id="n")
    assert sorted(rows(found)) == [(0, 0, 1.0), (1, 1, 1.0)]
    kept = ssjoin_cl.dedup("in", column="name", block="key").sort_by("n")
    if not isinstance(keys[0], dt.date):
        assert kept["key"].to_pylist() == [*keys, None]
