"""Run a restored notebook once, top to bottom, and read each exercise's fresh answer."""

from dataclasses import dataclass, field

from abkit.exercises import Exercise
from abkit.grading.restore import Notebook
from abkit.grading.session import Report, Session
from abkit.grading.worker.steps import Place, ReadValues, RunCell, Step, TryExample, TryHidden
from abkit.workbook.answer import Answer, Borrowed, Crashed, PartAnswer, Results
from abkit.workbook.dataflow import binds
from abkit.workbook.values import Raised

MOST_TRIES_BELOW = 5


@dataclass(frozen=True)
class Run:
    """Each step's report, and each exercise's answers by the cell after which they were read."""

    reports: dict[Place, Report]
    answers: dict[str, dict[int, Answer]] = field(default_factory=dict)


def run_exercises(session: Session, notebook: Notebook) -> Run:
    """Run the notebook as it was handed out, and then try the functions' hidden cases."""
    keys = notebook.master.keys
    readings = [(index, key) for key in keys.values() for index in _where_to_read(notebook, key)]
    functions = {Place(i, key.id, p.name): p.field for i, key in readings for p in key.functions}
    steps: dict[Place, Step] = {Place(i): RunCell(cell.source) for i, cell in notebook.code.items()}
    steps |= {Place(index, key.id): ReadValues(key.form) for index, key in readings}
    steps |= {place: TryExample(place, functions[place]) for place in functions}
    reports = session.run(steps)
    working = (place for place in functions if isinstance(reports[place].part, Results))
    hidden = (TryHidden(at, keys[at.exercise].pickled_cases[at.function]) for at in working)
    reports |= session.run({step.example._replace(hidden=True): step for step in hidden})

    # A cell that was killed left no trace in the process, and an interrupted one no cause.
    stopped = {
        name: Crashed(Raised("", reason))
        for index, cell in notebook.code.items()
        if (reason := reports[Place(index)].stopped)
        for name in cell.names.sets
    }
    run = Run(reports, {exercise: {} for exercise in keys})
    for index, key in readings:
        results = {p.name: _results(reports, Place(index, key.id, p.name)) for p in key.functions}
        answer = Answer.parse(reports[Place(index, key.id)].answer).updated(results)
        run.answers[key.id][index] = answer.filled_from(Answer(stopped))
    return run


def _where_to_read(notebook: Notebook, key: Exercise) -> list[int]:
    """At the last check, and again after the last cells below it where the student sets a part."""
    check = notebook.checks[key.id]
    below = ((i, cell) for i, cell in notebook.code.items() if i > check and cell.is_work)
    own = ((i, cell.source) for i, cell in below if cell.may_be_for(key.id))
    tries = [i for i, code in own if any(binds(code, name) for name in key.names)]
    return [check, *tries[-MOST_TRIES_BELOW:]]


def _results(reports: dict[Place, Report], place: Place) -> PartAnswer:
    example, hidden = reports[place], reports.get(place._replace(hidden=True))
    if example.stopped:
        return Crashed(Raised("", example.stopped))
    match example.part, hidden and hidden.part:
        case Results(first), Results(_, results):
            # The first result on the example is kept, as the second could carry a hidden case out.
            return Results(first, results)
        case Results(), other if hidden and other != Borrowed():
            return Crashed(Raised("", f"on a hidden case, {hidden.stopped or 'it gave nothing'}"))
        case part, other:
            return other or part
