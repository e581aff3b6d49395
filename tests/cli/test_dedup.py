"""--dedup: which rows stay, and the list of those that go. tests/join has brute force."""

import csv
import json
import random
from pathlib import Path

import pytest

CHAIN = ("--tokens", "words", "-t", "0.8")
SHOPS = """\
id,name,updated,price,phone
a,Old Mill,2020-03-04,9.5,
b,old mill,2021-01-02 10:00,-3,555
c,OLD MILL,,10,NULL
d,Quay Cafe,2019-12-31,1e+1,556
e,quay cafe,2019-12-31,10.000000000000000001,
"""


def link(number):
    """At 0.8, it matches only its neighbours."""
    return " ".join(map(str, range(number, number + 9)))


def kept(ssjoin, *options):
    rows = ssjoin("shops.csv", "--column=name", "--dedup", *options).splitlines()
    return "".join(row[0] for row in rows[1:])


@pytest.fixture(autouse=True)
def shops(in_scratch_folder):
    Path("shops.csv").write_text(SHOPS)


@pytest.mark.parametrize("way", ["rising", "falling", "shuffled"])
@pytest.mark.parametrize("limits", [[], ["--max-memory=4M", "--max-device-memory=1M"]])
def test_a_row_goes_only_for_a_row_that_stays(ssjoin, way, limits):
    numbers = list(range(3000))[:: -1 if way == "falling" else 1]
    if way == "shuffled":
        random.Random(1).shuffle(numbers)
    Path("in").write_text("".join(link(n) + "\n" for n in numbers))
    rows, dropped = {}, []
    for row, n in enumerate(numbers, 1):
        if near := [rows[other] for other in (n - 1, n + 1) if other in rows]:
            dropped.append(f"{row}\t{min(near)}\t0.800000\n")
        else:
            rows[n] = row
    expected = "".join(link(n) + "\n" for n in rows)
    assert ssjoin("in", *CHAIN, *limits, "--dedup") == expected
    assert ssjoin("in", *CHAIN, *limits, "--dedup", "--dropped=gone") == expected
    assert Path("gone").read_text() == "".join(dropped)
    assert ssjoin("in", *CHAIN, "--dedup", "--count", "--dropped=gone") == f"{len(rows)}\n"


@pytest.mark.parametrize(
    ("preferences", "ids"),
    [
        ([], "ad"),
        (["updated"], "bd"),
        (["updated:lowest"], "ad"),
        (["price"], "ce"),
        (["price:highest"], "ce"),
        (["price:lowest"], "bd"),
        (["updated", "price"], "be"),
        (["id"], "ce"),
        (["fullest"], "bd"),
    ],
)
def test_a_row_can_be_preferred(ssjoin, preferences, ids):
    assert kept(ssjoin, *(f"--prefer={each}" for each in preferences)) == ids


@pytest.mark.parametrize(
    "values",
    [
        ["-1e+3", "-12.5", "-12.25", "-.5", "0", "1e-9", "0.5", "2", "007", "10", "2.5e1"],
        [
            "0001-01-01",
            "2020-02",
            "2020-03-01T00:30+01:00",
            "2020-02-29 23:45:00Z",
            "2020-02-29 23:45:00.5Z",
            "2020-02-29T23:45:00.55 UTC",
            "2020-03-01",
            "2020-02-29 19:00:01-05",
            "2020-03-01 05:31:00 +0530",
        ],
        ["09:59", "10:00:00", "10:00:00.000000001"],
        ["A-009", "A-010", "A-100"],
    ],
)
def test_values_are_preferred_by_what_they_mean(ssjoin, values):
    Path("in.csv").write_text(
        "name,v\n" + "".join(f"{link(i)},{v}\n" for i, v in list(enumerate(values))[::-1])
    )
    for way, first in (("lowest", 0), ("highest", len(values) - 1)):
        found = ssjoin("in.csv", "--column=name", *CHAIN, "--dedup", f"--prefer=v:{way}")
        assert {row.split(",")[1] for row in found.splitlines()[1:]} == set(values[first % 2 :: 2])


@pytest.mark.parametrize(
    "values",
    [
        ["04/03/2020"],
        ['"1,200"'],
        ["$5"],
        ["Mar 4 2020"],
        ["2020-03-04 10:00 PM"],
        ["7", "oak"],
        ["2020-03-04", "unknown"],
        ["2020-03-04", "10:30"],
        ["v9", "v10"],
        ["Mar-20", "Jan-21"],
    ],
)
def test_a_value_with_no_clear_order_is_named(ssjoin, values):
    Path("in.csv").write_text("name,v\noak,\n" + "".join(f"oak,{v}\n" for v in values))
    said = ssjoin.fails(1, "in.csv", "--column=name", "--dedup", "--prefer=v")
    named = values[-1].strip('"')
    assert f"in.csv, line {2 + len(values)}: --prefer cannot order '{named}'" in said


def test_the_dropped_rows_can_be_shown(ssjoin):
    shown = ("--id=id", "--show=phone", "--text", "--origin", "--prefer=fullest")
    assert kept(ssjoin, "--dropped=gone.csv", *shown) == "bd"
    first, *others = csv.DictReader(Path("gone.csv").read_text().splitlines())
    assert [(row["dropped"], row["kept"]) for row in others] == [("c", "b"), ("e", "d")]
    assert first == {
        "dropped": "a",
        "kept": "b",
        "similarity": "1.000000",
        "dropped_text": "Old Mill",
        "kept_text": "old mill",
        "dropped_phone": "",
        "kept_phone": "555",
        "dropped_file": "shops.csv",
        "dropped_row": "1",
        "kept_file": "shops.csv",
        "kept_row": "2",
    }


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([], [(2, 1, "input"), (3, 1, "input"), (4, 2, "index"), (5, 2, "index")]),
        (
            ["--id=id"],
            [("b", "a", "input"), ("c", "a", "input"), ("d", "y", "index"), ("e", "y", "index")],
        ),
    ],
)
def test_a_row_may_go_to_the_index(ssjoin, ids, expected):
    Path("seen.csv").write_text("id,name\nx,Elm Dairy\ny,Quay Cafe\n")
    ssjoin("seen.csv", "--column=name", *ids, "--save-index=ix")
    assert kept(ssjoin, "--index=ix", "--add-to-index=ix", "--dropped=gone.jsonl", "--text") == "a"
    rows = list(map(json.loads, Path("gone.jsonl").read_text().splitlines()))
    assert [(row["dropped"], row["kept"], row["kept_in"]) for row in rows] == expected
    assert [row["kept_text"] for row in rows] == ["Old Mill"] * 2 + ["Quay Cafe"] * 2
    assert "records\t3\n" in ssjoin("--index-info=ix")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--dropped shops.csv", "is also an input"),
        ("--dropped ./out -o out", "is also the output"),
        ("--dropped -", "standard output is also the output"),
        ("--dropped out/shops.csv -o out/", "is also the output"),
        ("--dropped ix --save-index ix", "is also the index"),
    ],
)
def test_the_list_overwrites_nothing(ssjoin, options, message):
    assert message in ssjoin.fails(2, "shops.csv", "--column=name", "--dedup", *options.split())
    assert [path.name for path in Path().iterdir()] == ["shops.csv"]


WORDS = ["NA", "\\N", "NULL", "null", "(null)", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "None"]
WORDS += ["#NULL!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#DIV/0!"]


def test_rows_with_a_missing_word_are_not_duplicates(ssjoin):
    table = "name,zone\n" + "".join(f'{word},1\n" {word} ",1\n' for word in WORDS)
    Path("in.csv").write_text(table + "oak,NA\noak,NA\n")
    join = ("in.csv", "--column=name", "--dedup")
    assert ssjoin(*join, "--save-index=ix") == table + "oak,NA\n"
    assert ssjoin(*join, "--index=ix") == table
    assert ssjoin(*join, "--block=zone") == table + "oak,NA\n"
    assert ssjoin(*join, "--require=zone:edits:0", "--count") == f"{2 * len(WORDS) + 2}\n"
    assert ssjoin("in.csv", "--column=name", "--id=zone", "--show=zone") == (
        "NA\tNA\t1.000000\tNA\tNA\n"
    )


def test_na_replaces_the_words(ssjoin):
    Path("in.csv").write_text("name,zone\nNA,-9\nNA,-9\n?,1\n-9,1\n-9,1\n")
    count = ("in.csv", "--column=name", "--count")
    assert [ssjoin(*count, *na) for na in ([], ["--na=-9"], ["--na="])] == ["1\n", "1\n", "2\n"]
    assert ssjoin(*count, "--na=-9", "--block=zone") == "0\n"


def test_plain_lines_have_no_missing_words(ssjoin):
    Path("in").write_text("NULL\r\nNULL\r\n")
    assert ssjoin("in", "--dedup") == "NULL\r\n"
    assert ssjoin("in", "--dedup", "--na=NULL") == "NULL\r\nNULL\r\n"


def test_clusters_have_sizes_and_the_largest_is_named(ssjoin):
    Path("in").write_text("".join(link(n) + "\n" for n in (50, 1, 3, 90, 2, 51)))
    run = ssjoin.run("in", *CHAIN, "--clusters", "--sizes", "--output-format=csv", "--stats")
    assert run.stdout == b"record,cluster,size\n1,1,2\n2,2,3\n3,2,3\n4,4,1\n5,2,3\n6,1,2\n"
    stats = json.loads(run.stderr)
    assert (stats["largest_cluster"], stats["largest_cluster_first"]) == (3, 2)
