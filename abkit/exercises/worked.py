"""Worked solutions and explanations, as Markdown, from the master notebooks."""

from functools import cache
from pathlib import Path

from abkit.exercises.cells import Cell, fenced, read_master
from abkit.materials import MATERIALS, enclosing_course, masters


def explanation(exercise: str) -> str:
    """What is shown once an exercise is solved. It waits for `solution` if prose is asked for."""
    cells = _cells(exercise)
    if any(cell.role == "prose" for cell in cells):
        return f'When you have written your answer below, compare it with `solution("{exercise}")`.'
    return "\n\n".join(cell.source for cell in cells if cell.role == "why")


def worked_solution(exercise: str) -> str:
    """The answer cells, the model answer, the rubric and the explanation."""
    blocks = [f"**Solution to {exercise}**"]
    for cell in _cells(exercise):
        if cell.role == "answer":
            blocks.append(fenced(cell.worked, "python"))
        elif cell.role == "prose":
            blocks.append(f"**A model answer.** {cell.worked}")
        elif cell.role in ("rubric", "why"):
            blocks.append(cell.source)
    return "\n\n".join(blocks)


def _cells(exercise: str) -> list[Cell]:
    paths = masters(enclosing_course(Path.cwd()) or MATERIALS).values()
    cells = (cell for path in paths for cell in _read(path, path.stat().st_mtime_ns))
    return [cell for cell in cells if cell.exercise == exercise]


@cache
def _read(path: Path, modified: int) -> list[Cell]:
    return read_master(path)
