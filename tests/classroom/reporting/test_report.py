from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from abkit.classroom.lateness import Lateness
from abkit.classroom.people import Person
from abkit.classroom.reporting import analysis, charts
from abkit.classroom.reporting.other_numbers import other_numbers
from abkit.classroom.roster import Roster
from abkit.classroom.scores import Standing
from abkit.course import Course
from abkit.exercises.cells import Cell
from abkit.grading.gradebook import Book, Entry, Mark, Result
from abkit.workbook.verdict import PartVerdict, Verdict
from tests.classroom import term
from tests.classroom.term import work, write


def entry(student, marks=(), who=None, status="wrong"):
    verdicts = {f"1.{n}": Verdict(f"1.{n}", (PartVerdict("x", status),), who=who) for n in range(4)}
    return Entry(student, Result("", verdicts=verdicts), None, dict(marks), {})


class FourExercises:
    cells = tuple(
        Cell(str(n), "code", "", 4, f"1.{n}", "check", True, False, False, True) for n in range(4)
    )


def test_difficulty_and_separation_agree_with_scipy():
    rng = np.random.default_rng(6)
    marks = rng.binomial(4, rng.uniform(0.2, 0.9, (40, 1)), (40, 4)).astype(float)
    marks[:, 3] = 4
    # Some marks are a person's, and extra credit is no part of an exercise's difficulty.
    kinds = [lambda mark: Mark(mark, None, None, False), lambda mark: Mark(0, mark, 5, False)]
    entries = [
        entry(i, {str(n): kinds[i % 2](mark) for n, mark in enumerate(row)})
        for i, row in enumerate(marks)
    ]
    *varied, solved = analysis.items(FourExercises, entries)
    assert (solved.share, solved.separation) == (1, None)
    for item, column in zip(varied, marks.T, strict=False):
        oracle = stats.pearsonr(column, marks.sum(axis=1) - column)
        assert item.share == pytest.approx(column.mean() / 4)
        expected = (oracle.statistic, *oracle.confidence_interval())
        assert tuple(vars(item.separation).values()) == pytest.approx(expected)
    assert not any(item.separation for item in analysis.items(FourExercises, entries[:4]))


@pytest.mark.parametrize("r", [1, -1])
def test_a_perfect_correlation_has_an_interval_of_no_width(r):
    rows = [(n, 2 + r * (n - 2), 0, 0) for n in range(5)]
    entries = [
        entry(i, {str(n): Mark(mark, None, None, False) for n, mark in enumerate(row)})
        for i, row in enumerate(rows)
    ]
    assert analysis.items(FourExercises, entries)[0].separation == analysis.Correlation(r, r, r)


def test_a_label_says_what_a_person_marks():
    kinds = {"written": ("markdown", True), "code": ("code", True), "task": ("markdown", False)}
    cells = [
        Cell(name, kind, "", 1, "1.1", "prose", True, answer, not answer, False)
        for name, (kind, answer) in kinds.items()
    ]
    plain = Cell("ps1/plot", "code", "", 1, "", "", True, True, False, False)
    assert list(analysis.labels([*cells, plain]).values()) == [
        *("1.1 written", "1.1 code", "1.1 task", "ps1/plot")
    ]


@pytest.mark.filterwarnings("error")
def test_long_labels_leave_room_for_the_chart(monkeypatch):
    monkeypatch.setattr(charts, "_chart", lambda figure, alt: figure)
    names = [f"1 - Introduction to the IPython notebook/hello_test_{n}" for n in range(34)]
    figure = charts.exercises([analysis.Item(name, "", 1, 9, 0, 0.5, None) for name in names])
    figure.draw_without_rendering()
    assert all(axes.get_position().width > 0.25 for axes in figure.axes)
    assert len({label.get_text() for label in figure.axes[0].get_yticklabels()}) == 34
    assert figure.get_tightbbox().width <= figure.get_figwidth()


def test_numbers_that_are_not_ones_own():
    drawn = {"Ada": "ada", "bo": "ada", "cy": "worked example", "di": "", "eli": "x", "fay": "x"}
    drawn |= {"gus": "gsu", "hal": "hal@example.edu", "ivy": "absent", "jo": None}
    people = [Person(s, email=f"{s}@example.edu") for s in [*drawn, "absent"]]
    entries = [entry(s, who=who) for s, who in drawn.items()] + [entry("absent", (), "", "blank")]
    pairs = zip(people, entries, strict=True)
    found = other_numbers(
        [Standing(p, "graded", Lateness(None), "", e) for p, e in pairs], Roster({}, set())
    )
    assert [(b.text, b.students) for b in found] == [
        *[("absent", ["ivy"]), ("ada", ["bo"]), ("worked example", ["cy"])],
        *[("x", ["eli", "fay"]), ("", ["di"]), ("gsu", ["gus"])],
    ]
    assert found[1].finding == "belongs to Ada"


def test_the_page_says_why_an_automatic_mark_waits(abkit, course):
    abkit("roster", write("list.csv", "id\nada\n"))
    abkit("collect", "quiz", write("ada.ipynb", work("import not_installed\n" + term.RIGHT)))
    abkit("grade")
    abkit("report")
    with Book(Course(course)) as book:
        (review,) = book.entries("quiz")["ada"].result.reviews.values()
    assert f"6.1: {review.reason[:20]}" in term.page_text("reports/quiz.html")


def test_the_page(abkit, course):
    abkit("roster", write("list.csv", "id,name\nada,<script>x</script>\nbo,B\ncy,C\ndi,D\n"))
    assert "Nothing has been handed in" in abkit("report", status=1)
    files = {"ada.ipynb": work(term.PERCENT, "Both."), "bo.ipynb": work(term.PERCENT)}
    abkit("collect", "quiz", term.zipped("in.zip", files | {"cy <img>.ipynb": "{"}))
    abkit("report")
    assert "0 graded 0 awaiting marks 3 not graded" in term.page_text("reports/quiz.html")

    abkit("grade", status=1)
    abkit("report")
    html, text = Path("reports/quiz.html").read_text(), term.page_text("reports/quiz.html")
    assert "2 of 2 6.1 percent for points lesson 1, “Points and percent”" in text
    assert "6.1 Two ways to state a lift 8 2 0 75%" in text
    assert "6.1 written Two ways to state a lift 2 1 1 –" in text  # not 0%, from the one blank
    assert "To mark with abkit mark (1)" in text and "is cut short" in text
    assert html.count("<img") == html.count('<img src="data:image/svg+xml') == 2
    assert "<script" not in html and "http" not in html.replace("http-equiv", "")
