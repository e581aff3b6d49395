import csv
import io
import json
from itertools import combinations, product
from pathlib import Path

import pytest

WORDS = ("--tokens", "words", "-t", "0.5")
# 1-2 and 2-4 score 3/5, 1-5 scores 1, and 2-5 scores 3/5.
LINES = "a b c d\nb c d e\nx y\nc d e f\nd c b a\n\n"
PAIRS = "1\t2\t0.600000\n1\t5\t1.000000\n2\t4\t0.600000\n2\t5\t0.600000\n"


@pytest.fixture(autouse=True)
def samples(in_scratch_folder):
    Path("in.txt").write_text(LINES)
    Path("l.csv").write_text('id,name,town\nL1,a b,Ely\nL2,"=a, b",Rye\nL3,a b,\n')
    Path("r.jsonl").write_text(
        '{"key": 7, "label": "a\\tb", "place": "RYE"}\n{"key": 8, "label": "z", "place": "Ely"}\n'
    )


@pytest.mark.parametrize(
    ("options", "output", "count"),
    [
        ((), PAIRS, 4),
        (("--top", "1"), "1\t5\t1.000000\n2\t1\t0.600000\n4\t2\t0.600000\n5\t1\t1.000000\n", 4),
        (("--one-to-one",), "1\t5\t1.000000\n2\t4\t0.600000\n", 2),
        (("--clusters",), "1\t1\n2\t1\n3\t3\n4\t1\n5\t1\n6\t6\n", 3),
        (("--dedup",), "a b c d\nx y\nc d e f\n\n", 4),
        (("--unmatched",), "x y\n\n", 2),
        (("--unmatched", "--one-to-one", "-t", "0.7"), "b c d e\nx y\nc d e f\n\n", 4),
        (("--measure", "overlap", "-t", "4"), "1\t5\t4.000000\n", 1),
    ],
)
def test_each_answer_and_its_count(ssjoin, options, output, count):
    assert ssjoin("in.txt", *WORDS, *options) == output
    assert ssjoin("in.txt", *WORDS, *options, "--count") == f"{count}\n"


@pytest.mark.parametrize(
    ("text", "options", "similarity"),
    [
        ("a b\na b c d e f g h", ("--measure", "cosine"), "0.500000"),
        ("a b\na b c", ("--measure", "dice"), "0.800000"),
        ("a b\na b c", ("--measure", "containment"), "1.000000"),
        ("a b c\na b d", ("--shingle", "2"), "0.333333"),
        ("a a b\na b", ("--multiset",), "0.666667"),
        ("A é b,\na e b,", ("--keep", "case", "--keep", "accents"), "0.200000"),
        ("a b,\na b", ("--keep", "case,punctuation"), "0.333333"),
        ("word\ntwo words", ("--tokens", "pg_trgm"), "0.363636"),
        ("word\r\ntwo words\r\n", ("--tokens", "py_stringmatching"), "0.133333"),
        ("ab\nbc", ("--tokens", "qgrams", "-q", "1"), "0.500000"),
        ("18446744073709551615 2\n02", ("--tokens", "ints"), "0.500000"),
    ],
)
def test_matching_options_reach_the_join(ssjoin, text, options, similarity):
    output = ssjoin("-", "--tokens", "words", "-t", "0.1", *options, input=text.encode())
    assert output == f"1\t2\t{similarity}\n"


def test_unsorted_pairs_and_shards_are_the_same_pairs(ssjoin):
    assert sorted(ssjoin("in.txt", *WORDS, "--unsorted").splitlines()) == PAIRS.splitlines()
    shards = "".join(ssjoin("in.txt", *WORDS, "--shard", f"{i}/3") for i in (1, 2, 3))
    assert sorted(shards.splitlines()) == PAIRS.splitlines()


def test_many_rows_keep_their_order(ssjoin):
    expected = [f"{i}\t{j}\t1.000000" for i in range(1, 301) for j in range(i + 1, 301)]
    assert ssjoin("-", input=b"oak\n" * 300).splitlines() == expected
    with_text = ssjoin("-", "--text", input=b"oak\n" * 300)
    assert with_text.splitlines() == [row + "\toak\toak" for row in expected]


def test_an_empty_file_has_no_pairs(ssjoin):
    Path("empty.csv").touch()
    assert ssjoin("empty.csv", "--column", "x", "--count") == "0\n"
    assert ssjoin("-", "--dedup") == ""


def test_tables_link_with_ids_blocks_and_shown_columns(ssjoin):
    link = ["l.csv", "r.jsonl", "--tokens", "words", "-t", "0.3", "--text", "--show", "town"]
    link += ["--column", "name", "--right-column", "label", "--id", "id", "--right-id", "key"]
    link += ["--block", "town", "--right-block", "place"]
    assert ssjoin(*link) == "L2\t7\t0.333333\t=a, b\ta\\tb\tRye\n"
    assert ssjoin(*link, "-o", "out.csv") == ""
    assert Path("out.csv").read_text() == (
        'left,right,similarity,left_text,right_text,left_town\nL2,7,0.333333,"\'=a, b","a\tb",Rye\n'
    )
    result = ssjoin.run(*link, "--output-format", "jsonl", "--stats")
    assert json.loads(result.stdout) == {
        "left": "L2",
        "right": "7",
        "similarity": 0.333333,
        "left_text": "=a, b",
        "right_text": "a\tb",
        "left_town": "Rye",
    }
    assert json.loads(result.stderr)["empty_keys"] == 1


def test_a_column_to_show_must_exist_somewhere(ssjoin):
    said = ssjoin.fails(2, "l.csv", "r.jsonl", "--column=2", "--right-column=label", "--show=x")
    assert "'town'" in said and "'place'" in said


def test_a_plain_list_joins_with_a_table(ssjoin):
    output = ssjoin("l.csv", "-", "--column", "name", "--id", "id", "-t", "1", input=b"z\nA B\n")
    assert output == "L1\t2\t1.000000\nL3\t2\t1.000000\n"


def test_clusters_are_named_by_id(ssjoin):
    output = ssjoin("l.csv", "--column=name", "--id=id", "--clusters", "--output-format=csv")
    assert output == "record,cluster\nL1,L1\nL2,L2\nL3,L1\n"


def test_stats(ssjoin):
    stats = json.loads(ssjoin.run("in.txt", *WORDS, "--clusters", "--stats").stderr)
    assert (stats["records"], stats["pairs"], stats["largest_cluster"]) == (6, 4, 4)
    assert stats["device"] and stats["phases"]
    assert 0 < stats["join_ms"] < stats["total_ms"]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--histogram",
        "--top 1",
        "--top 3",
        "--one-to-one",
        "--unmatched",
        "--unmatched --one-to-one",
        "--clusters",
        "--dedup",
        "--dedup --count",
        "few.txt --top 2",
        "few.txt --one-to-one",
        "few.txt --unmatched",
    ],
)
def test_stats_count_the_pairs_that_a_run_without_them_may_skip(ssjoin, options):
    many = [f"host {i % 90} port {i % 7} timed out" for i in range(400)] + LINES.splitlines()
    few = many[::9]
    for name, lines in {"many.txt": many, "few.txt": few}.items():
        Path(name).write_text("".join(line + "\n" for line in lines))
    left, right = ([set(line.split()) for line in lines] for lines in (many, few))
    couples = product(left, right) if "few.txt" in options else combinations(left, 2)
    pairs = sum(2 * len(a & b) >= len(a | b) > 0 for a, b in couples)

    join = ("many.txt", *options.split(), *WORDS)
    counted = ssjoin.run(*join, "--stats")
    assert ssjoin(*join) == counted.stdout.decode() != ""
    assert json.loads(counted.stderr)["pairs"] == pairs


def test_the_histogram_is_drawn_or_tabulated(ssjoin):
    drawn = ssjoin("in.txt", *WORDS, "--histogram")
    bars = [line.split() for line in drawn.splitlines() if "#" in line]
    assert [bar[-3:] for bar in bars] == [["3", "4", "#" * 30], ["1", "1", "#" * 10]]
    assert "d c b a" in drawn
    table = ssjoin("in.txt", *WORDS, "--histogram", "--output-format", "csv")
    filled = [row for row in csv.DictReader(io.StringIO(table)) if row["pairs"] != "0"]
    assert [(row["low"], row["right_example"]) for row in filled[1:]] == [("1.000000", "d c b a")]
    assert [row["at_or_above"] for row in filled] == ["4", "1"]


def test_sets_are_exported_by_size_with_the_rarest_token_first(ssjoin):
    assert ssjoin("-", *WORDS, "--export-sets", "sets", input=b"a b c\n\na\nb a\n") == ""
    assert Path("sets").read_text() == "3\n2 3\n1 2 3\n"


def test_shared_cases(ssjoin, shared):
    for case in json.loads((shared / "cases.json").read_text()):
        sides = [side for side in ("left", "right") if side in case]
        for side in sides:
            Path(side).write_text("".join(line + "\n" for line in case[side]))
        rows = ssjoin(*sides, *case["args"]).splitlines()
        assert [[int(n) for n in row.split()[:2]] for row in rows] == case["pairs"], case["case"]


DBLP_ACM = ("DBLP2.csv", "ACM.csv", "DBLP-ACM_perfectMapping.csv")
ABT_BUY = ("Abt.csv", "Buy.csv", "abt_buy_perfectMapping.csv")


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        (DBLP_ACM, "--column title -t 0.5", (2939, 2215, 2167)),
        (DBLP_ACM, "--column title --column authors --block year -t 0.4", (2395, 2216, 2204)),
        (ABT_BUY, "--column name -t 0.2", (10553, 1024, 903)),
    ],
)
def test_linkage(ssjoin, shared, files, options, expected):
    left, right, gold = (shared / "data" / "linkage" / name for name in files)
    join = (
        left,
        right,
        "--id",
        "id",
        "--encoding",
        "cp1252",
        "--right-encoding",
        "utf-8",
        *options.split(),
    )
    counted = ssjoin.run(*join, "--count")
    assert ssjoin.run(*join, "--one-to-one", "-o", "links.csv").returncode == 0
    links, right_links = (
        [tuple(row[:2]) for row in csv.reader(path.read_text().splitlines()[1:])]
        for path in (Path("links.csv"), gold)
    )
    assert (int(counted.stdout), len(links), len(set(links) & set(right_links))) == expected


def test_covers_keeps_the_documents_that_hold_no_question(ssjoin):
    Path("corpus.txt").write_text("so what is two and two then\nwhat is\nnothing of the kind\n")
    Path("questions.txt").write_text("What is two and two?\n")
    args = ("corpus.txt", "questions.txt", "--tokens", "words", "--shingle", "2")
    assert ssjoin(*args, "--measure", "containment") == "1\t1\t1.000000\n2\t1\t1.000000\n"
    args += ("--measure", "covers")
    assert ssjoin(*args, "-t", "0.2") == "1\t1\t1.000000\n2\t1\t0.250000\n"
    assert ssjoin(*args, "--unmatched") == "what is\nnothing of the kind\n"
    assert "covers needs two inputs" in ssjoin.fails(2, "corpus.txt", "--measure", "covers")


def test_covers_warns_of_questions_shorter_than_the_shingle(ssjoin):
    Path("corpus.txt").write_text("why\nwhy not now\n")
    Path("questions.txt").write_text("why\nwhy not\n\nwhy why why\nwhy not now\n")
    result = ssjoin.run(
        "corpus.txt", "questions.txt", "--tokens", "words", "--shingle", "3", "--measure", "covers"
    )
    assert result.stdout == b"1\t1\t1.000000\n2\t5\t1.000000\n"
    assert b"2 of the right records have fewer than the shingle's 3 words" in result.stderr


@pytest.mark.parametrize("tokens", ["--tokens words --shingle 5", "-q 17"])
@pytest.mark.parametrize("right", ["questions.txt", "--index index"])
@pytest.mark.parametrize("measure", ["covers", "containment"])
def test_no_document_passes_for_a_question_that_cannot_be_found(ssjoin, tokens, right, measure):
    Path("corpus.txt").write_text("so who wrote it then I wonder\n")
    others = "".join(f"what is {n} times {n * n} and more\n" for n in range(500))
    Path("questions.txt").write_text(others + "who wrote it\n")
    ssjoin("questions.txt", *tokens.split(), "--save-index", "index")
    said = ssjoin.fails(1, *f"corpus.txt {right} {tokens} --measure {measure} --unmatched".split())
    kept = ssjoin(*f"corpus.txt --index index {tokens} --measure containment --dedup".split())
    assert kept == Path("corpus.txt").read_text()
    assert " 501: this record is too short" in said
    assert ("use a shingle of 3" if "words" in tokens else "use a q of 14") in said
