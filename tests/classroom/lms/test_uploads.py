"""What goes back to the LMS. Nothing that a teacher put there may be lost."""

import shutil
from pathlib import Path

import nbformat
import pytest

from tests.classroom import term
from tests.classroom.term import ONLY_LIFT, work, write, zipped

CANVAS = [("Quill, Ada", 101, "ada"), ("Öst, Bo", 102, "bo"), ("King, Cy", 103, "cy")]


@pytest.fixture
def export(abkit, course):
    """Ada has 8 points, Bo has 2 and handed in a zip, and Cy has handed in nothing."""
    abkit("roster", write("canvas.csv", term.canvas_gradebook(CANVAS)))
    files = {
        "quillada_101_5_quiz.ipynb": work(),
        "quillada_101_6_data.csv": "x",
        "östbo_102_7_work.zip": term.zip_bytes({"quiz.ipynb": work(ONLY_LIFT)}),
    }
    abkit("collect", "quiz", zipped("in.zip", files))
    abkit("grade")

    def run(template, *options):
        files = ["--template", write("lms.csv", template), "--output", "out.csv"]
        return abkit("export", *files, *options), term.rows_of("out.csv")

    return run


def worksheet(comment=""):
    rows = [("Ada Quill", 7, "a@example.edu", "Submitted", "-", comment)]
    return term.moodle_worksheet([*rows, ("Cy King", 8, "c@example.edu", "", "-", "Where?")])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_canvas_gets_no_cell_but_our_grades(export, encoding):
    students = [(*student, "40", "") for student in CANVAS]
    text = term.canvas_gradebook(students, ["Midterm (5)", "Quiz (77)"])
    assert export(text.encode(encoding))[1] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (77)"],
        ["    Points Possible", "", "", "", "", "10.00"],
        ["Quill, Ada", "101", "00101", "ada", "A", "8"],
        ["Öst, Bo", "102", "00102", "bo", "A", "2"],
    ]


@pytest.mark.parametrize(
    ("most", "grade"), [("1,000.00", "800"), ("1.00E+02", "80"), ("12,00", "9,6"), ("２０", "16")]
)
def test_numbers_as_a_spreadsheet_writes_them(export, most, grade):
    text = term.canvas_gradebook([("Quill, Ada", 101, "ada")], points=most)
    assert export(text.replace(",101,", ",101.0,"), "--scale")[1][2][1::4] == ["101", grade]


def test_assignments_with_other_students_graded_get_another_file(abkit, export):
    Path("source/retake").mkdir()
    shutil.copy("source/quiz/quiz.ipynb", "source/retake/retake.ipynb")
    abkit("collect", "retake", write("cy.ipynb", work()))
    abkit("grade")
    said, rows = export(term.canvas_gradebook(CANVAS, ["Quiz (7)", "Retake (8)"]))
    assert [row[5:] for row in rows] == [["Quiz (7)"], ["10.00"], ["8"], ["2"]]
    assert [row[3:] for row in term.rows_of("out-retake.csv")[2:]] == [["cy", "A", "8"]]
    assert "Import each file" in said


def test_a_grade_changed_in_the_lms_after_an_export_is_left(export):
    export(term.canvas_gradebook(CANVAS))
    term.mark_by_hand("ada", 1)
    later = term.canvas_gradebook([(*CANVAS[0], "8.00"), (*CANVAS[1], "7.50")])
    said, rows = export(later)
    assert [row[3:] for row in rows[2:]] == [["ada", "A", "9"]]
    assert "left so (see --overwrite): bo (7.50)" in said
    assert [row[5] for row in export(later, "--overwrite")[1][2:]] == ["9", "2"]


@pytest.mark.parametrize(
    ("in_moodle", "kept"),
    [
        ("abkit score: 9 of 10.6.1: First thought.", ""),
        ("abkit score: 9 of 10.<br>6.1: First thought.", ""),
        ("abkit score: 9 of 10.6.1: First thought.See me on Friday.   ", "See me on Friday."),
        ("1 < 2. abkit score: 9 of 10.6.1: First thought.", "1 &lt; 2."),
        ("abkit score: 9 of 10.6.1: A second thought.", "6.1: A second thought."),
        ("abkit score: 4.5 of 10.Your work was 2 days late, which cost 1.5.2 things.", "2 things."),
    ],
)
def test_moodle_keeps_what_a_teacher_wrote_beside_our_comment(export, in_moodle, kept):
    term.mark_by_hand("ada", 1, "First thought.")
    export(worksheet())
    term.mark_by_hand("ada", 2, "Better.")
    _, (_, ada) = export(worksheet(in_moodle))  # Cy has no row, so nothing of his can change
    assert ada[9] == "abkit score: 10 of 10.<br>6.1: Better." + (kept and f"<br>{kept}")


def test_moodles_formulas_stay_text_and_the_order_is_told(export):
    rows = term.rows_of(write("lms.csv", worksheet("- well done")))
    texts = ["Online text", "=HYPERLINK(1)", ""]
    said, (_, ada) = export(term.table([*r, t] for r, t in zip(rows, texts, strict=True)))
    assert ada[8:] == ["-", "&#45; well done", "'=HYPERLINK(1)"]
    assert "worksheet first" in said and "Allow updating records" in said


def test_canvas_feedback_opens_under_the_name_of_the_upload(abkit, export):
    abkit("feedback", "quiz", "--output", "back.zip")
    files = term.unzipped(Path("back.zip").read_bytes())
    assert list(files) == ["quillada_101_5_feedback.ipynb", "östbo_102_7_feedback.zip"]
    notebook = nbformat.reads(files["quillada_101_5_feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert "Feedback for ada" in notebook.cells[0].outputs[0].data["text/html"]
    assert b"Feedback for bo" in term.unzipped(files["östbo_102_7_feedback.zip"])["feedback.html"]
