"""Grade submissions. `pipeline.grade` is the way in, and `grader` takes one through the steps.

restore  `submission`, `identify`, `saved_notebook`, `restore` and `written`
run      `run`, or `asserts` for nbgrader's own tests, through `workspace` and `session`, in a
         process from `forked` or `kernel`. `worker/` is the code inside that process.
choose   `choose`, on `evidence`
mark     `abkit.exercises.mark`
record   `result`, `basis`, `autograded` and `record`. `staleness` says what to grade again.

Nothing is imported here, because the process that runs students' code loads part of this package
and must never hold a key.
"""
