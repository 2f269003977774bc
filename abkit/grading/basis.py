"""The work that each mark is given for. A person's mark waits for another look if that changes."""

from pathlib import Path

from abkit.grading.restore import Notebook
from abkit.grading.result import Result, digest
from abkit.grading.written import added_near


def add_work(result: Result, notebook: Notebook, files: dict[Path, str]) -> None:
    """Keep each answer's text, and a digest of all that each mark is given for.

    `files` has a digest of each of the student's own files.
    """
    result.work.update(notebook.work)
    modules = [own for name, own in files.items() if name.suffix == ".py"]
    code_above = list(modules)
    in_exercise: dict[str, list[str]] = {}
    exercise = ""
    for cell in notebook.cells:
        exercise = cell.given.exercise if cell.given else exercise
        if cell.is_work and cell.kind == "code":
            code_above.append(cell.source)
            in_exercise.setdefault(exercise, []).append(cell.source)
        if cell.given and cell.given.is_test:
            result.basis[cell.given.id] = digest(*code_above)
    for given in notebook.master.cells:
        if given.role == "check":
            review = result.reviews.get(given.id)
            verdicts = review.answers.values() if review else [result.verdicts[given.exercise]]
            values = (part.answer for verdict in verdicts for part in verdict.parts)
            result.basis[given.id] = digest(*in_exercise.get(given.exercise, []), *values, *modules)
        elif given.by_person and given.solution:
            if given.kind == "code" and given.id not in result.work:
                near = "\n\n".join(added_near(notebook, given))
                result.work.update({given.id: near} if near else {})
            if given.id in result.work:
                result.basis[given.id] = digest(result.work[given.id])
        elif given.by_person:  # a task may be done anywhere, or in another file
            result.basis[given.id] = digest(*notebook.written, *files.values())
