"""The graded notebooks that Formgrader shows. Nothing of a student's in them can act."""

import base64
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from abkit.course import Assignment
from abkit.exercises import Exercise
from abkit.exercises.cells import NOTEBOOK_ENDING, Cell, fenced
from abkit.grading.pictures import LINK, Pictures
from abkit.grading.restore import Notebook, Restored
from abkit.grading.result import Result
from abkit.grading.run import Run
from abkit.grading.safe_html import markdown_html
from abkit.grading.worker.steps import Place
from abkit.materials import GUARD_FILE
from abkit.workbook.panel import part_line
from abkit.workbook.verdict import Verdict, earns

# Written as entities, these mean nothing to the Markdown and the MathJax that read the HTML again.
_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "\n$\\`*_[]"}


def graded_files(
    assignment: Assignment, done: list[tuple[Notebook, Run]], pictures: Pictures, result: Result
) -> dict[Path, bytes]:
    """Each notebook with its outputs and verdicts, and the pictures and files that it shows."""
    files: dict[Path, bytes] = {}
    for notebook, run in done:
        cells = _cells(notebook, run, result, pictures)
        files[Path(notebook.master.path.name)] = (
            f'{{"cells": {json.dumps(cells)}, {NOTEBOOK_ENDING}'.encode()
        )
        text = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
        files |= {Path(path): picture for path, picture in pictures.items() if path in text}
    prompts = "\n".join(cell.source for cell in assignment.cells if cell.kind == "markdown")
    linked = {n: path for n, path in assignment.support_files.items() if n.name in prompts}
    return files | {name: path.read_bytes() for name, path in linked.items()}


def marker_note(key: Exercise | None, result: Result) -> str:
    """What a personal draw kept back as `_for_marker`, in Markdown. Students must not see it."""
    verdict = result.verdicts.get(key.id) if key and key.personal else None
    if not key or not verdict:
        return ""
    return str(getattr(key.solved(verdict.who or ""), "_for_marker", ""))


def _own_data(key: Exercise | None, result: Result, pictures: Pictures) -> str:
    if not key or not (note := marker_note(key, result)):
        return ""
    heading = f"**The truth about the data drawn from** “{result.verdicts[key.id].who or ''}”"
    return f"{_inert(heading, pictures)}\n\n{note}\n\n"


def _cells(notebook: Notebook, run: Run, result: Result, pictures: Pictures) -> list[Any]:
    # Stock nbgrader would print them in a student's feedback, unless the guard file stops it.
    is_guarded = (notebook.master.course.root / GUARD_FILE).exists()
    rubrics = _rubrics(notebook.master.cells, pictures)
    last_copy = {cell.given.id: i for i, cell in enumerate(notebook.cells) if cell.given}
    cells = []
    if result.repairs:
        lines = "".join(f"\n- {repair}" for repair in result.repairs)
        cells.append(
            _markdown("repairs", _inert(f"**Repairs made in grading**\n{lines}", pictures))
        )
    for index, cell in enumerate(notebook.cells):
        master = cell.given if cell.given and last_copy[cell.given.id] == index else None
        cell_id = master.name if master and master.role else f"cell-{index + 1}"
        whole = cell.source if cell.is_students or not cell.given else cell.given.source
        node: dict[str, Any]
        if cell.kind == "code":
            node = _markdown(cell_id, whole) | {"cell_type": "code", "execution_count": None}
            node["outputs"] = _outputs(cell, index, run, result)
        elif cell.given and not cell.is_students:
            node = _markdown(cell_id, _with_pictures(whole, cell.given, pictures))
        else:
            node = _markdown(cell_id, _inert(whole, pictures))
        if master and (master.graded or master.solution):
            node["metadata"]["nbgrader"] = _nbgrader_metadata(master)
        cells.append(node)
        if figures := _saved_figures(cell, node, pictures):
            cells.append(_markdown(f"figures-{index + 1}", figures))
        if master and master.id in rubrics and is_guarded:
            own = _own_data(notebook.master.keys.get(master.exercise), result, pictures)
            cells.append(_markdown(f"rubric-{index + 1}", own + rubrics[master.id]))
    return cells


def _markdown(cell_id: str, source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "id": cell_id[:64], "metadata": {}, "source": source}


def _inert(markdown: str, pictures: Pictures) -> str:
    """A student's Markdown, already made into HTML that no later reader will change."""
    page = str(markdown_html(markdown, lambda path: path if path in pictures else None))
    return f'<div class="tex2jax_ignore mathjax_ignore">{page.translate(_AS_ENTITIES)}</div>'


def _with_pictures(text: str, cell: Cell, pictures: Pictures) -> str:
    """A master's text, with its attachments as files. One that is no picture is left out."""
    return re.sub(r"""(?<=[("'])attachment:""", "", pictures.take_from(text, cell.attachments, {}))


def _saved_figures(cell: Restored, node: Any, pictures: Pictures) -> str:
    """The figures that a student's cell had drawn for them, if it drew none here."""
    drawn = any("data" in output for output in node.get("outputs", ()))
    if drawn or not cell.saved or not cell.is_work:
        return ""
    links = []
    for png in cell.saved.figures:
        with suppress(ValueError):
            links.append(f"![A saved figure]({pictures.add(base64.b64decode(png))})")
    links = [link for link in links if LINK.fullmatch(link)]
    return _inert("\n\n".join(["As the student saved it:", *links]), pictures) if links else ""


def _rubrics(cells: list[Cell], pictures: Pictures) -> dict[str, str]:
    """For each answer that a person marks: the rubric that follows it, and the model answer."""
    rubrics = {}
    for index, cell in enumerate(cells):
        if cell.by_person and cell.solution:
            later = [c for c in cells[index:] if (c.exercise, c.role) == (cell.exercise, "rubric")]
            rubric = _with_pictures(later[0].source, later[0], pictures) if later else ""
            model = _with_pictures(cell.worked, cell, pictures)
            model = model if cell.kind == "markdown" else fenced(cell.worked, "python")
            rubrics[cell.id] = f"{rubric}\n\n**Model answer.**\n\n{model}"
    return rubrics


def _outputs(cell: Restored, index: int, run: Run, result: Result) -> list[Any]:
    report, master = run.reports.get(Place(index)), cell.given
    outputs = list(report.outputs) if report else []
    if report and report.stopped:
        outputs.append(_stream("stderr", f"Given up: {report.stopped}."))
    if master and (review := result.reviews.get(master.id)):
        outputs.append(_stream("stderr", f"This waits for you to give a mark. {review.reason}\n"))
        for words, verdict in review.answers.items():
            heading = f"{words}, it earns {earns(verdict, master.points)}."
            outputs.append(_stream("stdout", f"\n{_verdict_text(heading, verdict)}\n"))
    elif master and cell.role == "check":
        verdict = result.verdicts[master.exercise]
        outputs.append(_stream("stdout", _verdict_text(verdict.headline, verdict)))
    return outputs


def _verdict_text(heading: str, verdict: Verdict) -> str:
    return "\n".join([heading, *map(part_line, verdict.parts)]).replace("`", "")


def _stream(name: str, text: str) -> dict[str, str]:
    return {"output_type": "stream", "name": name, "text": text}


def _nbgrader_metadata(master: Cell) -> dict[str, Any]:
    flags = {"solution": master.solution, "task": master.task, "locked": master.locked}
    points = {"points": master.points} if master.graded else {}
    grade = master.graded and not master.task
    return {"schema_version": 3, "grade_id": master.name, "grade": grade, **flags, **points}
