import re
import shlex
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no input"),
        ("a b c", "'c' is a third input"),
        ("- -", "only one of the two"),
        ("a --thresh 0.5", "did you mean --threshold?"),
        ("a -x", "unknown option '-x'"),
        ("a -t", "needs a value"),
        ("a --count=1", "takes no value"),
        ("a -t 0", "--top K or --link"),
        ("a -t 1.01", "threshold"),
        ("a -t 0,8", "threshold"),
        ("a -t nan", "threshold"),
        ("a -q 0", "from 1 to 64"),
        ("a -q65", "from 1 to 64"),
        ("a --top 18446744073709551617", "bad --top"),
        ("a --measure edit", "give jaccard, cosine, dice, containment, overlap, covers, "),
        ("a --keep case,", "case, accents or punctuation"),
        ("a --shard 0/3", "I from 1 to N"),
        ("a --shard 4/3", "I from 1 to N"),
        ("a --shard 1", "I from 1 to N"),
        ("a -d -1", "bad --device"),
        ("a -d 0,", "bad --device"),
        ("a --max-memory 64", "at least 1M"),
        ("a --max-device-memory 1X", "such as 512M"),
        ("a --delimiter ab", "one ASCII character"),
        ("a --encoding klingon", "iconv -l"),
        ("a --encoding latin1//IGNORE", "iconv -l"),
        ("a --output-format lines", "give csv, tsv, jsonl"),
        ("a --format lines --column x", "is for tables"),
        ("a --top 1 --clusters", "--clusters cannot go with --top"),
        (
            "a --dedup --text",
            "--text cannot go with --dedup, except to shape the table of --dropped",
        ),
        ("a --one-to-one --shard 1/2", "--shard cannot go with --one-to-one"),
        ("a --labels b", "--labels needs --link"),
        ("a b --link --measure tfidf", "--measure cannot go with --link, which chooses"),
        ("a b --link --keep case", "--keep cannot go with --link"),
        ("a b --link --top 2", "--top cannot go with --link"),
        ("a b --link --shard 1/2", "--shard cannot go with --link"),
        ("a b --link -t 1.5", "at most 1"),
        ("a b --all-left --unmatched", "--unmatched cannot go with --all-left"),
        ("a b --all-left --shard 1/2", "--shard cannot go with --all-left"),
        ("a --top 2 --histogram", "needs --top 1"),
        ("a --one-to-one --histogram", "--histogram cannot go with --one-to-one"),
        ("a --fold name", "bad --fold 'name': give names"),
        ("a b --dedup", "takes one input"),
        ("a --prefer born", "--prefer needs --dedup"),
        ("a --dedup --prefer :lowest", "give COL, COL:highest"),
        ("a --dropped d", "--dropped needs --dedup"),
        ("a --sizes", "--sizes needs --clusters"),
        ("a --require x:overlap:2:or-missing", "overlap cannot let a missing value pass"),
        ("--self-test -o x", "--output cannot go with --self-test"),
        ("a --right-id x", "needs two inputs"),
        ("a b --right-block x", "one --right-block for each --block"),
        ("a" + " --show x" * 65, "limit of 64"),
    ],
)
def test_a_bad_command_line_gets_one_message_before_any_reading(ssjoin, line, message):
    said = ssjoin.fails(2, *shlex.split(line))
    assert message in said
    assert said.count("\n") == 1


def test_the_short_help_fits_one_screen(ssjoin):
    short = ssjoin("-h").splitlines()
    assert len(short) < 24 and max(map(len, short)) <= 80
    assert ssjoin("--help").startswith("\n".join(short[:-1]))


def test_version(ssjoin):
    assert re.fullmatch(r"ssjoin-cl \d+\.\d+\.\d+\n", ssjoin("--version"))


def test_options_take_every_usual_form(ssjoin, twins):
    Path("twins.txt").rename("-twins")
    assert ssjoin("-t0.9", "--qgram=2", "--max-memory", "1.5GiB", "--", "-twins") == twins


def test_an_unreadable_input_is_named(ssjoin):
    assert "cannot read gone.txt: No such file" in ssjoin.fails(1, "gone.txt")
    assert ". has no file to read" in ssjoin.fails(1, ".")


def test_a_device_that_does_not_exist_gets_the_list(ssjoin, twins):
    listing = ssjoin("--list-devices")
    assert listing.count("[default]") == 1
    first = re.match(r"0: (.*) \((gpu|cpu|other), ", listing)
    assert first[1] in ssjoin.fails(2, "twins.txt", "-d", "99")


def test_a_device_can_be_chosen(ssjoin, twins):
    assert ssjoin("twins.txt", "-d", "0", "--portable") == twins
    assert ssjoin("twins.txt", "--device", "all") == twins


def test_the_self_test_names_the_device(ssjoin):
    name = re.match(r"0: (.*) \((gpu|cpu|other), ", ssjoin("--list-devices"))[1]
    assert name in ssjoin("--self-test", "-d", "0")


def test_the_benchmark_is_one_table_of_checked_joins(ssjoin):
    name = re.match(r"0: (.*) \((gpu|cpu|other), ", ssjoin("--list-devices"))[1]
    lines = ssjoin("--benchmark", "-d", "0").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    assert {len(row) for row in rows} == {6}
    assert rows[2][0].startswith(name) and rows[2][1] == "self-test"
    assert {row[5] for row in rows[2:]} == {"ok"}
    pairs = {row[1]: int(row[3]) for row in rows if row[2] == "40000"}
    assert pairs == {"Jaccard at 0.8": 2017, "Dice at 0.7": 5243, "Levenshtein at 0.9": 4900}
    assert "no device 99" in ssjoin.fails(2, "--benchmark", "-d", "0,99")
    assert "named twice" in ssjoin.fails(2, "--benchmark", "-d", "0,0")
