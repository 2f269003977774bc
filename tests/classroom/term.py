"""What the tests of a term share: the manual's example as a course, and made-up LMS files."""

import csv
import io
import json
import re
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from nbgrader.utils import notebook_hash

from abkit.materials import MATERIALS

NAME = "quiz"
RIGHT = "lift = 1\ndef relative_lift(a, b):\n    return b / a - 1"  # 8 points
PERCENT = RIGHT.replace("lift = 1", "lift = 25")  # 6 points: the key's known mistake
ONLY_LIFT = "lift = 1"  # 2 points
_TYPES = {
    "Read-only": {"locked": True},
    "Autograded answer": {"solution": True},
    "Autograder tests": {"grade": True, "locked": True},
    "Manually graded answer": {"grade": True, "solution": True},
    "Manually graded task": {"task": True, "locked": True},
}


def manual(page):
    return (MATERIALS / "course" / "manual" / page).read_text(encoding="utf-8")


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", manual(page), re.DOTALL | re.MULTILINE)


def cell_metadata(cell_id, role, points):
    """What nbgrader's panel writes for one of its types of cell."""
    flags = dict.fromkeys(["grade", "locked", "solution", "task"], False) | _TYPES[role]
    flags |= {} if points is None else {"points": points}
    return {"nbgrader": {"grade_id": cell_id, "schema_version": 3, **flags}}


def add_quiz(root):
    """Do what the worked example in authoring.md says."""
    (root / "keys").mkdir()
    key = next(block for block in python_blocks("authoring.md") if "relative_lift" in block)
    (root / "keys" / "quiz.py").write_text(key)
    pattern = r"\*\*`([\w-]+)`\*\*: (\w+), \*([^*]+)\*(?:, (\d+) points)?\n\n```\w+\n(.*?)\n```"
    notebook = nbformat.v4.new_notebook()
    for cell_id, kind, role, points, source in re.findall(pattern, manual("authoring.md"), re.S):
        new = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
        metadata = cell_metadata(cell_id, role, int(points) if points else None)
        notebook.cells.append(new(source, metadata=metadata))
    (root / "source" / NAME).mkdir(parents=True)
    nbformat.write(notebook, root / "source" / NAME / f"{NAME}.ipynb")


def filled_in(blank, answers):
    """A released notebook, as bytes, with answers by cell ID."""
    notebook = json.loads(blank)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["metadata"]["nbgrader"]["grade_id"], cell["source"])
    return json.dumps(notebook).encode()


def work(code=RIGHT, prose=""):
    """A student's quiz, in the course that is the working folder."""
    blank = Path("release", NAME, f"{NAME}.ipynb").read_bytes()
    return filled_in(blank, {"ex-6-1-answer": code, "ex-6-1-prose": prose})


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    write(path, text.replace(old, new))


def zip_bytes(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def zipped(path, files):
    return write(path, zip_bytes(files))


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tree(folder):
    paths = sorted(filter(Path.is_file, Path(folder).rglob("*")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def rows_of(path, **options):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def grades(path="grades.csv"):
    header, *rows = rows_of(path)
    return {row[1]: dict(zip(header, row, strict=True)) for row in rows}


def canvas_gradebook(students, titles=("Quiz (77)",), points="10.00"):
    """`students` are (sortable name, Canvas's ID, login), and then any grade."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles, "Final Score"]
    rows = [header, ["", "", "", "", "", *["Manual Posting"] * len(titles), ""]]
    rows.append(["    Points Possible", "", "", "", "", *[points] * len(titles), "(read only)"])
    for name, number, login, *grade in [*students, ("Student, Test", 999, "")]:
        cells = (grade + [""] * len(titles))[: len(titles)]
        rows.append([name, number, login and f"00{number}", login or "5e1f0a", "A", *cells, "71.5"])
    return table(rows)


def moodle_worksheet(students, most="10.00"):
    """`students` are (full name, participant, email, status, time), and then any comment."""
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    header += "Last modified (submission),Last modified (grade),Feedback comments"
    rows = [
        [f"Participant {number}", name, email, status, "", most, "Yes", time, "-", "".join(said)]
        for name, number, email, status, time, *said in students
    ]
    return "\ufeff" + table([header.split(","), *rows])


def submit(student, content, hours):
    """Put work in the exchange, this many hours from now. Gives its secret."""
    time = f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%d %H:%M:%S.%f} UTC"
    folder = Path("../exchange/abkit/inbound", f"{student}+quiz+{time}+x")
    secret = f"{student}{hours}"
    files = {"quiz.ipynb": content, "timestamp.txt": time, "submission_secret.txt": secret}
    for name, text in files.items():
        write(folder / name, text)
    return secret


def released(secret):
    """Where the exchange has the feedback for the submission with this secret."""
    name = notebook_hash(secret=secret, notebook_id=NAME)
    return Path(f"../exchange/abkit/feedback/{name}.html")


def mark_by_hand(student, points, comment=None, extra=None):
    """What Formgrader does, through nbgrader's own API."""
    with Gradebook("sqlite:///gradebook.db", "abkit") as book:
        grade = book.find_grade("ex-6-1-prose", NAME, NAME, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = points, extra, False
        book.find_comment("ex-6-1-prose", NAME, NAME, student).manual_comment = comment
        book.db.commit()


def page_text(path):
    html = re.sub(r"<style>.*</style>", "", Path(path).read_text(encoding="utf-8"), flags=re.S)
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())
