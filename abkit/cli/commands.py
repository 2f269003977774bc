"""The commands. Each one's docstring is its help."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from abkit.errors import UserError

Arguments = argparse.Namespace


def learn(args: Arguments) -> int:
    """Copy the lessons and exercises to a workbook, and open it in JupyterLab.

    Your work is never written over, so this is also how you come back to it. Options after --
    go to JupyterLab, as in: abkit learn -- --port 9999
    """
    from abkit.classroom.folders import make_workbook, open_jupyterlab

    new, kept = make_workbook(args.dir)
    print(f"Your workbook is in {args.dir}: {new} files copied, {kept} kept as they were.")
    return 0 if args.no_open else open_jupyterlab(args.dir, args.jupyter)


def site(args: Arguments) -> int:
    """Build the course as a website, for self-study or for a class.

    In a course folder it uses that folder's lessons and masters, and elsewhere the installed ones.
    """
    from abkit.materials import MATERIALS, enclosing_course
    from abkit.site import build_site

    root = enclosing_course(Path.cwd()) or MATERIALS
    options = {"without_solutions": args.without_solutions, "own_exercises": args.own_exercises}
    print(build_site(root, args.output, **options))
    return 0


def init(args: Arguments) -> int:
    """Make a course folder, with the lessons, the masters and nbgrader's configuration."""
    from abkit.classroom.folders import make_course

    make_course(args.dir)
    print(f"Made {args.dir}. Next: cd {args.dir}, and read course/manual/instructor.md")
    return 0


def roster(args: Arguments) -> int:
    """Read a class list: a plain one, a Canvas gradebook or a Moodle worksheet.

    A plain list has the headings id, name and email. Run it again whenever the class changes.
    """
    from abkit.classroom.lms.lists import ClassList
    from abkit.classroom.roster import enrol
    from abkit.grading.course import Course
    from abkit.grading.gradebook import Book

    course, listed = Course(_root()), ClassList.read(args.file, args.encoding)
    with Book(course) as book:
        _say(enrol(course, book, listed, whole=args.replace))
    return 0


def release(args: Arguments) -> int:
    """Make the students' version of an assignment in release/, and their zip in handout/.

    It first proves that the master's solutions earn full marks, and that a blank earns none. Run
    it again after mending a prompt or a key: submissions, marks and the due date are kept.
    """
    from abkit.classroom.times import read_time, show_reading
    from abkit.grading.runners import open_runner

    due = None if args.due is None else read_time(args.due)
    with open_runner(_root(), unconfined=True) as runner:  # it runs only your own notebooks
        from abkit.classroom.lateness import Policy, set_due
        from abkit.classroom.releasing.handout import write_handout
        from abkit.classroom.releasing.release import release
        from abkit.grading.course import Course
        from abkit.grading.gradebook import Book

        course = Course(_root())
        course.settings("late", Policy)  # a fault in it should stop this before anything changes
        assignments = course.assignments(args.assignment)
        if due and len(assignments) > 1:
            raise UserError("A due date is for one assignment, as in: abkit release 1 --due …")
        with Book(course) as book:
            for assignment in assignments:
                release(assignment, book, runner)
                print(f"Released {assignment.name}: solutions earn full marks, and blanks none.")
                for name in assignment.support_files:
                    _say([f"  with {name}"])
                for name in assignment.held_back:
                    _say([f"  held back {name}, as it may hold solutions"])
                if due:
                    set_due(assignment, book, due)
                    print(f"  due on {show_reading(due)}")
                print(f"  hand out {os.path.relpath(write_handout(assignment, book))}")
    return 0


def collect(args: Arguments) -> int:
    """File a Canvas or Moodle download, or a plain folder or zip, under submitted/.

    Run it again on each new download: work that is replaced is kept in .abkit/earlier/. The exit
    status is 1 if any file could not be filed.
    """
    from abkit.classroom.collect import collect
    from abkit.classroom.times import read_zone
    from abkit.grading.course import Course
    from abkit.grading.gradebook import Book

    if args.zone and not args.worksheet:
        raise UserError("--zone is the zone of the times in a Moodle --worksheet. Give that too.")
    if not args.path.exists():
        raise UserError(f"{args.path} does not exist.")
    assignment = Course(_root()).assignment(args.assignment)
    zone = read_zone(args.zone) if args.zone else None
    with Book(assignment.course) as book:
        options = {"student": args.student, "worksheet": args.worksheet, "zone": zone}
        done = collect(assignment, book, args.path, **options)
    _say(done.lines())
    return int(not done.complete)


def late(args: Arguments) -> int:
    """Give a student an extension, or record when their work came.

    A time with no zone is in the due date's. With neither option, it shows the student's due date.
    """
    from abkit.classroom.lateness import Deadlines, extend, set_handed_in
    from abkit.classroom.roster import Roster
    from abkit.classroom.times import read_time, show_reading
    from abkit.grading.course import Course
    from abkit.grading.gradebook import Book

    assignment = Course(_root()).assignment(args.assignment)
    with Book(assignment.course) as book:
        person, zone = Roster.load(book).find(args.student), Deadlines.load(assignment, book).zone
        until = None if args.extend_to in (None, "none") else read_time(args.extend_to, zone)
        came = None if args.handed_in is None else read_time(args.handed_in, zone)
        if args.extend_to:
            extend(assignment, book, person.id, until)
        if came:
            set_handed_in(assignment, person.id, came)
            _say([f"{person.label} handed in on {show_reading(came)}."])
        deadlines = Deadlines.load(assignment, book)
    due = deadlines.lateness(person.id, None).due
    when = f"is due on {deadlines.show(due)}" if due else "has no due date"
    _say([f"For {person.label}, {assignment.name} {when}."])
    if (args.extend_to or came) and person.id in assignment.students():
        print(f"Run `abkit grade {args.assignment}` to bring their score and feedback up to date.")
    return 0


def grade(args: Arguments) -> int:
    """Grade what is in submitted/, and fill autograded/, gradebook.db and feedback/.

    Unchanged work is skipped, and marks and comments made in Formgrader are kept. Run it again
    after marking by hand, to bring the feedback up to date. The exit status is 1 if any
    submission could not be graded.
    """
    from abkit.grading.runners import open_runner

    # The runner starts first, so that it warms up during the imports below.
    with open_runner(_root(), unconfined=args.unconfined) as runner:
        from dataclasses import replace

        from abkit.classroom.marking_run import grade_class
        from abkit.grading.course import Course

        course = Course(_root())
        limits = course.limits
        if args.timeout:
            limits = replace(limits, cpu_seconds=args.timeout, waiting_seconds=args.timeout)
        work = [(a, a.students()) for a in course.assignments(args.assignment) if a.students()]
        if not work:
            raise UserError("There is nothing to grade in submitted/STUDENT/ASSIGNMENT/.")
        failed = False
        for assignment, students in work:
            options = {"limits": limits, "jobs": args.jobs, "force": args.force}
            tally = grade_class(assignment, students, runner, **options)
            print(*tally.lines(), sep="\n", flush=True)
            failed |= bool(tally.problems)
    return int(failed)


def feedback(args: Arguments) -> int:
    """Zip the feedback pages, under names that Canvas or Moodle can hand back."""
    from abkit.classroom.lms.returns import zip_feedback
    from abkit.grading.course import Course
    from abkit.grading.gradebook import Book

    assignment = Course(_root()).assignment(args.assignment)
    _check_output(args.output, ".zip")
    with Book(assignment.course) as book:
        _say(zip_feedback(assignment, book, args.output))
    return 0


def report(args: Arguments) -> int:
    """Write one page on the class, in reports/.

    It has the scores, each exercise's difficulty, the commonest mistakes, borrowed personal
    numbers, and what still needs a person.
    """
    from abkit.classroom.reporting.report import write_report
    from abkit.classroom.scores import under_way
    from abkit.grading.course import Course
    from abkit.grading.gradebook import Book

    course = Course(_root())
    with Book(course) as book:
        print(f"Wrote {os.path.relpath(write_report(under_way(course, args.assignment), book))}.")
    return 0


def export(args: Arguments) -> int:
    """Write grades: as a plain CSV file, or into a copy of your Canvas or Moodle file.

    Work that is missing, not graded or awaiting a person's marks gets no score, and never a zero.
    """
    from abkit.classroom.export import export_plain
    from abkit.classroom.lms.gradesheets import export_into
    from abkit.classroom.scores import under_way
    from abkit.grading.course import Course
    from abkit.grading.gradebook import Book

    if (args.column or args.scale) and not args.template:
        raise UserError("--column and --scale are for filling in a --template. Give that too.")
    _check_output(args.output, ".csv")
    course = Course(_root())
    assignments = under_way(course, args.assignment)
    with Book(course) as book:
        if args.template:
            options = {"column": args.column, "scale": args.scale}
            _say(export_into(assignments, book, args.template, args.output, **options))
        else:
            _say(export_plain(assignments, book, args.output))
    print(f"Wrote {args.output}.")
    return 0


def demo(args: Arguments) -> int:
    """Make a course with a made-up class, and take it from roster to report and grades."""
    from abkit.classroom.demo import run_demo

    for line in run_demo(args.dir, args.students, cores()):
        print(line, flush=True)
    return 0


def _check_output(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise UserError(f"--output must end in {suffix}, as that is what is written.")


def _say(lines: Iterable[str]) -> None:
    from abkit.classroom.wording import printable

    print(*map(printable, lines), sep="\n")


def _root() -> Path:
    from abkit.materials import course_root

    return course_root(Path.cwd())


def cores() -> int:
    """How many processors this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
