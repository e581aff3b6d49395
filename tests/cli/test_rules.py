"""--max-edits, the edit measures, --require and --block-any. tests/join has brute force."""

import json
from pathlib import Path

import pytest

PEOPLE = ("people.csv", "--column", "surname", "--id", "id")


@pytest.fixture(autouse=True)
def samples(in_scratch_folder):
    Path("names").write_text("Jon\nJan\njno\n\nx\nY\nJón.\n")
    Path("people.csv").write_text(
        "id,surname,given:name,born,zip\n"
        "a,Smith,Martha,19700102,100\n"
        "b,Smyth,Marhta,19700103,200\n"
        "c,Smith,Jo,19700102,100\n"
        "d,Smith,Martha,NA,\n"
    )


def test_max_edits_has_no_threshold_and_adds_a_column(ssjoin):
    assert ssjoin("names", "--max-edits", "1") == (
        "1\t2\t0.666667\t1\n1\t7\t1.000000\t0\n2\t7\t0.666667\t1\n5\t6\t0.000000\t1\n"
    )
    assert ssjoin("names", "--max-edits", "0", "--output-format=csv") == (
        "left,right,similarity,edits\n1,7,1.000000,0\n"
    )
    assert ssjoin("names", "--max-edits", "1", "-t", "0.5", "--count") == "3\n"
    assert ssjoin("names", "--max-edits", "0", "--keep", "accents", "--count") == "0\n"


def test_the_measures_differ_in_a_swap(ssjoin):
    Path("pair").write_text("jon\njno\n")
    found = [ssjoin("pair", "--measure", m, "-t", "0.1") for m in ("levenshtein", "osa", "indel")]
    assert found == ["1\t2\t0.333333\n", "1\t2\t0.666667\n", "1\t2\t0.666667\n"]


def test_each_rule_becomes_a_column(ssjoin):
    rules = ("--require", "born:edits:1", "--require", "given:name:jaro-winkler:0.9")
    assert ssjoin(*PEOPLE, "--max-edits=1", *rules, "--output-format=csv") == (
        "left,right,similarity,edits,born_edits,given:name_jaro_winkler\n"
        "a,b,0.800000,1,1,0.961111\n"
    )
    lone = ssjoin(*PEOPLE, *rules, "--all-left", "--output-format=jsonl").splitlines()[0]
    assert set(json.loads(lone).values()) == {"a", None}


def test_rules_apply_before_the_answer(ssjoin):
    best = (*PEOPLE, "--measure", "osa", "--top", "1", "-t", "0")
    assert ssjoin(*best).startswith("a\tc\t")
    assert ssjoin(*best, "--require", "given:name:osa:0.8", "--require", "born:edits:1") == (
        "a\tb\t0.800000\t0.833333\t1\nb\ta\t0.800000\t0.833333\t1\n"
    )


def test_a_missing_value_meets_no_rule(ssjoin):
    loose = (*PEOPLE, "--require", "born:edits:8", "--count")
    assert (ssjoin(*loose, "--na", ""), ssjoin(*loose)) == ("3\n", "1\n")


def test_a_rule_can_let_a_missing_value_pass(ssjoin):
    rules = ("--require", "zip:edits:0:or-missing", "--require", "given:name:jaccard:1")
    assert ssjoin(*PEOPLE, *rules) == "a\td\t1.000000\t\t1.000000\n"
    Path("other.csv").write_text("id,surname,given:name,zip\nx,Smith,Jo,999\ny,Smith,Jo,NULL\n")
    rule = ("--require", "zip:jaccard:1:or-missing", "--output-format=jsonl")
    for files in (("people.csv", "other.csv"), ("other.csv", "people.csv")):
        rows = map(json.loads, ssjoin(*files, *PEOPLE[1:], *rule).splitlines())
        found = {("".join(sorted(row["left"] + row["right"])), row["zip_jaccard"]) for row in rows}
        assert found == {("ay", None), ("cy", None), ("dx", None), ("dy", None)}


@pytest.mark.parametrize("fold", [[], ["--fold=names"]])
@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("19710402", "19710402.0", True),
        ("+1.50", "1.5", True),
        ("2.5e-3", ".0025", True),
        ("1.2E+3", "1200", True),
        ("-0.0", "0", True),
        ("-7", "\u22127.0", True),
        ("1", "-1", False),
        ("-5 C", "5 C", False),
        ("1.5", "15", False),
        ("007", "7", False),
        ("12e3", "12000", False),
    ],
)
def test_required_numbers_agree_as_keys_do(ssjoin, one, other, agree, fold):
    Path("in.csv").write_text(f"name,code\noak,{one}\noak,{other}\n")
    for rule in (["--require", "code:edits:0"], ["--block", "code"])[: 2 - bool(fold)]:
        assert ssjoin("in.csv", "--column=name", *rule, *fold, "--count") == f"{int(agree)}\n"


def test_the_right_input_may_name_the_column_otherwise(ssjoin):
    Path("other.csv").write_text("id,surname,dob\nz,Smith,19700109\n")
    both = ("people.csv", "other.csv", *PEOPLE[1:], "--require", "born:edits:1")
    assert "no column 'born'" in ssjoin.fails(2, *both)
    assert ssjoin(*both, "--right-require", "dob") == "a\tz\t1.000000\t1\nc\tz\t1.000000\t1\n"


def test_any_key_finds_each_pair_once(ssjoin):
    keys = (*PEOPLE, "--max-edits=1", "--block", "born", "--block", "zip", "--block", "given:name")
    assert ssjoin(*keys) == ""
    assert ssjoin(*keys, "--block-any") == "a\tc\t1.000000\t0\na\td\t1.000000\t0\n"


def test_a_text_that_is_too_long_is_named(ssjoin):
    Path("long").write_text("a\n" + "b" * 20001 + "\n")
    assert "long, line 2: the text has over 20,000" in ssjoin.fails(1, "long", "--max-edits=1")


@pytest.mark.parametrize(
    "options, message",
    [
        (["--max-edits=-1"], "a whole number from 0"),
        (["--max-edits=1", "--measure=dice"], "needs the measure levenshtein, osa or indel"),
        (["--measure=osa", "--tokens=words"], "compare characters"),
        (["--require=born"], "give COL:MEASURE:T"),
        (["--require=:edits:1"], "give COL:MEASURE:T"),
        (["--require=born:tfidf:0.5"], "edits or jaro-winkler as its measure"),
        (["--require=born:edits:0.5"], "requirement 1: the most edits must be a whole number"),
        (["--require=born:osa:2"], "requirement 1: the threshold must be above 0 and at most 1"),
        (["--require=born:edits:1"] * 17, "16 times"),
        (["--block-any"], "needs --block"),
    ],
)
def test_what_is_refused(ssjoin, options, message):
    assert message in ssjoin.fails(2, *PEOPLE, *options)


@pytest.mark.parametrize("rule", ["--require sum:edits:0", "--block sum"])
def test_a_refund_is_not_its_payment(ssjoin, rule):
    Path("in.csv").write_text("name,sum\noak,$1000\noak,-$1000\noak,-€5\noak,€5\noak,-$1000\n")
    assert ssjoin("in.csv", "--column", "name", *rule.split()).split()[:2] == ["2", "5"]
    assert ssjoin("in.csv", "--column", "name", *rule.split(), "--count") == "1\n"
