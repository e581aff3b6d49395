"""Excel's workbooks, in the command as pip installs it and in Python."""

import datetime
from pathlib import Path

import openpyxl
import pytest

import ssjoin_cl
from command import ssjoin

DAY = datetime.datetime(2020, 3, 4)


@pytest.fixture(autouse=True)
def workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Ours"
    for row in (
        ["Customers"],
        [],
        ["Name", "Zip", "Since"],
        ["Old Mill", 1234, DAY],
        ["old mill", "01234", 0.1 + 0.2],
        [],
        ["=1+1", "007", True],
    ):
        sheet.append(row)
    sheet["B4"].number_format = "00000"
    sheet["A7"].data_type = "s"
    sheet["A7"].hyperlink = "other.xlsx"
    theirs = book.create_sheet("Theirs")
    theirs.append(["name"])
    theirs.append(["OLD MILL"])
    book.save("in.xlsx")


def cells(path, title="Sheet1"):
    sheet = openpyxl.load_workbook(path)[title]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    return list(sheet.values)


def test_a_sheet_is_read_as_it_is_shown():
    assert ssjoin("in.xlsx --column name --block zip --id zip --show since") == (
        "01234\t01234\t1.000000\t2020-03-04\t0.3\n"
    )
    assert ssjoin("in.xlsx in.xlsx --column name --sheet 1 --right-sheet theirs --count") == "2\n"
    assert "its sheets are 'Ours', 'Theirs'" in ssjoin("in.xlsx --sheet ours2", 2)
    Path("text.xlsx").write_text("name\noak\n")
    assert "cannot read text.xlsx as an .xlsx workbook" in ssjoin("text.xlsx", 1)


def test_python_reads_it_too_and_names_the_other_sheets():
    with pytest.warns(RuntimeWarning) as said:
        kept = ssjoin_cl.dedup("in.xlsx", column="name")
    assert "the sheet 'Ours' is read, and not 'Theirs'; choose with sheet=" in str(said[0].message)
    assert kept["Zip"].to_pylist() == ["01234", "007"]


def test_dedup_keeps_the_workbook():
    ssjoin("in.xlsx --column name --dedup -o out.xlsx")
    before = cells("in.xlsx", "Ours")
    assert cells("out.xlsx", "Ours") == before[:4] + before[5:]
    assert cells("out.xlsx", "Theirs") == cells("in.xlsx", "Theirs")
    sheet = openpyxl.load_workbook("out.xlsx")["Ours"]
    assert (sheet["B4"].number_format, sheet["A6"].hyperlink.target) == ("00000", "other.xlsx")


def test_rows_pass_between_workbooks_and_text():
    assert ssjoin("in.xlsx --column name --dedup") == (
        "Name,Zip,Since\nOld Mill,01234,2020-03-04\n'=1+1,007,true\n"
    )
    Path("in.csv").write_text("id,name\n007,=oak\n008,=Oak\n#N/A,\x01elm\n")
    ssjoin("in.csv --column name --dedup -o out.xlsx")
    assert cells("out.xlsx") == [("id", "name"), ("007", "=oak"), ("#N/A", "_x0001_elm")]
    ssjoin("out.xlsx --column name --dedup -o out.jsonl")
    assert Path("out.jsonl").read_text().endswith('"\\u0001elm"}\n')


def test_a_report_has_numbers_and_text():
    Path("in.csv").write_text("id,name\n007,=oak tree\n008,oak trees\n")
    ssjoin("in.csv --column name --show id --text -t 0.5 -o out.xlsx")
    assert cells("out.xlsx")[1] == (1, 2, 0.5, "=oak tree", "oak trees", "007", "008")
    assert "a cell holds only 32,767" in ssjoin(
        "- --text -o long.xlsx", 1, input=(b"oak " * 9000 + b"\n") * 2
    )
    assert not Path("long.xlsx").exists()


def test_a_pipe_is_refused():
    assert "not a pipe" in ssjoin("- --format xlsx", 2, input=Path("in.xlsx").read_bytes())
    assert "stream stay text" in ssjoin("- --dedup -o out.xlsx", 2, input=b"oak\n")


def test_a_cover_sheet_is_passed():
    book = openpyxl.load_workbook("in.xlsx")
    book.create_sheet("Cover", 0).append(["Exported on Monday"])
    book.save("in.xlsx")
    assert ssjoin("in.xlsx --column name --count") == "1\n"
    assert "sheets 'Cover', 'Ours', 'Theirs'; choose" in ssjoin("in.xlsx --column nom", 2)


@pytest.mark.parametrize("title", ["Ours", "Theirs"])
def test_a_formula_with_no_result_is_not_lost(title):
    book = openpyxl.load_workbook("in.xlsx")
    book[title]["C4"] = "=B4*2"
    book.save("in.xlsx")
    said = ssjoin("in.xlsx --column name --dedup -o out.xlsx", status=1)
    assert f"sheet '{title}', cell C4: a formula has no saved result, and the copy" in said
    assert ("so it is read as empty" in said) == (title == "Ours")
    assert not Path("out.xlsx").exists()
