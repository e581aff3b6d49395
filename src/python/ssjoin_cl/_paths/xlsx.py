"""Excel's workbooks. A sheet is read as the CSV file that it would be saved as."""

import csv
import datetime
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter

from .. import _files
from .reader import FileOptions, OptionError, Shard, Wanted, Write, best_matches
from .text import TextReader

_MOST_ROWS = 1 << 20
_MOST_CHARACTERS = 32767
_EXACT_INTEGERS = 10**15
# XML has no place for most control characters, so Excel writes _x0001_.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPES = re.compile("_x(00[01][0-9A-F]|FFF[EF])_", re.IGNORECASE)
_CODE_FORMAT = re.compile(r"0[-0 /]*0")  # as for postal codes, which shows leading zeros
_CALCULATE = "open the workbook in a spreadsheet program, and save it"


class XlsxReader(TextReader):
    def __init__(self, shard: Shard, options: FileOptions, wanted: Wanted) -> None:
        self._shard = shard
        failures = []
        with self._opened(read_only=True) as book:
            sheets = _candidates(book, shard.path, options)
            for sheet in sheets:
                try:
                    self._read_sheet(sheet, options, wanted)
                except OptionError as failure:
                    failures.append(failure)
                    continue
                if not self.facts.lacks:
                    break
        flag = "--right-sheet" if options.side == 2 else "--sheet"
        advice = options.word(f"; choose with {flag}")
        if len(failures) == len(sheets):
            listed = f" (in the first of the sheets {_titles(sheets)}{advice})"
            raise OptionError(f"{failures[0]}{listed if len(sheets) > 1 else ''}")
        if others := _titles([each for each in sheets if each.title != self._title]):
            said = f"{shard.path}: the sheet '{self._title}' is read, and not {others}{advice}"
            self.facts = self.facts._replace(warnings=[said, *self.facts.warnings])

    def _read_sheet(self, sheet: Any, options: FileOptions, wanted: Wanted) -> None:
        rows, blanks = [], set()
        for cells in sheet.iter_rows():
            rows.append(list(map(_cell_text, cells)))
            blanks |= _blanks(cells)
        for row in rows:
            while row and not row[-1].strip(" \t\r"):
                row.pop()
        width = max(map(len, rows), default=0)
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
            row and row + [""] * (width - len(row)) for row in rows
        )
        values = {name: "" for name in ["no_header"] if name in options.values}
        plain = replace(options, values=values | {"format": "csv", "delimiter": ","})
        super().__init__(self._shard, plain, wanted, text.getvalue().encode(errors="replace"))
        filled = [number for number, row in enumerate(rows, 1) if row]
        self._numbers = filled[len(filled) - self.facts.rows :]  # in the sheet, of the records
        self._title = sheet.title
        if blanks and (place := self._formula_among({sheet.title: blanks})):
            said = f"{place}, so it is read as empty; {_CALCULATE}"
            self.facts = self.facts._replace(warnings=[*self.facts.warnings, said])

    def _formula_among(self, blanks: dict[str, set[tuple[int, int]]]) -> str | None:
        """Programs that write formulas often leave it to Excel to calculate them."""
        with self._opened(read_only=True, as_results=False) as book:
            for title, places in blanks.items():
                book[title].reset_dimensions()
                for cell in chain.from_iterable(book[title].iter_rows() if places else ()):
                    if cell.data_type == "f" and (cell.row, cell.column) in places:
                        place = f"{self._shard.path}, sheet '{title}', cell {cell.coordinate}"
                        return f"{place}: a formula has no saved result"
        return None

    @contextmanager
    def _opened(self, read_only: bool, as_results: bool = True) -> Iterator[Any]:
        with open(self._shard.location, "rb") as file:
            try:
                yield openpyxl.load_workbook(file, read_only, data_only=as_results)
            except (OptionError, MemoryError):
                raise
            except Exception as error:  # those of zipfile, of XML and of every part's parser
                problem = f"cannot read {self._shard.path} as an .xlsx workbook: {error}"
                raise ValueError(problem) from None

    def copy_rows(self, write: Write, keep: pa.BooleanArray) -> None:
        """Writes the workbook with the other rows gone from its sheet."""
        with self._opened(read_only=False) as book:
            sheet = book[self._title]
        blanks = {each.title: _blanks(chain.from_iterable(each.rows)) for each in book.worksheets}
        if any(blanks.values()) and (place := self._formula_among(blanks)):
            raise ValueError(f"{place}, and the copy would lose it; {_CALCULATE}")
        gone = [
            number
            for number, stays in zip(self._numbers, keep.to_pylist(), strict=True)
            if not stays
        ]
        if gone:
            _delete_rows(sheet, gone)
        _save(book, write)


def _titles(sheets: list[Any]) -> str:
    return ", ".join(f"'{each.title}'" for each in sheets)


def _candidates(book: Any, path: str, options: FileOptions) -> list[Any]:
    """The sheet that is named, or else all that show anything."""
    _, name = _files.options(options.spec(path))
    sheets = list(book.worksheets)
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state too few rows
    if name is None:
        visible = [each for each in sheets if each.sheet_state == "visible"]
        return [each for each in visible if any(map(any, each.values))] or sheets[:1]
    found = best_matches([each.title for each in sheets], name)
    found = found or [i for i in range(len(sheets)) if str(i + 1) == name]
    if not found:
        raise OptionError(f"{path} has no sheet '{name}'; its sheets are {_titles(sheets)}")
    return [sheets[found[0]]]


def _blanks(cells: Iterable[Any]) -> set[tuple[int, int]]:
    """Where a formula with no result could be. One whose result is empty text has another type."""
    return {
        (cell.row, cell.column)
        for cell in cells
        if cell.value is None and cell.data_type == "n" and cell is not EMPTY_CELL
    }


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return _ESCAPES.sub(lambda found: chr(int(found[1], 16)), value or "")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return str(value.date() if value.time() == datetime.time() else value)
    if isinstance(value, float) and (not value.is_integer() or abs(value) >= _EXACT_INTEGERS):
        return f"{value:.15g}"  # all that Excel shows
    if not isinstance(value, int | float):
        return str(value)
    layout = re.sub(r'[\\"]', "", cell.number_format or "")
    if value < 0 or not _CODE_FORMAT.fullmatch(layout):
        return str(int(value))
    digits = f"{int(value):0{layout.count('0')}}"
    spare = len(digits) - layout.count("0")
    return digits[:spare] + layout.replace("0", "{}").format(*digits[spare:])


def _delete_rows(sheet: Any, gone: list[int]) -> None:
    """openpyxl would move all later rows for each one, and leaves what is kept by position."""
    last_row, last_column = sheet.max_row, get_column_letter(sheet.max_column)
    for merged in [each for each in sheet.merged_cells.ranges if each.max_row >= gone[0]]:
        sheet.unmerge_cells(str(merged))
    for number in [each for each in sheet.row_dimensions if each >= gone[0]]:
        del sheet.row_dimensions[number]
    for shift, (number, following) in enumerate(
        zip(gone, [*gone[1:], last_row + 1], strict=True), 1
    ):
        if number + 1 < following:
            sheet.move_range(f"A{number + 1}:{last_column}{following - 1}", rows=-shift)
    sheet.delete_rows(last_row - len(gone) + 1, len(gone))
    for row in sheet.iter_rows(min_row=gone[0], max_row=last_row - len(gone)):
        for cell in row:
            if cell.hyperlink:
                cell.hyperlink.ref = cell.coordinate


def _save(book: Any, write: Write) -> None:
    saved = io.BytesIO()
    book.save(saved)
    write(saved.getbuffer())


class XlsxOutput:
    """A new workbook. It is written at the end, so that a failure leaves no temporary file."""

    def __init__(self, write: Write, schema: pa.Schema, has_header: bool) -> None:
        self._write = write
        self._rows: list[tuple[Any, ...]] = [tuple(schema.names)] if has_header else []

    def add(self, rows: pa.Table) -> None:
        if len(self._rows) + len(rows) > _MOST_ROWS:
            raise ValueError(f"a sheet holds only {_MOST_ROWS:,} rows; write CSV or Parquet")
        for row in zip(*(column.to_pylist() for column in rows.columns), strict=True):
            self._rows.append(tuple(map(self._checked, row)))

    def _checked(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = _CONTROLS.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(text) > _MOST_CHARACTERS:
            raise ValueError(
                f"row {len(self._rows) + 1} has a text of {len(text):,} characters, and a cell "
                f"holds only {_MOST_CHARACTERS:,}; write CSV or Parquet"
            )
        return text

    def finish(self) -> None:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("Sheet1")

        def cell(value: Any) -> Any:
            if not isinstance(value, str) or not value:
                return None if value == "" else value
            text = WriteOnlyCell(sheet, value)
            text.data_type = "s"  # not a formula, nor an error such as #N/A
            text.number_format = "@"  # nor a number once it is edited
            return text

        for row in self._rows:
            sheet.append(list(map(cell, row)))
        _save(book, self._write)

    def close(self) -> None:
        self._rows = []
