"""An index in a daily job: transactions, remembered options, and corrections."""

import os
import random
import subprocess
import time
from pathlib import Path

import pytest

PEOPLE = "id,name,born\n1,John Smith,1970\n2,Mary Jones,1980\n3,john smith,1970\n"
MONDAY = "id,name,born\n4,John Smith,1999\n5,Mary Jones,1980\n6,Ann Lee,2001\n7,ann lee,2001\n"
NEW = "id,name,born\n4,John Smith,1999\n6,Ann Lee,2001\n"
DAILY = ("--index", "ix", "--dedup", "--add-to-index", "ix")


def write(name, text):
    Path(name).write_text(text)
    return name


def records(ssjoin):
    return int(ssjoin("--index-info", "ix").split()[1])


def files():
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().iterdir()}


@pytest.fixture
def started(ssjoin):
    write("monday.csv", MONDAY)
    first = ("--column", "2", "--id", "1", "--require", "3:edits:0", "--dedup")
    ssjoin(write("people.csv", PEOPLE), *first, "--save-index", "ix")


def test_a_second_run_stops_and_a_replay_gives_the_first_output(ssjoin, started):
    assert "run it without --replay" in ssjoin.fails(1, "monday.csv", *DAILY, "--replay")
    ssjoin("monday.csv", *DAILY, "-o", "new.csv")
    assert Path("new.csv").read_text() == NEW
    header, *rows = MONDAY.splitlines(keepends=True)
    write("copy.csv", header + "".join(reversed(rows)))
    before = files()
    for batch in ("monday.csv", "copy.csv"):
        message = ssjoin.fails(1, batch, *DAILY, "-o", "new.csv")
        assert f"ix already took the rows of {batch}" in message and "--replay" in message
    assert ssjoin("monday.csv", *DAILY, "--replay") == NEW
    assert sorted(ssjoin("copy.csv", *DAILY, "--replay").split("\n")) == sorted(NEW.split("\n"))
    assert "leave --report out" in ssjoin.fails(2, "monday.csv", *DAILY, "--replay", "--report=r")
    assert ssjoin("monday.csv", *DAILY[:-1], os.path.abspath("ix"), "--replay") == NEW
    assert files() == before
    ssjoin(write("four.txt", "4\r\n\r\n"), "--remove-from-index", "ix")
    ssjoin("--compact-index", "ix")
    assert ssjoin("monday.csv", *DAILY, "--replay") == NEW


def test_a_day_with_nothing_new_can_be_run_again(ssjoin, started):
    for text in ["id,name,born\n", "id,name,born\n9,Mary Jones,1980\n"] * 2:
        assert ssjoin(write("quiet.csv", text), *DAILY) == "id,name,born\n"


def test_a_batch_without_ids_is_added_twice_only_by_force(ssjoin):
    ssjoin(write("a.txt", "oak\nelm\n"), "--save-index", "ix")
    assert "add --force" in ssjoin.fails(1, "a.txt", "--add-to-index", "ix")
    ssjoin("a.txt", "--add-to-index", "ix", "--force")
    assert records(ssjoin) == 4
    assert "has no ids" in ssjoin.fails(2, "a.txt", "--remove-from-index", "ix")


def batch(name, first, numbers):
    rows = [
        f"{first + i},{random.Random(n).randbytes(12).hex()},1\n" for i, n in enumerate(numbers)
    ]
    return write(name, "id,name,born\n" + "".join(rows))


def test_runs_at_once_deliver_each_new_row_once(ssjoin, started):
    names = [batch(f"{i}.csv", 10_000 * (i + 1), range(i * 500, i * 500 + 2000)) for i in range(3)]
    runs = [ssjoin.start(name, *DAILY, "-o", f"new-{name}") for name in names]
    assert [run.wait() for run in runs] == [0] * 3
    rows = [row for name in names for row in Path(f"new-{name}").read_text().split()[1:]]
    assert len(rows) == len({row.split(",")[1] for row in rows}) == 3000
    assert records(ssjoin) == 3002


def test_a_kill_at_any_time_loses_and_repeats_nothing(ssjoin, started):
    start = time.monotonic()
    ssjoin(batch("0.csv", 100, range(3000)), *DAILY, "-o", "new.csv")
    seconds = time.monotonic() - start
    for day in range(1, 13):
        os.remove("new.csv")
        name = batch("day.csv", 10_000 * day, range(day * 2000, day * 2000 + 3000))
        run = ssjoin.start(name, *DAILY, "-o", "new.csv")
        time.sleep(seconds * day / 11)
        run.kill()
        run.communicate()
        again = ssjoin.run(name, *DAILY, "-o", "new.csv")
        if again.returncode:
            assert b"add --replay" in again.stderr
            ssjoin(name, *DAILY, "-o", "new.csv", "--replay")
        assert Path("new.csv").read_text().split()[1:] == Path(name).read_text().split()[1001:]
        assert records(ssjoin) == 3002 + 2000 * day


def test_rows_that_a_reader_lost_can_be_had_again(ssjoin, started):
    assert ssjoin.run("monday.csv", *DAILY, stdout=subprocess.DEVNULL).returncode == 0
    assert ssjoin("monday.csv", *DAILY, "--replay") == NEW


def test_columns_and_rules_are_remembered_by_name(ssjoin, started):
    info = ssjoin("--index-info", "ix")
    assert "column\tname\nid\tid\nshow\tborn\nrequire\tborn:edits:0\n" in info
    write("turned.csv", "born,id,name\n1999,4,John Smith\n1980,5,Mary Jones\n")
    search = ("turned.csv", "--index", "ix", "--dedup")
    assert ssjoin(*search) == "born,id,name\n1999,4,John Smith\n"
    assert ssjoin(*search, "--forget", "require") == "born,id,name\n"
    assert ssjoin(*search, "--require", "born:edits:2") == "born,id,name\n"
    assert ssjoin("monday.csv", "--index", "ix", "--require", "3:edits:0", "--count") == "1\n"
    assert "such as require" in ssjoin.fails(2, *search, "--forget", "top")


@pytest.mark.parametrize(
    ("first", "header"),
    [
        ("--column 1 -t 0.4", "a,b,c\n"),
        ("--column 1 --measure dice -t 0.6", "a,b,c\n"),
        ("--column 1 --max-edits 3", "a,b,c\n"),
        ("--column 1 --block 2 --block 3 --block-any", "a,b,c\n"),
        ("--column 1 --na unknown", "a,b,c\n"),
        ("--column 1 --no-header", ""),
        ("--column 1 --prefer 2 -t 0.4", "a,b,c\n"),
    ],
)
def test_a_day_follows_the_first_run(ssjoin, first, header):
    old = "oak tree,z,p\nunknown,x,p\n"
    new = "oak tree,y,p\noak trees,x,q\nunknown,x,p\nelm wood,a,p\nelm woods,b,p\n"
    kept = ssjoin(write("old.csv", header + old), *first.split(), "--dedup", "--save-index", "ix")
    whole = ssjoin(write("all.csv", header + old + new), *first.split(), "--dedup")
    assert kept + ssjoin(write("new.csv", header + new), *DAILY).removeprefix(header) == whole


def test_a_threshold_is_not_carried_to_another_measure(ssjoin):
    ssjoin(write("a.txt", "oak tree\n"), "-t", "0.2", "--save-index", "ix")
    search = (write("q.txt", "oak leaf\n"), "--index", "ix", "--count")
    assert ssjoin(*search) == ssjoin(*search, "--measure", "jaccard") == "1\n"
    assert ssjoin(*search, "--measure", "dice") == ssjoin(*search, "-t", "0.9") == "0\n"


def test_records_are_replaced_and_removed_by_id(ssjoin, started):
    write("fix.csv", "id,name,born\n8,Zed Quill,1\n1,Jonathan Smythe,1971\n")
    before = files()
    for flags in (("--add-to-index", "ix"), (*DAILY, "-o", "new.csv")):
        message = ssjoin.fails(1, "fix.csv", *flags)
        assert "fix.csv, line 3" in message and "holds the id '1'; --replace" in message
    assert "line 2" in ssjoin.fails(1, "fix.csv", "--remove-from-index", "ix")
    assert files() == before
    ssjoin("fix.csv", "--add-to-index", "ix", "--replace")
    assert ssjoin("people.csv", "--index", "ix") == "2\t2\t1.000000\t0\n"
    assert ssjoin("fix.csv", "--index", "ix") == "1\t8\t1.000000\t0\n2\t1\t1.000000\t0\n"
    ssjoin("-", "--remove-from-index", "ix", "--if-present", input=b"2\nNULL\n8\n")
    assert records(ssjoin) == 1 and b"Mary" in Path("ix").read_bytes()
    os.chmod("ix", 0o640)
    ssjoin("--compact-index", "ix")
    left = Path("ix").read_bytes()
    assert b"Smythe" in left and not any(gone in left for gone in (b"Mary", b"John", b"Zed"))
    assert os.stat("ix").st_mode & 0o777 == 0o640


def test_a_repeated_id_stops_a_first_run_before_its_output(ssjoin):
    write("a.csv", "id,name\n1,oak\n2,elm\n1,ash\n")
    flags = ("--column", "name", "--id", "id", "--dedup", "-o", "new.csv", "--save-index", "ix")
    assert "line 4: an earlier row also has the id '1'" in ssjoin.fails(1, "a.csv", *flags)
    assert os.listdir() == ["a.csv"]


def test_a_damaged_id_is_never_printed(ssjoin):
    ssjoin(
        batch("a.csv", 700_000, range(9000)), "--column", "name", "--id", "id", "--save-index", "ix"
    )
    data = Path("ix").read_bytes()
    Path("ix").write_bytes(data.replace(b"705000", b"705999"))
    assert ssjoin(batch("q.csv", 0, [1]), "--index", "ix") == "1\t700001\t1.000000\n"
    assert "ix is damaged" in ssjoin.fails(1, batch("q.csv", 0, [5000]), "--index", "ix")
