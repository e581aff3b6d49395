"""Folders and patterns as inputs."""

import gzip
import warnings
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ssjoin_cl


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/sub").mkdir(parents=True)
    Path("in/part-2.jsonl").write_text('{"name": "oak", "n": 1, "m": {"a": 1}}\n{"name": "elm"}\n')
    Path("in/part-3.jsonl").touch()
    Path("in/part-10.jsonl.gz").write_bytes(
        gzip.compress(b'{"name": "ash", "n": [2], "m": {"b": 2}}')
    )
    Path("in/sub/a.csv").write_text("city,name\nLeeds,OAK\nYork,yew\n")
    Path("in/_SUCCESS").touch()
    Path("in/.part-2.jsonl.crc").write_text("oak")


def test_a_folder_is_one_input():
    assert ssjoin_cl.join(Path("in"), column="name", origin=True).to_pylist() == [
        {"left": 0, "right": 3, "similarity": 1}
        | {"left_file": "in/part-2.jsonl", "right_file": "in/sub/a.csv"}
        | {"left_row": 0, "right_row": 0}
    ]
    assert ssjoin_cl.dedup("in", column="name").to_pydict() == {
        "name": ["oak", "elm", "ash", "yew"],
        "n": ["1", None, "[2]", None],
        "m": [{"a": 1, "b": None}, None, {"a": None, "b": 2}, None],
        "city": [None, None, None, "York"],
    }


def test_a_pattern_on_either_side():
    pairs = ssjoin_cl.join(["ash"], "in/part-*", column="name", origin=True).to_pylist()
    assert [(p["right"], p["right_file"]) for p in pairs] == [(2, "in/part-10.jsonl.gz")]
    left = ssjoin_cl.join("in/part-*", "in/*/*.csv", column="name", unmatched=True)
    assert left["name"].to_pylist() == ["elm", "ash"]


def test_a_column_may_be_missing_in_some_shards_but_not_in_all():
    with pytest.warns(RuntimeWarning, match="'city' is missing.* 2 shards, first in in/part-2"):
        pairs = ssjoin_cl.join("in", column="name", id="city")
    assert pairs.to_pylist() == [{"left": None, "right": "Leeds", "similarity": 1}]
    with pytest.raises(ValueError, match=r"in has no column 'nom'; .*part-2.jsonl are 'name'"):
        ssjoin_cl.join("in", column="nom")


def test_errors_name_the_shard():
    Path("in/part-3.jsonl").write_text('{"name": "1"}\n{"name": "x"}\n')
    Path("in/part-1.jsonl").write_text('{"name": "1"}\n')
    with pytest.raises(ValueError, match=r"^in/part-3\.jsonl, record 1: "):
        ssjoin_cl.join("in/part-[13].jsonl", tokens="ints")
    Path("in/part-3.jsonl").write_text('{"name": "1"}\n{"name\n')
    with pytest.raises(ValueError, match=r"in/part-3\.jsonl, line 2: "):
        ssjoin_cl.join("in", column="name")
    Path("in/notes.txt").touch()
    with pytest.raises(ValueError, match=r"in/notes\.txt is not.*format="):
        ssjoin_cl.join("in", column="name")
    with pytest.raises(FileNotFoundError, match="nothing matches"):
        ssjoin_cl.join("in/*.tsv")
    with pytest.raises(ValueError, match="no input is a path"):
        ssjoin_cl.join(["oak"], origin=True)


def test_parquet_shards():
    Path("k=0/year=7").mkdir(parents=True)
    Path("k=0/README.md").touch()
    for number, names in ((10, ["elm", "OAK"]), (9, ["oak"])):
        pq.write_table(pa.table({"name": names}), f"k=0/year=7/{number}.parquet")
    for path in ("k=0", "k=0/*/*.parquet"):
        assert ssjoin_cl.dedup(path, column="name").to_pydict() == {
            "name": ["oak", "elm"],
            "year": [7, 7],
        }
    assert ssjoin_cl.clusters("k=0/year=7/*", origin=True).to_pydict() == {
        "record": [0, 1, 2],
        "cluster": [0, 1, 0],
        "file": [f"k=0/year=7/{number}.parquet" for number in (9, 10, 10)],
        "row": [0, 0, 1],
    }


def test_a_list_of_files_gets_a_warning():
    files = ["in/part-2.jsonl", "in/part-3.jsonl"]
    with pytest.warns(RuntimeWarning, match="data is a list of records") as said:
        assert ssjoin_cl.dedup(files) == files
    assert said[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert ssjoin_cl.join([*files, "oak\0"], count=True) == 0


def test_files_that_are_left_out_get_a_warning():
    Path("in/_late.jsonl").write_text('{"name": "oak"}')
    with pytest.warns(RuntimeWarning, match="left out 3 files: in/_SUCCESS, in/_late.jsonl"):
        assert ssjoin_cl.join("in", column="name", count=True) == 1


def test_no_rows_are_returned_unchecked():
    with pytest.raises(ValueError, match=r"part-2\.jsonl has no column 'city'"):
        ssjoin_cl.dedup("in", column=["name", "city"])
    with pytest.warns(RuntimeWarning, match="'city' is missing"):
        assert len(ssjoin_cl.dedup("in", column="city", allow_missing_columns=True)) == 5


def test_an_index_is_private_if_its_input_is_and_replaces_no_table():
    Path("in").chmod(0o700)
    index = ssjoin_cl.Index.build("in", column="name")
    index.save("index")
    ssjoin_cl.Index.load("index").save("copy")
    assert [Path(name).stat().st_mode & 0o777 for name in ("index", "copy")] == [0o600] * 2
    Path("page.html").touch(0o644)
    ssjoin_cl.Index.load("index").search(["oak"], report="page.html")
    assert Path("page.html").stat().st_mode & 0o777 == 0o600
    Path("index").chmod(0o644)
    (shared := ssjoin_cl.Index.load("index")).add("in")
    shared.save("index")
    assert Path("index").stat().st_mode & 0o777 == 0o600
    with pytest.raises(FileExistsError, match=r"not an index.*force=True"):
        index.save("in/sub/a.csv")
    index.save("in/sub/a.csv", force=True)
    assert len(ssjoin_cl.Index.load("in/sub/a.csv")) == 5
