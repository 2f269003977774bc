"""The answer that `check` saw, saved in its cell's output.

It is an attribute in the verdict's HTML, since JupyterLab, VS Code and Colab all store an output's
HTML as it came. A student can edit it, so it is read as untrusted data. To forge a right answer
still takes knowing it.
"""

import html
import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from abkit.workbook import cell_log
from abkit.workbook.answer import Answer, PartAnswer, Value
from abkit.workbook.dataflow import cells_behind, code_digest
from abkit.workbook.forms import Form, passes_example
from abkit.workbook.values import Opaque
from abkit.workbook.verdict import Verdict

MOST_CHARACTERS = 50_000
MOST_CELLS = 300
_SETS = ("working", "seen", "used", "right")
_ATTRIBUTE = re.compile(rf'data-abkit-answer="([^"]{{1,{MOST_CHARACTERS}}})"')


@dataclass(frozen=True)
class SavedAnswer:
    """`answer` has the numbers and choices; `working` names the functions that passed the example.

    `seen` has a digest of each cell that the kernel had run, and `used` of those behind the answer.
    `right` has the functions that `check` called right. No mark rests on that.
    """

    exercise: str
    time: float
    answer: Answer
    working: frozenset[str]
    seen: frozenset[str]
    used: frozenset[str]
    right: frozenset[str] = frozenset()

    @classmethod
    def now(cls, form: Form, answer: Answer, verdict: Verdict) -> "SavedAnswer":
        """What this kernel holds. No result of a function is kept, so no hidden case is."""
        functions = {field.name: field for field in form.fields if field.kind == "function"}
        values = {name: _short(p) for name, p in answer.parts.items() if name not in functions}
        working = {name for name, field in functions.items() if passes_example(field, answer[name])}
        sources = cell_log.sources()
        latest = list(dict.fromkeys(map(code_digest, reversed(sources))))[:MOST_CELLS]
        behind = cells_behind((field.name for field in form.fields), sources)[-MOST_CELLS:]
        used = frozenset(code_digest(sources[index]) for index in behind)
        return cls(
            form.exercise,
            time.time(),
            Answer(values, answer.who),
            frozenset(working),
            used.union(latest),
            used,
            frozenset(p.name for p in verdict.parts if p.status == "right" and p.name in functions),
        )

    def attribute(self) -> str:
        """The attribute that `saved_answers` finds."""
        sets = {name: " ".join(sorted(getattr(self, name))) for name in _SETS}
        data = {"format": 1, **vars(self), **sets, "answer": self.answer.to_json()}
        text = json.dumps(data, separators=(",", ":"))
        return f'data-abkit-answer="{html.escape(text)}"'


def _short(part: PartAnswer) -> PartAnswer:
    """A value that is too long to be a number or a choice is wrong, whatever is in it."""
    too_long = isinstance(part, Value) and len(ascii(part.value)) > 500
    return Value(Opaque("collection")) if too_long else part


def saved_answers(page: str) -> Iterator[SavedAnswer]:
    """The answers in an output's HTML, which may be any text whatever."""
    for found in _ATTRIBUTE.finditer(page):
        with suppress(ValueError, RecursionError):
            match json.loads(html.unescape(found[1])):
                case {
                    "exercise": str(exercise),
                    "time": float(when),
                    "answer": answer,
                    "working": str(working),
                    "seen": str(seen),
                    "used": str(used),
                    "right": str(right),
                }:
                    sets = (frozenset(text.split()) for text in (working, seen, used, right))
                    yield SavedAnswer(exercise, when, Answer.parse(answer), *sets)
