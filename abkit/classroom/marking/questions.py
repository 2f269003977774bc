"""What a marker needs from the master for each graded cell: its prompt, rubric and model answer."""

import re
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent

from markupsafe import Markup

from abkit.classroom.marking.rubric import Criterion, read_rubric
from abkit.course import Assignment, Master
from abkit.exercises import Exercise
from abkit.exercises.cells import Cell, titles
from abkit.grading.pictures import Pictures
from abkit.grading.safe_html import data_url, markdown_html


@dataclass(frozen=True, eq=False)
class Question:
    """One graded cell. If it is marked automatically, only the marks that wait come to the page."""

    assignment: Assignment
    master: Master
    cell: Cell

    @property
    def title(self) -> str:
        """Its exercise's number and title, or else its cell's ID."""
        cell = self.cell
        if not cell.exercise:
            return cell.id
        title = f"{cell.exercise} {titles(self.master.cells).get(cell.exercise, '')}".strip()
        like = [c for c in self.cells if c.graded and c.role == cell.role]
        return f"{title} (part {like.index(cell) + 1})" if len(like) > 1 else title

    @property
    def kind(self) -> str:
        """What there is to mark, in words."""
        if not self.cell.by_person:
            return "automatic marks that wait"
        return "task" if self.cell.task else "code" if self.is_code else "written answer"

    @property
    def is_code(self) -> bool:
        """Whether its cell is code."""
        return self.cell.kind == "code"

    @property
    def key(self) -> Exercise | None:
        """Its exercise's key, if there is one."""
        return self.master.keys.get(self.cell.exercise)

    @cached_property
    def cells(self) -> list[Cell]:
        """Its exercise's cells or, with none, those since the graded cell before it."""
        cells = self.master.cells
        if self.cell.exercise:
            return [cell for cell in cells if cell.exercise == self.cell.exercise]
        end = cells.index(self.cell)
        start = max((i + 1 for i in range(end) if cells[i].graded or cells[i].exercise), default=0)
        return cells[start : end + 1]

    @cached_property
    def _above(self) -> list[Cell]:
        return self.cells[: self.cells.index(self.cell)]

    @cached_property
    def comment_cell(self) -> Cell | None:
        """nbgrader keeps comments only for answers and tasks, so a test's goes with its answer."""
        if self.cell.solution or self.cell.task:
            return self.cell
        return next((c for c in reversed(self._above) if c.solution and not c.graded), None)

    @cached_property
    def prompts(self) -> list[Markup]:
        """What was asked, a cell at a time. The last is nearest to the answer."""
        asked = [c for c in self._above if c.kind == "markdown" and not c.solution]
        asked = [cell for cell in asked if cell.role in ("", "prompt")]
        if self.cell.task and not self.is_code:
            asked.append(self.cell)
        texts = [re.sub(r"\A#.*", "", c.blank) if c.exercise else c.blank for c in asked]
        return [self._html(t, cell) for t, cell in zip(texts, asked, strict=True) if t.strip()]

    @cached_property
    def model_answer(self) -> Markup:
        """The master's own answer, if it has one."""
        cell = self.cell if self.cell.by_person else self.comment_cell
        if cell is None or not cell.solution:
            return Markup()
        text = cell.markers.solution.unmarked(cell.markers.mark_scheme.replaced(cell.source))
        if cell.kind == "code":
            return Markup("<pre><code>{}</code></pre>").format(text.strip("\n"))
        return self._html(text, cell)

    @property
    def criteria(self) -> list[Criterion]:
        """The master's criteria."""
        return self._rubric[0]

    @property
    def guidance(self) -> Markup:
        """The rest of the master's rubric, which is all of one that is free text."""
        return self._rubric[1]

    @cached_property
    def _rubric(self) -> tuple[list[Criterion], Markup]:
        if not self.cell.by_person:
            return [], Markup()
        below = self.cells[self.cells.index(self.cell) :]
        holder = next((cell for cell in below if cell.role == "rubric"), None)
        text = holder.source if holder else "\n\n".join(map(_scheme, [*self._above, self.cell]))
        criteria, rest = read_rubric(text, self.cell.points)
        rest = re.sub(r"\A\*\*Rubric( \([^)]*\))?\.?\*\*", "", rest)
        return criteria, self._html(rest, holder or self.cell)

    def _html(self, text: str, cell: Cell) -> Markup:
        named = {n: path for n, path in self.assignment.support_files.items() if n.name in text}
        pictures, files = Pictures(), {name: path.read_bytes() for name, path in named.items()}
        text = pictures.take_from(text.strip(), cell.attachments, files)
        return markdown_html(text, lambda path: data_url(path, pictures.get(path, b"")))


def _scheme(cell: Cell) -> str:
    """The text between a cell's mark scheme lines, which in code is comments."""
    begin, end = map(re.escape, cell.markers.mark_scheme)
    text = "\n".join(re.findall(rf"{begin}[^\n]*\n(.*?)^[^\n]*{end}", cell.source, re.S | re.M))
    return dedent(re.sub(r"(?m)^[ \t]*#+", "", text) if cell.kind == "code" else text)


def questions(assignment: Assignment) -> dict[str, Question]:
    """Each graded cell's question, by its ID, in the masters' order."""
    return {
        cell.id: Question(assignment, master, cell)
        for master in assignment.masters
        for cell in master.handed_out
        if cell.graded
    }
