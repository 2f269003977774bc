"""Feedback pages in one zip, named so that the LMS that sent the work can hand them back."""

import html
import json
import re
from collections import defaultdict
from pathlib import Path

from abkit.classroom.feedback import feedback_page, write_feedback
from abkit.classroom.filing import Receipt, receipts
from abkit.classroom.lms.matching import MOODLE
from abkit.classroom.lms.moodle import UPLOAD_ORDER, check_filing
from abkit.classroom.scores import Standing, graded_entries, standings
from abkit.classroom.wording import counted, some
from abkit.course import Assignment
from abkit.errors import UserError
from abkit.files import write_whole, zipped
from abkit.grading.gradebook import Book


def zip_feedback(assignment: Assignment, book: Book, output: Path) -> list[str]:
    """Bring the pages up to date, and zip those for current work. Gives the lines to print."""
    check_filing(assignment, book)
    found, filed = standings(assignment, book), receipts(assignment, book)
    entries = graded_entries(found)
    if not entries:
        raise UserError(f"Nothing of {assignment.name} is graded as it stands. Run `abkit grade`.")
    write_feedback(assignment, book, entries)
    files: dict[str, bytes] = {}
    notes: dict[str, list[str]] = defaultdict(list)
    from_lms = any(receipt.prefix for receipt in filed.values())
    for standing in found:
        student = standing.person.id
        if standing.entry:
            receipt = _address(standing, standing.entry.student, filed)
            page = feedback_page(assignment, standing.entry.student).read_bytes()
            name, content = _named(student, receipt, page)
            files[name] = content
            if from_lms and not receipt.prefix:
                notes["not known to the LMS by a number, so send their pages yourself"] += [student]
            if not standing.final:
                notes["still awaiting marks, as their pages say"] += [student]
        elif standing.status == "not graded":
            notes["not graded, so no page"] += [student]
    write_whole(output, zipped(files))
    lines = [f"Wrote {output}, with {counted(len(files), 'page')}."]
    lines += [f"  {note}: {some(ids)}" for note, ids in notes.items()]
    return lines + (UPLOAD_ORDER if any(map(MOODLE.fullmatch, files)) else [])


def _address(standing: Standing, folder: str, filed: dict[str, Receipt]) -> Receipt:
    """Canvas hands a file to the whole group. Moodle would take the group's number for a
    participant's, so each member gets a copy under their own."""
    receipt = filed.get(folder, Receipt())
    if standing.team and MOODLE.fullmatch(receipt.prefix):
        return Receipt(prefix=standing.team.prefixes.get(standing.person.id, ""))
    return receipt


def _named(student: str, receipt: Receipt, page: bytes) -> tuple[str, bytes]:
    if not receipt.prefix or MOODLE.fullmatch(receipt.prefix):
        return f"{receipt.prefix or f'{student}_'}feedback.html", page
    # Canvas hands a file back under the name of the student's upload, so it must be of that kind.
    if receipt.upload.lower().endswith(".zip"):
        return f"{receipt.prefix}feedback.zip", zipped({"feedback.html": page})
    return f"{receipt.prefix}feedback.ipynb", _notebook(page)


def _notebook(page: bytes) -> bytes:
    """A notebook that shows the page as a saved output, which needs no running and no trust."""
    # The page escapes all that people wrote, so every tag is its own and no parser is needed.
    body = page.decode().split("<body>")[-1].split("</body>")[0]
    data = {"text/html": body, "text/plain": html.unescape(re.sub(r"<[^<>]*>", "", body))}
    cell: dict[str, object] = {
        "cell_type": "code",
        "id": "page",
        "metadata": {},
        "execution_count": None,
        "source": "# Your feedback is below. Do not run this cell.",
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": data}],
    }
    kernel = {"name": "python3", "display_name": "Python 3"}  # or JupyterLab asks for one
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"cells": [cell]}, indent=1).encode()
