"""The command that opens the marking page. Its docstring is its help."""

from pathlib import Path

from abkit.cli.shared import AddCommand, Arguments, this_course
from abkit.errors import UserError


def add_commands(command: AddCommand) -> None:
    """Declare this command's arguments."""
    add = command(mark, "optional").add_argument
    add("--port", metavar="N", type=port, help="default: 8890, or the next that is free")
    add("--no-browser", action="store_true", help="only print the address")
    add("--ip", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    add("--certificate", metavar="FILE", type=Path, help="a PEM file with its key, for HTTPS")
    add("--hub", action="store_true", help="run as a service of JupyterHub, with its sign-in")


def port(text: str) -> int:
    """An argument's type. 0 is any free port."""
    return range(2**16).index(int(text))


def mark(args: Arguments) -> int:
    """Open the page for marking written answers, and whatever else waits for a person.

    It prints its address, with a token. Whoever has it can read the class's work and the model
    answers, and change marks and rubrics. Marks go in gradebook.db as they are made.
    """
    from abkit.classroom.marking.desk import Desk
    from abkit.classroom.marking.server import hub_settings, local_settings, serve
    from abkit.grading.gradebook import Book

    def ready(address: str) -> None:
        print(f"The marking page is at {address}\nPress Ctrl+C to stop it.", flush=True)

    course = this_course()
    if args.hub:
        config = hub_settings()
    else:
        config = local_settings(args.ip, args.port, args.certificate, not args.no_browser)
    with Book(course) as book:
        desk = Desk(course, book, args.assignment)
        if not desk.assignments() and not args.hub:  # a service starts before any work comes
            raise UserError("There is no graded work to mark yet. Run `abkit grade` first.")
        serve(desk, config, ready)
    return 0
