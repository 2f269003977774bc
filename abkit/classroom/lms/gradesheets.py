"""Turn the instructor's Canvas gradebook or Moodle worksheet into a file of grades to upload.

Both systems take every cell of an upload as news, even a blank or an old one. So the file has a
row only for a student who gets a grade, and Canvas's has no other assignment's column.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from abkit.classroom.export import summary
from abkit.classroom.lms import canvas, moodle
from abkit.classroom.lms.lists import ClassList
from abkit.classroom.lms.sheets import csv_bytes
from abkit.classroom.roster import Roster
from abkit.classroom.scores import Standing, possible, standings, to_hundredths
from abkit.classroom.tables import EXPORTED, transaction, upsert
from abkit.classroom.wording import points, some
from abkit.course import Assignment
from abkit.errors import UserError
from abkit.files import write_whole
from abkit.grading.gradebook import Book

_CHANGED = "changed in the LMS since the last export, and left so (see --overwrite)"
_REPLACED = "replaces a grade that is in the LMS"


def export_into(
    assignments: list[Assignment],
    book: Book,
    listed: ClassList,
    output: Path,
    *,
    column: str | None = None,
    scale: bool = False,
    overwrite: bool = False,
) -> list[str]:
    """Write the grades in the form of the LMS's file. Gives the lines to print."""
    name = listed.path.name
    if listed.kind == "plain":
        raise UserError(f"{name} is neither a Canvas gradebook nor a Moodle worksheet.")
    if len(assignments) > 1 and (column or listed.kind == "Moodle"):
        raise UserError("Name the assignment that this is for, as in: abkit export 2 --template …")
    rows = Roster.load(book).in_rows(listed)
    if not rows:
        raise UserError(f"Nobody in {name} is on the roster. Read it with `abkit roster`.")
    lines: list[str] = []
    filled: dict[int, _Column] = {}
    for assignment in assignments:
        moodle.check_participants(listed, assignment, book)
        target = _column(listed, assignment, column, scale, _history(assignment, book))
        if target.index in filled:
            raise UserError(f"Two assignments fit {target.title!r}. Export each with --column.")
        filled[target.index] = target
        found = {standing.person.id: standing for standing in standings(assignment, book)}
        theirs = {row: found[person.id] for row, person in rows.items() if person.id in found}
        lines += summary(assignment, book, list(found.values()))
        lines += target.fill(theirs, overwrite)
        present = {person.id for person in rows.values()}
        if absent := [s for s, standing in found.items() if standing.final and s not in present]:
            lines.append(f"  NOT EXPORTED, as {name} has no row for them: {some(absent)}")
    if strangers := [person.label for row, person in listed.people.items() if row not in rows]:
        lines.append(f"Not on the roster, so left as they were: {some(strangers)}")
    return lines + _write(listed, list(filled.values()), book, output)


def _write(listed: ClassList, columns: list["_Column"], book: Book, output: Path) -> list[str]:
    """Assignments share a file only if the same students have grades, so that no cell is blank."""
    alike = defaultdict(list)
    for column in columns:
        alike[frozenset(column.grades)].append(column)
    first, *others = sorted(alike.values(), key=lambda group: -len(group[0].grades))
    files = {output: first}
    for group in (group for group in others if group[0].grades):
        files[output.with_stem(f"{output.stem}-{group[0].assignment.name}")] = group
    if any(path.exists() and path.samefile(listed.path) for path in files):
        raise UserError("Name a new file for --output, so that the LMS's own is not lost.")
    with transaction(book) as db:
        upsert(db, EXPORTED, [row for column in columns for row in column.history_rows()])
        for path, group in files.items():
            if listed.kind == "Canvas":
                sheet = canvas.upload(listed, {column.index: column.grades for column in group})
            else:
                sheet = moodle.upload(listed, group[0].grades, group[0].comments)
            write_whole(path, csv_bytes(sheet))
    lines = [f"Wrote {path}." for path in files]
    if len(files) > 1:
        lines.append("Import each file. In one, blank cells would erase grades in Canvas.")
    return lines + (moodle.UPLOAD_ORDER if listed.kind == "Moodle" else [])


@dataclass
class _History:
    """The grades that exports wrote or replaced for a student, and their comments' lines."""

    grades: list[float] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def _history(assignment: Assignment, book: Book) -> dict[str, _History]:
    with transaction(book) as db:
        rows = db.execute(EXPORTED.select().filter_by(assignment=assignment.name))
        return {row.student: _History(row.grades, row.lines) for row in rows}


@dataclass
class _Column:
    """An assignment's column, and the points that the LMS gives. Its new cells are by row."""

    listed: ClassList
    assignment: Assignment
    index: int
    most: float
    decimal_mark: str
    history: dict[str, _History]
    grades: dict[int, str] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.listed.titles[self.index]

    def fill(self, theirs: dict[int, Standing], overwrite: bool) -> Iterator[str]:
        notes = defaultdict(list)
        for row, standing in theirs.items():
            before = self.listed.cell(row, self.index)
            for note in self._fill_row(row, standing, before, overwrite):
                shown = f" ({before})" if note in (_CHANGED, _REPLACED) else ""
                notes[note].append(standing.person.id + shown)
        yield f"  filled in {self.title!r}, out of {points(self.most)}"
        yield from (f"  {note}: {some(students)}" for note, students in notes.items())

    def history_rows(self) -> list[dict[str, object]]:
        ours = {"assignment": self.assignment.name}
        return [ours | {"student": student} | vars(past) for student, past in self.history.items()]

    def _fill_row(
        self, row: int, standing: Standing, before: str, overwrite: bool
    ) -> Iterator[str]:
        if before.upper() == "EX":
            yield "excused in the LMS, and left so"
            return
        if standing.final is None:
            if before:
                yield "no grade here, so the LMS's earlier one was left"
            return
        grade = to_hundredths(standing.final.final * self.most / possible(self.assignment))
        if self.listed.kind == "Moodle" and not 0 <= grade <= self.most:
            grade = min(max(grade, 0), self.most)
            yield "brought within 0 and the maximum, as Moodle takes nothing else"
        past, theirs = self.history.setdefault(standing.person.id, _History()), _number(before)
        if before and theirs not in (grade, *past.grades):
            if past.grades and not overwrite:
                yield _CHANGED
                return
            yield _REPLACED
        past.grades = sorted({*past.grades, grade, grade if theirs is None else theirs})
        self.grades[row] = points(grade).replace(".", self.decimal_mark)
        if self.listed.kind == "Moodle" and "comments" in self.listed.columns:
            ours = moodle.comment_lines(self.assignment, standing, standing.final)
            past.lines = sorted({*past.lines, *ours})
            self.comments[row], kept = moodle.comment(self.listed, row, ours, past.lines)
            if kept:
                yield "words that are already in the LMS's comment were kept"


def _number(cell: str) -> float | None:
    """With either decimal mark. "1,000" may be a thousand or one, and is not read."""
    text = re.sub(r",(?=\d{3}[,.])", "", unicodedata.normalize("NFKC", cell))
    is_number = re.fullmatch(r"-?\d+(\.\d+|,\d\d?)?([eE][+-]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None


def _column(
    listed: ClassList,
    assignment: Assignment,
    wanted: str | None,
    scale: bool,
    history: dict[str, _History],
) -> _Column:
    name = listed.path.name
    if listed.kind == "Canvas":
        index = canvas.column(listed, assignment, wanted)
        most = canvas.points_possible(listed, index)
    elif "grade" in listed.columns:
        index, most = listed.columns["grade"], listed.cell(min(listed.people), "most")
    else:
        raise UserError(f"The grade's column in {name} cannot be found. Download it in English.")
    if (theirs := _number(most) or 0) <= 0:
        raise UserError(
            f"{name} does not say how many points {listed.titles[index]!r} is out of. Set it to be"
            " graded in points in the LMS, and download the file again."
        )
    if not (ours := possible(assignment)):
        raise UserError(f"{assignment.name} has no graded cells.")
    if abs(theirs - ours) > 0.005 and not scale:
        raise UserError(
            f"{listed.titles[index]!r} in {name} is out of {points(theirs)}, and {assignment.name}"
            f" out of {points(ours)}. Change it in the LMS, or convert the scores with --scale."
        )
    mark = "," if re.search(r",\d\d?$", most) else "."
    return _Column(listed, assignment, index, theirs if scale else ours, mark, history)
