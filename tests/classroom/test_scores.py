"""Lateness, the four statuses, and how they reach feedback and each export."""

import shutil
import subprocess
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from abkit.classroom.lateness import Deadlines, Policy
from abkit.classroom.scores import to_hundredths
from tests.classroom import term
from tests.classroom.term import edit, work, write

DUE = datetime(2027, 3, 2, 7, 59)
STUDENTS = [("Lovelace, Ada", 101, "ada"), ("=1+1", 102, "bo"), ("King, Jr.", 103, "cy")]


@pytest.mark.parametrize(
    ("grace", "over", "days", "percent"),
    [
        (0, timedelta(days=-3), 0, 0),
        (0, timedelta(seconds=59), 0, 0),
        (0, timedelta(minutes=1), 1, 15),
        (15, timedelta(minutes=15, seconds=59), 0, 0),
        (15, timedelta(minutes=16), 1, 15),
        (15, timedelta(days=1, seconds=59), 1, 15),
        (15, timedelta(days=1, minutes=1), 2, 30),
        (0, timedelta(days=30), 30, 40),
    ],
)
def test_days_and_penalty(grace, over, days, percent):
    deadlines = Deadlines(Policy(grace, 15, 40), DUE, UTC, {"bo": DUE + timedelta(days=2)}, {"ada"})
    for student, time in (("ada", DUE + over), ("bo", DUE + timedelta(days=2) + over)):
        lateness = deadlines.lateness(student, time)
        assert (lateness.days, lateness.percent) == (days, percent)


def test_halves_round_up():
    assert [to_hundredths(x) for x in (2.675, 0.125, 1.005, 3 * 0.333333)] == [2.68, 0.13, 1.01, 1]


@pytest.fixture
def graded(abkit, course):
    """Ada has 8 points and prose to mark, Bo has a final 2, and Cy has handed in nothing."""
    abkit("roster", write("canvas.csv", term.canvas_gradebook(STUDENTS)))
    files = {"ada.ipynb": work(prose="Both."), "bo.ipynb": work(term.ONLY_LIFT)}
    abkit("collect", "quiz", term.zipped("in.zip", files))
    abkit("late", "quiz", "ada", "--handed-in", "2027-03-02 09:00")
    abkit("grade")

    def export():
        abkit("export", "--output", "grades.csv")
        return term.grades()

    return export


def test_the_penalty_is_taken_once_from_the_final_score(abkit, graded):
    term.mark_by_hand("ada", 1, extra=3)
    assert (graded()["ada"]["score"], graded()["ada"]["lateness"]) == ("12", "1 day late")
    edit("abkit.toml", "# percent_per_day = 0", "percent_per_day = 25")
    for _ in range(2):
        abkit("grade", "--force")
    assert graded()["ada"]["score"] == "9"
    page = term.page_text("feedback/ada/quiz/quiz.html")
    assert "9 of 10 That includes 3 of extra credit" in page
    assert "due on Monday 1 March 2027, 23:59 America/Los_Angeles" in page
    abkit("late", "quiz", "ada", "--extend-to", "2027-03-02 09:00")
    assert graded()["ada"]["score"] == "12"
    abkit("late", "quiz", "ada", "--extend-to", "none")
    assert graded()["ada"]["score"] == "9"
    assert "no later" in abkit("late", "quiz", "ada", "--extend-to", "2027-02-02 09:00", status=1)
    assert "nothing" in abkit("late", "quiz", "cy", "--handed-in", "2027-02-02 09:00", status=1)
    edit("abkit.toml", "= 25", "= 250")
    assert "100 percent" in abkit("report", status=1)


def test_feedback_shows_a_picture_that_was_replaced_in_the_master(abkit, graded):
    master = nbformat.read("source/quiz/quiz.ipynb", 4)
    prompt = next(cell for cell in master.cells if cell.metadata.nbgrader.grade_id == "ex-6-1")
    prompt.source += "\n\n![The rates](attachment:image.gif)"
    for picture in (b64encode(b"GIF89a first").decode(), b64encode(b"GIF89a second").decode()):
        prompt.attachments = {"image.gif": {"image/gif": picture}}
        nbformat.write(master, "source/quiz/quiz.ipynb")
        abkit("grade")
        assert picture in Path("feedback/bo/quiz/quiz.html").read_text("utf-8")


def test_nbgraders_own_due_dates_and_extensions_count(graded):
    with Gradebook("sqlite:///gradebook.db", "abkit") as book:
        book.find_assignment("quiz").duedate = datetime(2027, 2, 26)
        book.db.commit()
        assert graded()["ada"]["lateness"] == "5 days late"
        book.grant_extension("quiz", "ada", days=2)
        assert graded()["ada"]["lateness"] == "3 days late"


def test_a_score_goes_when_the_work_changes_and_a_mark_needs_another_look(abkit, graded):
    term.mark_by_hand("ada", 2)
    abkit("collect", "quiz", write("ada.ipynb", work(prose="Neither.")))
    shutil.rmtree("submitted/bo")
    rows = graded()
    assert [(row["status"], row["score"]) for row in rows.values()] == [
        *[("not graded", "")] * 2,
        ("missing", ""),
    ]
    assert "changed since" in rows["ada"]["note"] and "no longer" in rows["bo"]["note"]
    assert "Run `abkit grade`" in abkit("feedback", "quiz", "--output", "f.zip", status=1)
    abkit("grade")
    assert graded()["ada"]["status"] == "awaiting marks"
    assert "has to look again" in term.page_text("feedback/ada/quiz/quiz.html")


def test_names_and_comments_stay_text(abkit, graded):
    term.mark_by_hand("ada", 2, 'Two lines,\n"quoted"')
    rows = graded()
    assert [row["name"] for row in rows.values()] == ["Lovelace, Ada", "'=1+1", "King, Jr."]
    assert rows["ada"]["comments"] == '6.1: Two lines,\n"quoted"'
    abkit("export", "--template", "canvas.csv", "--output", "out.csv")
    assert term.rows_of("out.csv")[3][0] == "'=1+1"


def test_nbgraders_commands_give_no_false_zero_and_read_an_offset(graded):
    due = ["--duedate", "2027-03-05 23:59:00 -0800"]
    subprocess.run(["nbgrader", "db", "assignment", "add", "quiz", *due], check=True)
    subprocess.run(["nbgrader", "export", "--to", "theirs.csv"], check=True)
    rows = term.grades("theirs.csv")
    assert [row["score"] for row in rows.values()] == ["", "2", ""]
    assert rows["ada"]["duedate"] == "2027-03-06T07:59:00Z"
    assert rows == graded()


def test_canvas_columns_points_and_excusals(abkit, graded):
    def export(text, *options, status=0):
        template = write("lms.csv", text)
        return abkit(
            "export", "--template", template, "--output", "out.csv", *options, status=status
        )

    term.mark_by_hand("ada", 2)
    students = [(*STUDENTS[0], "", "EX"), (*STUDENTS[1], "4", "1"), (*STUDENTS[2], "", "5")]
    text = term.canvas_gradebook(students, ["Quiz 1 (7)", "Quiz 2 (8)"], "25.00")
    assert "Quiz 1 (7); Quiz 2 (8)" in export(text, status=1)
    assert "out of 25, and quiz out of 10" in export(text, "--column", "8", status=1)
    assert not Path("out.csv").exists()
    said = export(text, "--column", "quiz 2", "--scale")
    assert term.rows_of("out.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz 2 (8)"],
        ["    Points Possible", "", "", "", "", "25.00"],
        ["'=1+1", "102", "00102", "bo", "A", "5"],
    ]
    assert "replaces a grade that is in the LMS: bo (1)" in said
    assert "excused in the LMS, and left so: ada" in said and "earlier one was left: cy" in said

    said = export(term.canvas_gradebook([STUDENTS[0], ("Lovelace, Ada", 555, "other")]))
    assert "no row for them: bo" in said and "left as they were: other" in said
    assert [row[5] for row in term.rows_of("out.csv")[2:]] == ["10"]
    same = ["--template", "lms.csv", "--output", "lms.csv"]
    assert "not lost" in abkit("export", *same, status=1)


def test_moodle_keeps_a_comment_and_takes_no_more_than_its_maximum(abkit, graded):
    term.mark_by_hand("ada", 2, "Good.", extra=1)
    row = ("Ada Lovelace", 7, "a@example.edu", "Submitted", "-", "See me.")
    options = ["--template", write("lms.csv", term.moodle_worksheet([row])), "--output", "out.csv"]
    said = abkit("export", *options)
    assert (term.rows_of("out.csv")[1][4], term.rows_of("out.csv")[1][9]) == ("10", "See me.")
    assert "the maximum" in said and "already in the LMS" in said


def test_moodle_in_another_language(abkit, graded):
    term.mark_by_hand("ada", 0.5)
    text = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;"
        "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in7;Ada Lovelace;a@example.edu;Abgegeben;{};10,00;Ja;-;-\n"
    )
    abkit("export", "--template", write("lms.csv", text.format("")), "--output", "out.csv")
    assert term.rows_of("out.csv") == [line.split(";") for line in text.format("8,5").splitlines()]
