"""A new course folder."""

import subprocess


def test_git_leaves_out_names_and_work_but_not_an_assignments_data(abkit, tmp_path):
    abkit("init", tmp_path)
    private = ["class.csv", "class.txt", "class.tsv", "class.xlsx", "work.zip", "ada.ipynb"]
    private += ["submitted/ada/quiz/quiz.ipynb", "gradebook.db", ".abkit/secret"]
    kept = [f"source/quiz/data.{suffix}" for suffix in ("csv", "txt", "tsv", "xlsx", "zip")]
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    command = ["git", "check-ignore", *private, *kept, "requirements.txt"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == private
