"""Put back what the master locks. All that the student wrote stays, in its order."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from abkit.course import Master
from abkit.exercises.cells import CHECK_CALL, Cell, fenced
from abkit.grading.checksum import checksum
from abkit.grading.saved_notebook import SavedCell
from abkit.workbook.dataflow import Names, binds, code_digest, names_in, parse_cell
from abkit.workbook.saved import SavedAnswer
from abkit.workbook.values import Raised


@dataclass(frozen=True)
class Restored:
    """A cell of the restored notebook: the master's cell that it stands for, and the one saved.

    A cell that the student added has no `given`, and one that was put back has no `saved`.
    """

    kind: str
    source: str
    given: Cell | None = None
    saved: SavedCell | None = None
    untouched: bool = False

    @property
    def role(self) -> str:
        """Its role in an exercise, or nothing for a cell outside one."""
        return self.given.role if self.given else ""

    @property
    def is_students(self) -> bool:
        """Whether the student wrote it, or was meant to."""
        return self.given is None or self.given.solution

    @property
    def is_work(self) -> bool:
        """Whether it holds something that the student wrote."""
        return self.is_students and not self.untouched

    def may_be_for(self, exercise: str) -> bool:
        """Whether it is in this exercise, or was added and could be in any."""
        return self.given is None or self.given.exercise == exercise

    @property
    def count(self) -> int | None:
        """Its execution count."""
        return self.saved.count if self.saved else None

    @property
    def names(self) -> Names:
        """What its code sets and reads."""
        return names_in(self.source)

    @cached_property
    def digest(self) -> str:
        """What stands for its code in a saved answer."""
        return code_digest(self.source)


@dataclass(frozen=True)
class Notebook:
    """A restored notebook, and what had to be repaired."""

    master: Master
    cells: list[Restored]
    repairs: list[str]

    @cached_property
    def written(self) -> list[str]:
        """All that the student wrote, in answer cells or in cells of their own."""
        return [cell.source for cell in self.cells if cell.is_work]

    @cached_property
    def work(self) -> dict[str, str]:
        """The student's text for each answer cell that has any."""
        work: dict[str, list[str]] = {}
        for cell in self.cells:
            if cell.given and cell.is_work:
                work.setdefault(cell.given.id, []).append(cell.source)
        return {name: "\n\n".join(dict.fromkeys(sources)) for name, sources in work.items()}

    @cached_property
    def code(self) -> dict[int, Restored]:
        """The cells to run, by position. A stub is not: it would wipe an answer given elsewhere."""
        cells = ((i, c) for i, c in enumerate(self.cells) if c.kind == "code" and c.role != "check")
        has_roles = self.master.has_roles
        return {i: c for i, c in cells if not (has_roles and c.untouched and is_stub(c.source))}

    def shows(self, index: int, error: Raised) -> bool:
        """Whether a cell was saved with this error. A NameError has to be for the same name.

        A stub is not run here. Where it was, its `...` gave an error about an ellipsis or None.
        """
        errors = saved.errors if (saved := self.cells[index].saved) else ""
        if error.kind != "NameError":
            return (error.kind or "KeyboardInterrupt") in errors
        name = "".join(error.message.split("'")[1:2])
        stubs = (cell for i, cell in enumerate(self.cells) if cell.untouched and i not in self.code)
        met_a_blank = "ellipsis" in errors or "NoneType" in errors
        is_blank = met_a_blank and any(binds(cell.source, name) for cell in stubs)
        return is_blank or error.message in errors

    @cached_property
    def saved_answers(self) -> dict[str, SavedAnswer]:
        """The answer that each exercise's latest check saw."""
        every = [answer for cell in self.cells if cell.saved for answer in cell.saved.answers]
        return {answer.exercise: answer for answer in sorted(every, key=lambda one: one.time)}

    @cached_property
    def checks(self) -> dict[str, int]:
        """The position of each exercise's last check."""
        cells = enumerate(self.cells)
        return {c.given.exercise: i for i, c in cells if c.given and c.role == "check"}


def restore(master: Master, saved: list[SavedCell]) -> Notebook:
    """Match the saved cells to the master's, and put back those that are missing or were edited."""
    ids = {cell.id for cell in saved}
    cells = [_recognise(cell, master, ids) for cell in saved]
    cells = _find_answers(cells, master)
    repairs = _describe_repairs(cells, master)
    cells = list(_with_own_checks(cells, master))
    if lost := [cell.name for cell in _put_back(cells, master) if not cell.solution]:
        repairs.append(f"deleted or edited cells were restored: {_some(lost)}")
    return Notebook(master, cells, repairs)


def exercises_set_by(sources: Iterable[str], master: Master) -> set[str]:
    """The exercises that have a name which these cells set."""
    code, keys = list(sources), master.keys.values()
    return {k.id for k in keys if any(binds(source, p.name) for p in k.parts for source in code)}


def _text(kind: str, source: str) -> tuple[str, ...]:
    """The same for two cells that differ only in their spaces, or in a check's kind of quotes."""
    words = source.replace("'", '"').split() if source.startswith("check(") else source.split()
    return "code" if kind == "code" else "text", *words


@lru_cache(maxsize=32)
def _index(master: Master) -> tuple[dict[str, Cell], dict[tuple[str, ...], Cell]]:
    """The master's cells by name, and its given cells by their text where that singles one out."""
    texts = {c: _text(c.kind, master.released[c.id]) for c in master.handed_out if not c.solution}
    copies = Counter(texts.values())
    by_text = {text: cell for cell, text in texts.items() if copies[text] == 1 and text[1:]}
    return {cell.name: cell for cell in master.handed_out}, by_text


def _recognise(cell: SavedCell, master: Master, ids: set[str]) -> Restored:
    """A given cell that was edited is the student's own, and the master's is put back above it.

    In a plain notebook, as in nbgrader, the edit to locked code does not run.
    """
    by_name, by_text = _index(master)
    named, text = by_name.get(cell.id), _text(cell.kind, cell.original)
    alike = by_text.get(text)
    if named and named.solution:
        return _answer(cell, named, master)
    if named and (text == _text(named.kind, master.released[named.id]) or _checksum_holds(cell)):
        return _given(named, master, cell)
    if alike and (master.has_roles or alike.name not in ids):
        return _given(alike, master, cell)
    if named and named.kind == "code" and not master.has_roles and _matters(named, master):
        return Restored(
            "markdown", f"This locked cell was edited:\n\n{fenced(cell.source)}", None, cell
        )
    stub = cell.source.strip() in ("", master.cells[0].markers.text_stub)
    return Restored(cell.kind, cell.source, None, cell, stub or _only_blanks(cell, master))


def _given(cell: Cell, master: Master, saved: SavedCell | None = None) -> Restored:
    # A deleted answer comes back without its `x = ...`, which would wipe one given elsewhere.
    source = cell.blank if cell.solution and cell.role else master.released[cell.id]
    return Restored(cell.kind, source, cell, saved, untouched=True)


def _answer(cell: SavedCell, named: Cell, master: Master) -> Restored:
    as_released = cell.original.split() in (
        [],
        master.released[named.id].split(),
        named.blank.split(),
    )
    return Restored(cell.kind, cell.source, named, cell, as_released or _only_blanks(cell, master))


def _checksum_holds(cell: SavedCell) -> bool:
    """True for a cell as it was released, even if the master has been changed since."""
    try:
        return checksum(cell.original, cell.kind, cell.nbgrader) == cell.nbgrader["checksum"]
    except (KeyError, TypeError, ValueError, OverflowError):
        return False


def _find_answers(cells: list[Restored], master: Master) -> list[Restored]:
    """Know a code answer that has lost its ID by the names that it sets."""
    known = {cell.given.id for cell in cells if cell.given}
    for answer in master.handed_out:
        if answer.solution and answer.kind == "code" and answer.id not in known:
            key = master.keys.get(answer.exercise)
            names = [part.name for part in key.parts] if key else names_in(answer.source).sets
            names = [name for name in names if binds(answer.source, name)]
            for index, cell in enumerate(cells):
                unclaimed = cell.given is None and cell.kind == "code"
                if cell.saved and unclaimed and any(binds(cell.source, name) for name in names):
                    cells[index] = _answer(cell.saved, answer, master)
                    break
    return cells


def _describe_repairs(cells: list[Restored], master: Master) -> list[str]:
    pairs = [(c.given, c.saved) for c in cells if c.given and c.saved and _matters(c.given, master)]
    copies = Counter(cell.name for cell, _ in pairs)
    found = {
        "copied cells were run in order": [name for name, count in copies.items() if count > 1],
        "cells with no ID were recognised by their content": [
            m.name for m, s in pairs if m.name != s.id
        ],
        "answer cells that are no longer code were not run": [
            m.name for m, s in pairs if m.solution and (m.kind, s.kind) == ("code", "markdown")
        ],
    }
    return [f"{repair}: {_some(names)}" for repair, names in found.items() if names]


def _matters(cell: Cell, master: Master) -> bool:
    """In a plain nbgrader notebook, a cell with no part in grading is the student's to change."""
    return master.has_roles or cell.locked or cell.graded or cell.solution


def _some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _with_own_checks(cells: list[Restored], master: Master) -> Iterator[Restored]:
    """A call to `check` in a student's own cell counts as a copy of that test cell."""
    checks = {cell.exercise: cell for cell in master.handed_out if cell.role == "check"}
    for cell in cells:
        yield cell
        if cell.kind == "code" and cell.is_students and "check(" in cell.source:
            for exercise in dict.fromkeys(CHECK_CALL.findall(cell.source)):
                if exercise in checks:
                    yield _given(checks[exercise], master, cell.saved)


def _put_back(cells: list[Restored], master: Master) -> list[Cell]:
    """Insert each missing cell after the one before it; a test cell, after any added work too."""
    present = {cell.given.id for cell in cells if cell.given}
    missing, before = [], None
    for given in master.handed_out:
        if given.id not in present and _matters(given, master):
            missing.append(given)
            at = max(
                (i + 1 for i, c in enumerate(cells) if before and c.given is before), default=0
            )
            is_automatic = given.graded and not given.by_person
            while is_automatic and at < len(cells) and cells[at].given is None:
                at += 1
            cells.insert(at, _given(given, master))
        before = given if given.id in present or _matters(given, master) else before
    return missing


def _only_blanks(cell: SavedCell, master: Master) -> bool:
    may_be = master.has_roles and cell.kind == "code" and re.search(r"\.\.\.|raise", cell.source)
    return bool(may_be) and is_stub(cell.source)


@lru_cache(maxsize=256)
def is_stub(code: str) -> bool:
    """Whether code is nothing but blanks to fill in."""
    tree = parse_cell(code)
    return tree is not None and bool(tree.body) and all(map(_is_blank, tree.body))


def _is_blank(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body):
            return all(map(_is_blank, body[ast.get_docstring(node) is not None :]))
        case ast.Assign(value=ast.Constant(value=value)) | ast.Expr(ast.Constant(value=value)):
            return value is ...
    return isinstance(node, ast.Raise)
