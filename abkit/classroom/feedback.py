"""Each student's feedback page. It is made from their work and its verdicts, and from no output."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from markupsafe import Markup

from abkit import __version__
from abkit.classroom.lateness import Deadlines
from abkit.classroom.marking.explanations import Explanations
from abkit.classroom.marking.rubric import criterion_html
from abkit.classroom.pages import render
from abkit.classroom.scores import possible, score_of
from abkit.course import Assignment
from abkit.exercises.catalogue import key_digest
from abkit.exercises.cells import WHO, Cell, titles
from abkit.files import write_whole
from abkit.grading.gradebook import Book, Entry
from abkit.grading.pictures import Pictures
from abkit.grading.result import digest
from abkit.grading.safe_html import data_url, markdown_html, picture_in
from abkit.grading.submission import SECRET_FILE, TIMESTAMP_FILE
from abkit.workbook.panel import part_line
from abkit.workbook.verdict import earns


@dataclass(frozen=True)
class Question:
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


def feedback_page(assignment: Assignment, student: str) -> Path:
    """Where nbgrader's `release_feedback` looks for a student's first page."""
    return assignment.folder("feedback", student) / f"{assignment.masters[0].name}.html"


def write_feedback(assignment: Assignment, book: Book, entries: Iterable[Entry]) -> None:
    """Write a page for each current entry, unless nothing that it is made from has changed."""
    sections, deadlines = cache(partial(_questions, assignment)), Deadlines.load(assignment, book)
    first_line = assignment.cells[0].source.partition("\n")[0]
    title = first_line.removeprefix("# ") if first_line.startswith("# ") else assignment.name
    keys = key_digest(assignment.course.root, {cell.exercise for cell in assignment.cells})
    pictures = [cell.attachments for cell in assignment.cells]  # no part of the version
    common = digest(repr([__version__, assignment.version, pictures, keys, deadlines.zone]))
    explanations = Explanations(assignment, book)
    for entry in entries:
        graded = assignment.folder("autograded", entry.student)
        lateness = deadlines.lateness(entry.student, entry.timestamp)
        folder = assignment.folder("feedback", entry.student)
        # nbgrader hands back a page for each notebook.
        paths = [folder / f"{master.name}.html" for master in assignment.masters]
        criteria = {c.id: explanations.of(entry, c) for c in assignment.cells if c.by_person}
        stamp = f"<!-- {digest(common, repr([entry, lateness, criteria]))} -->\n".encode()
        _write_receipts(graded, folder)
        if all(_read(path).endswith(stamp) for path in paths):
            continue
        shown = {cell.id for section in sections() for cell in section.cells}
        score = score_of(assignment, entry, lateness)
        unmarked = [cell for cell in score.waiting if entry.marks[cell].manual is None]
        page = render(
            "feedback.html.j2",
            title=title,
            entry=entry,
            sections=sections(),
            remarks=[text for cell, text in entry.comments.items() if cell not in shown],
            markdown=partial(markdown_html, address=partial(picture_in, graded)),
            explanations=criteria,
            criterion_html=criterion_html,
            earns=earns,
            part_line=part_line,
            score=score,
            possible=possible(assignment),
            unmarked=sum(cell.points for cell in assignment.cells if cell.id in unmarked),
            lateness=lateness,
            show_time=deadlines.show,
        )
        for path in paths:
            write_whole(path, page + stamp)


def _write_receipts(graded: Path, folder: Path) -> None:
    """Without both files beside every page, `release_feedback` stops for the whole class.

    Work that did not come through the exchange gets no time, and a secret that nobody holds.
    """
    write_whole(folder / TIMESTAMP_FILE, _read(graded / TIMESTAMP_FILE))
    # nbgrader reads it as text, and a student can put anything there.
    held = (_read(graded / SECRET_FILE) or _read(folder / SECRET_FILE)).decode("ascii", "ignore")
    write_whole(folder / SECRET_FILE, (held or secrets.token_hex(64)).encode())


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _questions(assignment: Assignment) -> list[Question]:
    groups: dict[str, list[Cell]] = {}
    for master in assignment.masters:
        # With no exercise, a graded cell takes in the cells since the one before it.
        since: list[Cell] = []
        for cell in master.handed_out:
            if cell.exercise:
                groups.setdefault(cell.exercise, []).append(cell)
            elif not master.has_roles or cell.graded or (cell.solution and cell.name != WHO):
                since.append(cell)
            if cell.graded and not cell.exercise:
                groups[cell.id], since = since, []
    headings, pictures = titles(assignment.cells), Pictures()
    files = {name: path.read_bytes() for name, path in assignment.support_files.items()}
    sections = []
    for name, cells in groups.items():
        asked = [c for c in cells if c.kind == "markdown" and not c.solution]
        prompt = "\n\n".join(pictures.take_from(c.blank, c.attachments, files) for c in asked)
        prompt = prompt.partition("\n")[2] if name in headings and prompt[:1] == "#" else prompt
        key = assignment.course.keys.get(cells[0].exercise)
        sections.append(
            Question(
                f"{name} {headings.get(name, '')}",
                markdown_html(prompt, lambda path: data_url(path, pictures.get(path, b""))),
                str(key.reread) if key else "",
                [cell for cell in cells if cell.solution or cell.graded],
            )
        )
    return sections
