"""What the page is sent for one answer. Every text of a student's is escaped or cleaned here."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import nh3
from markupsafe import Markup

from abkit.classroom.marking import graded_notebook
from abkit.classroom.marking.graded_notebook import Piece
from abkit.classroom.marking.rubric import criterion_html
from abkit.classroom.marking.stored import ManualMark
from abkit.classroom.marking.turn import Turn
from abkit.classroom.pages import render
from abkit.grading.autograded import marker_note
from abkit.grading.result import Review
from abkit.grading.safe_html import SAFE_ATTRIBUTES, SAFE_TAGS, markdown_html, picture_in
from abkit.workbook.panel import part_line
from abkit.workbook.personal import tidy_who
from abkit.workbook.verdict import earns

MOST_SAVED_COMMENTS = 200


def screen(turn: Turn, student: str) -> dict[str, Any]:
    """The state of the question and, if there is a student, their answer."""
    marks, students = turn.sheet.marks, turn.students
    waiting = [s for s in students if marks[s].waiting]
    own = [m for m in marks.values() if m.marker == turn.marker.name and m.batch]
    comments = Counter(mark.comment for mark in marks.values() if mark.comment)
    return {
        "rubric": _rubric(turn),
        "progress": {
            "marked": len(students) - len(waiting),
            "total": len(students),
            "revisit": sum(map(turn.needs_revisit, students)),
            "notGraded": len(turn.work.within(turn.marker.scope, turn.work.not_graded)),
            "openWith": sorted({turn.claimed[s] for s in waiting if s in turn.claimed}),
        },
        "comments": [text for text, _ in comments.most_common(MOST_SAVED_COMMENTS)],
        "undo": max(own, key=lambda mark: mark.time).batch if own else "",
        "answer": _answer(turn, student) if student else None,
    }


def _rubric(turn: Turn) -> dict[str, Any]:
    rubric, marks = turn.sheet.rubric, turn.sheet.marks.values()
    uses = Counter(chain.from_iterable(mark.met for mark in marks))
    return {
        "version": turn.rubric_version,
        "points": turn.sheet.question.cell.points,
        "heldBack": rubric.held_back,
        "criteria": [
            vars(c) | {"html": criterion_html(c.text), "uses": uses[c.id]} for c in rubric.criteria
        ],
        "removed": [vars(c) | {"uses": uses[c.id]} for c in rubric.removed],
    }


def _answer(turn: Turn, student: str) -> dict[str, Any]:
    work, sheet = turn.work, turn.sheet
    question, mark, result = sheet.question, sheet.marks[student], work.results[student]
    cell, together = question.cell, turn.together(student)
    review = result.reviews.get(cell.id)
    verdicts = (work.results[s].verdicts.get(cell.exercise) for s in together)
    values = Counter(verdict.parts for verdict in verdicts if verdict and not review)
    twins = (sheet.marks[s] for s in turn.identical(student) if mark.waiting)
    twin = next((other for other in twins if not other.waiting), None)
    picture = partial(picture_in, turn.work.assignment.folder("autograded", student))
    shown = partial(_shown, hide=_hider(turn, student), picture=picture)
    near = graded_notebook.context(question, student, whole=turn.marker.whole)
    html = render(
        "marking/answer.html.j2",
        question=question,
        labels=[p.label for s in together for p in work.people(s)] if turn.marker.names else [],
        count=len(together),
        marker=turn.marker.name,
        open_with=turn.claimed.get(student),
        pieces=shown(_own_pieces(turn, student)),
        near=shown(near),
        whole=turn.marker.whole,
        review=review,
        whose_numbers=_whose_numbers(turn, student),
        values=values,
        truth=markdown_html(marker_note(question.key, result)),
        test=result.tests.get(cell.id),
        mark=mark,
        twin=twin,
        is_for_other_work=mark.basis not in ("", sheet.basis(student)),
        extra=sheet.extra_credit(student),
        criteria=sheet.rubric.criteria,
        history=sheet.history(student),
        earns=earns,
        part_line=part_line,
    )
    # A mark that may be for other work is shown, but has to be entered anew.
    stands = not mark.waiting or (cell.by_person and mark.basis == sheet.basis(student))
    start = mark if stands and mark.score is not None else twin or ManualMark()
    start = replace(start, comment=mark.comment or start.comment)
    return {
        "id": work.answer_id(student),
        "versions": [[work.answer_id(s), sheet.version(s)] for s in together],
        "html": html.decode(),
        "choices": _choices(review, cell.points),
        "isSettled": not mark.waiting and not turn.needs_revisit(student),
        "start": {
            "met": None if start.ticks is None else list(start.met),
            "score": start.score if start.ticks is None or start.adjustment else None,
            "comment": start.comment,
        },
    }


def _whose_numbers(turn: Turn, student: str) -> str:
    """If private numbers are not the student's own: whose they are, in words that name nobody."""
    work, question = turn.work, turn.sheet.question
    verdict = work.results[student].verdicts.get(question.cell.exercise)
    if not (verdict and verdict.who and question.key and question.key.private):
        return ""
    owners = work.owners(verdict.who)
    if verdict.who == tidy_who(student) or owners & {p.id for p in work.people(student)}:
        return ""
    if owners:
        return "These numbers were drawn from a classmate's ID. The report says whose."
    return "These numbers were drawn from a text that is nobody's ID. The report shows it."


def _choices(review: Review | None, most: float) -> list[dict[str, Any]]:
    """With several answers, the score of each. With one, the score is typed."""
    if review is None or len(review.answers) < 2:
        return []
    shares = {words: verdict.credit for words, verdict in review.answers.items()}
    for words, verdict in review.answers.items():
        if verdict.most_credit != verdict.credit:
            shares[f"{words}, if its function is right"] = verdict.most_credit
    return [{"text": words, "points": round(most * share, 6)} for words, share in shares.items()]


def _own_pieces(turn: Turn, student: str) -> list[Piece]:
    question = turn.sheet.question
    text = turn.work.results[student].work.get(question.cell.id, "")
    if question.cell.task:
        return graded_notebook.other_files(question, student)
    if not text or not question.cell.by_person:
        return []
    if question.is_code:
        return [Piece("code", text), *graded_notebook.outputs(question, student)]
    return [Piece("written", text)]


def _hider(turn: Turn, student: str) -> Callable[[str], str]:
    """Takes the student's ID, email address and full name out of a text, unless names are shown."""
    if turn.marker.names:
        return str
    people, verdicts = turn.work.people(student), turn.work.results[student].verdicts.values()
    texts = {t for p in people for t in (*p.ids, p.name, " ".join(p.first_and_last).strip())}
    # One word of letters may be an ordinary word of the answer, and a short number a value.
    telling = {text for text in texts if len(text) > 4 and not text.isalpha()}
    # This is how personal numbers say whose they are.
    telling |= {f"“{who}”" for who in (student, *(verdict.who for verdict in verdicts)) if who}
    either = "|".join(map(re.escape, sorted(telling, key=len, reverse=True)))
    return partial(re.compile(rf"(?<![\w.])({either})(?!\w)", re.IGNORECASE).sub, "[name hidden]")


def _shown(
    pieces: list[Piece], hide: Callable[[str], str], picture: Callable[[str], str | None]
) -> list[Piece]:
    """The pieces, with Markdown as HTML."""

    def keep(tag: str, name: str, value: str) -> str | None:
        return picture(value) if name == "src" else value

    def text_of(piece: Piece) -> str:
        text = piece.text if piece.kind == "picture" else hide(piece.text)
        if piece.kind == "markdown" and text.startswith("<div class="):  # grading has rendered it
            allowed = {"*": SAFE_ATTRIBUTES, "img": {"src", "alt"}}
            tags = {*SAFE_TAGS.split(), "img"}
            return Markup(nh3.clean(text, tags, attributes=allowed, attribute_filter=keep))
        return markdown_html(text, picture) if piece.kind in ("markdown", "written") else text

    return [replace(piece, text=text_of(piece)) for piece in pieces if piece.text.strip()]
