"""A class's run: what is recorded, skipped, redone and kept. nbgrader's own API reads the result."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import psutil
import pytest
from nbgrader.api import Gradebook

from abkit.classroom.releasing.slips import check_masters
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.pipeline import grade
from abkit.grading.record import Recorder
from tests.grading.conftest import TIGHT
from tests.papers import Paper, command

NAME, PROSE = "level2_application", "ex-2-2-prose"
AUTOMATIC = sum(cell.points for cell in Paper().assignment.cells if cell.role == "check")


@pytest.fixture
def run(course, runner):
    def run(limits=TIGHT, **options):
        assignment = Course(course.root).assignment("2")
        with Book(assignment.course) as book:
            outcomes = grade(
                assignment, assignment.students(), book, runner, limits=limits, **options
            )
            return {outcome.student: outcome for outcome in outcomes}

    return run


def gradebook(course):
    return Gradebook(course.db_url, course.course_id)


def score(course, student):
    with gradebook(course) as book:
        return book.find_submission(NAME, student).score


def mark_by_hand(course, student):
    with gradebook(course) as book:
        mark = book.find_grade(PROSE, NAME, NAME, student)
        mark.manual_score, mark.needs_manual_grade = 2, False
        book.find_comment(PROSE, NAME, NAME, student).manual_comment = "Good."
        book.db.commit()


def by_hand(course, student):
    with gradebook(course) as book:
        mark = book.find_grade(PROSE, NAME, NAME, student)
        comment = book.find_comment(PROSE, NAME, NAME, student).comment
        return mark.manual_score, comment, mark.needs_manual_grade


def edit_master(course, change):
    master = course.assignment("2").master_path
    notebook = json.loads(master.read_bytes())
    change(notebook["cells"])
    master.write_text(json.dumps(notebook))


def test_each_part_earns_its_credit_and_prose_waits_for_a_person(course, run):
    Paper().hand_in(course.root, "right")
    Paper().set("ex-2-1-answer", "{}\npooled_rate = 0.7").hand_in(course.root, "one slip")
    Paper(solved=False).hand_in(course.root, "blank")
    run(jobs=2)
    assert [score(course, s) for s in ("right", "one slip", "blank")] == [
        AUTOMATIC,
        AUTOMATIC - 1,
        0,
    ]
    assert by_hand(course, "right") == (None, None, True)
    assert by_hand(course, "blank") == (None, "No response.", False)


def test_an_answer_that_needs_a_missing_package_waits_for_a_person(course, run):
    Paper().set("ex-2-3-answer", "from not_here import f\ntwo_proportion_z = f").hand_in(
        course.root, "ada"
    )
    run()
    with gradebook(course) as book:
        assert book.find_grade("ex-2-3-check", NAME, NAME, "ada").needs_manual_grade


def test_only_what_changed_is_graded_again(course, run):
    for student in "ab":
        Paper().hand_in(course.root, student)

    def redone(**options):
        return [
            student for student, outcome in sorted(run(**options).items()) if not outcome.skipped
        ]

    assert (redone(), redone(), redone(force=True)) == (["a", "b"], [], ["a", "b"])
    Paper(solved=False).hand_in(course.root, "b")
    assert redone() == ["b"] and score(course, "b") == 0
    (course.root / "keys").mkdir()
    (course.root / "keys" / "mended.py").write_text(
        "from dataclasses import replace\nfrom abkit.exercises import Choice, load_keys\n"
        "key = load_keys(None)['2.2']\n"
        "EXERCISES = [replace(key, parts=[*key.parts[:2], Choice('reject', '', ['yes', 'no'], 'yes')])]"
    )
    assert redone() == ["a", "b"] and score(course, "a") == AUTOMATIC - 1


def test_a_longer_limit_regrades_only_those_who_reached_it(course, run):
    Paper().hand_in(course.root, "quick")
    Paper().set("ex-2-3-answer", "import time; time.sleep(1)\n{}").hand_in(course.root, "slow")
    run(replace(TIGHT, waiting_seconds=0.1))
    assert score(course, "slow") == AUTOMATIC - 3
    assert run(replace(TIGHT, waiting_seconds=9))["quick"].skipped
    assert score(course, "slow") == AUTOMATIC


def test_a_persons_marks_survive_and_are_flagged_only_when_the_text_changes(course, run):
    Paper().hand_in(course.root, "ada")
    run()
    mark_by_hand(course, "ada")
    run(force=True)
    assert by_hand(course, "ada") == (2, "Good.", False)
    Paper().set(PROSE, "Second thoughts.").hand_in(course.root, "ada")
    run()
    assert by_hand(course, "ada") == (2, "Good.", True)


def test_an_exercise_can_be_dropped_and_brought_back_with_its_marks(course, run):
    Paper().hand_in(course.root, "ada")
    run()
    mark_by_hand(course, "ada")
    whole = course.assignment("2").master_path.read_bytes()

    def drop(cells):
        cells[:] = [cell for cell in cells if not cell["id"].startswith("ex-2-2")]

    edit_master(course, drop)
    run()
    assert score(course, "ada") == AUTOMATIC - 3
    course.assignment("2").master_path.write_bytes(whole)
    run()
    assert score(course, "ada") == AUTOMATIC + 2
    assert by_hand(course, "ada")[:2] == (2, "Good.")


def test_an_exercise_dropped_only_for_a_release_is_graded_again(course, run):
    Paper().hand_in(course.root, "ada")
    run()
    whole = course.assignment("2").master_path.read_bytes()
    edit_master(
        course, lambda cells: cells.remove(next(c for c in cells if c["id"] == "ex-2-3-check"))
    )
    with Book(course) as book:
        Recorder(book, course.assignment("2"))
    course.assignment("2").master_path.write_bytes(whole)
    assert not run()["ada"].skipped and score(course, "ada") == AUTOMATIC


def test_a_notebook_gets_the_data_files_but_none_that_is_held_back(course, run):
    for name in ("clicks.csv", "solutions.py", "level2_application.md"):
        course.assignment("2").master_path.with_name(name).write_text("x")
    look = "import os\nassert os.listdir() == ['clicks.csv']\n{}"
    Paper().set("ex-2-3-answer", look).hand_in(course.root, "ada")
    run()
    assert score(course, "ada") == AUTOMATIC


def test_a_mistyped_cell_id_is_refused(course):
    edit_master(
        course, lambda cells: cells[3]["metadata"]["nbgrader"].update(grade_id="ex-2-1-rubrik")
    )
    with pytest.raises(UserError, match="ex-2-1-rubrik"):
        check_masters(course.assignment("2"))


def test_a_mended_given_reaches_notebooks_that_were_handed_out_before(course, run):
    Paper().hand_in(course.root, "ada")

    def mend(cells):
        cell = next(cell for cell in cells if cell["id"] == "ex-2-9-givens")
        cell["source"] = "".join(cell["source"]) + "\nprint('mended')"

    edit_master(course, mend)
    assert run()["ada"].result.repairs == []
    assert b"mended" in (course.root / "autograded" / "ada" / NAME / f"{NAME}.ipynb").read_bytes()


def test_a_damaged_resubmission_never_passes_for_a_score(course, run):
    path = Paper().hand_in(course.root, "ada")
    Paper().hand_in(course.root, "bo")
    run()
    mark_by_hand(course, "ada")
    path.write_bytes(path.read_bytes()[:999])
    done = command("abkit", "grade", cwd=course.root)
    assert done.returncode == 1 and "NOT GRADED  ada" in done.stdout and "cut short" in done.stdout
    assert not (course.root / "autograded" / "ada" / NAME).exists()
    with gradebook(course) as book:
        marks = book.find_submission_notebook(NAME, NAME, "ada").grades
        assert {mark.auto_score for mark in marks} == {None}
        assert [mark.name for mark in marks if not mark.needs_manual_grade] == [PROSE]
    Paper().hand_in(course.root, "ada")
    run()
    assert [score(course, student) for student in ("ada", "bo")] == [AUTOMATIC + 2, AUTOMATIC]
    assert by_hand(course, "ada") == (2, "Good.", False)


def test_links_and_special_files_lead_nowhere(course, run):
    real = Paper().hand_in(course.root, "ada")
    os.mkfifo(real.with_name("pipe.ipynb"))
    real.with_name("key.txt").symlink_to(course.assignment("2").master_path)
    (linked := Paper().hand_in(course.root, "bo")).unlink()
    linked.symlink_to(real)
    (course.root / "submitted" / "cy").symlink_to(course.root / "submitted" / "ada")
    outcomes = run()
    assert score(course, "ada") == AUTOMATIC and len(outcomes["ada"].result.repairs) == 2
    assert "link" in outcomes["bo"].result.problem and "link" in outcomes["cy"].result.problem
    assert [p.name for p in (course.root / "autograded").rglob("*.*")] == [f"{NAME}.ipynb"]


def test_a_file_past_the_limit_is_refused_unread(course, run):
    os.truncate(Paper().hand_in(course.root, "ada"), 2**34)
    assert "limit of 40 MB" in run()["ada"].result.problem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-03-01 23:59:00 -0800", datetime(2026, 3, 2, 7, 59)),
        ("2026-03-01 23:59:00.000000 UTC\n", datetime(2026, 3, 1, 23, 59)),
        ("2026-03-01 23:59:00.5 America/Los_Angeles", datetime(2026, 3, 2, 7, 59, 0, 500_000)),
        ("2026-03-01 23:59:00 America/Atlantis", None),
        ("2026-03-01 23:59:00 PST", None),
    ],
)
def test_a_timestamp_is_read_as_meant_or_refused(course, run, text, expected):
    Paper().hand_in(course.root, "ada").with_name("timestamp.txt").write_text(text)
    outcome = run()["ada"]
    assert bool(outcome.result.problem) == (expected is None)
    with Book(course) as book:
        assert book.entries(Paper().assignment.name)["ada"].timestamp == expected


def test_a_locked_gradebook_is_waited_for(course, run):
    Paper().hand_in(course.root, "ada")
    run()
    with closing(sqlite3.connect(course.root / "gradebook.db", check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        release = threading.Timer(5.5, other.rollback)  # SQLite's own patience is 5 s
        release.start()
        assert not run(force=True)["ada"].result.problem
        release.join()


def test_a_killed_run_leaves_the_gradebook_whole_and_the_next_finishes(course, run):
    students = [f"s{n:02}" for n in range(24)]
    for student in students:
        Paper().hand_in(course.root, student)
    Paper().after("setup", "import time; time.sleep(20)").hand_in(course.root, "a sleeper")
    line = [sys.executable, "-m", "abkit", "grade", "--jobs", "2"]
    with subprocess.Popen(line, cwd=course.root) as grader:
        while len(list(course.root.glob("autograded/*"))) < 6 and grader.poll() is None:
            time.sleep(0.01)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(signal.SIGKILL)
    alive = psutil.wait_procs(family, timeout=10)[1]
    assert family and all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    with gradebook(course) as book:
        assert {submission.score for submission in book.assignment_submissions(NAME)} == {AUTOMATIC}
    outcomes = run(jobs=2)
    assert 0 < sum(outcome.skipped for outcome in outcomes.values()) < len(students)
    assert {score(course, student) for student in outcomes} == {AUTOMATIC}


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[limits]\ncpu = 3", "no setting limits.cpu"),
        ("[limits]\nmemory_mb = '2G'", "must be a number"),
        ("[limits]\ncpu_seconds = 0", "above 0"),
        ("cpu_seconds = 3", "its tables are"),
        ("[limits", "cannot be read"),
    ],
)
def test_a_bad_setting_is_named(course, toml, cause):
    (course.root / "abkit.toml").write_text(toml)
    with pytest.raises(UserError, match=cause):
        assert course.limits
