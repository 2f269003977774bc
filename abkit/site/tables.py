"""Write out what marking would say, as tables that a page only has to look things up in.

A part's table has a verdict for every number or option. Marking also tries an answer against the
learner's own earlier values, so a part that reads earlier ones has a `case` for each likely set of
them, with the verdicts that differ there. `theme/static/lookup.js` reads the result.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

from abkit.exercises import Choice, Count, Exercise, Number
from abkit.exercises.marking import CARRIED, UNKNOWN, attempt, bands, mark_choice
from abkit.exercises.parts import Band
from abkit.workbook.forms import form_fault
from abkit.workbook.panel import message_html
from abkit.workbook.personal import WORKED_EXAMPLE

Value = float | str
# Earlier values that agree to this many figures are one case.
FIGURES = 6
# The figures that a learner habitually writes down; 17 is all of them.
HABITS = (17, 3, 4, 5, 2)
MOST_STRAYS = 2
# Learners followed at each part, beyond all those who strayed at most once.
MORE_LEARNERS = 400
UNSURE = (
    "This page cannot tell whether that follows from your {names}, as JupyterLab could."
    " Mend {names} first (or, if it is right, give it to four figures), then check again."
)


class Learner(NamedTuple):
    """Someone who works each part from their own earlier values, rounding by `habit`.

    Now and then they stray: to a known mistake, another method or another rounding.
    """

    habit: int
    strays: int
    values: tuple[tuple[str, Value], ...]


class Watched:
    """Stands in for `g`, and notes the names that a key reads from it."""

    def __init__(self, values: dict[str, Any], read: set[str]) -> None:
        self._values, self._read = values, read

    def __getattribute__(self, name: str) -> Any:
        values, read = (object.__getattribute__(self, own) for own in ("_values", "_read"))
        if name == "__dict__":
            read.update(values)
            return values
        if name not in values:
            return object.__getattribute__(self, name)
        read.add(name)
        return values[name]


def answer_table(key: Exercise, parts: Sequence[Number | Choice]) -> dict[str, Any]:
    """The tables of `parts`, which are those of the key's values that the page asks for."""
    truth = key.solved(WORKED_EXAMPLE)
    verdicts: dict[tuple[bool, str, str], int] = {(False, UNKNOWN, ""): 0}
    usual = [_Table(part, truth, verdicts) for part in parts]
    learners = [Learner(habit, 0, ()) for habit in HABITS]
    tables = []
    for place, table in enumerate(usual):
        tables.append(table.export(learners, [part.name for part in parts[:place]]))
        needed = set().union(*(later.reads for later in usual[place + 1 :]))
        moved = (after for learner in learners for after in table.steps(learner, needed))
        learners = sorted(dict.fromkeys(moved), key=lambda learner: learner.strays)
        del learners[sum(learner.strays <= 1 for learner in learners) + MORE_LEARNERS :]
    return {
        "figures": FIGURES,
        "unsure": UNSURE,
        "verdicts": [_verdict(*verdict) for verdict in verdicts],
        "parts": tables,
    }


def _verdict(right: bool, message: str, mistake: str) -> dict[str, Any]:
    status = "right" if right else "wrong"
    row = {"status": status, "message": message_html(message), "mistake": mistake}
    return row | ({"afterSlip": True} if message == CARRIED else {})


class _Table:
    """One part's verdicts. Each is an index into `verdicts`, which grows as they are met."""

    def __init__(
        self, part: Number | Choice, truth: SimpleNamespace, verdicts: dict[Any, int]
    ) -> None:
        self.part, self.truth, self.verdicts = part, truth, verdicts
        self.reads: set[str] = set()
        self._worked: dict[tuple[Any, ...], tuple[Value, list[Any]]] = {}
        self.right, self.usual = self._work({})

    def export(self, learners: list[Learner], earlier: list[str]) -> dict[str, Any]:
        """The table as the page gets it."""
        for learner in learners:  # first, as other values may lead a key to read other names
            self._work(dict(learner.values))
        reads = [name for name in earlier if name in self.reads]
        cases = {}
        for learner in learners:
            values = vars(self.truth) | dict(learner.values)
            given = tuple(_rounded(values[name], FIGURES) for name in reads)
            if given not in cases:
                implied, meanings = self._work(dict(learner.values))
                cases[given] = [given, _rounded(implied, FIGURES), self._rows(meanings, self.usual)]
        field = self.part.field
        faults = {"text": form_fault(field, {"value": "?"}), "%": form_fault(field, {"value": "%"})}
        return {
            "name": self.part.name,
            "kind": field.kind,
            "right": _rounded(self.right, FIGURES),
            "faults": {sign: message_html(f.message) for sign, f in faults.items() if f},
            "rows": self._rows(self.usual, []),
            "reads": reads,
            "cases": list(cases.values()),
        }

    def steps(self, learner: Learner, needed: set[str]) -> Iterator[Learner]:
        """The learner after each answer that they might give, with only the `needed` values."""
        kept = tuple(item for item in learner.values if item[0] in needed)
        if self.part.name not in needed:
            yield learner._replace(values=kept)
            return
        implied, meanings = self._work(dict(learner.values))
        whole = isinstance(self.part, Count) or getattr(self.part, "within", None) == 0
        written = implied if whole else _rounded(implied, learner.habit)
        answers = {_rounded(written, FIGURES): (written, learner.strays)}
        for value in self._likely(meanings) if learner.strays < MOST_STRAYS else ():
            answers.setdefault(_rounded(value, FIGURES), (value, learner.strays + 1))
        for value, strays in answers.values():
            own = ((self.part.name, value),) if value not in (0, self.right) else ()
            yield Learner(learner.habit, strays, kept + own)

    def _likely(self, meanings: list[Any]) -> Iterator[Value]:
        if isinstance(self.part, Choice):
            yield from self.part.options
            return
        for band in meanings:
            if float(band.low).is_integer() and float(band.high).is_integer():
                yield from (float(band.low), float(band.high))
            elif math.isfinite(band.low + band.high):
                yield _rounded((band.low + band.high) / 2, 12)

    def _work(self, own: dict[str, Value]) -> tuple[Value, list[Any]]:
        """The value that follows from a learner's own, and what each answer then means."""
        if (known := self._worked.get(self._read_from(own))) is None:
            theirs: Any = Watched(vars(self.truth) | own, self.reads)
            part = self.part
            implied: Any = attempt(part.reference, theirs)
            if implied is None or (isinstance(implied, float) and not math.isfinite(implied)):
                implied = getattr(self.truth, part.name)
            meanings: list[Any]
            if isinstance(part, Choice):
                meanings = [mark_choice(part, o, self.truth, theirs) for o in part.options]
            else:
                meanings = list(bands(part, self.truth, theirs))
            known = self._worked[self._read_from(own)] = implied, meanings
        return known

    def _read_from(self, own: dict[str, Value]) -> tuple[Any, ...]:
        return tuple(item for item in own.items() if item[0] in self.reads)

    def _rows(self, meanings: list[Any], usual: list[Any]) -> list[list[Any]]:
        """Rows of lowest answer, highest answer and verdict, wherever that is not the usual one."""
        if isinstance(self.part, Choice):
            return [
                [option, option, self._index(v.status == "right", v.message, v.mistake)]
                for place, (option, v) in enumerate(zip(self.part.options, meanings, strict=True))
                if not usual or v != usual[place]
            ]
        rows: list[list[Any]] = []
        every = [*meanings, *usual]
        edges = {e for band in every for e in (band.low, math.nextafter(band.high, math.inf))}
        for low, end in pairwise(sorted(filter(math.isfinite, edges))):
            verdict = self._look_up(meanings, low)
            if verdict == self._look_up(usual, low):
                continue
            if rows and rows[-1][1:] == [math.nextafter(low, -math.inf), verdict]:
                low = rows.pop()[0]
            rows.append([low, math.nextafter(end, -math.inf), verdict])
        return rows

    def _look_up(self, meanings: list[Band], value: float) -> int:
        for band in meanings:
            if band.low <= value <= band.high:
                return self._index(band.right, band.message, band.mistake)
        return 0

    def _index(self, *verdict: Any) -> int:
        return self.verdicts.setdefault(verdict, len(self.verdicts))


def _rounded(value: Value, figures: int) -> Value:
    return value if isinstance(value, str) else float(f"{value:.{figures}g}")
