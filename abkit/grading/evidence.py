"""What a notebook shows of how the grader's run differs from the student's own."""

from functools import cached_property
from itertools import pairwise

from abkit.exercises import Exercise
from abkit.grading.restore import Notebook, Restored
from abkit.grading.run import Run
from abkit.grading.worker.steps import Place
from abkit.workbook.answer import Borrowed, Crashed, Results
from abkit.workbook.dataflow import cells_behind
from abkit.workbook.saved import SavedAnswer
from abkit.workbook.values import Raised


class Evidence:
    """About one exercise.

    `fresh` is the answer at its check, with any part that is given only below it. For a second
    try, it is the answer after the cell `at`.
    """

    def __init__(self, key: Exercise, notebook: Notebook, run: Run, at: int | None = None) -> None:
        self.key, self.notebook, self.run = key, notebook, run
        self.saved = notebook.saved_answers.get(key.id)
        answers, self._check = run.answers[key.id], notebook.checks[key.id]
        first, last = (self._check, max(answers)) if at is None else (at, at)
        self.fresh = answers[first].filled_from(answers[last])
        self._end = first if self.fresh == answers[first] else last

    @cached_property
    def second_tries(self) -> list["Evidence"]:
        """The same, about each answer that was read below the check."""
        below = (at for at in self.run.answers[self.key.id] if at > self._check)
        return [Evidence(self.key, self.notebook, self.run, at) for at in below]

    @cached_property
    def _behind(self) -> dict[int, Restored]:
        """The cells that the fresh answer rests on, by position."""
        above = [(index, cell) for index, cell in self.notebook.code.items() if index <= self._end]
        found = cells_behind(self.key.names, [cell.source for _, cell in above])
        return dict(above[place] for place in found)

    @cached_property
    def _writers(self) -> list[list[int]]:
        """For each name that the answer needs, the positions of the cells that give it a value."""
        behind = (cell.names for cell in self._behind.values())
        needed = self.key.names.union(*(names.reads | names.reads_later for names in behind))
        code = self.notebook.code.items()
        return [[i for i, c in code if n in c.source and n in c.names.writes] for n in needed]

    def changed_since(self, saved: SavedAnswer) -> bool:
        """Whether the answer rests on code that the check never saw, or has lost some it used."""
        unseen = any(cell.digest not in saved.seen for cell in self._behind.values())
        lost = saved.used - {cell.digest for cell in self.notebook.cells}
        return unseen or bool(lost and not self.unseen_error())

    def ran_other_code(self, saved: SavedAnswer) -> bool:
        """Whether a cell gave the answer a value in only one of the two runs."""
        differing = saved.used ^ {cell.digest for cell in self._behind.values()}
        writers = {self.notebook.cells[i].digest for places in self._writers for i in places}
        return bool(writers & differing) or self.changed_since(saved)

    def unseen_error(self, *, anywhere_above: bool = False) -> Raised | None:
        """An error on the way to the fresh answer, which the saved notebook does not show."""
        if Borrowed() in self.fresh.parts.values():  # the keys are missing here on purpose
            return None
        above = (index for index in self.notebook.code if index < self._check)
        places = above if anywhere_above else self._behind
        errors = [(index, self.run.reports[Place(index)].failure) for index in places]
        results = (part for part in self.fresh.parts.values() if isinstance(part, Results))
        errors += [(self._check, error) for part in results for error in part.errors]
        own = (report for at, report in self.run.reports.items() if at.exercise == self.key.id)
        errors += [(self._check, report.failure) for report in own]
        return next((e for i, e in errors if e and not self.notebook.shows(i, e)), None)

    def out_of_order(self) -> bool:
        """Whether the cells behind the answer may have run in another order for the student."""
        cells, work = self.notebook.cells, [c for c in self._behind.values() if c.is_work]
        if not work:
            return False
        # Order matters to a name that is set in two cells, or only below the check.
        rivals = {i for w in self._writers for i in w if len(w) > 1 or i > self._check}
        involved = (cells[index] for index in sorted({*rivals, *self._behind, self._check}))
        counts = [cell.count or 0 for cell in involved if cell.saved]
        if not any(counts):  # the outputs were cleared, so go by what the rivals are
            sets_a_part = any(self.key.names & cells[index].names.writes for index in rivals)
            return sets_a_part or any(cells[index].given is None for index in rivals)
        if not rivals:  # then only a cell of theirs that ran again, after one that uses it, differs
            counts = [cell.count for cell in work if cell.count]
        crashed = rivals and any(isinstance(self.fresh[name], Crashed) for name in self.key.names)
        return bool(crashed) or any(not a or a > b for a, b in pairwise(counts))
