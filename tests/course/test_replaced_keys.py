"""An instructor's key in place of one of ours."""

import re
from pathlib import Path

import pytest

from abkit.classroom.folders import make_course
from abkit.exercises import load_keys
from tests.classroom.term import manual, python_blocks, write
from tests.course.conftest import cell, solution, write_notebook

START = "from dataclasses import replace\nfrom abkit.exercises import *\nours = load_keys(None)\n"
FIVE_TWENTY = 'replace(ours["2.1"], givens={**ours["2.1"].givens, "x_b": 520})'


@pytest.fixture(autouse=True)
def course(folder):
    make_course(Path())


def write_key(key):
    write("keys/mine.py", f"{START}EXERCISES = [{key}]")


def edit_level_2(old, new):
    master = Path("source/level2_application/level2_application.ipynb")
    assert old in master.read_text()
    master.write_text(master.read_text().replace(old, new))


def test_a_quiz_numbered_like_our_exercise_is_refused(abkit):
    write_key('Exercise("1.1", parts=[Number("quiz_total", "", lambda g: 2)])')
    setup = cell("setup", "given", "from abkit.workbook import check")
    answer = cell("ex-1-1-answer", "answer", solution("quiz_total = 2"))
    test = cell("ex-1-1-check", "test", 'check("1.1")', 1)
    write_notebook("source/quiz/quiz.ipynb", [setup, answer, test])
    assert "level1_recognition has an exercise 1.1 too" in abkit("release", "quiz", status=1)
    write("submitted/ada/level1_recognition/a.ipynb", "{}")
    assert "asks for `quiz_total`, which is nowhere" in abkit("grade", status=1)


def test_a_later_exercise_follows_the_replacement_and_the_prompt_must_agree(abkit):
    write_key(FIVE_TWENTY)
    assert load_keys(Path.cwd())["2.2"].solved().rate_b == 520 / 8000
    edit_level_2("448 / 8000", "520 / 8000")
    edit_level_2("400 + 448", "400 + 520")
    assert "x_b = 520, which no cell states, and the prompt has 448" in abkit(
        "release", "2", status=1
    )
    edit_level_2("| 448 |", "| 520 |")
    abkit("release", "2")


def test_every_assignment_that_a_key_affects_is_proved(abkit):
    mine = 'Exercise("6.1", parts=[Number("total", "", lambda g: 2)])'
    write_key(f"{FIVE_TWENTY}, {mine}")
    setup = cell("setup", "given", "from abkit.workbook import check")
    answer = cell("ex-6-1-answer", "answer", solution("total = 2"))
    write_notebook(
        "source/q/q.ipynb", [setup, answer, cell("ex-6-1-check", "test", 'check("6.1")', 1)]
    )
    assert "in level2_application, its own solution to 2.1" in abkit("release", "q", status=1)


def test_fixed_numbers_in_place_of_personal_ones(abkit):
    write_key('replace(ours["2.4"], givens=dict(x_a=900, n_a=9000, x_b=130, n_b=1000))')
    assert "givens are fixed" in abkit("release", "2", status=1)
    assert not load_keys(Path.cwd())["2.4"].form.personal  # so `check` asks for no draw


@pytest.mark.parametrize("personal", [False, True])
def test_the_manuals_shortest_exercise(abkit, personal):
    key, *_, draw = python_blocks("authoring.md")
    rows = re.findall(
        r"^\| `(setup|ex-7-1.*?)` \| (.+?) \| `(.+)` \|$", manual("authoring.md"), re.M
    )
    cells = [
        cell(
            name,
            role,
            source,
            1 if role == "test" else None,
            "markdown" if "Mark" in kind else "code",
        )
        for (name, kind, source), role in zip(
            rows, ["given", "given", "answer", "test"], strict=True
        )
    ]
    assert len(key.splitlines()) < 10
    if personal:
        key = draw + key.replace('{"x": 30, "n": 400}', "draw")
        cells[0]["source"] += ", numbers"
        cells[2]["source"] = "rate = test.x / test.n"
        givens = cell("ex-7-1-givens", "given", 'test = numbers("7.1", who)')
        cells[2:2] = [cell("who", "answer", f'who = ""\n{solution("who = 1")}'), givens]
    write("keys/first.py", key)
    write_notebook("source/first/first.ipynb", cells)
    assert "Released first" in abkit("release", "first")


def test_two_exercises_may_ask_for_functions_of_one_name(abkit):
    part = 'Function("f", "", lambda x: {} * x, example="1", cases=[Case("large", 5)])'
    write_key(", ".join(f'Exercise("6.{n}", parts=[{part.format(n)}])' for n in (1, 2)))
    cells = [cell("setup", "given", "from abkit.workbook import check")]
    for n in (1, 2):
        cells.append(cell(f"ex-6-{n}-answer", "answer", solution(f"def f(x): return {n} * x")))
        cells.append(cell(f"ex-6-{n}-check", "test", f'check("6.{n}")', 1))
    write_notebook("source/quiz/quiz.ipynb", cells)
    assert "its solutions earn full marks" in abkit("release", "quiz")
