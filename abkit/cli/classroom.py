"""Commands that take a class from roster to grades. Each one's docstring is its help."""

import argparse
import codecs
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from abkit.cli.shared import AddCommand, Arguments, say, this_course
from abkit.errors import UserError

if TYPE_CHECKING:
    from abkit.classroom.lms.lists import ClassList


def add_commands(command: AddCommand) -> None:
    """Declare these commands' arguments."""
    add = command(roster).add_argument
    add("file", metavar="FILE", type=Path, help="CSV or xlsx")
    add("--replace", action="store_true", help="this is the whole class: the others have left")
    _add_encoding(add)

    add = command(collect, "required").add_argument
    add("path", metavar="PATH", type=Path, help="a zip, a folder or one file")
    add("--student", metavar="ID", help="all of PATH is this student's or team's newest work")
    add("--teams", action="store_true", help="credit each piece of work to its student's group")
    add("--worksheet", metavar="FILE", type=Path, help="Moodle's grading worksheet for it")
    add("--zone", metavar="ZONE", help="of the worksheet's times, such as Europe/London")
    _add_encoding(add)

    add = command(late, "required").add_argument
    add("student", metavar="STUDENT", nargs="?", help="their ID or email address, or a team's ID")
    add("--section", metavar="NAME", help="a whole section, in place of STUDENT")
    add("--extend-to", metavar="TIME", help='their own due date, or "none" to take it away')
    add("--handed-in", metavar="TIME", help="when their work came, if the LMS did not say")

    add = command(feedback, "required").add_argument
    add("--output", metavar="FILE", type=Path, required=True, help="the zip to write")

    add = command(report, "optional").add_argument
    add("--section", metavar="NAME", default="", help="only the students in this section")
    add("--ta", metavar="NAME", default="", help="only this teaching assistant's students")

    add = command(export, "optional").add_argument
    add("--output", metavar="FILE", type=Path, required=True, help="the CSV file to write")
    add("--template", metavar="FILE", type=Path, help="a Canvas gradebook or Moodle worksheet")
    add("--column", metavar="TITLE", help="Canvas's title or number for the assignment")
    add("--scale", action="store_true", help="convert to the points that the LMS gives for it")
    add("--overwrite", action="store_true", help="also replace grades that were changed in the LMS")
    _add_encoding(add)


def _add_encoding(add: Callable[..., argparse.Action]) -> None:
    def encoding(name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    about = "of a CSV file that is not Unicode or cp1252, such as cp1250"
    add("--encoding", metavar="NAME", type=encoding, help=about)


def _class_list(path: Path, args: Arguments) -> "ClassList":
    from abkit.classroom.lms.lists import ClassList

    listed = ClassList.read(path, args.encoding)
    if listed.caveats and not args.encoding:
        say(listed.caveats)
    return listed


def roster(args: Arguments) -> int:
    """Read a class list: a plain one, a Canvas gradebook or a Moodle worksheet.

    A plain list has the headings id, name and email, and may have section, group and TA. Run it
    again whenever the class changes.
    """
    from abkit.classroom.enrolment import enrol
    from abkit.grading.gradebook import Book

    course, listed = this_course(), _class_list(args.file, args)
    with Book(course) as book:
        say(enrol(course, book, listed, whole=args.replace))
    return 0


def collect(args: Arguments) -> int:
    """File a Canvas or Moodle download, or a plain folder or zip, under submitted/.

    Run it again on each new download: work that is replaced is kept in .abkit/earlier/. The exit
    status is 1 if any file could not be filed.
    """
    from abkit.classroom.collect import collect
    from abkit.classroom.times import read_zone
    from abkit.grading.gradebook import Book

    if args.zone and not args.worksheet:
        raise UserError("--zone is the zone of the times in a Moodle --worksheet. Give that too.")
    if not args.path.exists():
        raise UserError(f"{args.path} does not exist.")
    assignment = this_course().assignment(args.assignment)
    zone = read_zone(args.zone) if args.zone else None
    worksheet = args.worksheet and _class_list(args.worksheet, args)
    with Book(assignment.course) as book:
        options = {"student": args.student, "worksheet": worksheet, "zone": zone}
        done = collect(assignment, book, args.path, in_teams=args.teams, **options)
    say(done.lines())
    return int(not done.complete)


def late(args: Arguments) -> int:
    """Give a student or a section an extension, or record when a student's work came.

    A time with no zone is in the due date's. With neither time, it shows their due date.
    """
    from abkit.classroom import late_work
    from abkit.grading.gradebook import Book

    if bool(args.student) == bool(args.section):
        raise UserError("Name one student, or give --section.")
    if args.section and args.handed_in:
        raise UserError("--handed-in is for one student's work, and not a section's.")
    assignment = this_course().assignment(args.assignment)
    with Book(assignment.course) as book:
        if args.section:
            say(late_work.for_section(assignment, book, args.section, args.extend_to))
        else:
            times = (args.extend_to, args.handed_in)
            say(late_work.for_student(assignment, book, args.student, *times))
    return 0


def feedback(args: Arguments) -> int:
    """Zip the feedback pages, under names that Canvas or Moodle can hand back."""
    from abkit.classroom.lms.returns import zip_feedback
    from abkit.grading.gradebook import Book

    assignment = this_course().assignment(args.assignment)
    _check_output(args.output, ".zip")
    with Book(assignment.course) as book:
        say(zip_feedback(assignment, book, args.output))
    return 0


def report(args: Arguments) -> int:
    """Write one page on the class, in reports/.

    It has the scores, each exercise's difficulty, the commonest mistakes, other people's personal
    numbers, and what still needs a person.
    """
    from abkit.classroom.reporting.report import write_report
    from abkit.classroom.scores import under_way
    from abkit.grading.gradebook import Book

    course = this_course()
    with Book(course) as book:
        assignments = under_way(course, args.assignment)
        path = write_report(assignments, book, section=args.section, ta=args.ta)
    print(f"Wrote {os.path.relpath(path)}.")
    return 0


def export(args: Arguments) -> int:
    """Write grades: as a plain CSV file, or as a file to upload to Canvas or Moodle.

    Work that is missing, not graded or awaiting a person's marks gets no score, and never a zero.
    """
    from abkit.classroom.export import export_plain
    from abkit.classroom.lms.gradesheets import export_into
    from abkit.classroom.scores import under_way
    from abkit.grading.gradebook import Book

    if (args.column or args.scale or args.overwrite) and not args.template:
        raise UserError("--column, --scale and --overwrite are for a --template. Give that too.")
    _check_output(args.output, ".csv")
    course = this_course()
    assignments = under_way(course, args.assignment)
    with Book(course) as book:
        if args.template:
            options = {"column": args.column, "scale": args.scale, "overwrite": args.overwrite}
            listed = _class_list(args.template, args)
            say(export_into(assignments, book, listed, args.output, **options))
        else:
            say([*export_plain(assignments, book, args.output), f"Wrote {args.output}."])
    return 0


def _check_output(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise UserError(f"--output must end in {suffix}, as that is what is written.")
