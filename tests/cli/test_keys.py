"""Which block keys and which letters agree, through the whole command."""

from pathlib import Path

import pytest


def blocks(ssjoin, keys, *options):
    """The keys of equal records, grouped by the cluster that they end up in."""
    Path("in.csv").write_text("name,key\n" + "".join(f"oak,{key}\n" for key in keys))
    output = ssjoin("in.csv", "--column=name", "--block=key", "--clusters", *options)
    groups = {}
    for key, row in zip(keys, output.splitlines(), strict=True):
        groups.setdefault(row.split()[1], []).append(key)
    return list(groups.values())


@pytest.mark.parametrize(
    "groups",
    [
        [["1987", "1987.0", "+1987.00", "1.987e3"], ["1987.5", "1987.50"], ["19870"]],
        [["-3", "-3.0", "−3"], ["3", "+3"], ["0", "-0", "0.0"]],
        [["-3 C", "-3 c"], ["3 C"]],
        [["02134"], ["2134", "2134.0"]],
        [["9007199254740993", "9007199254740993.0"], ["9007199254740992"]],
        [["12e3", "12E3"], ["12000", "12e+3"]],
        [["DİYARBAKIR", "Diyarbakır", "diyarbakir"], ["Aydın"]],
    ],
)
def test_keys_that_agree(ssjoin, groups):
    assert blocks(ssjoin, [key for group in groups for key in group]) == groups


def test_numbers_agree_by_value_whatever_is_kept(ssjoin):
    found = blocks(ssjoin, ["7", "7.0", "-7", "a", "A"], "--keep=case,accents,punctuation")
    assert found == [["7", "7.0"], ["-7"], ["a"], ["A"]]


def test_a_file_of_floats_meets_one_of_integers(ssjoin):
    Path("a.csv").write_text("name,year\nash,1987\noak,1990\n")
    Path("b.jsonl").write_text('{"name": "oak", "year": 1990.0}\n{"name": "ash", "year": null}\n')
    assert ssjoin("a.csv", "b.jsonl", "--column=name", "--block=year") == "2\t1\t1.000000\n"


@pytest.mark.parametrize("tokens", ["qgrams", "words"])
def test_a_dotless_i_folds_unless_case_is_kept(ssjoin, tokens):
    Path("in.txt").write_text("KIRMIZI KAPI\nKırmızı Kapı\nKirmizi Kapi\n")
    join = ("in.txt", "--tokens", tokens, "-t", "1")
    assert ssjoin(*join) == "1\t2\t1.000000\n1\t3\t1.000000\n2\t3\t1.000000\n"
    assert ssjoin(*join, "--keep=case") == ""
