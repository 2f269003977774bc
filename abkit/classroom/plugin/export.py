"""`nbgrader export`, which by itself gives missing work a zero and damaged work its old score."""

from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from abkit.classroom.export import export_plain
from abkit.classroom.plugin.wrapping import course_of
from abkit.classroom.scores import under_way
from abkit.classroom.wording import printable
from abkit.errors import UserError
from abkit.grading.gradebook import Book


class Exporter(ExportPlugin):
    """Writes what `abkit export` does, and takes --to, --assignment and --student."""

    def export(self, gradebook: Any) -> None:
        """Called by nbgrader."""
        app: Any = self.parent
        try:
            course = course_of(app)
            named = [course.assignment(str(name)) for name in self.assignment]
            output, only = Path(self.to or "grades.csv"), set(map(str, self.student))
            with Book(course) as book:
                lines = export_plain(named or under_way(course, None), book, output, only)
        except UserError as error:
            app.fail("%s", error)
        for line in lines:
            self.log.info("%s", printable(line))
