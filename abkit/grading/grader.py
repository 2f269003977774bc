"""Grade one submission, recording nothing: restore, run, choose, mark."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from abkit.course import Assignment
from abkit.exercises import Exercise, mark
from abkit.exercises.cells import Cell
from abkit.exercises.marking import CARRIED
from abkit.grading.asserts import mark_test, run_tests
from abkit.grading.autograded import graded_files
from abkit.grading.basis import add_work
from abkit.grading.choose import choose
from abkit.grading.evidence import Evidence
from abkit.grading.identify import identify
from abkit.grading.process import Runner
from abkit.grading.restore import Notebook
from abkit.grading.result import Result, Review
from abkit.grading.run import Run, run_exercises
from abkit.grading.submission import NotGradable, Submission, solved
from abkit.grading.worker.outputs import CUT_NOTE
from abkit.grading.workspace import Workspace
from abkit.grading.written import gather_prose
from abkit.limits import Limits
from abkit.workbook.personal import tidy_who
from abkit.workbook.verdict import Verdict


class Grader:
    """For one assignment. Any number of threads may call it, and `jobs` notebooks run at once."""

    def __init__(
        self, assignment: Assignment, runner: Runner, limits: Limits, jobs: int = 1
    ) -> None:
        self.assignment, self.limits = assignment, limits
        self._workspace = Workspace(assignment, runner, limits, jobs)
        modules = (code for name, code in self._workspace.files.items() if name.suffix == ".py")
        self._helpers = b"".join(modules).decode("latin-1")
        self._version, self._unsound = assignment.version, list[Cell]()
        # A key may use state that threads share, as with `np.random.seed`.
        self._marking = threading.Lock()

    def find_unsound_tests(self) -> None:
        """A test that the master itself fails, as for want of a package, costs no mark unasked."""
        tests = [cell for cell in self.assignment.cells if cell.is_test]
        try:
            scores = self.grade(solved(self.assignment))[0].tests if tests else {}
            self._unsound = [test for test in tests if scores[test.id].points < test.points]
        except NotGradable:
            self._unsound = tests

    def grade(self, submission: Submission) -> tuple[Result, dict[Path, bytes]]:
        """The result, and the files that belong in `autograded/`."""
        found = identify(self.assignment, submission)
        result = Result(submission.fingerprint, self._version, repairs=found.repairs)
        done, own_files = [], self._workspace.own_files(submission)
        for path, restored in found.notebooks:
            notebook, master, runs = gather_prose(restored, own_files), restored.master, []
            # Verdicts quote the student's values, so they come from a run that has no hidden test.
            has_tests = any(cell.is_test for cell in master.cells)
            if master.keys or not has_tests:
                with self._workspace.session(submission, path) as session:
                    runs.append(run_exercises(session, notebook))
                with self._marking:
                    _add_verdicts(result, notebook, runs[-1], submission.student)
            if has_tests:
                with self._workspace.session(submission, path) as session:
                    runs.append(run_tests(session, notebook))
                self._add_test_scores(result, notebook, runs[-1])
            add_work(result, notebook, own_files)
            repairs = [*notebook.repairs, *(r for run in runs for r in _cut_short(notebook, run))]
            where = f"{master.name}: " if len(found.notebooks) > 1 else ""
            result.repairs.extend(where + repair for repair in dict.fromkeys(repairs))
            if any(report.stopped for run in runs for report in run.reports.values()):
                result = replace(result, limits=repr(self.limits))
            done.append((notebook, runs[-1]))
        return result, graded_files(self.assignment, done, found.pictures, result)

    def _add_test_scores(self, result: Result, notebook: Notebook, run: Run) -> None:
        """Of a test cell and its copies, the last counts."""
        cells = enumerate(notebook.cells)
        for test, index in {c.given: i for i, c in cells if c.given and c.given.is_test}.items():
            score, review = mark_test(test, index, notebook, run, self._helpers)
            if test in self._unsound and score.points < test.points:
                review = Review("The master's own solution fails this test here.")
            result.tests[test.id] = score
            if review:
                result.reviews[test.id] = review


def _add_verdicts(result: Result, notebook: Notebook, run: Run, student: str) -> None:
    for cell in notebook.master.cells:
        if cell.role == "check":
            key = notebook.master.keys[cell.exercise]
            verdict, review = choose(evidence := Evidence(key, notebook, run))
            review = review or _on_other_numbers(key, verdict, student)
            result.verdicts[key.id] = verdict
            if review := review or _on_an_uncharged_slip(evidence, result.verdicts):
                result.reviews[cell.id] = review


def _on_other_numbers(key: Exercise, verdict: Verdict, student: str) -> Review | None:
    """Private numbers keep students from sharing one answer, so a person looks if they may have."""
    if key.private and verdict.status != "blank":
        if key.own_numbers_only and student and verdict.who != tidy_who(student):
            return Review("The data were not drawn from this student's own ID.", verdict)
        if verdict.who == "" and verdict.credit:
            return Review("It is on the practice numbers, which every student has.", verdict)
    return None


def _on_an_uncharged_slip(evidence: Evidence, verdicts: dict[str, Verdict]) -> Review | None:
    """A slip is carried forward because it was charged earlier. One made in between was not."""
    verdict = verdicts[evidence.key.id]
    if all(part.message != CARRIED for part in verdict.parts):
        return None
    for earlier in (earlier for earlier in evidence.key.chain[:-1] if earlier.id in verdicts):
        as_carried = mark(earlier, evidence.fresh)
        for then, now in zip(verdicts[earlier.id].parts, as_carried.parts, strict=True):
            if (then.status, now.status) == ("right", "wrong"):
                said = f"It builds on `{now.name}`, which was given a new value after {earlier.id}."
                return Review(said, verdict)
    return None


def _cut_short(notebook: Notebook, run: Run) -> Iterator[str]:
    """What reached a limit, for the list of repairs."""
    for place, report in run.reports.items():
        given = notebook.cells[place.cell].given
        name = place.function or (given.name if given else f"cell {place.cell + 1}")
        if report.stopped:
            when = " on a hidden case" if place.hidden else ""
            yield f"{name} was given up{when}: {report.stopped}"
        if any(CUT_NOTE in output.get("text", "") for output in report.outputs):
            yield f"the output of {name} was cut"
