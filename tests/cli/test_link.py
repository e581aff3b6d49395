"""--link, --all-left, --fold, and --top with no threshold. tests/python has brute force."""

import csv
import io
import json
import random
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


def test_the_summary_has_the_false_links_and_the_weights(ssjoin):
    result = ssjoin.run("ours.csv", "theirs.csv", "--id", "id", "--link", "--stats")
    notice, text = result.stderr.decode().splitlines()
    stats, rows = json.loads(text), cells(result.stdout.decode())
    assert (stats["cut"], stats["pairs"], stats["links"]) == (0.5, None, len(rows))
    assert stats["false_links"] == pytest.approx(sum(1 - float(row[3]) for row in rows), abs=0.05)
    assert [weight["column"] for weight in stats["weights"]] == ["name", "town"]
    assert all(w["agreement"] > 0 > w["disagreement"] for w in stats["weights"])
    assert re.fullmatch(
        r"ssjoin-cl: expect about \d false among \d links; .*name \+.*town \+.*", notice
    )


def test_columns_meet_by_name_and_missing_words_count_for_nothing(ssjoin):
    Path("a.csv").write_text("id,start,end,who\n1,1990,2004,Ann Lee\n2,2004,1990,NULL\n")
    Path("b.csv").write_text("end,who,id,start\n2004,Ann Lee,8,1990\n1990,NULL,9,2004\n")
    tables = ("a.csv", "b.csv", "--id", "id", "--link", "--quiet", "-t", "0")
    stats = json.loads(ssjoin.run(*tables, "--stats").stderr)
    assert [weight["column"] for weight in stats["weights"]] == ["start", "end", "who"]
    with_words = ssjoin(*tables)
    for name in "a.csv", "b.csv":
        Path(name).write_text(Path(name).read_text().replace("NULL", ""))
    assert ssjoin(*tables) == with_words


def test_a_rule_applies_and_gives_its_score(ssjoin):
    rows = cells(ssjoin(*LINK, "--id", "id", "--require", "town:edits:1"))
    assert [(*row[:2], row[4]) for row in rows] == [("a", "z", "0"), ("c", "x", "0")]


def test_one_table_has_every_answer(ssjoin):
    def run(*options):
        return cells(ssjoin("ours.csv", "--column=name", "--id=id", "--link", "--quiet", *options))

    assert [row[:2] for row in run()] == [row[:2] for row in run("--one-to-one")] == [["c", "e"]]
    assert [row[1] for row in run("--clusters")] == [*"abcdc"]
    assert [row[0][0] for row in run("--unmatched")[1:]] == [*"abd"]
    assert [row[0] for row in run("--all-left")] == [*"abcd"]
    assert [row[0][0] for row in run("--dedup")[1:]] == [*"abcd"]
    assert [row[0][0] for row in run("--dedup", "--prefer=id", "--dropped=gone")[1:]] == [*"abde"]
    assert cells(Path("gone").read_text()) == [["c", "e", *run()[0][2:]]]
    assert run("--block", "town") == []


@pytest.mark.parametrize("saved", [[], ["--show=name", "--show=town"]])
def test_an_index_stands_for_the_right_table(ssjoin, saved):
    columns = ("--column=name", "--column=town", "--id=id", "--quiet")
    ssjoin("theirs.csv", *columns, *saved, "--save-index", "index")
    search = ("ours.csv", "--index", "index", "--link", *columns)
    rows = cells(ssjoin(*search))
    assert {row[0] + row[1] for row in rows} - {"dx"} == {"az", "cx", "ex"}
    assert not saved or rows == cells(ssjoin("ours.csv", "theirs.csv", "--link", *columns))
    Path("ours.csv").write_text(Path("ours.csv").read_text() + "f,Quill Ltd.,Ely\n")
    kept = ssjoin(*search, "--dedup", "--dropped=gone", "--report=page.html").splitlines()
    gone = [row[0] + row[1] for row in cells(Path("gone").read_text())]
    assert set(gone) - {"dx"} == {"az", "cx", "ex", "fb"}
    assert sorted(row[0] for row in kept[1:] + gone) == [*"abcdef"]


def test_labels_are_obeyed_as_a_spreadsheet_saves_them(ssjoin):
    Path("labels.csv").write_text("\ufeffMatch;left;right\r\nTRUE;b;w\r\nno;a;z\r\n;c;x\r\n")
    assert linked(ssjoin, "--labels", "labels.csv")[:2] == ["bw", "cx"]
    assert "also the labels" in ssjoin.fails(2, *LINK, "--labels=labels.csv", "-o", "labels.csv")


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("left,right\na,z", [], "has no column 'match'"),
        (
            "left,right,match\na,z,1\na,q,1",
            ["--id=id"],
            "label 2: 'q' is the id of no record of theirs",
        ),
        (
            "left,right,match\nEly,Ely,1",
            ["--id=town"],
            "'Ely' is the id of several records of ours",
        ),
        ("left,right,match\na,z,maybe", ["--id=id"], "label 1: 'maybe' is neither"),
        ("left,right,match\na,z,1", [], "if it is an id, give --id"),
        ("left,right,match\n1,5,1", [], "'5' is not the number of a record of theirs"),
    ],
)
def test_a_bad_label_is_named(ssjoin, labels, options, message):
    Path("labels.csv").write_text(labels)
    assert message in ssjoin.fails(2, *LINK, "--labels", "labels.csv", *options)


def test_a_link_that_would_exceed_the_memory_limit_names_one_that_will_do(ssjoin):
    Path("many").write_text("".join(f"{n * 7919 % 999983} x\n" for n in range(200_000)))
    command = ("many", "--link", "--quiet", "--count")
    refused = ssjoin.run(*command, "--max-memory=1M")
    enough = re.search(r"needs about \d+ MiB.*--max-memory.* to (\d+M)", refused.stderr.decode())
    assert refused.returncode and not refused.stdout
    assert int(ssjoin(*command, "--max-memory", enough[1])) >= 0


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


def test_a_number_keeps_its_sign_and_its_point(ssjoin):
    same = [("10.5", "10.50"), ("$2.50", "$2.5"), ("-$2.50", "$-2.5"), (".5 kg", "0.50 kg")]
    same += [("0", "-0.0"), ("7", "7.00")]
    others = ["105", "1.05", "-10.5", "$25.0", "5 kg", "-7", "10,50", "-10,50"]
    values = [*(value for pair in same for value in pair), *others]
    Path("paid.csv").write_text("who,paid\n" + "".join(f'Ann,"{value}"\n' for value in values))
    rows = cells(ssjoin("paid.csv", "--link", "--quiet", "-t", "1"))
    assert [(values[int(row[0]) - 1], values[int(row[1]) - 1]) for row in rows] == same


def test_different_rows_are_not_dropped_for_one_that_says_little(ssjoin):
    people = "2,Ann Lee,Leeds\n3,Bob Ray,York\n4,Cy Young,Leeds\n"
    Path("few.csv").write_text(f"id,name,town\n1,,Leeds\n{people}")
    link = ("few.csv", "--id", "id", "--link", "--quiet")
    assert [row[:2] for row in cells(ssjoin(*link))] == [["1", "2"], ["1", "4"]]
    assert ssjoin(*link, "--dedup") == Path("few.csv").read_text()
    assert ssjoin(*link, "--dedup", "--prefer", "fullest") == f"id,name,town\n{people}"
    Path("few.csv").write_text(f"id,name,town\n1,Ann Lee,\n{people}")
    assert [line[0] for line in ssjoin(*link, "--dedup").splitlines()] == [*"i134"]


def namesakes(contact):
    """400 people, many of whom share a name by chance, each with a contact of their own."""
    chance = random.Random(1)

    def word():
        return "".join(chance.choice("bdgklmnprstv") + chance.choice("aeiou") for _ in range(3))

    words = [word() for _ in range(50)]
    names = [(chance.choice(words[:25]), chance.choice(words[25:])) for _ in range(400)]
    numbers = chance.sample(range(10**8, 10**9), 400)
    return [
        f"{first} {last},{contact.format(first=first, last=last, n=n, few=n % 997)}\n"
        for (first, last), n in zip(names, numbers, strict=True)
    ]


@pytest.mark.parametrize(
    "contact", ["0{n}", "2{n}", "+44 {n}", "({few}) {n}", "{first}{n}@example.org"]
)
def test_namesakes_with_contacts_of_their_own_are_kept(ssjoin, contact):
    people = namesakes(contact)
    for copies in [], people[:40]:
        Path("people.csv").write_text("".join(["name,contact\n", *people, *copies]))
        kept = ssjoin("people.csv", "--link", "--dedup", "--quiet")
        assert kept.splitlines(keepends=True)[1:] == people


@pytest.mark.parametrize("contact", ["{first}{few}", "{first}.{last}{few}@example.org"])
def test_user_names_that_end_in_numbers_are_no_counter(ssjoin, contact):
    Path("a.csv").write_text("".join(["name,contact\n", *namesakes(contact)[:350]]))
    Path("b.csv").write_text("".join(["name,contact\n", *namesakes(contact)[349::-1]]))
    rows = cells(ssjoin("a.csv", "b.csv", "--link", "--quiet"))
    assert [(int(row[0]), int(row[1])) for row in rows] == [(n, 351 - n) for n in range(1, 351)]


def test_phone_numbers_alone_are_not_linked_for_a_digit(ssjoin):
    numbers = random.Random(2).sample(range(10**6), 20_000)
    Path("phones.csv").write_text("phone\n" + "".join(f"555-{n:06}\n" for n in numbers))
    assert ssjoin("phones.csv", "--link", "--quiet") == ""


def test_a_column_without_a_name_goes_by_its_number(ssjoin):
    Path("frame.csv").write_text(",name,\n0,Ann Lee,Ely\n1,Bob Ray,Rye\n2,Cy Young,Ely\n")
    notice = ssjoin.run("frame.csv", "--link").stderr.decode()
    assert re.search(r": name \S+, column 3 \S+; left out: column 1$", notice)


@pytest.mark.parametrize("empty", [",notes", ",notes,,"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_empty_column_takes_no_field_from_a_name(ssjoin, empty, order):
    Path("a.csv").write_text("first,last,town\nAnn,Lee,Ely\nBob,Ray,Rye\nBob,Young,Rye\n")
    Path("b.csv").write_text(f"name,town{empty}\nBob Young,Rye\nAnn Lee,Ely\nBob Ray,Rye\n")
    result = ssjoin.run(*["a.csv", "b.csv"][::order], "--link")
    assert " / ".join(["first + last", "name"][::order]) in result.stderr.decode()
    found = {tuple(row[:2][::order]) for row in cells(result.stdout.decode())}
    assert found == {("1", "2"), ("2", "3"), ("3", "1")}


def test_a_table_that_is_read_as_lines_is_pointed_out(ssjoin):
    def notice(text, *options):
        return ssjoin.run("-", "--link", *options, input=text).stderr.decode()

    table = Path("ours.csv").read_bytes()
    assert "standard input was read as lines, so if it is a table, add --format" in notice(table)
    assert "as lines" not in notice(table, "--format=lines") + notice(table, "--id=id")
    assert "as lines" not in notice(b"Ann Lee\nBob Ray\n")
