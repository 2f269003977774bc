"""Compare a class's answers to each question, and arrange the close matches for the report."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from abkit.classroom.reporting.analysis import labels
from abkit.classroom.reporting.similarity.groups import find_groups
from abkit.classroom.reporting.similarity.passages import Passages, side_by_side
from abkit.classroom.reporting.similarity.shingles import Shingle, View, views
from abkit.classroom.teams import Team
from abkit.course import Assignment
from abkit.exercises.cells import SECRET_ROLES, Cell
from abkit.materials import reading

MOST_CHARACTERS = 20_000  # of an answer that are compared
MOST_SHOWN = 20  # different texts for one match
_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")

Work = dict[str, dict[str, str]]  # each student's or team's answers, by cell ID


@dataclass(frozen=True)
class Comparison:
    """The text that is matched, beside the one that these `writers` all handed in."""

    writers: list[str]
    left: Passages
    right: Passages


@dataclass(frozen=True)
class Match:
    """Answers to one question that are close to that of `centre`. With none, to the solution."""

    label: str
    is_code: bool
    centre: str
    others: list[str]
    shown: list[Comparison]

    @property
    def writers(self) -> tuple[str, ...]:
        """Everyone in it, in an order that says nothing about who wrote first."""
        return tuple(sorted(filter(None, [self.centre, *self.others])))

    @property
    def not_shown(self) -> list[str]:
        """Those for whom there is no room."""
        return sorted(set(self.others).difference(*(pair.writers for pair in self.shown)))


@dataclass(frozen=True)
class Matches:
    """What the report lists. `by_student` and `by_group` have those with most matches first."""

    found: list[Match]

    @property
    def of_solution(self) -> list[Match]:
        """In the order of the questions."""
        return [match for match in self.found if not match.centre]

    @property
    def by_student(self) -> dict[str, list[str]]:
        """The questions on which each student's answer is close to the solution."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for match in self.of_solution:
            for student in match.others:
                found[student][match.label] = None
        return {s: list(found[s]) for s in sorted(found, key=lambda s: (-len(found[s]), s))}

    @property
    def by_group(self) -> dict[tuple[str, ...], list[Match]]:
        """The matches between each set of classmates."""
        found = defaultdict(list)
        for match in self.found:
            if match.centre:
                found[match.writers].append(match)
        return dict(sorted(found.items(), key=lambda item: (-len(item[1]), item[0])))


def close_matches(
    assignment: Assignment, work: Work, teams: Iterable[Team], wanted: Collection[str]
) -> Matches:
    """The matches that concern someone who is `wanted`. All the `work` shows what is usual."""
    given, names = list(_handed_out(assignment)), labels(assignment.cells)
    team_of = {member: team.id for team in teams for member in team.members}

    @cache
    def handed_out(view: View) -> set[Shingle]:
        return {shingle for text in given for shingle in view.shingles(text)}

    found = []
    for cell in (cell for cell in assignment.handed_out if cell.solution):
        answers = {w: _compared(work[w][cell.id]) for w in sorted(work) if cell.id in work[w]}
        ignored = {view: handed_out(view) for view in views(cell.kind)}
        for centre, text, others in _groups(answers, _solutions(assignment, cell), ignored):
            others = [o for o in others if team_of.get(o, o) != team_of.get(centre, centre)]
            others = [other for other in others if centre in wanted or other in wanted]
            if others:
                shown = _comparisons(text, {other: answers[other] for other in others}, ignored)
                found.append(Match(names[cell.id], cell.kind == "code", centre, others, shown))
    return Matches(found)


def _compared(answer: str) -> str:
    return _PICTURE.sub("…", answer)[:MOST_CHARACTERS]


def _solutions(assignment: Assignment, cell: Cell) -> list[str]:
    """`solution()` also shows an exercise's rubric and explanation."""
    beside = [c for c in assignment.cells if c.exercise == cell.exercise and c.role in SECRET_ROLES]
    return [_compared(c.worked) for c in (cell, *beside)]


def _handed_out(assignment: Assignment) -> Iterator[str]:
    """The blank notebooks, the code and notes beside them, and the lessons."""
    for master in assignment.masters:
        yield from master.released.values()
    for path in [*assignment.support_files.values(), *reading(assignment.course.root)]:
        if path.suffix in (".py", ".md"):
            yield path.read_text("utf-8", "replace")
        elif path.suffix == ".ipynb":
            try:
                yield from ("".join(c["source"]) for c in json.loads(path.read_bytes())["cells"])
            except (ValueError, LookupError, TypeError):
                continue  # students cannot open it either


def _groups(
    answers: dict[str, str], solutions: list[str], ignored: dict[View, set[Shingle]]
) -> Iterator[tuple[str, str, list[str]]]:
    """Each centre's writer and text, and the rest of its group. The views' groups are merged.

    The largest group of classmates comes first, and a later one adds only those not yet listed.
    """
    writers, texts = list(answers), list(answers.values())
    like_solution: dict[int, set[int]] = defaultdict(set)
    like_answer: dict[int, set[int]] = defaultdict(set)
    for view, given in ignored.items():
        for group in find_groups(view, texts, solutions, given):
            (like_solution if group.is_solution else like_answer)[group.centre] |= {*group.answers}
    for centre, members in sorted(like_solution.items()):
        yield "", solutions[centre], [writers[member] for member in sorted(members)]
    listed: set[int] = set()
    for centre, members in sorted(like_answer.items(), key=lambda item: (-len(item[1]), item[0])):
        if members - listed:
            others = members - listed - {centre} or members - {centre}
            yield writers[centre], texts[centre], [writers[other] for other in sorted(others)]
            listed |= members


def _comparisons(
    centre: str, answers: dict[str, str], ignored: dict[View, set[Shingle]]
) -> list[Comparison]:
    writers = defaultdict(list)
    for writer, text in answers.items():
        writers[text].append(writer)
    commonest = sorted(writers, key=lambda text: -len(writers[text]))[:MOST_SHOWN]
    return [Comparison(writers[text], *side_by_side(centre, text, ignored)) for text in commonest]
