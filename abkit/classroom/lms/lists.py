"""Know a plain list, a Canvas gradebook and a Moodle worksheet by their columns, and read them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from abkit.classroom.lms.sheets import Sheet, read_sheet
from abkit.classroom.people import Person, squash, words
from abkit.errors import UserError

# Headings, with spaces and punctuation left out. The first ID column with a value gives the ID.
_IDS = {
    "plain": "id studentid sid studentnumber studentno matriculationnumber login loginid username"
    " netid userid idnumber sisloginid sisuserid",
    "Canvas": "sisloginid sisuserid",
    "Moodle": "username idnumber",
}
_HEADINGS = {
    "name": "name fullname studentname student",
    "first": "firstname givenname forename first",
    "last": "lastname surname familyname last",
    "email": "email emailaddress studentemail mail",
    "canvas_id": "canvasuserid canvasid",
    "section": "section sections sectionname labsection tutorial",
    "group": "group groups groupname team teamname gruppe groupe grupo gruppo groep",
    "ta": "ta taname teachingassistant tutor marker grader",
    "status": "status",
    "grade": "grade",
    "most": "maximumgrade",
    "time": "lastmodifiedsubmission",
    "comments": "feedbackcomments",
}
_ON_ROSTER = ("name", "first", "last", "email", "canvas_id", "section", "group", "ta")
_KNOWN = set(" ".join([*_IDS.values(), *_HEADINGS.values()]).split())
_NOTHING = ("", "-", "n/a", "#n/a", "null", "nan")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\u2060\ufeff]")


def _squash(heading: str) -> str:
    return squash(heading[:100])


def _kind(row: list[str]) -> Literal["plain", "Canvas", "Moodle"] | None:
    titles = set(map(_squash, row))
    # A registry's list may have Canvas's first headings, but has no assignment or total.
    totals = titles & {"sisloginid", "currentscore", "finalscore"}
    has_grades = totals or any(re.search(r" \(\d+\)$", cell.strip()) for cell in row)
    if "id" in titles and titles & {"student", "lastname"} and has_grades:
        return "Canvas" if titles & {"section", "sisloginid"} else "plain"
    # In any language, Moodle has "Last modified (submission)" beside "Last modified (grade)".
    stems = [m[1] if (m := re.fullmatch(r"(.{4,40})\(\D{3,40}\)\s*", c)) else "" for c in row]
    twins = any(stem and stem == stems[i - 1] for i, stem in enumerate(stems) if i)
    if {"identifier", "grade"} <= titles:
        return "Moodle"
    if titles & set(_IDS["plain"].split()) and not (twins and _squash(row[0]) == "id"):
        return "plain"
    if twins and len(row) >= 7:
        return "Moodle"
    return "plain" if titles & set(_HEADINGS["email"].split()) else None


def _headings(row: list[str]) -> int:
    return 1 + sum(_squash(cell) in _KNOWN for cell in row) if _kind(row) else 0


def _tidy(cell: str) -> str:
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).split())
    return "" if text.casefold() in _NOTHING else text


@dataclass(frozen=True)
class ClassList:
    """A file with a row for each student. Rows are known by their index in the sheet."""

    path: Path
    sheet: Sheet
    header: int

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "ClassList":
        """The list in a CSV or xlsx file."""
        sheet = read_sheet(path, _headings, encoding)
        if sheet.header is None:
            raise UserError(
                f"{path.name} has no row of headings that abkit knows. Give it the headings id,"
                " name and email, or use a Canvas gradebook or a Moodle grading worksheet."
            )
        found = cls(path, sheet, sheet.header)
        if not found.people:
            raise UserError(f"{path.name} lists no students.")
        return found

    @property
    def caveats(self) -> list[str]:
        """The lines to print on how the file was read. Only Unicode can be known from its bytes."""
        if self.sheet.encoding.startswith("utf"):
            return []
        return [
            f"{self.path.name} was read as {self.sheet.encoding}. If accents are wrong, name its"
            " encoding with --encoding."
        ]

    @property
    def ignored(self) -> list[str]:
        """The headings that say nothing that a roster keeps."""
        roles = [*_IDS[self.kind].split(), *_ON_ROSTER]
        used = {self.columns.get(role) for role in roles}
        return [t.strip() for i, t in enumerate(self.titles) if t.strip() and i not in used]

    @property
    def titles(self) -> list[str]:
        """The header."""
        return self.sheet.rows[self.header]

    @cached_property
    def kind(self) -> str:
        """One of "plain", "Canvas" and "Moodle"."""
        return _kind(self.titles) or "plain"

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each known column's index, by its squashed heading and by its key in `_HEADINGS`."""
        titles = [_squash(title) for title in self.titles]
        found = {title: titles.index(title) for title in titles if title in _KNOWN | {"identifier"}}
        if twice := [title for title in found if titles.count(title) > 1]:
            raise UserError(f"{self.path.name} has two columns called {twice[0]}. Remove one.")
        for role, names in _HEADINGS.items():
            if name := next((name for name in names.split() if name in found), None):
                found[role] = found[name]
        if self.kind == "Moodle" and "identifier" not in found:
            found = {"group": found["group"]} if "group" in found else {}
            found |= self._columns_by_content()
        if self.kind != "plain":  # Moodle's Marker is for one assignment, and Canvas has no TAs
            found.pop("ta", None)
        if self.kind == "Canvas":
            found["canvas_id"] = found["id"]
        return found

    def _columns_by_content(self) -> dict[str, int]:
        """Moodle's headings follow the site's language, but its columns keep their order."""
        found = {"identifier": 0, "name": 1}
        rows = [row for row in self.sheet.rows[self.header + 1 :] if any(row)]
        for index, cells in enumerate(zip(*rows, strict=False)):
            if all("@" in cell for cell in cells):
                found.setdefault("email", index)
            elif index > 2 and len(set(cells)) == 1 and re.fullmatch(r"\d+[.,]\d+", cells[0]):
                found |= {"grade": index - 1, "most": index}
        return found

    @property
    def has_ids(self) -> bool:
        """Whether there is a column of IDs."""
        return any(name in self.columns for name in _IDS[self.kind].split())

    def cell(self, row: int, column: str | int) -> str:
        """A cell's tidied text. It is empty if the file has no such column."""
        index = self.columns.get(column) if isinstance(column, str) else column
        cells = self.sheet.rows[row]
        return _tidy(cells[index]) if index is not None and index < len(cells) else ""

    def where(self, row: int) -> str:
        """A row, for a message."""
        return f"{self.path.name}, row {row + 1}"

    @cached_property
    def people(self) -> dict[int, Person]:
        """The student in each row that has one."""
        people = {}
        width = max(index for index, title in enumerate(self.titles) if title.strip()) + 1
        titles = [title.strip() for title in self.titles]
        for row in range(self.header + 1, len(self.sheet.rows)):
            cells = [cell.strip() for cell in self.sheet.rows[row]]
            if not any(cells) or cells == titles or not self._is_student(row):
                continue
            if any(cells[width:]) and len(cells) > len(titles):
                raise UserError(
                    f"{self.where(row)} has more cells than there are headings. A name with a"
                    ' comma in it needs quotation marks, as in "King, Jr.".'
                )
            people[row] = self._person(row)
        return people

    def _is_student(self, row: int) -> bool:
        if self.kind == "Canvas":  # it adds rows about the assignments, and a test student
            is_test = sorted(words(self._name(row))) == ["student", "test"]
            return bool(self.cell(row, "id")) and not (is_test and not self.cell(row, "sisuserid"))
        if self.kind == "Moodle":
            return bool(self.participant(row))
        first, *rest = filter(None, map(str.strip, self.sheet.rows[row]))
        is_sum = _squash(first) in ("total", "count") and not any(map(str.isalpha, "".join(rest)))
        return not (is_sum or (first.startswith(("#", "```")) and not rest))

    def participant(self, row: int) -> str:
        """Moodle's number for a student, which holds for one assignment only."""
        match = re.search(r"\d+$", self.cell(row, "identifier"))
        return match[0] if match else ""

    def _name(self, row: int) -> str:
        first, last = self.cell(row, "first"), self.cell(row, "last")
        whole = self.cell(row, "name")
        if first and last:
            return f"{last}, {first}"
        if whole and first and first not in whole:
            return f"{whole}, {first}"
        return whole or last or first

    def _person(self, row: int) -> Person:
        cells = (self._id(row, self.cell(row, name)) for name in _IDS[self.kind].split())
        ids = [text for text in cells if text]
        email = self.cell(row, "email").removeprefix("mailto:")
        if email and "@" not in email:
            raise UserError(f"{self.where(row)}: {email!r} is not an email address.")
        group = self.cell(row, "group")
        return Person(
            ids[0] if ids else "",
            self._name(row),
            email,
            # Canvas's numbers have no leading zeros for a spreadsheet to have lost.
            self._id(row, re.sub(r"[.,]0+$", "", self.cell(row, "canvas_id"))),
            tuple(ids[1:]),
            self.cell(row, "section"),
            "" if squash(group) == "defaultgroup" else group,  # Moodle's word for no group
            self.cell(row, "ta"),
        )

    def _id(self, row: int, cell: str) -> str:
        text = re.sub(r"""^'|^="(.*)"$""", r"\1", cell)  # ways to keep zeros
        if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+|\d+[.,]0+|\d{1,3}(,\d{3})+", text):
            raise UserError(
                f"{self.where(row)}: a spreadsheet has turned an ID into the number {text}. Format"
                " that column as text and enter the IDs again, or use the file as it was exported."
            )
        return text
