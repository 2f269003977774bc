"""Store an assignment's private numbers at its first release."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from abkit.classroom.roster import Roster
from abkit.classroom.wording import some
from abkit.course import Assignment
from abkit.errors import UserError
from abkit.exercises.cells import cell_name
from abkit.exercises.private import PrivateDraw
from abkit.exercises.proving import naming
from abkit.files import write_whole
from abkit.grading.gradebook import Book
from abkit.workbook.personal import tidy_who
from abkit.workbook.variants import entry_name


@contextmanager
def numbers_stored(assignment: Assignment, book: Book, redraw: bool) -> Iterator[list[str]]:
    """Draw the private numbers that have not been released yet. A failure undoes that."""
    draws = [key.private for key in assignment.keys.values() if key.private]
    new = [draw for draw in draws if redraw or not draw.for_key.exists()]
    if new and any(map(book.entries(assignment.name).get, assignment.students())) and redraw:
        raise UserError(f"{assignment.name} has been graded on its numbers, so they must stay.")
    released = assignment.course.root / "release" / assignment.name
    handed = "".join(path.read_text(encoding="utf-8") for path in released.glob("*.ipynb"))
    for draw in new:
        if not redraw and assignment.students() and f"{cell_name(draw.exercise)}-" in handed:
            raise UserError(
                f"Work has come in, and the numbers of {draw.exercise} are not in .abkit/numbers/."
                " Restore .abkit/ from your backup. To draw new ones instead, pass --redraw."
            )
    before = {path: path.read_bytes() for draw in new for path in draw.files if path.exists()}
    students = [tidy_who(student) for student in Roster.load(book).enrolled] if draws else []
    if not students and any(assignment.keys[draw.exercise].own_numbers_only for draw in new):
        raise UserError(
            f"{assignment.name} gives each student numbers of their own, and there is no roster."
            " Run `abkit roster FILE` first."
        )
    try:
        for draw in new:
            with naming(assignment.keys[draw.exercise]):
                draw.store(students)
        yield [
            f"{draw.exercise} keeps the numbers that were released, though its draw has changed."
            " If no student has them yet, pass --redraw."
            for draw in draws
            if draw not in new and draw.has_changed()
        ] + _on_spares(draws, students)
    except BaseException:
        for path in (path for draw in new for path in draw.files):
            if path in before:
                write_whole(path, before[path])
            else:
                path.unlink(missing_ok=True)
        raise


def _on_spares(draws: list[PrivateDraw], students: list[str]) -> list[str]:
    """A note on those who joined the roster after the numbers were stored, if there are any."""
    later = set[str]()
    for draw in draws:
        with zipfile.ZipFile(draw.for_key) as variants:
            names = set(variants.namelist())
        later |= {student for student in students if entry_name(student) not in names}
    note = (
        "these joined after the numbers were drawn, and may share a spare set:"
        f" {some(sorted(later))}. If none of them has the handout yet, pass --redraw."
    )
    return [note] if later else []
