"""Reading criteria from a master, and following the master as it changes."""

from dataclasses import asdict, replace

import pytest

from abkit.classroom.marking.questions import questions
from abkit.classroom.marking.queue import by_similarity
from abkit.classroom.marking.rubric import Criterion, Rubric, read_number, read_rubric
from abkit.course import Course
from abkit.errors import UserError
from abkit.materials import MATERIALS

UNIT, WHY = "names the unit of the lift", "says how a bare figure misleads"


def listed(criteria):
    return [(criterion.text, criterion.points) for criterion in criteria]


def master(*pairs):
    return [Criterion("", text, points) for text, points in pairs]


@pytest.mark.parametrize(
    "text",
    [
        "- 0.5 points: one\n- 1.5 points: two words",
        "* **0,5 points:** one\n\n* **1,5 points**: two\n  words",
        "1. (.5 pts) one\n2. [1.5 Marks] two\nwords",
        "- one (0.5 points)\n- two words (1.5 points).",
        "+ +0.5 point – one\r\n+ 1.5 points - two words\r\n",
    ],
)
def test_criteria_are_read_as_people_list_them(text):
    criteria, rest = read_rubric(f"Be kind.\n\n{text}\n\nAnd fair.", 2)
    assert listed(criteria) == [("one", 0.5), ("two words", 1.5)]
    assert rest.split() == ["Be", "kind.", "And", "fair."]


@pytest.mark.parametrize(
    "text",
    [
        "1 point for the unit, and 1 for the reason.",
        "- 2 points: excellent\n- 1 point: fair\n- 0 points: poor",
        "- 1 point: the unit\n- and 1 for the reason",
        "- -1 point: no unit",
        "",
    ],
)
def test_any_other_rubric_stays_text(text):
    criteria, rest = read_rubric(text, 2)
    assert not criteria and rest.startswith(text)


def test_each_of_our_written_answers_has_criteria_a_prompt_and_a_model_answer():
    every = [q for a in Course(MATERIALS).assignments() for q in questions(a).values()]
    written = [question for question in every if question.cell.by_person]
    assert len(written) >= 14
    for question in written:
        assert 2 <= len(question.criteria) <= 9, question.title
        assert question.prompts and question.model_answer
        assert "SOLUTION" not in question.model_answer and "SCHEME" not in question.guidance


def test_a_score_stays_between_nothing_and_full_marks():
    rubric = Rubric().edited(master(("a", 2), ("b", 1.5), ("slip", -0.5)))
    assert rubric.score({"1", "3"}, 0.25, 3) == 1.75
    assert rubric.score({"1", "2"}, 0, 3) == 3
    assert rubric.score({"3"}, 0, 3) == 0
    assert Rubric.from_dict(asdict(rubric)) == rubric


def test_a_change_in_the_master_keeps_ids_and_the_edits_made_on_the_page():
    first = Rubric().following(master((UNIT, 1), (WHY, 1)), ())
    unit, why = first.criteria
    edited = first.edited([replace(unit, points=0.5), why, Criterion("", "is brief", 0.5)])
    new = master((WHY, 1.5), (f"{UNIT} clearly", 1), ("is brief", 0.5), ("cites a source", 1))
    followed = edited.following(new, ())
    assert [c.id for c in followed.criteria] == ["1", "2", "3", "4"]
    assert listed(followed.criteria) == [(f"{UNIT} clearly", 0.5), (WHY, 1.5), *listed(new[2:])]
    assert followed.following(new, ()) == followed


def test_a_criterion_that_leaves_the_master_stays_only_if_it_has_been_ticked():
    first = Rubric().following(master((UNIT, 1), (WHY, 1)), ())
    followed = first.following(master(("draws a plot", 2)), in_use={"2"})
    assert [(c.id, c.text) for c in followed.criteria] == [("2", WHY), ("3", "draws a plot")]


def test_a_criterion_removed_on_the_page_stays_away_until_it_is_put_back():
    first = Rubric().following(master((UNIT, 1), (WHY, 1)), ())
    shorter = first.edited(first.criteria[:1]).following(master((UNIT, 1), (f"{WHY} us", 1)), ())
    assert listed(shorter.criteria) == [(UNIT, 1)]
    assert Rubric.from_dict(asdict(shorter)) == shorter and listed(shorter.removed) == [(WHY, 1)]
    other = shorter.edited([*shorter.criteria, Criterion("", WHY, 1)])
    assert [c.id for c in other.criteria] == ["1", "3"]
    back = other.edited(first.criteria)
    assert back.criteria == first.criteria and [c.id for c in back.removed] == ["3"]


def test_a_rubric_that_was_stored_with_no_list_of_removals_opens():
    criteria = [{"id": "1", "text": UNIT, "points": 1}]
    row = {"criteria": criteria, "from_master": criteria, "issued": 1, "held_back": False}
    assert Rubric.from_dict(row) == Rubric().following(master((UNIT, 1)), ())


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e9", "1/2", "two", "1.2.3"])
def test_what_is_no_number_of_points_is_refused(text):
    with pytest.raises(UserError, match="not a number of points"):
        read_number(text)


def test_similar_texts_come_in_a_run():
    topics = [
        ["the weekly cycle matters", "a weekly cycle matters here", "weekly cycle"],
        ["novelty wears off soon", "novelty soon wears off", "novelty wears off"],
        ["新奇效应会消失", "新奇效应很快消失", "新奇效应"],
    ]
    order = by_similarity([*(text for row in zip(*topics, strict=True) for text in row), "", "?"])
    assert len(order) == 11
    for topic in topics:
        places = [order.index(text) for text in topic]
        assert max(places) - min(places) == 2
