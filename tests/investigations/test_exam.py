"""An exam, from `abkit exam` to its marks."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from abkit.classroom.marking.desk import Desk, Place
from abkit.classroom.marking.turn import Marker
from abkit.classroom.releasing.kit import write_kit
from abkit.classroom.releasing.numbers import numbers_stored
from abkit.course import Course
from abkit.exercises import load_keys, mark
from abkit.exercises.samples import reference_answer
from abkit.grading.gradebook import Book
from abkit.materials import private_folder
from abkit.workbook.variants import decode
from tests.classroom.conftest import abkit, warm_runner  # noqa: F401
from tests.investigations.sitting import analysing, hand_in

# ruff: noqa: F811
STORED = Path(__file__).parents[1] / "stored" / "exam_format1.zip"


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch, abkit):
    abkit("init", tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    for folder in sorted(Path("source").iterdir())[1:]:
        shutil.rmtree(folder)
    monkeypatch.setattr("abkit.exercises.private.FEWEST_SPARES", 2)
    monkeypatch.setattr("abkit.exercises.private.SPARE_BYTES", 0)
    return Path.cwd()


def test_an_exam_is_released_sat_and_graded(abkit, course, tmp_path):
    students = ["ada", "bo", "cy", "di"]
    Path("roster.csv").write_text("\n".join(["id", *students]))
    (private_folder(course) / "secret").write_text("the same on every run")
    abkit("exam", "final", "--difficulty", "medium", "hard")
    assert "there is no roster" in abkit("release", "final", status=1)
    abkit("roster", "roster.csv")
    assert "spare" not in abkit("release", "final")
    keys = Course(course).assignment("final").keys

    # The handout has each student's own logs, and nothing that gives an answer.
    handout = zipfile.ZipFile("handout/final.zip")
    wheel = next(name for name in handout.namelist() if name.endswith(".whl"))
    kit = zipfile.ZipFile(io.BytesIO(handout.read(wheel)))
    assert not [n for n in kit.namelist() if "curriculum" in n or n.endswith("final.1.py")]
    assert b"fits only" not in handout.read("final/assignment/final.ipynb")
    secret = Path(".abkit/secret").read_bytes()
    assert not any(secret in z.read(n) for z in (handout, kit) for n in z.namelist())
    variants = zipfile.ZipFile(io.BytesIO(kit.read("abkit/workbook/handed_out/final.2.zip")))
    contents = [variants.read(name) for name in variants.namelist()]
    assert len(set(contents)) == len(contents)
    assert {tuple(decode(c)) for c in contents} == {("brief", "assignments", "requests", "labels")}
    sizes = [entry.compress_size for entry in variants.infolist()]
    assert 4 * 225 * sum(sizes) / len(sizes) < 22e6, "four investigations for 200 students"

    # The kit alone shows a student's logs, and gives practice.
    kit.extractall(tmp_path / "kit")
    script = (
        "import abkit.workbook as w, abkit.investigations as i; assert 'kit' in w.__file__;"
        " print(w.numbers('final.1', 'ADA').labels.value.sum(), len(i.investigation().labels) > 0)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "kit")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert printed.split() == [b"%d" % keys["final.1"].drawn("ada")["labels"].value.sum(), b"True"]

    # Another assignment's kit does not show the exam.
    other = zipfile.ZipFile(write_kit(Course(course).assignment("1"), tmp_path))
    assert not [name for name in other.namelist() if "final" in name]

    hand_in(course, "final", "ada", analysing("careful"))
    hand_in(course, "final", "bo", analysing("naive"))
    hand_in(course, "final", "cy", lambda n: "")
    hand_in(course, "final", "di", analysing("careful"), who="ada")
    abkit("grade", "final")
    with Book(Course(course)) as book:
        entries = book.entries("final")
    credit = {s: [v.credit for v in e.result.verdicts.values()] for s, e in entries.items() if e}
    assert credit["ada"] == [1, 1] and credit["cy"] == [0, 0] and max(credit["bo"]) < 0.5
    assert {s: len(e.result.reviews) for s, e in entries.items() if e.result.reviews} == {"di": 2}

    with Book(Course(course)) as book:
        desk = Desk(Course(course), book)
        for student, is_told in ("di", True), ("bo", False):
            place = Place("final", "ex-final-1-prose", desk.coursework("final").answer_id(student))
            html = desk.open(Marker("Kim"), place, "here")["answer"]["html"]
            assert ("drawn from a classmate" in html) == is_told

    Path("roster.csv").write_text("id\neli")
    abkit("roster", "roster.csv")
    final = Course(course).assignment("final")
    with Book(final.course) as book, numbers_stored(final, book, redraw=False) as [note]:
        assert "may share a spare set: eli." in note

    # Right answers to the practice logs, which everyone can see, earn nothing under one's own ID.
    practice = replace(reference_answer(keys["final.2"], ""), who="bo")
    assert mark(keys["final.2"], practice).who == "bo"

    # The marker sees the truth below each memo, and the student does not.
    for student in "ada", "bo":
        cells = json.loads(Path(f"autograded/{student}/final/final.ipynb").read_bytes())["cells"]
        feedback = Path(f"feedback/{student}/final/final.html").read_text(encoding="utf-8")
        after = [cells[n + 1]["source"] for n, cell in enumerate(cells) if "prose" in cell["id"]]
        for key, shown in zip(keys.values(), after, strict=True):
            assert key.drawn(student)["_for_marker"] in shown
        assert "planted" not in feedback and "Rubric" not in feedback


def test_logs_differ_between_courses_and_exams_and_follow_the_topics(abkit, course, tmp_path):
    def logs(root, exercise):
        return load_keys(root)[exercise].drawn("ada")

    for name in "one", "two":
        abkit("exam", name, "--length", "1", "--topics", "Lost-Events,search")
    other = shutil.copytree(course, tmp_path / "other", ignore=shutil.ignore_patterns(".abkit"))
    drawn = [logs(course, "one.1"), logs(course, "two.1"), logs(other, "one.1")]
    assert len({own["_lift"]["value"] for own in drawn}) == 3
    assert all(own["_data_fault"] == "lost events" and "job site" in own["brief"] for own in drawn)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["../up"], "letters, digits"),
        (["level1_recognition"], "source/level1_recognition exists"),
        (["m5"], "has an exercise m5.1 already"),
        (["quiz", "--topics", "robots"], "no topic 'robots'"),
        (["quiz", "--topics", "bots", "--difficulty", "hard"], "a hard investigation needs"),
        (["quiz", "--topics", "huge-spenders", "search"], "need a setting in dollars"),
        (["quiz", "--length", "3", "--difficulty", "easy", "hard"], "--difficulty lists 2"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(abkit, words, cause):
    before = set(Path().rglob("*"))
    assert cause in abkit("exam", *words, status=1)
    assert set(Path().rglob("*")) == before


def test_an_exam_that_an_earlier_abkit_released_is_marked_as_it_was(course):
    zipfile.ZipFile(STORED).extractall(course)
    key = load_keys(course)["stored.1"]
    stored = json.loads(Path("marks.json").read_bytes())
    assert {
        name: int(key.drawn("ada")[name].select_dtypes(int).sum().sum()) for name in stored["sums"]
    } == stored["sums"]
    for answers, credit in stored["answers"]:
        assert set(answers) == {part.name for part in key.parts}
        assert mark(key, reference_answer(key, "ada", **answers)).credit == pytest.approx(credit)
