"""Read a CSV or xlsx file as rows of text, and write CSV that a spreadsheet will not run."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from abkit.errors import UserError

MOST_MB = 50  # an xlsx file is measured unpacked
MOST_ROWS = 50_000
MOST_COLUMNS = 2000
_HEADER_WITHIN = 30
Rows = list[list[str]]
# How many of a row's cells are headings that the caller knows. 0 means that it is no header.
Headings = Callable[[list[str]], int]


@dataclass(frozen=True)
class Sheet:
    """Every row of a file, the index of its header (None if it has none), and its encoding."""

    rows: Rows
    header: int | None
    encoding: str = "utf-8"


def read_sheet(path: Path, headings: Headings, encoding: str | None = None) -> Sheet:
    """The table in a file. Rows above its header, such as a title, are allowed."""
    if not path.is_file():
        raise UserError(f"{path} is not a file.")
    if not path.stat().st_size:
        raise UserError(f"{path.name} is empty.")
    _check_size(path, path.stat().st_size)
    if zipfile.is_zipfile(path) or path.suffix.lower() in (".xlsx", ".xls"):
        return _read_xlsx(path, headings)
    return _read_csv(path, headings, encoding)


def _check_size(path: Path, size: int) -> None:
    if size > MOST_MB * 2**20:
        raise UserError(f"{path.name} is over the limit of {MOST_MB} MB for a class list.")


def _limited(path: Path, rows: Iterable[list[str]]) -> Rows:
    kept = list(islice(rows, MOST_ROWS + 1))
    if len(kept) > MOST_ROWS:
        raise UserError(f"{path.name} is over the limit of {MOST_ROWS:,} rows.")
    return kept


def _header(rows: Iterable[list[str]], headings: Headings) -> tuple[int, int | None]:
    """The number of known headings in the best row, and that row's index."""
    counts = [headings(row[:MOST_COLUMNS]) for row in islice(rows, _HEADER_WITHIN)]
    best = max(counts, default=0)
    return best, counts.index(best) if best else None


def _read_csv(path: Path, headings: Headings, encoding: str | None) -> Sheet:
    from bs4 import UnicodeDammit

    # The named encoding, or else by the byte-order mark, or else UTF-8, or else Excel's plain CSV.
    decoded = UnicodeDammit(
        path.read_bytes(), [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"]
    )
    text = (decoded.unicode_markup or "").lstrip("\ufeff")

    def reader(source: str, delimiter: str, **options: Any) -> Any:
        return csv.reader(io.StringIO(source, newline=""), delimiter=delimiter, **options)

    found = {d: _header(reader(text[:100_000], d), headings) for d in ",;\t|"}
    delimiter = max(found, key=lambda d: found[d][0])
    if (header := found[delimiter][1]) is None:
        return Sheet([], None)
    titles = next(islice(reader(text[:100_000], delimiter), header, None))
    spaced = any(title.startswith(" ") for title in titles[1:])
    lines = reader(text, delimiter, strict=True, skipinitialspace=spaced)
    try:
        rows = _limited(path, lines)
    except csv.Error as error:
        raise UserError(
            f"{path.name}, line {lines.line_num}: a quotation mark is out of place ({error})."
        ) from error
    return Sheet(rows, header, codecs.lookup(decoded.original_encoding or "utf-8").name)


def _read_xlsx(path: Path, headings: Headings) -> Sheet:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(info.file_size for info in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            tabs = [tab for tab in book.worksheets if tab.sheet_state == "visible"]
            headers = {tab: _header(_texts(tab), headings)[1] for tab in tabs}
            tabs = [tab for tab in tabs if headers[tab] is not None]
            if len(tabs) > 1:
                names = " and ".join(repr(tab.title) for tab in tabs)
                raise UserError(f"{path.name} has lists in {names}. Save each as its own file.")
            if not tabs:
                return Sheet([], None)
            return Sheet(_limited(path, _texts(tabs[0])), headers[tabs[0]])
    except UserError:
        raise
    except Exception as error:  # openpyxl has no base class for a damaged file
        raise UserError(f"{path.name} is not a readable xlsx file. Save it as CSV.") from error


def _texts(tab: Any) -> Iterator[list[str]]:
    tab.reset_dimensions()  # some programs record them wrongly
    for row in tab.iter_rows():
        yield [_text(cell) for cell in row[:MOST_COLUMNS]]


def _text(cell: Any) -> str:
    """A cell as it is shown: 7 in the format 000 is 007."""
    value = cell.value
    if type(value) in (int, float) and float(value).is_integer() and abs(value) < 1e15:
        is_padded = set(cell.number_format) == {"0"}
        return str(int(value)).zfill(len(cell.number_format) if is_padded else 0)
    return "" if value is None else str(value)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet would take for a formula, behind the mark that keeps it text."""
    return f"'{cell}" if re.match(r"[\t\r]|\s*([=+@]|-.)", cell, re.DOTALL) else cell


def csv_bytes(sheet: Sheet) -> bytes:
    """A sheet as a CSV file."""
    text = io.StringIO()
    csv.writer(text).writerows(sheet.rows)
    return text.getvalue().encode(sheet.encoding, "replace")
