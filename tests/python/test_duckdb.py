"""The SQL macros in real DuckDB, against the package's functions."""

import datetime as dt
import re
import threading
import time
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import reference
import ssjoin_cl
import ssjoin_cl.duckdb


def people(names, start):
    count = range(len(names))
    return pa.table(
        {
            "id": [Decimal(start + i) / 10 for i in count],
            "name": names,
            "town": [[None, "Ely", "ELY", "Łódź"][i % 4] for i in count],
            "born": [None if i % 7 == 0 else dt.date(1990, 1, 1 + i % 3) for i in count],
            "tags": [name.split() for name in names],
        }
    )


OURS = people(reference.names(120), 0)
THEIRS = people(reference.names(30, seed=2) + reference.names(120)[60:100], 500)
THEIRS = THEIRS.append_column("own", pa.array(range(70)))


def connect(*database, **options):
    connection = duckdb.connect(*database, config={"allow_unsigned_extensions": True}, **options)
    ssjoin_cl.duckdb.load(connection)
    return connection


@pytest.fixture
def sql():
    with connect() as connection:
        for name, rows in {"ours": OURS, "theirs": THEIRS}.items():
            connection.from_arrow(rows).create(name)
        yield connection


def ask(sql, statement):
    return sql.execute(statement).fetchall()


def as_rows(result):
    return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]


@pytest.mark.parametrize(
    "macro, tables, keywords",
    [
        ("pairs", 1, {}),
        ("pairs", 1, {"column": ["NAME", "3"], "threshold": 0.5, "text": True, "id": "id"}),
        ("pairs", 2, {"threshold": "2/3", "show": ["own", "born"], "all_left": True, "id": "ID"}),
        ("pairs", 2, {"max_edits": 3, "require": ["born:edits:0:or-missing"], "top": 2}),
        ("pairs", 2, {"column": "tags", "measure": "tfidf", "block": "town", "one_to_one": True}),
        ("link", 2, {"id": "id", "right_id": "own"}),
        ("link", 2, {"column": None, "id": "id", "show": "town", "all_left": True}),
        ("dedup", 1, {"column": None, "id": "id", "link": True}),
        ("clusters", 1, {"threshold": 0.5, "sizes": True, "id": "id", "show": "tags"}),
        ("dedup", 1, {"threshold": 0.5, "prefer": ["fullest", "born:lowest"]}),
        ("dedup", 1, {"threshold": 0.5, "dropped": True, "show": "town", "prefer": "id"}),
        ("unmatched", 2, {"keep": ["case"], "na": [], "device": [0], "portable": False}),
    ],
    ids=str,
)
def test_results_are_those_of_python(sql, macro, tables, keywords):
    keywords = {"column": "name"} | keywords
    flag = {} if macro == "pairs" else {macro: True}
    expected = ssjoin_cl.join(*[OURS, THEIRS][:tables], **flag, **keywords)
    expected = expected[1] if "dropped" in keywords else expected
    arguments = [*map(repr, ["ours", "theirs"][:tables])]
    arguments += [f'"{name}" := {value!r}' for name, value in keywords.items() if value is not None]
    found = sql.sql(f"FROM ssjoin.{macro}({', '.join(arguments)})")
    assert found.columns == expected.column_names
    assert as_rows(found) == expected.to_pylist() != []


@pytest.mark.parametrize(
    "kind, first, second, texts",
    [
        ("BOOLEAN", "true", "false", ["true", "false"]),
        ("TINYINT", -5, 5, None),
        ("UHUGEINT", 2**127, 2**127 + 1, None),
        ("HUGEINT", -(2**100), 2**100, None),
        ("DECIMAL(4, 1)", "-1.5", "1.5", None),
        ("DECIMAL(30, 2)", "-1.25", "1.25", None),
        ("FLOAT", 0.5, 2, None),
        ("DATE", "2020-03-04", "1969-12-31", None),
        ("TIME", "10:30:00.5", "10:30:01", None),
        ("TIMESTAMP_NS", "2020-03-04 00:00:00.000000001", "2020-03-04", None),
        ("TIMESTAMPTZ", "2020-03-04 10:00:00Z", "2020-03-04 11:00:00Z", None),
        ("UUID", uuid.UUID(int=1), uuid.UUID(int=2**128 - 2), None),
        ("BLOB", "a long run of bytes", "b", None),
        ("ENUM('y', 'x')", "x", "y", None),
        ("INT[2]", "[1, 2]", "[3, 4]", ["1 2", "3 4"]),
    ],
)
def test_a_typed_key_meets_its_text_and_an_id_keeps_its_type(sql, kind, first, second, texts):
    values = "(VALUES ('{}'), (NULL), ('{}')) v(k)"
    sql.execute(
        f"CREATE TABLE t AS SELECT 'oak' n, k::{kind} k FROM {values}".format(first, second)
    )
    sql.execute(
        f"CREATE TABLE u AS SELECT 'oak' n, k FROM {values}".format(*texts or (first, second))
    )
    call = "ssjoin.pairs('t', 'u', columns := 'n', block := 'k', id := 'k')"
    described = 'SELECT typeof("{0}"), "{0}"::VARCHAR FROM {1} WHERE "{0}" IS NOT NULL'
    assert ask(sql, described.format("left", call)) == ask(sql, described.format("k", "t"))
    assert ask(sql, f'SELECT "right" FROM {call}') == ask(sql, "SELECT k FROM u WHERE k NOT NULL")


@pytest.mark.parametrize(
    "value", ["INTERVAL 3 DAY", "'101'::BIT", "MAP {'a': [1]}", "union_value(a := 1)", "{'a': 1}"]
)
def test_any_type_can_be_shown_and_kept(sql, value):
    sql.execute(f"CREATE TABLE t AS SELECT 'oak' n, {value} x FROM range(2)")
    [(expected,)] = ask(sql, f"SELECT {value}")
    shown = """SELECT right_x FROM ssjoin.pairs('t', columns := 'n', "show" := 'x')"""
    assert ask(sql, shown) == [(expected,)]
    kept = "FROM ssjoin.dedup('t', columns := 'n', prefer := 'fullest')"
    assert ask(sql, kept) == [("oak", expected)]


def test_every_kind_of_input(sql):
    rows = "SELECT unnest(['oak', 'elm', 'Oak']) AS name"
    sql.execute(f"CREATE VIEW a AS {rows}; CREATE TEMP TABLE b AS {rows}")
    sql.register("c", pd.DataFrame({"name": ["oak", "elm", "Oak"]}, dtype=object))
    sql.register("d", pa.table({"name": ["oak", "elm", "Oak"]}).to_reader())
    sql.execute("CREATE SCHEMA s; CREATE TABLE s.e (name TEXT); INSERT INTO s.e VALUES ('oak')")
    sql.execute("BEGIN; INSERT INTO s.e VALUES ('elm'), ('Oak')")
    for name in ("a", "b", "c", "d", "s.e", "f"):
        assert ask(sql, f"WITH f AS ({rows}) FROM ssjoin.pairs('{name}')") == [(0, 2, 1.0)]


def test_empty_inputs(sql):
    sql.execute("CREATE TABLE none AS FROM ours LIMIT 0")
    for macro in ("pairs", "clusters", "dedup", "unmatched"):
        assert ask(sql, f"FROM ssjoin.{macro}('none', columns := 'name')") == []
    lone = "FROM ssjoin.pairs('ours', 'none', columns := 'name', all_left := true, id := 'id')"
    assert ask(sql, lone) == [(each, None, None) for each in OURS["id"].to_pylist()]


def test_rows_keep_their_order_across_threads(sql):
    sql.execute("CREATE TABLE t AS SELECT i, (i // 2)::TEXT AS s FROM range(400000) r(i)")
    kept = sql.sql("FROM ssjoin.dedup('t', columns := 's', tokens := 'ints')").fetchnumpy()["i"]
    assert list(kept) == list(range(0, 400000, 2))


def test_calls_combine_and_can_be_prepared(sql):
    both = """WITH clean AS (FROM ssjoin.dedup('ours', columns := 'name', threshold := $t))
        SELECT (SELECT count(*) FROM clean),
               (SELECT count(*) FROM ssjoin.pairs('clean', columns := 'name', threshold := $t))"""
    for threshold in (0.5, 0.9):
        kept = ssjoin_cl.dedup(OURS, column="name", threshold=threshold, count=True)
        assert sql.execute(both, {"t": threshold}).fetchall() == [(kept, 0)]
    sql.execute("PREPARE again AS SELECT count(*) FROM ssjoin.dedup('ours', columns := 'name')")
    assert ask(sql, "EXECUTE again") == ask(sql, "EXECUTE again")


@pytest.mark.parametrize("name", ["o'brien", 'a "b" c', '"; DROP TABLE ours; --', "x.y", "select"])
def test_names_stay_names(sql, name):
    quoted = '"{}"'.format(name.replace('"', '""'))
    sql.execute(f"CREATE TABLE {quoted} AS SELECT 'oak' AS {quoted}, 1 AS other FROM range(2)")
    call = 'FROM ssjoin.pairs($t, columns := $c, "show" := $c)'
    for table in {quoted, quoted if "." in name else name}:
        found = sql.execute(call, {"t": table, "c": name})
        assert [each[0] for each in found.description][3:] == [f"left_{name}", f"right_{name}"]
        assert found.fetchall() == [(0, 1, 1.0, "oak", "oak")]


def test_a_file_is_left_unchanged(tmp_path):
    path = tmp_path / "shops.duckdb"
    with duckdb.connect(path) as connection:
        connection.from_arrow(OURS).create("ours")
    before = path.read_bytes()
    for read_only in (True, False):
        with connect(path, read_only=read_only) as connection:
            ssjoin_cl.duckdb.load(connection)
            assert ask(connection.cursor(), "FROM ssjoin.pairs('ours', columns := 'name')")
        assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_an_index_stands_for_the_right_table(sql, tmp_path):
    ssjoin_cl.Index.build(THEIRS, column="name", id="own").save(path := tmp_path / "theirs")
    expected = ssjoin_cl.join(OURS, THEIRS, column="name", right_id="own").to_pylist()
    found = ask(sql, f"FROM ssjoin.pairs('ours', index := '{path}')")
    assert [row[:2] for row in found] == [(row["left"], str(row["right"])) for row in expected]


def test_paths_obey_the_settings_for_external_access(sql, tmp_path):
    (allowed := tmp_path / "it's allowed").mkdir()
    for folder in (tmp_path, allowed):
        ssjoin_cl.Index.build(THEIRS, column="name").save(folder / "theirs")
    search = "FROM ssjoin.pairs('ours', index := $${}$$, threshold := 0.2)".format
    join = "FROM ssjoin.dedup('ours', columns := ['name'], temp_dir := $${}$$)".format
    expected = [ask(sql, search(tmp_path / "theirs")), ask(sql, join(tmp_path))]
    sql.execute(f"SET allowed_directories = [$${allowed}$$]; SET enable_external_access = false")
    assert [ask(sql, search(allowed / "theirs")), ask(sql, join(allowed))] == expected
    assert ask(sql, "FROM ssjoin.dedup('ours', columns := ['name'])") == expected[1]
    forbidden = [tmp_path / "theirs", allowed / "../theirs", tmp_path / "missing", "theirs"]
    for statement in [*map(search, forbidden), join(tmp_path)]:
        with pytest.raises(duckdb.PermissionException):
            ask(sql, statement)


@pytest.mark.parametrize(
    "call, message",
    [
        ("pairs('ours')", "ours has several columns, so choose with column; its columns are 'id'"),
        ("pairs('ours', columns := 'nom')", "ours has no column 'nom'; its columns are 'id', 'na"),
        ("pairs('ours', columns := 'name', id := 'nom')", "ours has no column 'nom'"),
        ("pairs('ours', threshold := 80)", "at most 1, not 80"),
        ("pairs('ours', all_left := 'yes')", "all_left takes true or false"),
        ("pairs('ours', treshold := 1)", "treshold|does not support"),
        ("pairs('ours', columns := 'name', tokens := 'ints')", "ours, record 0: "),
        ("pairs('ours', columns := 'name', device := 99)", "99"),
        ("pairs('deep', columns := 'a.b', id := 'a.b')", "select a.b in a CTE"),
        ("pairs('nowhere')", "nowhere does not exist"),
        ("dedup('ours', top := 1)", "dedup cannot go with top"),
        ("clusters('ours', 'theirs')", "clusters takes one input, not two"),
    ],
)
def test_mistakes(sql, call, message):
    with pytest.raises(duckdb.Error, match=message):
        ask(sql, f"WITH deep AS (SELECT {{'b': 1}} AS a) FROM ssjoin.{call}")
    assert ask(sql, "FROM ssjoin.pairs('ours', columns := 'name')")


def test_warnings_go_to_standard_error(sql, capfd):
    call = "pairs('ours', 'theirs', columns := 'name', block := 'town', right_block := 'own')"
    assert ask(sql, f"FROM ssjoin.{call}") == []
    assert "ssjoin: warning: the two inputs share no block key" in capfd.readouterr().err


def test_an_interrupt_ends_the_join(sql):
    """Every pair matches, and `stats` has them all counted, which would take many minutes."""
    sql.execute("CREATE TABLE t AS SELECT i || ' a b c d e f g h i j' FROM range(2000000) r(i)")
    threading.Timer(3, sql.interrupt).start()
    with pytest.raises(duckdb.InterruptException):
        ask(sql, "FROM ssjoin.clusters('t', tokens := 'words', stats := true)")
    assert ask(sql, "FROM ssjoin.pairs('ours', columns := 'name')")
    used = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - used < 0.2


def test_a_connection_that_refuses_unsigned_extensions():
    with pytest.raises(ValueError, match="allow_unsigned_extensions"):
        ssjoin_cl.duckdb.load(duckdb.connect())


def test_the_manuals_examples():
    sql = connect()
    page = (Path(__file__).parents[2] / "docs/sql.md").read_text(encoding="utf-8")
    examples = re.findall(r"```sql\n(.*?);\n((?:-- [^\n]*\n)+)```", page, re.DOTALL)
    assert examples
    for statements, printed in examples:
        rows = ask(sql, statements)
        assert [f"-- {', '.join(map(str, row))}" for row in rows] == printed.splitlines()
