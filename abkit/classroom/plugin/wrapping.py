"""Stand in for one of nbgrader's methods, in the courses that have plugged abkit in."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

from abkit.course import Assignment, Course

ROOTS: set[Path] = set()
Stock = Callable[..., Any]  # one of nbgrader's own methods
Ours = TypeVar("Ours", bound=Callable[..., Any])


def in_place_of(owner: type, name: str) -> Callable[[Ours], Ours]:
    """The decorated function gets the instance, nbgrader's bound method, and its arguments."""

    def install(ours: Ours) -> Ours:
        stock = getattr(owner, name)

        @wraps(stock)
        def method(self: Any, *args: Any, **options: Any) -> Any:
            if Path(self.coursedir.root).resolve() not in ROOTS:
                return stock(self, *args, **options)
            return ours(self, partial(stock, self), *args, **options)

        setattr(owner, name, method)
        return ours

    return install


def course_of(app: Any) -> Course:
    """The course that one of nbgrader's objects works on."""
    return Course(Path(app.coursedir.root))


def students_asked_for(app: Any, assignment: Assignment) -> list[str]:
    """Those who have handed in, and whom `--student` names or matches."""
    wanted = app.coursedir.student_id or "*"
    return [s for s in assignment.students() if s == wanted or fnmatchcase(s, wanted)]
