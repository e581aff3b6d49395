"""Random tables and options from the option table: the command, Python and Dask agree."""

import csv
import io
import json
import random
import re
import typing
import warnings
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pytest
from ssjoin_cl._keywords import OPTIONS

import reference
import ssjoin_cl
import ssjoin_cl.dask
from command import run_command
from ssjoin_cl import _keywords

ANSWERS = [
    *([{}, {"top": 2}, {"one_to_one": True}, {"all_left": True}, {"unmatched": True}] * 2),
    *([{"clusters": True}, {"clusters": True, "sizes": True}] * 2),
    *([{"dedup": True}, {"dedup": True, "dropped": True, "prefer": ["year:lowest"]}] * 2),
    {"histogram": True},
    {"link": True},
]
# An option that is not here gets values by its type.
VALUES = {
    "threshold": [0.4, "2/3", 0.9, 0, 3],
    "require": [["year:edits:1"], ["town:jaro-winkler:0.8:or-missing"], ["year"]],
    "prefer": [["year"], ["fullest", "town:lowest"]],
    "keep": [["case"], ["accents", "punctuation"]],
    "na": [["Ely"], ["NULL", "2001"]],
    "id": ["code"],
    "right_id": ["code"],
    "shard": ["1/2", "3/2"],
    "format": ["csv"],
    "delimiter": [","],
    "encoding": ["utf-8"],
    "right_encoding": ["utf-8"],
    "device": [0],
    "max_memory": ["256M", "1K"],
    "max_device_memory": ["256M"],
    "temp_dir": ["."],
}
# These write files, or have no rows to compare, and have tests of their own.
LEFT_OUT = {"stats", "no_header"} | {n for n, o in OPTIONS.items() if o.type == "Path"} - {*VALUES}
COMMON = ["id", "show", "text", "origin", "block", "require", "measure", "count"]
FROM_ONE = re.compile("left|right|record|cluster|dropped|kept|(.*_)?row")


def draw_value(chance, name):
    option = OPTIONS[name]
    if name in VALUES:
        return chance.choice(VALUES[name])
    if option.type == "Choice":
        literal, _ = typing.get_args(_keywords.JoinKeywords.__annotations__[name])
        return chance.choice(typing.get_args(literal))
    value = {
        "Flag": True,
        "Integer": chance.choice([1, 2, 4]),
        "Number": 0.5,
        "Text": "x",
        "Column": chance.choice(["town", "YEAR", "town", "2", "name", "nowhere"]),
    }[option.type]
    return [value] if option.is_list else value


def draw_options(chance):
    names = chance.sample(COMMON, 2) + chance.sample(sorted(OPTIONS.keys() - LEFT_OUT), 1)
    drawn = {name: draw_value(chance, name) for name in names}
    return {"column": ["name"], "threshold": 0.5} | chance.choice(ANSWERS) | drawn


def draw_shards(chance, folder):
    names = reference.names(70, seed=chance.randrange(3))
    chance.shuffle(names)
    rows = pd.DataFrame(
        {
            "name": [chance.choice([name] * 8 + [name.upper(), "NULL"]) for name in names],
            "town": chance.choices(["Ely", "ELY", "Łódź", "NA", ""], k=len(names)),
            "year": chance.choices(["2001", "2002", "2011", "", "N/A"], k=len(names)),
            "code": [f"{folder}{i}" for i in range(len(names))],
        }
    )
    Path(folder).mkdir()
    for i, shard in enumerate((rows[:30], rows[30:55], rows[55:])):
        shard.to_csv(f"{folder}/{i}.csv", index=False)
    return folder


def plain(rows):
    def cell(value):
        if isinstance(value, list):
            return plain(value)
        return round(value, 6) if isinstance(value, float) else value

    return [{name: cell(value) for name, value in row.items()} for row in rows]


def by_package(package, inputs, options):
    def read(answer):
        if isinstance(answer, tuple):
            return tuple(map(read, answer))
        if isinstance(answer, dd.DataFrame):
            answer = pa.Table.from_pandas(answer.compute(), preserve_index=False)
        return answer if isinstance(answer, int) else plain(answer.to_pylist())

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            return read(package.join(*inputs, **options))
    except ValueError as error:
        return str(error)


def by_command(inputs, options):
    words = list(inputs)
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            value = "dropped.jsonl" if name == "dropped" else value
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    has_own_rows = "dedup" in options or "unmatched" in options
    as_json = [] if has_own_rows or "count" in options else ["-o", "out.jsonl"]
    done = run_command([*words, "--quiet", *as_json])
    if done.returncode:
        return done.stderr.decode()
    if "count" in options:
        return int(done.stdout)
    if not has_own_rows:
        return from_json("out.jsonl")
    rows = list(csv.DictReader(io.StringIO(done.stdout.decode())))
    return (rows, from_json("dropped.jsonl")) if "dropped" in options else rows


def from_json(path):
    def from_zero(row):
        is_number = {name for name, value in row.items() if isinstance(value, int)}
        return row | {name: row[name] - 1 for name in is_number if FROM_ONE.fullmatch(name)}

    return [json.loads(line, object_hook=from_zero) for line in Path(path).read_text().splitlines()]


def cause(message):
    """Without the place, and with flags spelled as keywords."""
    last = re.sub(r"\nTry .*", "", message.strip()).splitlines()[-1].removeprefix("ssjoin-cl: ")
    last = re.sub(r"--([-a-z]+)", lambda flag: flag[1].replace("-", "_"), last)
    return re.sub(r"^\S+, [^:]*(line|record) \d+: ", "", last).replace("=True", "").replace("=", "")


@pytest.mark.parametrize("seed", range(16))
def test_they_agree(client, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(seed)
    folders = [str(tmp_path / draw_shards(chance, side)) for side in "ab"]
    while True:  # most draws are refused, so three seeds in four go on until one is not
        options, inputs = draw_options(chance), folders[: chance.choice([1, 2])]
        here = by_package(ssjoin_cl, inputs, options)
        if seed % 4 == 0 or not isinstance(here, str):
            break
    print(inputs, options)
    spread = by_package(ssjoin_cl.dask, inputs, options)
    printed = by_command(inputs, options)
    if isinstance(here, str):
        assert cause(printed) == cause(spread) == cause(here)
        return
    assert spread == here
    if "histogram" in options:  # the command lays its examples out for people
        printed, here = ([(b["low"], b["pairs"]) for b in each] for each in (printed, here))
    assert printed == here
