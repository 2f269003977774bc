"""The command that writes an exam of investigations."""

import re

from abkit.cli.shared import AddCommand, Arguments, say, this_course, up_to
from abkit.errors import UserError

MOST_INVESTIGATIONS = 4
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


def add_command(command: AddCommand) -> None:
    """Declare its arguments."""
    add = command(exam).add_argument
    add("name", metavar="NAME", help="the new assignment's name, such as midterm")
    add(
        "--length",
        metavar="N",
        type=up_to(MOST_INVESTIGATIONS),
        help=f"how many investigations, up to {MOST_INVESTIGATIONS} (default: 2, about 80 minutes)",
    )
    add(
        "--difficulty",
        nargs="+",
        choices=("easy", "medium", "hard"),
        help="one for all the investigations, or one for each (default: medium)",
        default=["medium"],
    )
    add(
        "--topics",
        metavar="TOPIC",
        nargs="+",
        default=[],
        help="the faults and settings to draw from, such as bots ramp search (default: all)",
    )


def exam(args: Arguments) -> int:
    """Write a private assignment of investigations, with different logs for each student.

    It makes source/NAME/ and keys/NAME.py. Import the roster, and then release, grade and mark it
    like any other assignment. The faults are broken-split, bots, duplicated-events, lost-events,
    both-arms, novelty, ramp, huge-spenders, immature-labels, dilution and harmed-segment. The
    settings are fraud, search, recommendation and assistant.
    """
    import nbformat

    from abkit.curriculum.investigations.exam import Exam
    from abkit.exercises import load_keys
    from abkit.exercises.cells import NOTEBOOK_METADATA
    from abkit.files import write_whole
    from abkit.materials import KEYS_FOLDER
    from abkit.workbook.personal import WORKED_EXAMPLE

    course, name = this_course(), args.name
    if not _NAME.fullmatch(name):
        raise UserError("An exam's name has up to 40 letters, digits, - and _, as in midterm-2027.")
    words = (word for topic in args.topics for word in topic.split(",") if word.strip())
    topics = [re.sub("[-_]", " ", word.strip().casefold()) for word in words]
    try:
        paper = Exam(name, _difficulties(args), topics)
    except ValueError as error:
        raise UserError(f"No exam was written: {error}.") from error

    folder = course.root / "source" / name
    key_file = course.root / KEYS_FOLDER / f"{name}.py"
    numbers = [course.root / ".abkit" / "numbers" / f"{e}.key.zip" for e in paper.exercises]
    for path in (folder, key_file, key_file.with_suffix(""), *numbers):
        if path.exists():
            raise UserError(f"{path.relative_to(course.root)} exists. Choose another name.")
    if taken := paper.exercises.keys() & course.keys.keys():
        raise UserError(f"The course has an exercise {min(taken)} already. Choose another name.")

    write_whole(key_file, paper.key_file().encode())
    try:
        keys = load_keys(course.root)
        master = paper.master({e: keys[e].drawn(WORKED_EXAMPLE) for e in paper.exercises})
        master.metadata.update(NOTEBOOK_METADATA)
        write_whole(folder / f"{name}.ipynb", f"{nbformat.writes(master)}\n".encode())
    except BaseException:
        key_file.unlink()
        raise
    say(
        [
            f"Wrote source/{name}/{name}.ipynb and {KEYS_FOLDER}/{name}.py:"
            f" {', '.join(paper.difficulties)}; about {paper.minutes} minutes.",
            "Import the roster first, so that each student gets logs of their own. Then run:",
            f"  abkit release {name}",
            "Back up .abkit/, which holds the secret and the answers.",
        ]
    )
    return 0


def _difficulties(args: Arguments) -> list[str]:
    given = args.difficulty
    if len(given) == 1:
        return given * (args.length or 2)
    if len(given) > MOST_INVESTIGATIONS:
        raise ValueError(f"an exam has at most {MOST_INVESTIGATIONS} investigations")
    if args.length not in (None, len(given)):
        raise ValueError(f"--length is {args.length}, but --difficulty lists {len(given)}")
    return given
