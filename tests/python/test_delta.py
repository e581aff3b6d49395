"""Folders that keep deleted rows."""

import json
import struct
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import ssjoin_cl
from command import ssjoin

_Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table():
    rows = pa.table({"name": ["oak", "elm", "Oak", "ash"], "town": ["a b", "a b", "c/%", "c/%"]})
    write_deltalake("lake/trees", rows, partition_by=["town"])
    DeltaTable("lake/trees").delete("name = 'elm'")


@pytest.mark.parametrize("path", ["lake/trees", "lake", "lake/trees/*/*.parquet"])
def test_deleted_rows_stay_deleted(table, path):
    kept = ssjoin_cl.dedup(path, column="name", block="town").to_pydict()
    assert kept == {"name": ["oak", "Oak", "ash"], "town": ["a b", "c/%", "c/%"]}
    assert ssjoin(f"{path} --column name --show town") == "1\t2\t1.000000\ta b\tc/%\n"


def test_the_command_writes_the_current_shards(table):
    ssjoin("lake/trees --column name --dedup -o out/")
    assert sorted(pq.read_table("out")["name"].to_pylist()) == ["ash", "oak"]
    DeltaTable("lake/trees").delete()
    assert ssjoin("lake/trees --column name --count") == "0\n"


def test_older_files_may_lack_a_newer_column():
    write_deltalake("t", pa.table({"name": ["oak"]}))
    write_deltalake("t", pa.table({"name": ["oak"], "n": [1]}), mode="append", schema_mode="merge")
    assert len(ssjoin_cl.dedup("t", column="name", block="n")) == 2


def commit(*actions):
    Path(f"t/_delta_log/{1:020}.json").write_text("\n".join(map(json.dumps, actions)))


def first_action(kind):
    lines = Path(f"t/_delta_log/{0:020}.json").read_text().splitlines()
    return next(action[kind] for action in map(json.loads, lines) if kind in action)


def test_a_deletion_vector_is_obeyed():
    write_deltalake("t", pa.table({"name": ["oak", "elm", "ash", "yew"]}))
    # Delta's magic number, and one roaring bitmap that holds just row 1.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
    words = struct.unpack(">9I", bitmap + bytes(2))
    text = "".join(_Z85[word // 85**power % 85] for word in words for power in range(4, -1, -1))
    vector = {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": 34, "cardinality": 1}
    features = {f"{side}Features": ["deletionVectors"] for side in ("reader", "writer")}
    file = first_action("add")
    commit(
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features},
        {"remove": {"path": file["path"], "dataChange": True}},
        {"add": file | {"deletionVector": vector}},
    )
    assert ssjoin_cl.dedup("t").to_pydict() == {"name": ["oak", "ash", "yew"]}


def test_what_cannot_be_read_is_refused_by_name(table, monkeypatch):
    for mark, kind in (("metadata/v1.metadata.json", "Iceberg"), (".hoodie/table", "Hudi")):
        for path in (Path(kind, mark), Path(kind, "data/1.parquet")):
            path.parent.mkdir(parents=True)
            pq.write_table(pa.table({"name": ["oak"]}), path)
        with pytest.raises(ValueError, match=f"{kind} table, whose files also hold deleted rows"):
            ssjoin_cl.dedup(f"{kind}/data")
    next(Path("lake/trees/town=c%2F%25").iterdir()).unlink()
    with pytest.raises(ValueError, match=r"Delta table .* its folder lacks"):
        ssjoin_cl.dedup("lake/trees", column="name")
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(ValueError, match=r"is a Delta table.*ssjoin-cl\[delta\]"):
        ssjoin_cl.dedup("lake/trees", column="name")
