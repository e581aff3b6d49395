"""--link, --all-left, --fold, and --top with no threshold. tests/python has brute force."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

TABLES = ("ours.csv", "theirs.csv", "--column", "name")
LINK = (*TABLES, "--link", "--quiet")


@pytest.fixture(autouse=True)
def samples(in_scratch_folder):
    Path("ours.csv").write_text(
        "id,name,town\n"
        "a,I.B.M. Corp,Ely\n"
        "b,Quill Ltd,Ely\n"
        "c,Łódź Textiles,Rye\n"
        "d,,Rye\n"
        "e,Lodz Textile,Ely\n"
    )
    Path("theirs.csv").write_text(
        "id,name,town\nx,Lodz textiles,Rye\ny,=Acme Ltd,Ely\nz,IBM Corp.,Ely\nw,Brown Ltd,Ely\n"
    )


def cells(output):
    return [line.split("\t") for line in output.splitlines()]


def linked(ssjoin, *options):
    return [left + right for left, right, *_ in cells(ssjoin(*LINK, "--id", "id", *options))]


def test_link_combines_with_other_options(ssjoin):
    assert linked(ssjoin) == ["az", "cx", "ex"]
    assert [pair[0] for pair in linked(ssjoin, "-t", "0")] == [*"abce"]
    assert linked(ssjoin, "--one-to-one") == linked(ssjoin, "--block", "town") == ["az", "cx"]
    assert linked(ssjoin, "--all-left") == ["az", "b", "cx", "d", "ex"]
    assert ssjoin(*LINK, "--count") == "3\n"
    assert ssjoin(*LINK, "--unmatched") == "id,name,town\nb,Quill Ltd,Ely\nd,,Rye\n"
    assert ssjoin(*LINK, "--unmatched", "--one-to-one", "--count") == "3\n"


def test_the_confidence_follows_the_similarity(ssjoin):
    header, *rows = csv.reader(io.StringIO(ssjoin(*LINK, "--show=town", "--output-format=csv")))
    assert header == ["left", "right", "similarity", "confidence", "left_town", "right_town"]
    assert [row[:4] for row in rows] == cells(ssjoin(*LINK))
    assert all(re.fullmatch(r"0\.\d{6}|1\.0{6}", row[3]) for row in rows)


def test_the_chosen_cut_is_reported_and_repeats_the_run(ssjoin):
    result = ssjoin.run(*TABLES, "--link", "--stats")
    notice, stats = result.stderr.decode().splitlines()
    cut = re.fullmatch(r"ssjoin-cl: chose a cut of ([\d.]{8}) .*", notice)[1]
    assert (json.loads(stats)["cut"], json.loads(stats)["pairs"]) == (float(cut), None)
    assert ssjoin(*TABLES, "--link", "-t", cut) == result.stdout.decode() == ssjoin(*LINK)


def test_the_histogram_of_links_marks_the_cut(ssjoin):
    result = ssjoin.run(*LINK, "--histogram", "--stats")
    drawn, cut = result.stdout.decode(), json.loads(result.stderr)["cut"]
    assert drawn.startswith("confidence ") and "Quill Ltd" in drawn and "IBM Corp." in drawn
    [(low, high)] = re.findall(rf"(?m)^([\d.]+) - ([\d.]+) .* <- cut at {cut:.6f}$", drawn)
    assert float(low) <= cut < float(high)


def test_the_histogram_of_best_scores(ssjoin):
    best = (*TABLES, "--top", "1", "-t", "0")
    bands = [*map(json.loads, ssjoin(*best, "--histogram", "--output-format=jsonl").splitlines())]
    scores = [float(row[2]) for row in cells(ssjoin(*best))]
    assert (bands[0]["low"], len(scores)) == (0, 4)
    for band in bands:
        assert band["at_or_above"] == sum(score >= band["low"] for score in scores)


def test_tfidf_makes_a_rare_word_count_for_more(ssjoin):
    Path("left").write_text("acme trading ltd\n")
    Path("right").write_text("bolt trading ltd\nacme\n" + "cox trading ltd\n" * 9)
    nearest = ("left", "right", "--tokens", "words", "--top", "1", "-t", "0")
    assert ssjoin(*nearest) == "1\t1\t0.500000\n"
    result = ssjoin.run(*nearest, "--measure", "tfidf", "--stats")
    # acme weighs 631 256ths, and the other two 276 each.
    assert result.stdout.decode() == f"1\t2\t{631 / (631**2 + 2 * 276**2) ** 0.5:.6f}\n"
    assert json.loads(result.stderr)["pairs"] is None


def test_fold_names(ssjoin):
    assert ssjoin(*TABLES, "-t", "1") == ""
    assert ssjoin(*TABLES, "-t", "1", "--fold", "names") == "1\t3\t1.000000\n3\t1\t1.000000\n"


@pytest.mark.parametrize("answer", [(), ("--top", "2"), ("--one-to-one",)])
def test_all_left(ssjoin, answer):
    join = (*TABLES, "-t", "1", "--fold", "names", "--all-left", *answer)
    assert ssjoin(*join) == "1\t3\t1.000000\n2\t\t\n3\t1\t1.000000\n4\t\t\n5\t\t\n"
    assert ssjoin(*join, "--count") == "5\n"


def test_all_left_empties_every_right_cell(ssjoin):
    wide = (*LINK, "--all-left", "--id", "id", "--text", "--show", "town", "--origin")
    assert ssjoin(*wide, "--output-format=csv").splitlines()[2] == (
        "b,,,,Quill Ltd,,Ely,,ours.csv,2,,"
    )
    row = json.loads(ssjoin(*wide, "--output-format=jsonl").splitlines()[3])
    assert len(row) == 12
    assert {name: value for name, value in row.items() if value is not None} == {
        "left": "d",
        "left_text": "",
        "left_town": "Rye",
        "left_file": "ours.csv",
        "left_row": 4,
    }
