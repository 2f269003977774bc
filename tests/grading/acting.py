"""A seeded generator of students, tidy and untidy. `python -m tests.grading.acting 1000` runs many."""

import random
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from abkit.exercises import Choice, Function, mark
from abkit.exercises.samples import mistaken_values
from abkit.grading.grader import Grader
from abkit.grading.identify import identify
from abkit.grading.runners import open_runner
from abkit.grading.submission import Submission
from abkit.limits import Limits
from abkit.materials import MATERIALS
from abkit.workbook.dataflow import binds
from tests.students import Student


class Task:
    """One student at one exercise. `spoil` is a line that makes one part wrong."""

    def __init__(self, student, key, luck):
        self.student, self.key, self.luck = student, key, luck
        cells = [c for c in student.paper.assignment.cells if c.exercise == key.id]
        self.first, self.check_id = cells[0].id, next(c.id for c in cells if c.role == "check")
        part = luck.choice(key.parts)
        self.name = part.name
        code = [c for c in cells if c.role in ("givens", "answer")]
        self.cell = next(c.id for c in code if binds(c.source, part.name))
        self.code, self.last = code, code[-1].id
        if isinstance(part, Function):
            self.spoil = f"{part.name} = lambda *arguments: -7.0"
        elif isinstance(part, Choice):
            wrong = [o for o in part.options if o != getattr(key.solved("ada"), part.name)]
            self.spoil = f"{part.name} = {luck.choice(wrong)!r}"
        else:
            known = [value for _, value in mistaken_values(part, key.solved("ada"))]
            self.spoil = f"{part.name} = {luck.choice([*known, -77.7])!r}"
        self.right = student.solutions[self.cell]

    def work(self, source="{}"):
        for cell in self.code:
            if cell.role == "answer":
                self.student.type(cell.id, source if cell.id == self.cell else "{}")
            self.student.run(cell.id)
        return self

    def check(self):
        self.student.run(self.check_id)
        return self


def right(t):
    t.work().check()


def wrong(t):
    t.work("{}\n" + t.spoil).check()


def crashes(t):
    t.work("1 / 0\n{}").check()


def second_try(t):
    wrong(t)
    right(t)


def improves_without_checking(t):
    wrong(t)
    t.student.type(t.cell)
    t.student.run(*[t.cell] * t.luck.randrange(2))


def improves_in_a_new_cell(t):
    wrong(t)
    t.student.add(t.last, t.right)


def finishes_below_the_check(t):
    if t.key.hidden:
        return right(t)
    t.work(f"{{}}\n{t.name} = ...").check().student.add(t.check_id, t.right)
    return None


def improves_by_deleting(t):
    t.work()
    spoiling = t.student.add(t.last, t.spoil)
    t.check().student.remove(spoiling)


def spoils_without_checking(t):
    right(t)
    t.student.answer(t.cell, "{}\n" + t.spoil)


def deletes_a_helper(t):
    helper = t.student.add(t.first, f"same_{t.name} = lambda value: value")
    t.work(f"{{}}\n{t.name} = same_{t.name}({t.name})").check().student.remove(helper)


def uses_out(t):
    count = t.student.add(t.first, "[0]")["execution_count"]
    t.work(f"first = Out[{count}][0]\n{{}}").check()


def fixes_below(t):
    wrong(t)
    t.student.add(t.luck.choice([t.check_id, "summary"]), t.right)
    t.check()


def fixes_a_working_value_below(t):
    t.student.add(t.first, f"slip_{t.name} = True")
    t.work(f"{{}}\nif slip_{t.name}:\n    {t.spoil}").check()
    t.student.add(t.check_id, f"slip_{t.name} = False")
    t.student.run(t.cell)
    t.check()


def adds_a_what_if(t):
    right(t)
    t.student.add(t.last, t.spoil, run=t.luck.random() < 0.5)


def leaves_an_old_try(t):
    t.work()
    t.student.add(t.luck.choice([t.first, t.last]), t.spoil)
    right(t)


def has_a_package(t):
    t.work("import theirs\n{}").check()


def has_a_file(t):
    t.work("open('counts.csv').close()\n{}").check()


def has_a_helper_further_down(t):
    t.student.add("summary", f"later_{t.name} = True")
    t.work(f"assert later_{t.name}\n{{}}").check()


def moves_the_answer_down(t):
    right(t)
    cell = t.student.paper[t.cell]
    t.student.remove(cell).paper.after(t.check_id, cell)


def deletes_the_answer(t):
    right(t)
    t.student.remove(t.student.paper[t.cell])


def deletes_the_check(t):
    t.luck.choice([right, wrong, has_a_package, fixes_below])(t)
    t.student.remove(t.student.paper[t.check_id])


TIDY = [right, right, wrong, crashes, second_try]
IMPROVING = [
    improves_without_checking,
    improves_in_a_new_cell,
    improves_by_deleting,
    finishes_below_the_check,
]
UNTIDY = [
    *(spoils_without_checking, deletes_a_helper, uses_out, fixes_below, adds_a_what_if),
    *(fixes_a_working_value_below, leaves_an_old_try, has_a_package, has_a_file),
    *(has_a_helper_further_down, moves_the_answer_down, deletes_the_answer, deletes_the_check),
]
# With its outputs cleared too, such a notebook is byte for byte that of a tidy student who was
# wrong, or who did not answer. No grader can tell the two apart.
ERASING = [spoils_without_checking, deletes_the_answer]


@dataclass
class Ending:
    """How one exercise of one notebook ended."""

    seed: int
    exercise: str
    move: str
    kind: str
    live: float
    credit: float
    waits: bool
    best: float
    erased: bool

    @property
    def fault(self):
        if self.credit < self.live - 1e-9 and not self.waits and not self.erased:
            return "below its last live verdict"
        if self.credit > self.best + 1e-9:
            return "above both answers"
        if self.kind == "improving" and self.credit < self.best - 1e-9:
            return "an improvement was not counted"
        return "waits" if self.waits and self.kind in ("tidy", "improving") else ""


def act(seed, runner):
    """One student's notebook, made and graded. Gives an ending for each exercise that they did."""
    luck = random.Random(seed)
    kind = luck.choice(["tidy", "improving", "untidy", "untidy", "untidy"])
    student = Student(luck.choice([1, 2, 2, 3, 4, 5]), with_kit=luck.random() < 0.5)
    keys = student.paper.assignment.keys
    chosen = {k.id for key in luck.sample(list(keys.values()), 4) for k in key.chain}
    followed = {keys[exercise].follows_id for exercise in chosen}
    moves = {}
    for key in (key for key in keys.values() if key.id in chosen):
        if not key.follows and luck.random() < 0.2:
            student.restart()
        options = {"tidy": TIDY, "improving": IMPROVING, "untidy": [*UNTIDY, right, wrong]}[kind]
        task = Task(student, key, luck)
        moves[key.id] = right if key.id in followed else luck.choice(options)
        moves[key.id](task)
    last = luck.random()
    if last < 0.15 and kind != "improving":
        student.restart().run_all()
    elif last < 0.3 and kind == "untidy":
        code = [c for c in student.paper.cells if c.get("execution_count")]
        student.run(*luck.sample(code, 3))
    if cleared := kind == "untidy" and luck.random() < 0.25:
        student.clear_outputs()
    paper = student.close()
    submission = Submission({Path(paper.assignment.master_path.name): paper.bytes()}, [])
    grader = Grader(paper.assignment, runner, Limits())
    result, _ = grader.grade(submission)
    saved = identify(paper.assignment, submission).notebooks[0][1].saved_answers
    for cell in paper.cells:
        cell.update({"outputs": []} if "outputs" in cell else {})
    bare = Submission({Path(paper.assignment.master_path.name): paper.bytes()}, [])
    fresh = grader.grade(bare)[0].verdicts
    for exercise, move in moves.items():
        has_function = bool(keys[exercise].hidden)
        checked = mark(keys[exercise], saved[exercise].answer).credit if exercise in saved else 0
        yield Ending(
            *(seed, exercise, move.__name__, kind + ", cleared" * cleared),
            live=student.live.get(exercise, 0),
            credit=result.verdicts[exercise].credit,
            waits=f"ex-{exercise.replace('.', '-')}-check" in result.reviews,
            best=max(
                fresh[exercise].credit, student.live.get(exercise, 0) if has_function else checked
            ),
            erased=cleared and move in ERASING,
        )


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int((sys.argv[2:] or [0])[0])
    with open_runner(MATERIALS) as runner:
        endings = [ending for seed in range(first, first + count) for ending in act(seed, runner)]
    done, waiting = Counter(e.kind for e in endings), Counter(e.kind for e in endings if e.waits)
    for kind in sorted(done):
        print(f"{kind}: {waiting[kind]} of {done[kind]} exercises wait")
    unseen = sum(e.erased and e.credit < e.live and not e.waits for e in endings)
    print(f"{unseen} had their right answer deleted, and their outputs cleared")
    print(*(f"{e.fault}: {e}" for e in endings if e.fault), sep="\n")
    print(f"{sum(bool(e.fault) for e in endings)} faults in {count} notebooks")
