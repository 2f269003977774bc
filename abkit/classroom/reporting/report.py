"""One offline page on how a class did."""

from pathlib import Path
from statistics import fmean, quantiles
from typing import Any

from abkit.classroom.lateness import Deadlines
from abkit.classroom.marking.explanations import Explanations
from abkit.classroom.pages import render
from abkit.classroom.people import words
from abkit.classroom.reporting import analysis, charts
from abkit.classroom.reporting.other_numbers import other_numbers
from abkit.classroom.reporting.similarity.matches import Matches, close_matches
from abkit.classroom.roster import Roster
from abkit.classroom.scores import STATUSES, Standing, graded_entries, possible, standings
from abkit.classroom.teams import load_teams
from abkit.course import Assignment
from abkit.files import write_whole
from abkit.grading.gradebook import Book

MOST_MISTAKES = 12


def write_report(
    assignments: list[Assignment], book: Book, *, section: str = "", ta: str = ""
) -> Path:
    """Write the page in `reports/`, with a part for each assignment.

    It is on the whole class, or on one `section`, or on the students of one `ta`.
    """
    roster = Roster.load(book)
    chosen = [roster.section(section)] if section else []
    chosen += [roster.taught_by(ta)] if ta else []
    only = [{person.id for person in people} for people in chosen]
    scope = ", ".join(filter(None, [section and f"section {section}", ta and f"TA {ta}"]))
    parts = []
    for assignment in assignments:
        everyone = standings(assignment, book)
        found = [s for s in everyone if all(s.person.id in ids for ids in only)]
        matches = _close_matches(assignment, book, everyone, found)
        parts.append(_part(assignment, book, roster, found) | {"matches": matches})
    name = assignments[0].name if len(assignments) == 1 else "class"
    path = assignments[0].course.root / "reports" / f"{'-'.join([name, *words(scope)])}.html"
    write_whole(path, render("report.html.j2", parts=parts, scope=scope))
    return path


def _part(
    assignment: Assignment, book: Book, roster: Roster, found: list[Standing]
) -> dict[str, Any]:
    most, entries = possible(assignment), graded_entries(found)
    final = [standing.final.final for standing in found if standing.final]
    so_far = [s.score.final for s in found if s.score and not s.final]
    scores = final + so_far
    items = analysis.items(assignment, entries)
    settled = [item for item in items if item.share is not None]
    deadlines = Deadlines.load(assignment, book)
    untimed = [standing for standing in found if standing.lateness.days is None]
    explanations = Explanations(assignment, book)
    revisit = {s.person.id: explanations.to_revisit(s.entry) for s in found if s.entry}
    return {
        "name": assignment.name,
        "labels": analysis.labels(assignment.cells),
        "revisit": revisit,
        "to_revisit": [standing for standing in found if revisit.get(standing.person.id)],
        "possible": most,
        "deadlines": deadlines,
        "standings": found,
        "by_status": {status: [s for s in found if s.status == status] for status in STATUSES},
        "late": [standing for standing in found if standing.lateness.words],
        "untimed": untimed if deadlines.policy.percent_per_day else [],
        "drafts": [standing for standing in found if standing.draft],
        "columns": [c for c in ("section", "ta") if len({vars(s.person)[c] for s in found}) > 1],
        "teams": any(standing.team for standing in found),
        "scored": len(entries),
        "mean": fmean(scores) if scores else None,
        "quartiles": quantiles(scores, method="inclusive") if len(scores) > 1 else None,
        "spread": charts.spread(final, so_far, most) if scores and most else None,
        "exercises": items,
        "exercises_chart": charts.exercises(settled) if settled else None,
        "mistakes": analysis.common_mistakes(entries)[:MOST_MISTAKES],
        "personal": any(key.personal for key in assignment.keys.values()),
        "other_numbers": other_numbers(found, roster),
    }


def _close_matches(
    assignment: Assignment, book: Book, everyone: list[Standing], chosen: list[Standing]
) -> Matches:
    """A team's work is compared once, under the team's ID."""
    writers = {s.person.id: (s.team or s.person).id for s in everyone}
    work = {writers[s.person.id]: s.entry.result.work for s in everyone if s.entry}
    wanted = {writers[standing.person.id] for standing in chosen}
    return close_matches(assignment, work, load_teams(assignment, book).values(), wanted)
