"""A small graded course: the manual's quiz, and a plain nbgrader assignment."""

import base64
import io
import json
import shutil
from contextlib import chdir
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from PIL import Image

from abkit.classroom import made_up
from abkit.classroom.grade_class import grade_class
from abkit.classroom.releasing.release import release
from abkit.cli import main
from abkit.course import Course
from abkit.grading.gradebook import Book
from tests.classroom import term

PROSE, CHECK = "ex-6-1-prose", "ex-6-1-check"
MASTER = Path("source/quiz/quiz.ipynb")
RUBRIC = """**Rubric (2 points).** Be kind about spelling.

- 1 point: names the unit of the lift.
- 1 point: says how a bare figure misleads."""
MARKUP = r"""Both, with units. <script>window.ran = 1</script> <img src=x onerror="window.ran = 1">
[two](javascript:window.ran=1) $\href{javascript:window.ran=1}{three}$ <b id="planted">bold</b>"""
ANSWERS = {
    "ada": "Report percentage points, since a bare percent misleads.",
    "bo": "I do not know.",
    "cy": "I do  not know.\n",
    "di": "Report percentage points, as a bare percent often misleads.",
    "eli": MARKUP,
    "fay": "",
    "gus": r"Gus Made-up says: $\frac{b}{a} - 1$ ![plot](attachment:plot.png)",
    "hal": "I do not know.",
}
SECTIONS = dict.fromkeys(ANSWERS, "A") | {"di": "B", "hal": "B"}


def png():
    content = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(content, "png")
    return content.getvalue()


def cell(name, source, *, code=False, points=None, **flags):
    flags = dict.fromkeys(["grade", "locked", "solution", "task"], False) | flags
    flags |= {"grade_id": name, "schema_version": 3} | ({"points": points} if points else {})
    return (new_code_cell if code else new_markdown_cell)(source, metadata={"nbgrader": flags})


def scheme(text):
    return f"=== BEGIN MARK SCHEME ===\n{text}\n=== END MARK SCHEME ==="


PLAIN = {
    "one": [
        cell("size", "### BEGIN SOLUTION\nn = 3\n### END SOLUTION", code=True, solution=True),
        cell("ask", "Print the squares below `n`.", locked=True),
        cell(
            "show",
            "print([i * i for i in range(n)])",
            code=True,
            points=2,
            grade=True,
            solution=True,
        ),
    ],
    "two": [
        cell("report", f"Draw a plot.\n{scheme('Up to 4 for a clear plot.')}", points=4, task=True),
    ],
}


def set_rubric(text, points=2):
    notebook = nbformat.read(MASTER, 4)
    cells = {c.metadata.nbgrader.grade_id: c for c in notebook.cells}
    cells["ex-6-1-rubric"].source = scheme(text)
    cells[PROSE].metadata.nbgrader.points = points
    nbformat.write(notebook, MASTER)


def hand_in(student, prose, code=term.RIGHT):
    notebook = json.loads(term.work(code, prose))
    for raw in notebook["cells"]:
        if raw["source"] == prose and "attachment:" in prose:
            raw["attachments"] = {"plot.png": {"image/png": base64.b64encode(png()).decode()}}
    term.write(f"submitted/{student}/quiz/quiz.ipynb", json.dumps(notebook))


def grade(runner, name="quiz", students=None, **options):
    assignment = Course(Path()).assignment(name)
    students = students or assignment.students()
    return grade_class(assignment, students, runner, limits=assignment.course.limits, **options)


def stored(student, cell=PROSE, assignment="quiz", notebook="quiz"):
    """The manual score, or "waiting"."""
    with Gradebook("sqlite:///gradebook.db", "abkit") as gradebook:
        found = gradebook.find_grade(cell, notebook, assignment, student)
        return "waiting" if found.needs_manual_grade else found.manual_score


def make(root, runner):
    """Ivy's exercise waits with two answers. Fay's prose is blank."""
    main(["init", str(root)])
    with chdir(root):
        for folder in ("source", "course"):
            shutil.rmtree(folder)
        term.add_quiz(Path())
        set_rubric(RUBRIC)
        for name, cells in PLAIN.items():
            term.write(f"source/ps/{name}.ipynb", nbformat.writes(new_notebook(cells=cells)))
        rows = [[s, f"{s.title()} Made-up", section] for s, section in SECTIONS.items()]
        term.write("list.csv", term.table([["id", "name", "section"], *rows]))
        assert main(["roster", "list.csv"]) == 0
        course = Course(Path())
        with Book(course) as book:
            for assignment in course.assignments():
                release(assignment, book, runner)
        for student, prose in ANSWERS.items():
            hand_in(student, prose, term.PERCENT if student == "cy" else term.RIGHT)
        made_up.submit(course.assignment("quiz"), "ivy", second_thoughts=True)
        path = Path("submitted/ivy/quiz/quiz.ipynb")
        term.write(path, term.filled_in(path.read_bytes(), {PROSE: ""}))
        for student, n in {"ada": 3, "bo": 3, "cy": 4}.items():
            answers = {"size": f"n = {n}", "show": "print([i**2 for i in range(n)])"}
            for name in PLAIN:
                blank = Path(f"release/ps/{name}.ipynb").read_bytes()
                term.write(f"submitted/{student}/ps/{name}.ipynb", term.filled_in(blank, answers))
        term.write("submitted/ada/ps/plot.png", png())
        term.write("submitted/ada/ps/notes.txt", MARKUP)
        assert not grade(runner).problems and not grade(runner, "ps").problems
    return root
