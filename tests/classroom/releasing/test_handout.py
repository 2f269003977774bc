"""Which lessons a handout carries, where their links lead, and what its README says."""

import json
import re
from pathlib import Path

import nbformat
import pytest

from abkit.classroom.releasing.handout import write_handout
from abkit.course import Course
from abkit.grading.gradebook import Book
from tests.classroom.term import unzipped, write

LESSONS = "0_a 1_b 3b_interleaving 4_c 10_d models1_e models3_f models4_g my_lecture week1_h"


def notebook(*cells):
    return nbformat.writes(nbformat.v4.new_notebook(cells=list(cells)))


def hand_out(name):
    """The lessons that were left out, and the zip's files."""
    course = Course(Path.cwd())
    with Book(course) as book:
        handout = write_handout(course.assignment(name), book)
    files = unzipped(handout.path.read_bytes())
    return handout.left_out, {path.partition("/")[2]: data for path, data in files.items()}


def copy_quiz(name):
    for step in ("source", "release"):
        write(f"{step}/{name}/{name}.ipynb", Path(step, "quiz/quiz.ipynb").read_bytes())


@pytest.mark.parametrize(
    ("name", "carried"),
    [
        ("level1_x", "0_a 1_b my_lecture week1_h"),
        ("level3_x", "0_a 1_b 3b_interleaving my_lecture week1_h"),
        ("models3_x", "0_a 1_b 3b_interleaving models1_e models3_f my_lecture week1_h"),
    ],
)
def test_every_lesson_is_carried_or_named(course, name, carried):
    for lesson in LESSONS.split():
        write(f"course/{lesson}.ipynb", notebook())
    for assignment in (name, "models1_x"):
        copy_quiz(assignment)
    left_out, files = hand_out(name)
    assert {Path(path).stem for path in files if path.startswith("lessons/")} == {*carried.split()}
    assert {Path(path).stem for path in left_out} == {*LESSONS.split()} - {*carried.split()}


def test_no_link_in_a_lesson_is_dead(course):
    kept = "[words](glossary.md#lift), [web](https://example.org/a.md)"
    text = f"[the\nquiz](../exercises/quiz.ipynb#top), [old](../exercises/old.ipynb), [next](9_b.ipynb), {kept}"  # noqa: E501
    code = nbformat.v4.new_code_cell("readers[0](notes.md)")
    write("course/1_a.ipynb", notebook(nbformat.v4.new_markdown_cell(text), code))
    write("course/9_b.ipynb", notebook())
    write("course/glossary.md", text)
    _, files = hand_out("quiz")
    expected = f"[the\nquiz](../assignment/quiz.ipynb#top), old, next, {kept}"
    cells = json.loads(files["lessons/1_a.ipynb"])["cells"]
    assert ["".join(cell["source"]) for cell in cells] == [expected, code.source]
    assert files["lessons/glossary.md"].decode() == expected


def test_commands_hold_nothing_that_a_shell_takes_its_own_way(course):
    _, files = hand_out("quiz")
    blocks = re.findall(r"```\w+\n(.*?)```", files["README.md"].decode(), re.DOTALL)
    [wheel] = [path for path in files if path.endswith(".whl")]
    assert len(blocks) == 3 and all(wheel in block for block in blocks)
    # zsh takes `#` for an argument, and brackets outside quotes for a pattern.
    assert not re.search(r"[#\[*&$\\]", re.sub(r'"[^"$]*"', "", "".join(blocks)))


@pytest.mark.parametrize("imports", ["import math", "from abkit import stats"])
def test_plain_notebooks_get_the_kit_only_if_they_import_it(abkit, course, imports):
    for name in ("first", "second"):
        answer = nbformat.v4.new_code_cell(
            f"{imports}\n### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
        )
        test = nbformat.v4.new_code_cell("assert x == 1")
        flags = {"schema_version": 3, "grade": False, "locked": False, "solution": False}
        answer.metadata.nbgrader = flags | {"grade_id": "answer", "solution": True}
        test.metadata.nbgrader = flags | {"grade_id": "test", "grade": True, "points": 1}
        write(f"source/ps1/{name}.ipynb", notebook(answer, test))
    write("source/ps1/rows.csv", "a\n1\n")
    abkit("release", "ps1")
    _, files = hand_out("ps1")
    readme, needs_kit = files["README.md"].decode(), "abkit" in imports
    assert any(path.endswith(".whl") for path in files) == (".whl" in readme) == needs_kit
    assert "`assignment/first.ipynb`, then `assignment/second.ipynb`" in readme
    assert "all 2 notebooks" in readme and "data files" in readme
    assert "`check`" not in readme and "lessons/" not in readme
