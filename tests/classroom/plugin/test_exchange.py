"""nbgrader's own collecting and releasing, as Formgrader's buttons call them."""

import os
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI

from abkit.classroom.plugin import inbound
from abkit.course import Course
from tests.classroom import term
from tests.classroom.term import released, submit, tree, work, write
from tests.papers import command

INBOUND = Path("../exchange/abkit/inbound")


@pytest.fixture
def api(abkit, course, tmp_path):
    abkit("roster", write("list.csv", "id\nAda\nbo\n"))
    config = Course(course).config
    config.Exchange.root = str(tmp_path / "exchange")
    config.ExchangeSubmit.strict = True
    config.ExchangeCollect.check_owner = False
    (tmp_path / "exchange" / "abkit" / "inbound").mkdir(parents=True)
    return NbGraderAPI(config=config)


def filed_after_collect(api, student="bo"):
    done = api.collect("quiz")
    assert done["success"], done
    return tree(f"submitted/{student}/quiz")


def earlier_work():
    return sorted(text for name, text in tree(".abkit/earlier").items() if name.endswith("ipynb"))


@pytest.mark.parametrize("collected_before", [True, False])
def test_emailed_work_stays_until_newer_work_comes(abkit, api, collected_before):
    submit("bo", "first", -5)
    if collected_before:
        filed_after_collect(api)
    abkit("collect", "quiz", write("quiz.ipynb", "emailed"), "--student", "bo")
    assert filed_after_collect(api) == {"quiz.ipynb": b"emailed"}
    abkit("late", "quiz", "bo", "--handed-in", "2020-01-01 12:00 UTC")
    submit("bo", "second", -2)
    assert filed_after_collect(api) == {
        "quiz.ipynb": b"emailed",
        "timestamp.txt": b"2020-01-01 12:00:00 UTC",
    }
    submit("bo", "third", 1)
    assert filed_after_collect(api)["quiz.ipynb"] == b"third"
    assert earlier_work() == [b"emailed", b"first", b"second"]


def test_a_time_that_a_person_gave_is_not_undone(abkit, api):
    submit("bo", "first", -5)
    filed_after_collect(api)
    abkit("late", "quiz", "bo", "--handed-in", "2020-01-01 12:00 UTC")
    assert filed_after_collect(api)["timestamp.txt"] == b"2020-01-01 12:00:00 UTC"
    submit("bo", "second", -2)
    assert api.collect("quiz", update=False)["success"]
    assert tree("submitted")["bo/quiz/quiz.ipynb"] == b"first"
    assert filed_after_collect(api)["quiz.ipynb"] == b"second"
    assert earlier_work() == [b"first"]


def test_a_collection_that_fails_changes_no_later_one(api):
    submit("bo", "work", -1)
    INBOUND.rename("../elsewhere")
    assert not api.collect("quiz")["success"]
    Path("../elsewhere").rename(INBOUND)
    assert filed_after_collect(api)["quiz.ipynb"] == b"work"
    assert api.get_submitted_students("quiz") == {"bo"}


def test_rubbish_in_the_exchange_hides_nobodys_work(api):
    submit("bo", "work", -1)
    write(INBOUND / "bo+quiz+no time+x" / "quiz.ipynb", "")
    write(INBOUND / "bo+quiz+2100-01-01+file", "")
    os.mkfifo(INBOUND / "bo+quiz+2100-01-01+pipe")
    (INBOUND / "bo+quiz+2100-01-01+link").symlink_to("nothing")
    assert api.collect("quiz")["log"].count("not collected") == 4
    assert tree("submitted")["bo/quiz/quiz.ipynb"] == b"work"


@pytest.fixture
def account(api, monkeypatch):
    """The account that runs the tests stands for a student's, and the instructor has another."""
    api.config.ExchangeCollect.check_owner = True
    monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    return INBOUND.owner()


def test_work_under_a_classmates_name_is_not_collected(api, account):
    submit(account, "own", 0)
    submit("bo", "not by bo", 0)
    assert f"not collected, as it was put there by {account}" in api.collect("quiz")["log"]
    assert api.get_submitted_students("quiz") == {account}


@pytest.mark.parametrize("changed", ["quiz.ipynb", "timestamp.txt", "data/new.csv"])
def test_work_that_was_changed_in_the_exchange_has_that_time(api, account, monkeypatch, changed):
    submit(account, "on time", -5)
    [folder] = INBOUND.iterdir()
    monkeypatch.setattr(inbound, "SECONDS_TO_SUBMIT", 0)
    time.sleep(0.02)
    os.utime(write(folder / changed, "late"), (0, 0))
    assert "timestamp is replaced" in api.collect("quiz")["log"]
    filed = api.get_submitted_timestamp("quiz", account).replace(tzinfo=UTC)
    assert abs(datetime.now(UTC) - filed) < timedelta(hours=1)


def test_releasing_feedback_does_not_look_like_a_move(abkit, api):
    assert api.release_assignment("quiz")["success"]
    made = INBOUND.parent.stat().st_ctime_ns
    secret = submit("bo", work(), 0)
    api.collect("quiz")
    abkit("grade")
    assert api.release_feedback("quiz")["success"] and released(secret).exists()
    assert INBOUND.parent.stat().st_ctime_ns == made
    assert released(secret).parent.stat().st_mode & 0o777 == 0o711


def test_moving_the_exchange_makes_nobody_late(api, account, monkeypatch):
    submit(account, "on time", -5)
    [claimed] = [path.read_bytes() for path in INBOUND.glob("*/timestamp.txt")]
    monkeypatch.setattr(inbound, "SECONDS_TO_SUBMIT", 0)
    shutil.copytree(Path("../exchange").rename("../backup"), "../exchange")
    assert filed_after_collect(api, account)["timestamp.txt"] == claimed


def test_an_account_in_another_case_is_the_rosters_student(api):
    submit("ada", "hers", -1)
    assert filed_after_collect(api, "Ada")["quiz.ipynb"] == b"hers"
    assert api.get_submitted_students("quiz") == {"Ada"}


def test_zip_collect_deletes_nothing(abkit, api):
    abkit("collect", "quiz", write("quiz.ipynb", "emailed"), "--student", "bo")
    for student in ("ada", "bo"):
        write(f"downloaded/quiz/archive/{student}_quiz.ipynb", f"from {student}")
    pattern = r"--FileNameCollectorPlugin.named_regexp=.*/(?P<student_id>\w+)_(?P<file_id>\w+)"
    done = command("nbgrader", "zip_collect", "quiz", "--force", pattern, cwd=".")
    assert done.returncode == 0, done.stderr
    assert tree("submitted") == {
        "Ada/quiz/quiz.ipynb": b"from ada",
        "bo/quiz/quiz.ipynb": b"emailed",
    }
    assert earlier_work() == [b"from bo"]


def test_nbgrader_finds_the_gradebook_whatever_the_courses_path(abkit, course):
    abkit("roster", write("list.csv", "id\nada\n"))
    moved = course.rename(course.with_name("why? 100%20"))
    api = NbGraderAPI(config=Course(moved).config)
    assert [student["id"] for student in api.get_students()] == ["ada"]


def test_only_current_work_is_shown_as_graded(abkit, api):
    def graded():
        listed = {row["student"] for row in api.get_submissions("quiz") if row["autograded"]}
        assert listed == {row["student"] for row in api.get_notebook_submissions("quiz", "quiz")}
        return listed

    for student in ("Ada", "bo"):
        abkit("collect", "quiz", write("quiz.ipynb", work()), "--student", student)
    abkit("grade")
    assert graded() == {"Ada", "bo"}
    abkit("collect", "quiz", write("quiz.ipynb", work(term.PERCENT)), "--student", "bo")
    assert not Path("feedback/bo/quiz").exists() and graded() == {"Ada"}
    write("submitted/Ada/quiz/timestamp.txt", "not a time")
    assert graded() == set()
    abkit("grade", status=1)
    assert graded() == {"bo"}


def test_release_feedback_sends_the_current_page_or_none(abkit, api):
    secrets = [submit(student, work(prose="Both."), -1) for student in ("ada", "bo")]
    api.collect("quiz")
    abkit("grade")
    term.mark_by_hand("bo", 1.5, "Name the unit.")
    write("submitted/Ada/quiz/quiz.ipynb", work())
    done = api.release_feedback("quiz")
    assert done["success"] and "no feedback is released: Ada" in done["log"]
    assert not released(secrets[0]).exists()
    text = term.page_text(released(secrets[1]))
    assert "9.5 of 10" in text and "Name the unit." in text
    assert not api.release_feedback("quiz", "Ada")["success"]


def test_a_link_in_the_exchange_brings_in_none_of_the_instructors_files(api, course):
    for student in ("Ada", "bo"):
        submit(student, "own work", -1)
    ada, bo = sorted(INBOUND.iterdir())
    write(bo / "data" / "own.csv", "own data")
    (bo / "key.py").symlink_to(course / "keys" / "quiz.py")
    (bo / "data" / "masters").symlink_to(course / "source")
    (bo / "dangling").symlink_to(course / "nothing")
    os.mkfifo(bo / "pipe")
    ada.with_name(ada.name.replace("Ada", "cy", 1)).symlink_to(course / "source" / "quiz")
    done = api.collect("quiz")
    assert done["success"], done
    assert {name for name in tree("submitted") if not name.endswith(".txt")} == {
        *("Ada/quiz/quiz.ipynb", "bo/quiz/quiz.ipynb", "bo/quiz/data/own.csv")
    }
    assert "dangling; data/masters; key.py; pipe" in done["log"] and "cy+quiz" in done["log"]


def test_a_submission_over_the_size_limit_stops_nobody_else(api):
    submit("Ada", "x" * 3000, -1)
    submit("bo", "small", -1)
    api.coursedir.max_dir_size = 2
    done = api.collect("quiz")
    assert "max_dir_size" in done["log"] and not Path("submitted/Ada").exists()
    assert tree("submitted")["bo/quiz/quiz.ipynb"] == b"small"
