"""What stock nbgrader graded before abkit did, to tell whether its people's marks still apply."""

from abkit.course import Assignment
from abkit.grading.identify import identify
from abkit.grading.submission import NotGradable, Submission


def changed_since_stock(assignment: Assignment, student: str, submission: Submission) -> set[str]:
    """The graded cells whose work differs from that in nbgrader's `autograded/` notebooks."""
    paths = assignment.folder("autograded", student).glob("*.ipynb")
    earlier = Submission({path.relative_to(path.parent): path.read_bytes() for path in paths}, [])
    try:
        before, now = (_work(assignment, one) for one in (earlier, submission))
    except NotGradable:  # there are none
        return set()
    differing = {cell for cell in before | now if before.get(cell) != now.get(cell)}
    return differing | {c.id for c in assignment.cells if differing and c.graded and not c.solution}


def _work(assignment: Assignment, submission: Submission) -> dict[str, str]:
    notebooks = identify(assignment, submission).notebooks
    return {cell: text for _, notebook in notebooks for cell, text in notebook.work.items()}
