"""What submissions' own cells cost with no grader round them, which is the limit on its speed."""

from abkit.grading.identify import identify
from abkit.grading.runners import open_runner
from abkit.grading.submission import read_submission
from abkit.grading.worker.steps import Place, RunCell
from abkit.grading.workspace import Workspace
from abkit.limits import Limits

TIMED = """
import contextlib, io, time
def run(cells):
    variables = {{"__name__": "__main__"}}
    for cell in cells:
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            exec(cell, variables)
first, *others = {students!r}
run(first)
start = time.process_time()
for cells in others:
    run(cells)
print((time.process_time() - start) / len(others))
"""


def own_seconds(assignment, sample=21):
    """CPU seconds for one submission, by plain `exec` in one process that another has warmed."""
    submissions = [read_submission(assignment, s, 100) for s in assignment.students()[:sample]]
    notebooks = [identify(assignment, submission).notebooks for submission in submissions]
    students = [[c.source for _, n in own for c in n.code.values()] for own in notebooks]
    with open_runner(assignment.course.root) as runner:
        workspace = Workspace(assignment, runner, Limits(cpu_seconds=300), jobs=1)
        with workspace.session(submissions[0], notebooks[0][0][0]) as session:
            [report] = session.run({Place(0): RunCell(TIMED.format(students=students))}).values()
    return float(report.outputs[-1]["text"].split()[-1])
