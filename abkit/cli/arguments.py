"""Each command's arguments."""

import argparse
from collections.abc import Callable
from pathlib import Path

from abkit.cli import commands
from abkit.cli.commands import Arguments


def _up_to(most: float, kind: type = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be above 0 and at most {most:,}")
        return kind(text)

    return number


def parser() -> argparse.ArgumentParser:
    """Every command, with its help."""
    top = argparse.ArgumentParser(
        prog="abkit",
        description="A course on A/B testing for ML models, and its autograder.",
        epilog="To study, start with `abkit learn`. To teach, try `abkit demo DIR`.",
    )
    every = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(run: Callable[[Arguments], int], assignment: str = "") -> argparse.ArgumentParser:
        about = run.__doc__ or ""
        sub = every.add_parser(run.__name__, help=about.partition("\n")[0], description=about)
        sub.set_defaults(run=run)
        if assignment:
            text = "its folder's name or its level's number"
            optional = assignment == "optional"
            sub.add_argument(
                "assignment",
                metavar="ASSIGNMENT",
                nargs="?" if optional else None,
                help=f"{text} (default: all)" if optional else text,
            )
        return sub

    add = command(commands.learn).add_argument
    add("dir", metavar="DIR", nargs="?", type=Path, default="workbook", help="default: workbook")
    add("--no-open", action="store_true", help="copy the files, but do not start JupyterLab")

    add = command(commands.site).add_argument
    add("--output", metavar="DIR", type=Path, default="site", help="default: site")
    add(
        "--without-solutions",
        metavar="LEVEL",
        nargs="+",
        action="extend",
        default=[],
        help="leave these levels' solutions out",
    )
    add("--own-exercises", action="store_true", help="publish your own exercises too")

    command(commands.init).add_argument("dir", metavar="DIR", type=Path, help="the folder to make")

    add = command(commands.roster).add_argument
    add("file", metavar="FILE", type=Path, help="CSV or xlsx")
    add("--replace", action="store_true", help="this is the whole class: the others have left")
    add("--encoding", metavar="NAME", default="utf-8", help="of a CSV file (utf-8)")

    add = command(commands.release, "optional").add_argument
    add("--due", metavar="TIME", help='such as "2027-03-01 23:59 America/Los_Angeles"')

    add = command(commands.collect, "required").add_argument
    add("path", metavar="PATH", type=Path, help="a zip, a folder or one file")
    add("--student", metavar="ID", help="all of PATH is this student's newest work")
    add("--worksheet", metavar="FILE", type=Path, help="Moodle's grading worksheet for it")
    add("--zone", metavar="ZONE", help="of the worksheet's times, such as Europe/London")

    add = command(commands.late, "required").add_argument
    add("student", metavar="STUDENT", help="their ID or email address")
    add("--extend-to", metavar="TIME", help='their own due date, or "none" to take it away')
    add("--handed-in", metavar="TIME", help="when their work came, if the LMS did not say")

    add = command(commands.grade, "optional").add_argument
    add("--force", action="store_true", help="grade unchanged work too")
    add(
        "--jobs",
        metavar="N",
        type=_up_to(256),
        default=min(commands.cores(), 8),
        help="notebooks at once",
    )
    add("--timeout", metavar="SECONDS", type=_up_to(86_400, float), help="for each cell (30)")
    add("--unconfined", action="store_true", help="run students' code with all your own rights")

    add = command(commands.feedback, "required").add_argument
    add("--output", metavar="FILE", type=Path, required=True, help="the zip to write")

    command(commands.report, "optional")

    add = command(commands.export, "optional").add_argument
    add("--output", metavar="FILE", type=Path, required=True, help="the CSV file to write")
    add("--template", metavar="FILE", type=Path, help="a Canvas gradebook or Moodle worksheet")
    add("--column", metavar="TITLE", help="Canvas's title or number for the assignment")
    add("--scale", action="store_true", help="convert to the points that the LMS gives for it")

    add = command(commands.demo).add_argument
    add("dir", metavar="DIR", type=Path, help="the folder to make")
    add("--students", metavar="N", type=_up_to(5000), default=20, help="default: 20")
    return top
