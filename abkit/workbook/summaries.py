"""What `summary` shows. A level is whatever comes before the dot in an exercise's number."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from abkit.workbook.forms import Form
from abkit.workbook.panel import SIGNS, Stop, show
from abkit.workbook.progress import Progress, notebooks_near, prompt_anchor, read_progress
from abkit.workbook.verdict import Status


def by_level(exercises: Iterable[str]) -> dict[str, list[str]]:
    """Each level's exercises, in order: 2.9 comes before 2.10, and level 5 before level m1."""
    levels: dict[str, list[str]] = {}
    for exercise in sorted(exercises, key=lambda e: re.sub(r"\d+", lambda n: n[0].zfill(9), e)):
        levels.setdefault(exercise.partition(".")[0], []).append(exercise)
    return levels


def show_summary(level: object, forms: Mapping[str, Form], *, marked: bool) -> None:
    """One level, or with None all of them. `marked` is whether checks have the keys."""
    progress = read_progress(notebooks_near(Path.cwd()), forms)
    standing = _Standing(forms, progress, marked)
    levels = standing.levels
    if level is None:
        name, exercises = "The course", standing.every
        lines = [standing.level_line(one) for one in levels]
    else:
        levels = by_level(e for e, form in forms.items() if form.fields) | levels
        level = _named(str(level), levels, progress)
        name, exercises = f"Level {level}", levels[level]
        lines = standing.exercise_lines(exercises)
    left = standing.left(exercises)
    next_line, link = standing.next_step(left if level is not None else [])
    marker = "mark yours with the rubric in `solution`" if marked else "a person marks them"
    lines += [next_line, f"Written answers are not counted here: {marker}."]
    lines += [
        f"`{path.name}` cannot be read, so it is not counted." for path in progress.unreadable
    ]
    if not progress.notebooks:
        lines.append("No saved assignment was found here, so earlier sessions may not be counted.")
    title = f"{name}: {len(exercises) - len(left)} of {len(exercises)} exercises {standing.word}"
    show(title, lines, "right" if marked and not left else "ready", link=link)


def _named(wanted: str, levels: Mapping[str, list[str]], progress: Progress) -> str:
    """The level that a learner means by 2, "level 2", or the start of its notebook's name."""
    word = re.sub(r"\s|\.ipynb$", "", wanted.casefold())
    found = [level for level in levels if level.casefold() in (word, word.removeprefix("level"))]
    found = found or [
        level
        for level, exercises in levels.items()
        if (path := progress.notebooks.get(exercises[0]))
        and f"{path.stem.casefold()}_".startswith(f"{word}_")
    ]
    if len(found) != 1:
        raise Stop(
            f"There is no level {wanted!r}. The levels are {', '.join(levels)}."
            " With nothing in its brackets, summary() shows them all."
        )
    return found[0]


@dataclass(frozen=True)
class _Standing:
    forms: Mapping[str, Form]
    progress: Progress
    marked: bool

    @property
    def word(self) -> str:
        return "solved" if self.marked else "ready to hand in"

    @property
    def levels(self) -> dict[str, list[str]]:
        """What the learner's notebooks ask. An instructor may have left exercises out of them."""
        known = [exercise for exercise, form in self.forms.items() if form.fields]
        held = by_level(exercise for exercise in known if exercise in self.progress.notebooks)
        begun = by_level(self.progress.checks)
        return {
            level: held.get(level, exercises)
            for level, exercises in by_level(known).items()
            if level in held or level in begun or not held
        }

    @property
    def every(self) -> list[str]:
        return [exercise for exercises in self.levels.values() for exercise in exercises]

    def state(self, exercise: str) -> tuple[Status, str]:
        """The status is "right" once there is nothing left to do."""
        checked = self.progress.checks.get(exercise)
        if not checked:
            return "blank", "not checked yet"
        if checked.edited and checked.status != "blank":
            return "blank", "changed since its last check"
        if checked.status == "ready":
            return ("blank", "not marked yet") if self.marked else ("right", "")
        return checked.status, checked.words

    def left(self, exercises: Iterable[str]) -> list[str]:
        return [exercise for exercise in exercises if self.state(exercise)[0] != "right"]

    def tried(self, exercises: Iterable[str]) -> dict[str, float]:
        """When each exercise that has been attempted was last checked."""
        checks = filter(None, map(self.progress.checks.get, exercises))
        return {checked.exercise: checked.time for checked in checks if checked.status != "blank"}

    def level_line(self, level: str) -> str:
        exercises = self.levels[level]
        left, tried = self.left(exercises), self.tried(exercises)
        path = self.progress.notebooks.get(exercises[0])
        name = f"Level {level}" + (f" ({path.stem})" if path else "")
        sign = SIGNS["right" if not left else "ready" if tried else "blank"]
        line = f"{sign} {name}: {len(exercises) - len(left)} of {len(exercises)}."
        unfinished = [exercise for exercise in left if exercise in tried]
        return f"{line} Unfinished: {', '.join(unfinished)}." if unfinished else line

    def exercise_lines(self, exercises: list[str]) -> list[str]:
        left = self.left(exercises)
        done = ", ".join(exercise for exercise in exercises if exercise not in left)
        lines = [f"{SIGNS['right']} {self.word.capitalize()}: {done}."] if done else []
        alike: dict[tuple[Status, str, str], list[str]] = {}
        for exercise in left:
            standing = (*self.state(exercise), self.forms[exercise].reread)
            alike.setdefault(standing, []).append(exercise)
        for (status, words, reread), numbers in alike.items():
            see = f" See {reread}." if reread else ""
            lines.append(f"{SIGNS[status]} {', '.join(numbers)}: {words}.{see}")
        return lines

    def next_step(self, wanted: list[str]) -> tuple[str, str]:
        """What to do, and in which file: the first of `wanted`, or go on from the latest level."""
        every = self.every
        tried = self.tried(every)
        latest = max(reversed(tried), key=tried.__getitem__, default="")
        start = every.index(self.levels[latest.partition(".")[0]][0]) if latest else 0
        if not (left := wanted or self.left(every[start:] + every[:start])):
            last = "compare your written answers with `solution`" if self.marked else "hand in"
            return f"Next: save, and {last}. No check is left to pass.", ""
        exercise = left[0]
        path, reread = self.progress.notebooks.get(exercise), self.forms[exercise].reread
        step = "go back to" if exercise in tried else f"read {reread}, then do" if reread else "do"
        if not path:
            return f"Next: {step} {exercise}.", ""
        file = Path(os.path.relpath(path)).as_posix()
        return f"Next: {step} {exercise} in `{file}`.", f"{file}#{prompt_anchor(exercise)}"
