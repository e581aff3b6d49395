"""ssjoin_cl.Index, against the joins that the other tests hold to the reference."""

import datetime
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import reference
import ssjoin_cl
from command import ssjoin
from ssjoin_cl import Index

NAMES = reference.names(300)
RECORDS = pd.DataFrame(
    {
        "code": range(1000, 1300),
        "name": NAMES,
        "town": [["Oslo", "Rome", "Riga"][i % 3] for i in range(300)],
        "born": [datetime.date(1990, 1, 1 + i % 28) for i in range(300)],
    }
)
QUERIES = pd.concat([RECORDS[5:40], RECORDS[:30].assign(name=reference.names(30, seed=3))])
STORED = {"column": "name", "id": "code", "show": ["town", "born"]}


@pytest.fixture(scope="module", params=["at once", "in steps", "saved"])
def index(request, tmp_path_factory):
    if request.param == "at once":
        return Index.build(RECORDS, **STORED)
    built = Index.build(RECORDS[:100], **STORED)
    built.add(RECORDS[100:100])
    built.add(RECORDS[100:])
    if request.param == "saved":
        built.save(path := tmp_path_factory.mktemp("index") / "names.ssjoin")
        built = Index.load(path)
    return built


@pytest.mark.parametrize(
    "question",
    [
        {"threshold": 0.5, "text": True, "show": ["born", "town"]},
        {"threshold": 0.4, "measure": "cosine", "top": 2, "all_left": True, "show": "born"},
        {"threshold": 0, "top": 3},
        {"threshold": 0.4, "one_to_one": True},
        {"threshold": 0.5, "count": True},
        {"threshold": 0.5, "histogram": True, "text": True},
        {"max_edits": 2, "require": [("town", "edits", 0)]},
        {"threshold": 0.3, "require": ["born:levenshtein:0.9"]},
    ],
)
def test_a_search_equals_a_fresh_join(index, question):
    assert len(index) == len(RECORDS)
    expected = ssjoin_cl.join(QUERIES, RECORDS, column="name", id="code", **question)
    assert expected
    assert index.search(QUERIES, id="code", **question) == expected


def test_dedup_keeps_what_is_new(index):
    new = ["Quill and Ink", NAMES[1], "quill and ink", "Zebra crossing", ""]
    assert index.search(new, unmatched=True) == new[:1] + new[2:]
    assert index.search(new, dedup=True) == ["Quill and Ink", "Zebra crossing", ""]
    assert index.search(new, dedup=True, count=True) == 3


def test_a_weighted_score_does_not_depend_on_the_batch(index):
    question = {"measure": "tfidf", "top": 2}
    queries = [f"{name} ltd" for name in NAMES[:20] if name]
    together = index.search(queries, threshold=0, **question).select(["right", "similarity"])
    apart = pa.concat_tables(index.search([each], threshold=0, **question) for each in queries)
    assert len(together) >= len(queries)
    assert apart.select(["right", "similarity"]) == together


def test_blocks_and_tokens_are_the_indexs():
    settings = {"column": "name", "block": "town", "tokens": "words", "multiset": True}
    expected = ssjoin_cl.join(QUERIES, RECORDS, threshold=0.3, **settings)
    index = Index.build(RECORDS, **settings)
    assert index.search(QUERIES, threshold=0.3) == expected
    renamed = QUERIES.rename(columns={"name": "who", "town": "where"})
    assert index.search(renamed, threshold=0.3, column="who", block="where") == expected


def test_token_sets_mean_the_same_in_every_call(tmp_path):
    index = Index.build([{"a", "b", "c"}, {"A"}])
    index.add([{"x y", "b", "c"}])
    index.save(tmp_path / "sets")
    found = Index.load(tmp_path / "sets").search([{"c", "x y", "b"}, {"a"}], threshold=0.5)
    assert found.to_pydict() == {"left": [0, 0], "right": [0, 2], "similarity": [0.5, 1.0]}
    with pytest.raises(TypeError, match="holds text, and the other token sets"):
        index.search(["a b c"])


def test_an_id_that_its_type_would_change_stays_text():
    index = Index.build(pa.table({"id": [7, None], "t": ["oak", "ash"]}), column="t", id="id")
    index.add(pa.table({"id": ["007"], "t": ["elm"]}))
    assert index.search(["oak", "ash"])["right"].to_pylist() == [7, None]
    assert index.search(["elm"])["right"].to_pylist() == ["007"]


def test_threads_search_while_another_adds():
    index = Index.build(NAMES)
    expected = index.search(NAMES[:20], text=True)

    def work(turn):
        if turn % 4 == 0:
            index.add([f"{turn}-{i}" for i in range(500)])
        return index.search(NAMES[:20], text=True)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == [expected] * 24
    assert len(index) == len(NAMES) + 3000


def people(*rows):
    return pa.table(list(zip(*rows, strict=True)), ["id", "name", "born"])


def test_records_are_replaced_removed_and_erased(tmp_path):
    index = Index.build(RECORDS, **STORED)
    index.save(path := tmp_path / "ix")
    changed = RECORDS[10:12].assign(name=["Quill and Ink", "Zebra crossing"])
    with pytest.raises(ValueError, match="holds the id '1010'; replace"):
        index.add(changed)
    index.add(changed, replace=True)
    with pytest.raises(ValueError, match="ids, record 1: the index does not hold the id '5'"):
        index.remove([1000, 5])
    assert index.remove([1011, 5], if_present=True) == 1
    assert index.remove(RECORDS[:3]) == 3
    live = pd.concat([RECORDS[3:10], RECORDS[12:], changed[:1]])
    expected = ssjoin_cl.join(QUERIES, live, column="name", id="code", threshold=0.5, text=True)
    index.compact()
    assert b"Quill" in path.read_bytes() and b"Zebra" not in path.read_bytes()
    for each in (index, Index.load(path)):
        assert each.search(QUERIES, id="code", threshold=0.5, text=True) == expected


@pytest.mark.parametrize("kind", ["frame", "csv", "parquet"])
def test_it_remembers_its_rules_and_its_batches(kind, tmp_path):
    first = people((1, "John Smith", 1970), (2, "Mary Jones", 1980))
    if kind != "frame":
        frame, first = first.to_pandas(), tmp_path / f"first.{kind}"
        getattr(frame, f"to_{kind}")(first, index=False)
    index = Index.build(first, column=2, id=1, require="3:edits:0", threshold=0.5)
    batch = people((3, "John Smith", 1999), (4, "Mary Joness", 1980)).select([2, 0, 1])
    assert index.search(batch, dedup=True, forget="require").num_rows == 0
    assert index.add(batch, dedup=True) == batch[:1]
    with pytest.raises(ValueError, match=r"already took the rows of data.*add replay"):
        index.add(batch, dedup=True)
    assert (index.add(batch, dedup=True, replay=True), len(index)) == (batch[:1], 3)


def test_transactions_take_turns_and_a_failed_one_leaves_nothing(tmp_path):
    Index.build(["oak tree"]).save(path := tmp_path / "ix")

    def day(number):
        index = Index.load(path)
        with index.transaction():
            return index.add(["elm wood", f"{number} " * 9], dedup=True)

    reader = Index.load(path)
    with ThreadPoolExecutor(3) as pool:
        assert sum(map(len, pool.map(day, range(6)))) == 7
    with pytest.raises(ZeroDivisionError), reader.transaction():
        reader.add(["ash"])
        print(1 / 0)
    assert len(reader) == 8
    day(7)
    reader.refresh()
    assert len(reader) == len(Index.load(path)) == 9


def test_a_failed_call_leaves_no_lock_on_a_file(tmp_path):
    Index.build(["oak tree"]).save(path := tmp_path / "ix")
    assert ssjoin_cl.dedup(["elm", "oak tree"], index=path, add_to_index=path) == ["elm"]
    with pytest.raises(ValueError, match="already took") as still_held:
        ssjoin_cl.dedup(["elm", "oak tree"], index=path, add_to_index=path)
    assert ssjoin_cl.dedup(["ash"], index=path, add_to_index=path) == ["ash"]
    assert still_held.traceback


def test_the_command_and_the_package_read_each_others_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Index.build(pa.table({"n": [5], "t": ["oak tree"]}), column="t", id="n").save("trees")
    Path("more.csv").write_text("n,t\n6,elm tree\n")
    ssjoin("more.csv --add-to-index trees")
    index = Index.load("trees")
    assert index.search(["Elm tree", "Oak tree"])["right"].to_pylist() == [6, 5]
    assert index.search("more.csv")["right"].to_pylist() == [6]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda i: i.search(["a"], qgram=2), ValueError, "qgram 2 contradicts the index"),
        (lambda i: i.search(QUERIES, block="town"), ValueError, "block contradicts"),
        (lambda i: i.search(["a"], show="age"), ValueError, "column 'age' to show"),
        (lambda i: i.search(QUERIES, require="name:edits:1"), ValueError, "column 'name'"),
        (lambda i: i.search(["a"], link=True, top=1), ValueError, "top cannot go with link"),
        (lambda i: i.search(["a"], dedup=True, top=1), ValueError, "dedup cannot go with top"),
        (lambda i: i.add(RECORDS[["name", "code", "town"]]), ValueError, "no column 'born'"),
        (lambda i: i.add(RECORDS, show="name"), ValueError, "show name contradicts"),
        (lambda i: i.save("no/such/folder"), OSError, "cannot write the index no/such"),
        (lambda i: Index.load(__file__), OSError, "not an index"),
        (lambda i: Index.build(["1", "x"], tokens="ints"), ValueError, "data, record 1"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, kind, message):
    index = Index.build(RECORDS, **STORED)
    with pytest.raises(kind, match=message):
        call(index)
    assert len(index) == len(RECORDS)
