"""Makes nbgrader's commands and Formgrader run abkit's steps. Its settings are in abkit.toml."""

c = get_config()  # noqa: F821

try:
    from abkit.classroom.plugin import plug_in

    plug_in(__file__, c)
except Exception as error:
    # nbgrader would only log an exception, and go on to grade with its stock steps.
    raise SystemExit(f"nbgrader_config.py: abkit could not be plugged in: {error!r}") from error

c.CourseDirectory.course_id = "abkit"
