"""Canvas's gradebook file, as its importer (`lib/gradebook_importer.rb`) reads it."""

import re
import unicodedata

from abkit.classroom.lms.lists import ClassList
from abkit.classroom.lms.sheets import Sheet, as_text
from abkit.classroom.people import squash, words
from abkit.classroom.wording import some
from abkit.course import Assignment
from abkit.errors import UserError

_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")
# The importer wants them in this order, with Section last.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account"),
)


def column(listed: ClassList, assignment: Assignment, wanted: str | None) -> int:
    """By its title or Canvas's number if one is given; else the title that names the assignment."""
    matches = [_ASSIGNMENT.fullmatch(_title(listed, i)) for i in range(len(listed.titles))]
    columns = {index: match for index, match in enumerate(matches) if match}
    if wanted is not None:
        found = [i for i, m in columns.items() if words(wanted) in map(words, (m[0], m[1], m[2]))]
    else:
        level = re.match(r"level\d+", assignment.name)
        spelt = {index: f" {_spaced(match[1])} " for index, match in columns.items()}
        found = [i for i, title in spelt.items() if f" {_spaced(assignment.name)} " in title]
        found = found or [i for i in spelt if level and f" {_spaced(level[0])} " in spelt[i]]
    if len(found) != 1:
        titles = some([columns[index][0] for index in found or columns]) or "none"
        raise UserError(
            f"It is not clear which column of {listed.path.name} is {assignment.name}'s. Name the"
            f" assignment, and choose with --column. There are: {titles}."
        )
    return found[0]


def _title(listed: ClassList, index: int) -> str:
    return unicodedata.normalize("NFKC", listed.cell(listed.header, index))


def _spaced(title: str) -> str:
    """The same for "level2_application" and "Level 2: Application"."""
    return " ".join(re.findall(r"\d+|[^\d ]+", " ".join(words(title))))


def points_possible(listed: ClassList, index: int) -> str:
    """What a column is out of. In another language, that row is the last above the students."""
    rows = range(listed.header + 1, len(listed.sheet.rows))
    named = [row for row in rows if "pointspossible" in map(squash, listed.sheet.rows[row][:8])]
    above = [row for row in rows if row < min(listed.people) and listed.cell(row, index)]
    return listed.cell((named or above)[-1], index) if named or above else ""


def upload(listed: ClassList, grades: dict[int, dict[int, str]]) -> Sheet:
    """Who each student is, and their `grades`, which are by column and then by row."""
    titles = [squash(title) for title in listed.titles]
    identity = {name: titles.index(squash(name)) for name in _IDENTITY if squash(name) in titles}
    rows = [
        [*identity, "Section", *(_title(listed, index) for index in grades)],
        ["    Points Possible", *[""] * len(identity)]
        + [points_possible(listed, index) for index in grades],
    ]
    for row in next(iter(grades.values())):
        who = [as_text(listed.cell(row, index)) for index in identity.values()]
        who[list(identity).index("ID")] = as_text(listed.people[row].canvas_id)
        who.append(as_text(listed.cell(row, "section")))
        rows.append(who + [cells[row] for cells in grades.values()])
    return Sheet(rows, 0)
