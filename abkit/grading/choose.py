"""Choose between the answer that the student's check saved and the fresh one."""

from dataclasses import replace

from abkit.exercises import mark
from abkit.grading.evidence import Evidence
from abkit.grading.result import Review
from abkit.workbook.forms import passes_example
from abkit.workbook.saved import SavedAnswer
from abkit.workbook.verdict import PartVerdict, Verdict

CHANGED_FOR_WORSE = "The work has changed since its last check, and earned more then."
UNCHANGED_BUT_BETTER = "Run from the top, the same work earns more than its last check saw."
SECOND_TRY = "It is set again below its check, earns more there, and was not checked again."


def choose(evidence: Evidence) -> tuple[Verdict, Review | None]:
    """The verdict that counts and, if a person has to decide, what they need to see."""
    key, saved, answer = evidence.key, evidence.saved, evidence.fresh
    fresh = mark(key, answer)
    # Hidden cases need the fresh run, so a function is marked on it in both.
    functions = {part.name: answer[part.name] for part in key.functions}
    seen = saved.answer.updated(functions) if saved else answer
    checked = fresh if seen == answer else mark(key, seen)
    if checked == fresh and fresh.passed:
        return fresh, None

    # The saved answer counts while the work is unchanged, or if it is the only one.
    values = key.names - functions.keys()
    as_checked = bool(saved and saved.answer.holds(values) and not evidence.changed_since(saved))
    counted = checked if as_checked or (seen.holds(values) and not answer.holds(values)) else fresh

    # A person decides if another answer would earn more, or if marks were lost where runs differ.
    tries = (mark(key, below.fresh) for below in evidence.second_tries)
    second = max(tries, key=lambda verdict: verdict.credit, default=fresh)
    others = {CHANGED_FOR_WORSE: checked, UNCHANGED_BUT_BETTER: fresh, SECOND_TRY: second}
    better = (reason for reason, other in others.items() if other.credit > counted.credit)
    reason = next(better, "") or _difference(evidence, counted, as_checked=as_checked)
    if not reason:
        return counted, None
    as_saved = _as_saved(checked, saved) if saved else None
    return counted, Review(reason, fresh, as_saved, None if second == fresh else second)


def _difference(evidence: Evidence, verdict: Verdict, *, as_checked: bool) -> str:
    """How the run that lost these marks differs from the student's own, if it does."""
    lost, saved = {part.name for part in verdict.parts if part.status != "right"}, evidence.saved
    worked = lost & (saved.working | saved.right) if saved else set()
    for part in (part for part in evidence.key.functions if part.name in worked):
        if saved and part.name in saved.right:
            return f"`{part.name}` was right at the student's last check, but is not here."
        if not passes_example(part.field, evidence.fresh[part.name]):
            return f"`{part.name}` passed its worked example for the student, but not here."
        if saved and evidence.ran_other_code(saved):
            return f"`{part.name}`, or code that it uses, is not as it was at its last check."
    if not lost:
        return ""
    errors = [below.unseen_error() for below in evidence.second_tries]
    if worked or not as_checked:
        errors.insert(0, evidence.unseen_error(anywhere_above=bool(worked)))
    if error := next(filter(None, errors), None):
        said = str(error).rstrip(".")
        return f"The grader met an error that the saved notebook does not show: {said}."
    if not saved and evidence.out_of_order():
        return "No check was saved, and the cells may have been run in another order."
    return ""


def _as_saved(verdict: Verdict, saved: SavedAnswer) -> Verdict:
    """The verdict on the saved answer. Of a function, only its worked example is known."""
    said = "It passed its worked example. Its hidden cases cannot be tried on that run."
    untried = (p for p in verdict.parts if p.name in saved.working and p.status != "right")
    ready = {p.name: PartVerdict(p.name, "ready", said, weight=p.weight) for p in untried}
    return replace(verdict, parts=tuple(ready.get(part.name, part) for part in verdict.parts))
