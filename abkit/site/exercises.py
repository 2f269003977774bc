"""An assignment's page: each question first, and everything that answers it folded away."""

import re
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from myst_parser.mdit_to_docutils.base import default_slugify

from abkit.course.master import CODE_STUB
from abkit.exercises import Exercise, Function, Section
from abkit.exercises.cells import SECRET_ROLES, WHO, Cell, cell_name, fenced
from abkit.site.arithmetic import parser_script
from abkit.site.contents import Sheet
from abkit.site.markup import cells_as_blocks, fold, piece, without_sentences
from abkit.site.page import Page
from abkit.site.running import Outputs, library_place
from abkit.site.tables import answer_tables
from abkit.workbook.dataflow import binds
from abkit.workbook.panel import SIGNS
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.values import spell
from abkit.workbook.verdict import WORDS

Placed = list[tuple[int, Cell]]
# Directions that hold only in JupyterLab: anywhere, and in a master's opening cell.
_CALLS = r"`who`|`(check|hint|solution|summary)\(|\bcell below draws|as many cells"
_DIRECTIONS = rf"{_CALLS}|`check`|\bcells?\b|in quotes"
_WORKBOOK_IMPORT = re.compile(r"^from abkit\.workbook import .*\n?", re.MULTILINE)
_PARSER = "_static/arithmetic.js"
_ONLY_A_DRAW = re.compile(r"(\w+) = numbers\([^()]*\)\s+\1")


def sheet_page(sheet: Sheet, outputs: Outputs, lessons: Sequence[Page], credits: str) -> Page:
    """The page, with its figures and data among its files. `credits` names the data's page."""
    return _Writer(sheet, outputs, lessons, credits).write()


class _Writer:
    def __init__(
        self, sheet: Sheet, outputs: Outputs, lessons: Sequence[Page], credits: str
    ) -> None:
        self.sheet, self.lessons = sheet, lessons
        self.page = Page(f"exercises/{sheet.name}", sheet.master, credits=credits)
        # A cell that needs a missing solution fails, which is no concern of the reader's.
        self.outputs = {
            place: [output for output in found if "ename" not in output]
            for place, found in outputs.items()
        }

    def write(self) -> Page:
        blocks, cells = self.page.blocks, list(enumerate(self.sheet.cells))
        if (
            cells
            and (first := cells[0][1]).kind == "markdown"
            and not (first.exercise or first.solution)
        ):
            blocks.append(self._words(cells.pop(0)[1], _DIRECTIONS))
        blocks.append(self._directions())
        done = set()
        for exercise, group in groupby(cells, lambda placed: placed[1].exercise):
            if not exercise:
                blocks += [block for placed in group for block in self._other(*placed)]
            elif exercise in self.sheet.exercises and exercise not in done:
                done.add(exercise)
                blocks += self._exercise(exercise, [p for p in cells if p[1].exercise == exercise])
        return self.page

    def _directions(self) -> str:
        solutions = self.sheet.solutions
        tables = answer_tables(self.sheet.keys if solutions else []) | {
            "words": WORDS,
            "signs": SIGNS,
        }
        if tables["parts"]:
            self.page.files[_PARSER] = parser_script()
        parser = self.page.path_to(_PARSER)
        return piece("directions", solutions=solutions, tables=tables, parser=parser)

    def _other(self, place: int, cell: Cell) -> list[str]:
        """A cell outside any exercise, which may be a plain nbgrader answer or test."""
        if cell.name == WHO and cell.kind == "code":
            return []
        if cell.name == "setup" and cell.kind == "code" and not cell.solution:
            return fold("The imports that the code here uses", self._given(place, cell), "aside")
        if not cell.solution:
            return self._given(place, cell)
        if not self.sheet.solutions:
            return [fenced(self._blank(cell), "ipython3") if cell.kind == "code" else cell.source]
        if cell.kind == "code":
            asked = [fenced(self._blank(cell), "ipython3")]
        else:
            asked = [cell.blank, piece("prose", exercise="", cell=cell.name)]
        return asked + fold("Solution", self._worked(place, cell), "solution")

    def _words(self, cell: Cell, directions: str) -> str:
        """A cell's text, without what it says of abkit's calls. A plain notebook says nothing."""
        if not self.sheet.exercises:
            return cell.blank
        return cells_as_blocks(without_sentences(cell.blank, directions))

    def _blank(self, cell: Cell) -> str:
        return (cell.with_stub(CODE_STUB) if self.sheet.solutions else cell.source).strip("\n")

    def _exercise(self, exercise: str, cells: Placed) -> list[str]:
        key, solutions = self.sheet.exercises[exercise], self.sheet.solutions
        functions = key.functions if key else []
        blocks = [f"({cell_name(exercise)})="]
        for place, cell in cells:
            if cell.role in ("prompt", "givens"):
                blocks += self._given(place, cell)
            elif cell.role == "answer":
                blocks += self._stub(cell, functions)
            elif cell.role == "check" and key:
                blocks += self._form(key, cells)
            elif cell.role == "prose" and solutions:
                blocks.append(piece("prose", exercise=exercise, cell=cell.name))
        if solutions:
            blocks += [piece("hints", hints=key.hints)] if key and key.hints else []
            blocks += self._answers(cells)
        return blocks + (self._reread(key) if key else [])

    def _answers(self, cells: Placed) -> list[str]:
        def shown(*roles: str) -> list[str]:
            return [b for p, cell in cells if cell.role in roles for b in self._worked(p, cell)]

        return [
            *fold("Worked solution", shown("answer", "check"), "solution"),
            *fold("Model answer and rubric", shown("prose", "rubric"), "model"),
            *fold("Explanation", shown("why"), "why"),
        ]

    def _given(self, place: int, cell: Cell) -> list[str]:
        if cell.kind != "code":
            return [self._words(cell, _CALLS)] if cell.kind == "markdown" else []
        code = _WORKBOOK_IMPORT.sub("", cell.blank).strip()
        code = re.sub(r"(numbers\([^()]*)\bwho\b", rf'\1"{WORKED_EXAMPLE}"', code)
        shown = [fenced(code, "ipython3")] if code and not _ONLY_A_DRAW.fullmatch(code) else []
        return shown + self.page.outputs(self.outputs.get(place, []))

    def _worked(self, place: int, cell: Cell) -> list[str]:
        text = cell.worked
        if cell.kind != "code":
            return [without_sentences(text, _CALLS) if cell.role in SECRET_ROLES else text]
        code = [] if cell.role == "check" else [fenced(text, "ipython3")]
        return code + self.page.outputs(self.outputs.get(place, []))

    def _stub(self, cell: Cell, functions: list[Function]) -> list[str]:
        code = self._blank(cell)
        written = [part for part in functions if binds(code, part.name)]
        if not written:
            return []
        examples = {f"{p.name}({p.example})": spell(p.field.expected) for p in written}
        return [fenced(code, "ipython3"), piece("examples", examples=examples)]

    def _form(self, key: Exercise, cells: Placed) -> list[str]:
        fields = [part.field for part in key.parts if not isinstance(part, Function)]
        if not fields or not self.sheet.solutions:
            return []
        results = (self.outputs.get(library_place(place), []) for place, _ in cells)
        called = [block for outputs in results for block in self.page.outputs(outputs)]
        return [
            *fold("No Python? See what the library gives here", called, "library"),
            piece("form", exercise=key.id, fields=fields, whole=len(fields) == len(key.parts)),
        ]

    def _reread(self, key: Exercise) -> list[str]:
        if not (text := str(key.reread)):
            return []
        if isinstance(key.reread, Section) and (lesson := lesson_of(key, self.lessons)):
            heading = key.reread.heading
            found = re.search(rf"^#+ {re.escape(heading)}$", lesson.text, re.MULTILINE)
            anchor = f"#{default_slugify(heading)}" if found else ""
            text = f"[{text}](/{quote(lesson.name)}.md{anchor})"
        return [f":::{{container}} ab-reread\nStuck? Reread {text}.\n:::"]


def lesson_of(key: Exercise, lessons: Sequence[Page]) -> Page | None:
    """The lesson that an exercise says to reread."""
    if not isinstance(key.reread, Section):
        return None
    return next((p for p in lessons if f"{p.name}_".startswith(f"{key.reread.lesson}_")), None)
