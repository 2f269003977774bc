"""The `abkit` command: arguments and output. Each command imports what it needs when it runs."""

import argparse
import os
import sys
from collections.abc import Callable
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


def init(args: Arguments) -> int:
    """Make a course folder, with the lessons, the masters and nbgrader's configuration."""
    from abkit.classroom.folders import make_course

    make_course(args.dir)
    print(f"Made {args.dir}. Next: cd {args.dir}, then abkit release 1")
    return 0


def release(args: Arguments) -> int:
    """Make the students' version of an assignment, in release/.

    It first proves that the master's solutions earn full marks, and that a blank earns none.
    """
    from abkit.grading.runners import open_runner

    with open_runner(_root(), unconfined=True) as runner:  # it runs only your own notebooks
        from abkit.classroom.release import release
        from abkit.grading.course import Course
        from abkit.grading.gradebook import Book

        course = Course(_root())
        assignments = course.assignments(args.assignment)
        with Book(course) as book:
            for assignment in assignments:
                for name in release(assignment, book, runner):
                    print(f"Held back {name}, as it may hold solutions.")
                print(f"Released {assignment.name}: solutions earn full marks, and blanks none.")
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


def demo(args: Arguments) -> int:
    """Make a course with a made-up class, and take it from release to feedback."""
    from abkit.classroom.demo import run_demo

    for line in run_demo(args.dir, args.students, _cores()):
        print(line, flush=True)
    return 0


def _root() -> Path:
    from abkit.materials import course_root

    return course_root(Path.cwd())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(run: Callable[[Arguments], int], assignment: str = "") -> argparse.ArgumentParser:
        about = run.__doc__ or ""
        sub = commands.add_parser(run.__name__, help=about.partition("\n")[0], description=about)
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

    add = command(learn).add_argument
    add("dir", metavar="DIR", nargs="?", type=Path, default="workbook", help="default: workbook")
    add("--no-open", action="store_true", help="copy the files, but do not start JupyterLab")

    command(init).add_argument("dir", metavar="DIR", type=Path, help="the folder to make")

    command(release, "optional")

    add = command(grade, "optional").add_argument
    add("--force", action="store_true", help="grade unchanged work too")
    add("--jobs", metavar="N", type=_up_to(256), default=min(_cores(), 8), help="notebooks at once")
    add("--timeout", metavar="SECONDS", type=_up_to(86_400, float), help="for each cell (30)")
    add("--unconfined", action="store_true", help="run students' code with all your own rights")

    add = command(demo).add_argument
    add("dir", metavar="DIR", type=Path, help="the folder to make")
    add("--students", metavar="N", type=_up_to(5000), default=20, help="default: 20")
    return top


def main(argv: list[str] | None = None) -> int:
    """Run a command. An error that the user can mend takes one line."""
    words = sys.argv[1:] if argv is None else argv
    split = words.index("--") if words[:1] == ["learn"] and "--" in words else len(words)
    args = parser().parse_args(words[:split] or ["--help"], Arguments(jupyter=words[split + 1 :]))
    try:
        return args.run(args)
    except (UserError, OSError) as error:
        print(f"abkit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("abkit: stopped. Run the command again to finish.", file=sys.stderr)
        return 130
