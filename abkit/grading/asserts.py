"""Run and mark nbgrader's own test cells. An error earns 0, and a last number partial credit.

What a student is told is only the error's kind, since its text could spell out a hidden test.
"""

import builtins
import re

from abkit.exercises.cells import Cell
from abkit.grading.restore import Notebook
from abkit.grading.result import Review, TestScore
from abkit.grading.run import Run
from abkit.grading.session import Session
from abkit.grading.worker.steps import Place, ReadCredit, RunCell, Step
from abkit.workbook.dataflow import cells_behind, names_in
from abkit.workbook.values import as_number

# nbgrader fails a test for any text on stderr. Here a student's own warnings cost nothing.
_REPORTS_ON_STDERR = re.compile(r"stderr|warn\(|logging\.|unittest\.main|TestRunner")
_ENDS_QUIETLY = re.compile(r";(\s*#.*)*\s*\Z")


def run_tests(session: Session, notebook: Notebook) -> Run:
    """Run the notebook with the test cells whole, their hidden tests included."""
    steps: dict[Place, Step] = {Place(i): RunCell(cell.source) for i, cell in notebook.code.items()}
    for index, cell in enumerate(notebook.cells):
        if (test := cell.given) and test.is_test:
            steps |= {Place(index): RunCell(test.source), Place(index, test.id): ReadCredit()}
    return Run(session.run(steps))


def mark_test(
    test: Cell, index: int, notebook: Notebook, run: Run, helpers: str
) -> tuple[TestScore, Review | None]:
    """`helpers` is the code of the instructor's modules, which a test may report through."""
    report, credit = run.reports[Place(index)], as_number(run.reports[Place(index, test.id)].answer)
    on_stderr = any(output.get("name") == "stderr" for output in report.outputs)
    if error := report.failure:
        said = error.kind if hasattr(builtins, error.kind) else "an error"
        said = f"It was given up: {report.stopped}." if report.stopped else f"It raised {said}."
        return TestScore(0, said), _ran_for_student(test, index, notebook, run)
    if on_stderr and _REPORTS_ON_STDERR.search(test.source + helpers):
        return TestScore(0, "It reported a failure."), None
    if credit is None or credit < 0 or _ENDS_QUIETLY.search(test.source):
        return TestScore(test.points), None
    if credit > test.points:
        return TestScore(0), Review(f"The test gave {credit:g} points, of {test.points:g}.")
    return TestScore(credit, "It gave partial credit." if credit < test.points else ""), None


def _ran_for_student(test: Cell, index: int, notebook: Notebook, run: Run) -> Review | None:
    """A person looks if the marks were lost to a package or a file that only the student had."""
    above = [place.cell for place in run.reports if place.cell < index and not place.exercise]
    names = names_in(test.source).reads
    behind = cells_behind(names, [notebook.cells[place].source for place in above])
    for place in [*(above[found] for found in behind), index]:
        saved, error = notebook.cells[place].saved, run.reports[Place(place)].failure
        if saved and saved.ran_cleanly and error and error.is_of_the_machine:
            return Review(f"The grader met a {error.kind} in a cell that had run for the student.")
    return None
