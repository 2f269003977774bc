"""Commands that release and grade. Each one's docstring is its help."""

import os
from pathlib import Path

from abkit.cli import exam
from abkit.cli.shared import AddCommand, Arguments, cores, course_folder, say, up_to
from abkit.errors import UserError


def add_commands(command: AddCommand) -> None:
    """Declare these commands' arguments."""
    exam.add_command(command)

    add = command(release, "optional").add_argument
    add("--due", metavar="TIME", help='such as "2027-03-01 23:59 America/Los_Angeles"')
    add("--redraw", action="store_true", help="draw your own exercises' personal numbers anew")

    add = command(grade, "optional").add_argument
    add("--force", action="store_true", help="grade unchanged work too")
    add(
        "--jobs",
        metavar="N",
        type=up_to(256),
        default=min(cores(), 8),
        help="notebooks at once",
    )
    add("--timeout", metavar="SECONDS", type=up_to(86_400, float), help="for each cell (30)")
    add("--unconfined", action="store_true", help="run students' code with all your own rights")

    add = command(history, "required").add_argument
    add("student", metavar="STUDENT", nargs="?", help="their ID (default: everyone)")

    add = command(demo).add_argument
    add("dir", metavar="DIR", type=Path, help="the folder to make")
    add("--students", metavar="N", type=up_to(5000), default=20, help="default: 20")


def release(args: Arguments) -> int:
    """Make the students' version of an assignment in release/, and their zip in handout/.

    It first proves that the master's solutions earn full marks, and that a blank earns none. Run
    it again after fixing a prompt or a key: submissions, marks and the due date are kept.
    """
    from abkit.classroom.times import read_time, show_reading
    from abkit.classroom.wording import counted
    from abkit.grading.runners import open_runner

    due = None if args.due is None else read_time(args.due)
    with open_runner(course_folder(), unconfined=True) as runner:  # it runs only your own notebooks
        from abkit.classroom.lateness import Policy, set_due
        from abkit.classroom.releasing.handout import write_handout
        from abkit.classroom.releasing.release import release
        from abkit.course import Course
        from abkit.grading.gradebook import Book

        course = Course(course_folder())
        course.settings("late", Policy)  # a fault in it should stop this before anything changes
        assignments = course.assignments(args.assignment)
        if due and len(assignments) > 1:
            raise UserError("A due date is for one assignment, as in: abkit release 1 --due …")
        with Book(course) as book:
            for assignment in assignments:
                notes = release(assignment, book, runner, redraw=args.redraw)
                print(f"Released {assignment.name}: its solutions earn full marks.")
                for note in notes:
                    say([f"  note: {note}"])
                for name in assignment.support_files:
                    say([f"  with {name}"])
                for name in assignment.held_back:
                    say([f"  held back {name}, as it may hold solutions"])
                if due:
                    set_due(assignment, book, due)
                    print(f"  due on {show_reading(due)}")
                handout = write_handout(assignment, book)
                print(f"  hand out {os.path.relpath(handout.path)}")
                if handout.left_out:
                    print(f"  it leaves out {counted(len(handout.left_out), 'later lesson')}")
    return 0


def grade(args: Arguments) -> int:
    """Grade what is in submitted/, and fill autograded/, gradebook.db and feedback/.

    Unchanged work is skipped, and a person's marks and comments are kept. Run it again
    after marking by hand, to bring the feedback up to date. The exit status is 1 if any
    submission could not be graded.
    """
    from abkit.grading.runners import open_runner

    # The runner starts first, so that it warms up during the imports below.
    with open_runner(course_folder(), unconfined=args.unconfined) as runner:
        from dataclasses import replace

        from abkit.classroom.grade_class import grade_class
        from abkit.course import Course

        course = Course(course_folder())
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


def history(args: Arguments) -> int:
    """List the scores that grading has changed, each with the time and the cause."""
    from abkit.course import Course
    from abkit.grading.gradebook import Book
    from abkit.grading.history import changes

    assignment = Course(course_folder()).assignment(args.assignment)
    with Book(assignment.course) as book:
        found = [c for c in changes(book, assignment.name) if args.student in (None, c.student)]
    lines = [f"{change.time:%Y-%m-%d %H:%M} UTC  {change.student}: {change}" for change in found]
    say(lines or ["No score has been changed."])
    return 0


def demo(args: Arguments) -> int:
    """Make a course with a made-up class, and take it from roster to report and grades."""
    from abkit.classroom.demo import run_demo

    for line in run_demo(args.dir, args.students, cores()):
        print(line, flush=True)
    return 0
