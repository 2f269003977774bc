"""The report's close matches, on made-up classes in which it is known who copied."""

import random
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from abkit.classroom.reporting.similarity.matches import MOST_SHOWN, close_matches
from abkit.classroom.teams import Team
from abkit.course import Course
from abkit.materials import MATERIALS
from tests.classroom import term
from tests.classroom.answers import FUNCTION, ORIGINAL, PROSE, STOCK, disguised, honest, renamed
from tests.classroom.term import work, write
from tests.curriculum.catalogue import LESSONS, prose

LEVEL2 = Course(MATERIALS).assignment("2")
SOLUTION = {cell.id: cell.worked for cell in LEVEL2.handed_out if cell.solution}


def compared(honest_students, planted, teams=(), wanted=None):
    """The planted answers are by x0, x1 and so on."""
    luck = random.Random(honest_students)
    answers = {f"honest{n}": honest(luck) for n in range(honest_students)}
    answers |= {f"x{n}": theirs for n, theirs in enumerate(planted)}
    return close_matches(LEVEL2, answers, teams, wanted or answers)


def listed(matches):
    found = defaultdict(set)
    for match in matches.found:
        found[match.label].update(match.writers)
    return dict(found)


def planted(count):
    return {f"x{n}" for n in range(count)}


def highlighted(passages):
    return "".join(text for text, shared in passages if shared)


@pytest.mark.parametrize("size", [0, 1, 2, 8, 30, 200, 2000])
def test_an_honest_class_has_no_matches(size):
    assert not compared(size, []).found


@pytest.mark.parametrize(("size", "copies"), [(0, 1), (30, 1), (0, 30), (20, 10), (1333, 667)])
def test_the_pasted_solution_is_listed_however_many_paste_it(size, copies):
    matches = compared(size, [SOLUTION] * copies)
    assert set(matches.by_student) == planted(copies) and not matches.by_group
    assert {"2.2 written", "2.4", "2.6", "2.13 written"} <= set(matches.by_student["x0"])
    assert all(len(match.shown) == 1 for match in matches.found)


def test_the_solution_reworded_by_a_third_of_the_class():
    luck = random.Random(1)
    matches = compared(60, [disguised(SOLUTION, luck) for _ in range(30)])
    assert set(matches.by_student) == planted(30) and not matches.by_group
    (match,) = [match for match in matches.found if match.label == "2.13 written"]
    assert len(match.shown) == MOST_SHOWN and len(match.not_shown) == 30 - MOST_SHOWN


def test_a_pasted_explanation_inside_an_answer_of_ones_own():
    why = next(cell.worked for cell in LEVEL2.cells if cell.id == "ex-2-2-why")
    (match,) = compared(30, [{PROSE: f"{ORIGINAL[PROSE]}\n\n{why}"}]).of_solution
    assert match.others == ["x0"] and "shoppers" not in highlighted(match.shown[0].right)


@pytest.mark.parametrize("size", [10, 30, 500])
def test_a_ring_of_five_with_new_names_and_light_rewording(size):
    luck = random.Random(size)
    matches = compared(size, [ORIGINAL, *(disguised(ORIGINAL, luck) for _ in range(4))])
    assert listed(matches) == {"2.2 written": planted(5), "2.3": planted(5)}
    assert not matches.of_solution


def test_one_answer_passed_round_half_the_class():
    assert listed(compared(100, [ORIGINAL] * 100)) == dict.fromkeys(
        ["2.2 written", "2.3"], planted(100)
    )


def test_only_the_shared_passages_are_highlighted_and_no_text_is_lost():
    luck, own = random.Random(0), "\n    # İ checked this against the table in my own notes"
    copy = renamed(ORIGINAL[FUNCTION], luck).replace("\n", own + "\n", 2)
    (match,) = compared(30, [{FUNCTION: ORIGINAL[FUNCTION]}, {FUNCTION: copy}]).found
    sides = {
        "".join(t for t, _ in side): side
        for side in vars(match.shown[0]).values()
        if side != match.others
    }
    assert set(sides) == {ORIGINAL[FUNCTION], copy}
    marked = highlighted(sides[copy])
    assert "np.outer(" in marked and "checked" not in marked


def test_a_quoted_prompt_is_not_highlighted_and_a_pasted_answer_has_no_holes():
    prompt = LEVEL2.masters[0].released["ex-2-2"]
    answers = [{PROSE: f"{prompt} {own} {ORIGINAL[PROSE]}"} for own in ("Hmm.", "Well.")]
    like_solution, like_other = compared(30, [*answers, {PROSE: SOLUTION[PROSE]}]).found
    assert highlighted(like_other.shown[0].right) + "." == ORIGINAL[PROSE]
    assert highlighted(like_solution.shown[0].right) + "." == SOLUTION[PROSE]


@pytest.mark.parametrize(
    "text",
    [
        STOCK,
        LEVEL2.masters[0].released["ex-2-2"],
        prose(LESSONS[2])[3000:4500],
        "![plot](data:image/png;base64,"
        + "/".join(ORIGINAL[PROSE].split()).replace(",", "").replace(".", "").replace("-", "")
        + ")",
        "$$" + ORIGINAL[PROSE] + "$$",
    ],
    ids=["a stock sentence", "the prompt", "the lesson", "a picture", "a formula"],
)
@pytest.mark.parametrize("copies", [2, 30])
def test_what_is_short_or_was_handed_out_is_not_listed(text, copies):
    assert not compared(20, [{PROSE: text}] * copies).found


def test_prose_with_no_spaces():
    luck = random.Random(0)
    texts = ["".join(chr(0x4E00 + luck.randrange(900)) for _ in range(90)) for _ in range(9)]
    assert listed(compared(0, [{PROSE: t} for t in [texts[0], *texts]])) == {
        "2.2 written": planted(2)
    }


def test_team_mates_are_not_listed_and_a_section_sees_only_what_concerns_it():
    assert not compared(30, [ORIGINAL] * 2, teams=[Team("x0", "Owls", ("x1", "absent"))]).found
    answers = [ORIGINAL, ORIGINAL, SOLUTION, SOLUTION]
    assert not compared(30, answers, wanted={"honest0"}).found
    matches = compared(30, answers, wanted={"x1", "x2"})
    assert list(matches.by_student) == ["x2"] and list(matches.by_group) == [("x0", "x1")]


def test_a_plain_nbgrader_assignment(tmp_path):
    cell = nbformat.v4.new_code_cell(f"### BEGIN SOLUTION\n{ORIGINAL[FUNCTION]}\n### END SOLUTION")
    cell.metadata.nbgrader = {"grade_id": "z", "solution": True, "schema_version": 3}
    write(
        tmp_path / "source/ps1/problem1.ipynb",
        nbformat.writes(nbformat.v4.new_notebook(cells=[cell])),
    )
    luck = random.Random(0)
    texts = [renamed(ORIGINAL[FUNCTION], luck) for _ in range(10)]
    texts += [honest(luck)[FUNCTION] for _ in range(20)]
    answers = {f"x{n}": {"problem1/z": text} for n, text in enumerate(texts)}
    found = close_matches(Course(tmp_path).assignment("ps1"), answers, [], answers)
    assert found.by_student == {student: ["problem1/z"] for student in planted(10)}


def test_the_page_shows_a_match_as_text_and_changes_no_mark(abkit, course):
    markup = '</pre><script>alert(1)</script> <img src=x onerror="alert(2)"> [a](javascript:b) '
    copied = work(prose=markup + ORIGINAL[PROSE])
    abkit("roster", write("list.csv", "id,group\nada,Red\nbo,Red\ncy,Blue\ndi,Green\n"))
    files = {"red.ipynb": copied, "cy.ipynb": copied, "di.ipynb": work(prose=STOCK)}
    abkit("collect", "quiz", term.zipped("in.zip", files), "--teams")
    abkit("grade")
    abkit("export", "--output", "before.csv")
    abkit("report")
    abkit("export", "--output", "after.csv")
    assert term.grades("before.csv") == term.grades("after.csv")
    assert "Close to each other team-blue, team-red: 6.1 written" in term.page_text(
        "reports/quiz.html"
    )
    page = BeautifulSoup(Path("reports/quiz.html").read_text(encoding="utf-8"), "html.parser")
    (pair,) = page.select(".pair")
    assert {tag.name for tag in pair.find_all()} == {"figure", "figcaption", "pre", "mark"}
    assert [pre.text.strip() for pre in pair.select("pre")] == [markup + ORIGINAL[PROSE]] * 2
    assert "handful of coins" in pair.mark.text
