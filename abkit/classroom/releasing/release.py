"""Release an assignment: prove it, then write `release/` and the gradebook's cells."""

import json
from pathlib import Path
from typing import Any

import nbformat
import sqlalchemy as sa

from abkit.classroom.releasing.blanks import blank_notebook
from abkit.classroom.releasing.numbers import numbers_stored
from abkit.classroom.releasing.proofs import prove_assignment
from abkit.classroom.releasing.slips import check_masters
from abkit.course import Assignment, Master
from abkit.files import write_whole
from abkit.grading.cell_rows import cell_type, match_masters
from abkit.grading.checksum import checksum
from abkit.grading.gradebook import Book
from abkit.grading.process import Runner
from abkit.grading.tables import TABLES


def release(
    assignment: Assignment, book: Book, runner: Runner, *, redraw: bool = False
) -> list[str]:
    """Write the students' version, or change nothing. Gives what the instructor should know."""
    check_masters(assignment)
    notebooks = {master.name: blank_notebook(master) for master in assignment.masters}
    files = released_files(assignment, notebooks)
    with numbers_stored(assignment, book, redraw) as notes:
        notes += prove_assignment(assignment, files, runner)
    folder = assignment.course.root / "release" / assignment.name
    for name, content in files.items():
        write_whole(folder / name, content)
    for path in folder.rglob("*"):
        if path.is_file() and path.relative_to(folder) not in files:
            path.unlink()
    with book.transaction() as db:
        _, rows = match_masters(db, book.course_id, assignment)
        for master in assignment.masters:
            _save_sources(db, rows[master.name][0], master, notebooks[master.name])
    return notes


def released_files(assignment: Assignment, notebooks: dict[str, Any]) -> dict[Path, bytes]:
    """What belongs in `release/`."""
    files = {name: path.read_bytes() for name, path in assignment.support_files.items()}
    texts = {Path(f"{name}.ipynb"): nbformat.writes(node) for name, node in notebooks.items()}
    return files | {name: f"{text}\n".encode() for name, text in texts.items()}


def _save_sources(db: sa.Connection, notebook_id: str, master: Master, released: Any) -> None:
    """Store what nbgrader's stock steps restore a notebook from, so they can use this gradebook."""
    kernelspec = json.dumps(released.metadata.kernelspec)
    db.execute(TABLES["notebook"].update().filter_by(id=notebook_id), {"kernelspec": kernelspec})
    sources = TABLES["source_cell"].update().filter_by(notebook_id=notebook_id)
    for cell, node in zip(master.handed_out, released.cells, strict=True):
        if cell.graded or cell.solution or cell.locked:
            source = node.source if cell.solution else cell.source  # with its hidden tests
            own = checksum(source, node.cell_type, node.metadata.nbgrader)
            row = {"cell_type": cell_type(cell), "locked": not cell.solution}
            db.execute(sources.filter_by(name=cell.name), row | {"source": source, "checksum": own})
