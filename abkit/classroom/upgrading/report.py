"""An upgrade's plan, in words."""

from collections.abc import Iterator
from pathlib import Path

from abkit import __version__
from abkit.classroom.upgrading.plan import COPIES_FOLDER, Plan, Step, students_have
from abkit.classroom.wording import counted

_HEADINGS = {
    Step.REPLACE: "To replace:",
    Step.ADD: "To add:",
    Step.RETIRE: "To remove, as this release does not have them and you have not changed them:",
    Step.KEEP_OUTDATED: "To keep, as you have changed them. This release has a newer version:",
    Step.KEEP: "To keep, as you have changed them. This release has no newer version:",
    Step.LEAVE_OUT: "To leave out, as you do not have them now:",
}


def describe(plan: Plan) -> Iterator[str]:
    """The lines that are shown before anything is changed."""
    kind = "workbook" if plan.kind == "workbook" else "course folder"
    yield f"The {kind} {plan.folder}, and abkit {__version__}:"
    yield from _released(plan)
    for step, heading in _HEADINGS.items():
        if names := plan.files(step):
            yield heading
            for name in names:
                copy = f"  (yours is copied to {COPIES_FOLDER}/)" if name in plan.copies else ""
                yield f"  {name}{copy}"
    if outdated := plan.files(Step.KEEP_OUTDATED):
        yield f"To take the new version of one, and keep a copy of yours: --replace {outdated[0]}"


def outcome(plan: Plan, copies: Path | None) -> Iterator[str]:
    """The lines that are shown afterwards."""
    if not plan.changes:
        yield "There was nothing to replace or add."
        return
    yield f"Upgraded {counted(len(plan.changes), 'file')}."
    if copies:
        yield f"Your copies are in {copies}."
    if plan.kind == "course":
        yield "No mark has changed. Your next `abkit release` hands out the new lessons and kit."


def _released(plan: Plan) -> Iterator[str]:
    """The assignments that students have, and whose masters differ from this release's."""
    if held := plan.files(Step.HOLD):
        yield "Released or handed in, so their masters stay. A new master would make scores stale:"
        yield from (f"  {students_have(plan.folder, name)}" for name in held)
        yield f"To take a new master anyway: --replace {held[0]}"
    for name in plan.changes:
        if assignment := students_have(plan.folder, name):
            yield (
                f"{assignment} is released or handed in. With its new master, its scores are stale"
                f" until you run `abkit release {assignment}` and `abkit grade {assignment}`."
            )
