"""Each student's feedback page. It is made from their work and its verdicts, and from no output."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from abkit.classroom.pages import markdown_html, render
from abkit.exercises.master import Cell, titles
from abkit.grading.course import Assignment
from abkit.grading.files import write_whole
from abkit.grading.gradebook import Entry
from abkit.grading.submission import RECEIPTS
from abkit.workbook.panel import part_line


@dataclass(frozen=True)
class Section:
    """One exercise, as far as it is the same for everyone."""

    heading: str
    prompt: Markup
    reread: str
    cells: list[Cell]

    @property
    def possible(self) -> float:
        """The points on offer."""
        return sum(cell.points for cell in self.cells)

    def score(self, entry: Entry) -> float:
        """The points earned."""
        return sum(entry.marks[cell.id].score for cell in self.cells if cell.graded)

    def has_lost_marks(self, entry: Entry) -> bool:
        """Whether any cell that has been marked fell short."""
        marks = [(entry.marks[cell.id], cell.points) for cell in self.cells if cell.graded]
        return any(not mark.waiting and mark.score < points for mark, points in marks)


def write_feedback(assignment: Assignment, entries: Iterable[Entry]) -> None:
    """Write a page for each current entry, where nbgrader's `release_feedback` looks for it."""
    sections = _sections(assignment)
    first_line = assignment.cells[0].source.partition("\n")[0]
    title = first_line.removeprefix("# ") if first_line.startswith("# ") else assignment.name
    for entry in entries:
        marks = [(entry.marks[c.id], c.points) for c in assignment.cells if c.graded]
        page = render(
            "feedback.html.j2",
            title=title,
            entry=entry,
            sections=sections,
            part_line=part_line,
            score=sum(mark.score for mark, _ in marks),
            possible=sum(points for _, points in marks),
            waiting=sum(points for mark, points in marks if mark.waiting and mark.manual is None),
        )
        folder = assignment.folder("feedback", entry.student)
        write_whole(folder / f"{assignment.name}.html", page)
        for name in map(Path, RECEIPTS):
            if (receipt := assignment.folder("autograded", entry.student) / name).is_file():
                write_whole(folder / name, receipt.read_bytes())


def _sections(assignment: Assignment) -> list[Section]:
    groups: dict[str, list[Cell]] = {}
    for cell in assignment.handed_out:
        if cell.exercise or cell.graded:
            groups.setdefault(cell.exercise or cell.id, []).append(cell)
    headings, keys = titles(assignment.cells), assignment.course.keys
    sections = []
    for name, cells in groups.items():
        prompt = "\n\n".join(cell.blank for cell in cells if cell.role == "prompt")
        sections.append(
            Section(
                f"{name} {headings.get(name, '')}",
                markdown_html(prompt.partition("\n")[2] if prompt.startswith("#") else prompt),
                str(keys[name].reread) if name in keys else "",
                [cell for cell in cells if cell.solution or cell.graded],
            )
        )
    return sections
