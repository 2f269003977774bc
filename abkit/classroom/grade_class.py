"""Grade a class and write its feedback: what `abkit grade` and `nbgrader autograde` both do."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from tqdm import tqdm

from abkit import __version__
from abkit.classroom.feedback import write_feedback
from abkit.classroom.marking.marks import follow_masters
from abkit.classroom.wording import printable
from abkit.course import Assignment
from abkit.grading.gradebook import Book
from abkit.grading.history import Change
from abkit.grading.pipeline import grade
from abkit.grading.process import Runner
from abkit.limits import Limits


@dataclass
class Tally:
    """How a run went. Its tables are by student."""

    assignment: str
    graded: int = 0
    skipped: int = 0
    waiting: int = 0
    problems: dict[str, str] = field(default_factory=dict)
    repairs: dict[str, list[str]] = field(default_factory=dict)
    changes: dict[str, Change] = field(default_factory=dict)
    undecided: dict[str, list[str]] = field(default_factory=dict)
    by_other_release: int = 0

    def lines(self) -> Iterator[str]:
        """What to tell the instructor."""
        counts = {
            "unchanged": self.skipped,
            "not graded": len(self.problems),
            "with answers for a person to mark": self.waiting,
            "with a changed score": len(self.changes),
        }
        rest = "".join(f", {count} {words}" for words, count in counts.items() if count)
        yield f"{self.assignment}: {self.graded} graded{rest}."
        for student, repairs in sorted(self.repairs.items()):
            yield printable(f"  repaired    {student}: {'; '.join(repairs)}")
        for student, change in sorted(self.changes.items()):
            yield printable(f"  changed     {student}: {change}")
        for student, names in sorted(self.undecided.items()):
            yield printable(f"  to decide   {student}: {', '.join(names)}")
        if self.waiting:
            yield f"  Mark them with: abkit mark {shlex.quote(self.assignment)}"
        if self.by_other_release:
            yield (
                f"  {self.by_other_release} were graded by another version of abkit, and keep their"
                " scores. --force grades them by this one."
            )
        for student, problem in sorted(self.problems.items()):
            yield printable(f"  NOT GRADED  {student}: {problem}")


def grade_class(
    assignment: Assignment,
    students: list[str],
    runner: Runner,
    *,
    limits: Limits,
    jobs: int = 1,
    force: bool = False,
) -> Tally:
    """Grade what has changed, and bring every graded student's feedback up to date."""
    tally = Tally(assignment.name)
    with Book(assignment.course) as book:
        outcomes = grade(assignment, students, book, runner, limits=limits, jobs=jobs, force=force)
        for outcome in tqdm(outcomes, assignment.name, len(students), leave=False, disable=None):
            if outcome.change:
                tally.changes[outcome.student] = outcome.change
            if outcome.result.problem:
                tally.problems[outcome.student] = outcome.result.problem
            elif outcome.skipped:
                tally.skipped += 1
                tally.by_other_release += outcome.result.abkit != __version__
            else:
                tally.graded += 1
                if outcome.result.repairs:
                    tally.repairs[outcome.student] = outcome.result.repairs
        follow_masters(assignment, book)
        entries = book.entries(assignment.name, students[0] if len(students) == 1 else None)
        scored = [entries[student] for student in students if student not in tally.problems]
        write_feedback(assignment, book, scored)
    tally.waiting = sum(any(mark.waiting for mark in entry.marks.values()) for entry in scored)
    names = {cell.id: cell.exercise or cell.id for cell in assignment.cells}
    for entry in scored:
        if cells := [cell for cell in entry.result.reviews if entry.marks[cell].waiting]:
            tally.undecided[entry.student] = [names[cell] for cell in cells]
    return tally
