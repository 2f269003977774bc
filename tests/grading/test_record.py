"""The record stays true through resubmissions, changed keys, faults of the machine and upgrades."""

import csv
import errno
import shutil
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Base, Gradebook

from abkit.classroom.folders import make_course
from abkit.classroom.grade_class import grade_class
from abkit.classroom.scores import standings
from abkit.cli import main
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.history import changes
from abkit.grading.staleness import withdraw_stale
from abkit.grading.tables import TABLES
from abkit.limits import Limits
from tests.papers import Paper

NAME, FUNCTION, CHECK = "level2_application", "ex-2-3-answer", "ex-2-3-check"
OTHER_KEY = """
from dataclasses import replace
from abkit.exercises import Choice, load_keys
key = load_keys(None)["2.2"]
EXERCISES = [replace(key, parts=[*key.parts[:2], Choice("reject", "", ["yes", "no"], "yes")])]
"""


def without_prose(paper):
    return paper.delete("prose")


@pytest.fixture
def grade(course, runner):
    def grade(level="2", root=course.root, **options):
        assignment = Course(root).assignment(level)
        return grade_class(assignment, assignment.students(), runner, limits=Limits(), **options)

    return grade


def standing(root, level="2"):
    with Book(course := Course(root)) as book:
        [found] = standings(course.assignment(level), book)
    return found.status, found.final and found.final.final


def override(course, score):
    with Gradebook(course.db_url, course.course_id) as book:
        mark = book.find_grade(CHECK, NAME, NAME, "ada")
        mark.manual_score, mark.needs_manual_grade = score, False
        book.db.commit()


def write_key(course, name, text):
    (course.root / "keys").mkdir(exist_ok=True)
    (course.root / "keys" / name).write_text(text)


@pytest.mark.parametrize(
    ("again", "status"),
    [
        (lambda p: p.set(FUNCTION, "def two_proportion_z(*a): return 2, 1"), "awaiting marks"),
        (lambda p: p.set(FUNCTION, ""), "awaiting marks"),
        (lambda p: p.after("ex-2-9-answer", "print('elsewhere')"), "graded"),
    ],
)
def test_a_persons_mark_belongs_to_the_work_that_it_was_given_for(course, grade, again, status):
    paper = without_prose(Paper()).set(FUNCTION, "def two_proportion_z(*a): return 1, 1")
    paper.hand_in(course.root, "ada")
    grade()
    override(course, 2)
    grade(force=True)
    assert standing(course.root)[0] == "graded"
    again(paper).hand_in(course.root, "ada")
    with Book(course) as book:
        withdraw_stale(course.assignment("2"), book)
    grade()
    assert standing(course.root)[0] == status


def test_an_exercise_that_waits_has_no_score_anywhere_until_it_is_decided(course, grade):
    without_prose(Paper()).set(FUNCTION, "import theirs\n{}").hand_in(course.root, "ada")
    assert "  to decide   ada: 2.3" in grade().lines()
    with Gradebook(course.db_url, course.course_id) as book:
        assert book.find_grade(CHECK, NAME, NAME, "ada").auto_score is None
    page = (course.root / "feedback" / "ada" / NAME / f"{NAME}.html").read_text()
    assert "yet to decide" in page and "No module named" in page and "so far" in page
    assert standing(course.root) == ("awaiting marks", None)
    override(course, 3)
    grade(force=True)
    assert standing(course.root)[0] == "graded"


def test_a_regrade_lists_the_scores_that_it_changed_and_keeps_the_earlier_ones(course, grade):
    without_prose(Paper()).hand_in(course.root, "ada")
    Paper(solved=False).hand_in(course.root, "bo")
    grade()
    write_key(course, "other.py", OTHER_KEY)
    tally = grade()
    assert (tally.graded, list(tally.changes)) == (2, ["ada"])
    with Book(course) as book:
        [change] = changes(book, NAME)
    assert sum(change.before.values()) - sum(change.after.values()) == 1
    assert str(change).endswith("as the master or a key changed (ex-2-2-check 3 to 2)")
    assert f"  changed     ada: {change}" in tally.lines()


def test_a_score_is_kept_while_new_work_waits_to_be_graded(course, grade):
    without_prose(Paper()).hand_in(course.root, "ada")
    grade()
    without_prose(Paper()).set(FUNCTION, "").hand_in(course.root, "ada")
    with Book(course) as book:
        withdraw_stale(course.assignment("2"), book)
        assert "to not graded, as new work" in str(changes(book, NAME)[0])
        grade()
        [change] = changes(book, NAME)
    assert str(change).endswith(f"as new work was handed in ({CHECK} 3 to 0)")


def test_only_what_a_key_marks_goes_stale_when_it_changes(course, grade):
    for level in (1, 2):
        without_prose(Paper(level)).hand_in(course.root, "ada")
    write_key(course, "other.py", OTHER_KEY)
    grade("1"), grade("2")
    write_key(course, "other.py", f"# A comment\n{OTHER_KEY}")
    write_key(course, "unrelated.py", "EXERCISES = []")
    assert [standing(course.root, level)[0] for level in "12"] == ["graded", "graded"]
    write_key(course, "other.py", OTHER_KEY.replace('"yes")]', '"no")]'))
    assert [standing(course.root, level)[0] for level in "12"] == ["graded", "not graded"]


@pytest.mark.parametrize("noticed_by", ["the cell", "the grader"])
def test_a_full_disk_is_not_a_students_loss(course, grade, monkeypatch, noticed_by):
    full = f"raise OSError({errno.ENOSPC}, 'No space left on device')"
    if noticed_by == "the grader":
        usage = shutil.disk_usage(course.root)._replace(free=0)
        monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    source = f"{full}\n{{}}" if noticed_by == "the cell" else "{}"
    Paper().set(FUNCTION, source).hand_in(course.root, "ada")
    assert "disk for temporary files is full" in grade().problems["ada"]
    assert standing(course.root) == ("not graded", None) and not grade().skipped


@pytest.mark.parametrize("name", ["what?", "a%20b", "a#b [1] é"])
def test_any_path_will_do_for_a_course(tmp_path, grade, name):
    make_course(root := tmp_path / "courses" / name)
    without_prose(Paper()).hand_in(root, "ada")
    grade(root=root)
    assert standing(root)[0] == "graded" and (root / "gradebook.db").stat().st_size
    assert list(root.parent.iterdir()) == [root]


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_gradebook_stops_grading(course, grade, lose):
    Paper().hand_in(course.root, "ada")
    grade()
    lose(course.root / "gradebook.db")
    for _ in range(2):
        with pytest.raises(UserError, match="Restore gradebook"):
            grade()
    shutil.rmtree(course.root / "autograded")
    assert grade().graded == 1


def test_a_course_that_format_1_graded_opens_with_the_same_scores(tmp_path, monkeypatch, capsys):
    """The zip is a course that commit 7c34c7b made, graded and exported, with marks by hand."""
    zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "course_format1.zip").extractall(
        tmp_path
    )
    monkeypatch.chdir(tmp_path)

    def exported(name):
        rows = csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines())
        return [[row[c] for c in ("student_id", "status", "score", "comments")] for row in rows]

    assert {row[1] for row in exported("then.csv")} == {"graded", "awaiting marks", "not graded"}
    for command in ([], ["grade"], ["release"], ["grade", "--force"]):
        command and main(command)
        assert main(["export", "--output", "now.csv"]) == 0
        assert exported("now.csv") == exported("then.csv"), command
    assert "changed" not in capsys.readouterr().out.replace("unchanged", "")


def test_our_declarations_of_nbgraders_tables_are_its_own():
    def described(table):
        return {
            c.name: (c.type.python_type, c.primary_key, [k.target_fullname for k in c.foreign_keys])
            for c in table.columns
        }

    theirs = Base.metadata.tables
    assert {name: described(table) for name, table in TABLES.items()} == {
        name: described(table) for name, table in theirs.items()
    }


def test_a_file_that_a_key_reads_is_part_of_the_key(course, grade):
    without_prose(Paper()).hand_in(course.root, "ada")
    reads = 'open(__file__.replace("other.py", "truth.txt")).read())]'
    write_key(course, "other.py", OTHER_KEY.replace('"yes")]', reads))
    write_key(course, "truth.txt", "yes")
    grade()
    write_key(course, "truth.txt", "no")
    assert standing(course.root)[0] == "not graded"


def test_feedback_is_made_again_only_when_something_in_it_changes(course, grade, monkeypatch):
    Paper().hand_in(course.root, "ada")
    page = course.root / "feedback" / "ada" / NAME / f"{NAME}.html"
    grade()
    first = page.read_text()
    with monkeypatch.context() as patch:
        patch.delattr("abkit.classroom.feedback.render")
        grade()
    override(course, 1.25)
    grade()
    assert "set this mark to 1.25" in page.read_text() and "1.25" not in first
    page.write_text(page.read_text()[:500])
    grade()
    assert "set this mark to 1.25" in page.read_text()
