"""What is pending, what is blank, and that no manual work is ever lost."""

import random
import shutil
import subprocess
import sys

import pytest

from autograder.marks import read_marks, sync, update
from autograder.marks.gradebook import course_folder, notebook_path
from autograder.model.course import ROOT
from autograder.model.errors import Refusal
from autograder.model.results import ExerciseResult, WrittenAnswer
from autograder.model.store import read_results, save_result

from .synthetic import COURSE, course_with, enter, grade, marks_of, result, unreadable, wrong

MARKED = {"loss": 3, "fit": 6, "q1": 2, "q2": 0}
COMMENTS = {"loss": "Presque.", "q1": "Bien vu."}


@pytest.fixture
def out(tmp_path):
    """Ada's `loss` is overridden, and her answer to q1 is marked."""
    grade(tmp_path, result(loss=wrong(1, 4)), result("bob"))
    enter(tmp_path, "loss", 3, "Presque.")
    enter(tmp_path, "q1", 2, "Bien vu.")
    return tmp_path


def notebook(out):
    return notebook_path(out, COURSE, "ada").read_text(encoding="utf-8")


def test_an_unread_answer_is_pending_and_an_empty_one_is_zero(out):
    marks = marks_of(out, "bob")
    assert marks.points == {"loss": 4, "fit": 6, "q1": None, "q2": 0}
    assert (marks.pending, marks.written, marks.total) == (["q1"], None, None)
    assert (marks.status, marks.points_so_far) == ("ok", 10)


def test_an_empty_answer_is_pending_when_the_loader_is_unsure(tmp_path):
    grade(tmp_path, result(q2=WrittenAnswer("", unsure=True)))
    assert marks_of(tmp_path).pending == ["q1", "q2"]


def test_overrides_and_extra_credit_count(out):
    enter(out, "fit", extra=0.5)
    marks = marks_of(out)
    assert marks.points == MARKED | {"fit": 6.5}
    assert (marks.written, marks.total, marks.comments) == (2, 11.5, COMMENTS)
    assert marks.by_hand == ["loss", "fit", "q1"]


@pytest.mark.parametrize("record", [unreadable(), result(status="unreadable", q1="")])
def test_an_unreadable_submission_is_blank_until_marked_by_hand(tmp_path, record):
    grade(tmp_path, record)
    marks = marks_of(tmp_path)
    assert set(marks.points.values()) == {None}
    assert (marks.total, marks.points_so_far, marks.status) == (None, None, "unreadable")
    for item in marks.points:
        enter(tmp_path, item, 1)
    assert marks_of(tmp_path).total == 4


@pytest.mark.parametrize("status", ["ok", "grader_fault"])
def test_a_fault_in_one_exercise_leaves_it_and_the_total_blank(tmp_path, status):
    grade(tmp_path, result(fit=ExerciseResult(None, 6), q1="", status=status))
    marks = marks_of(tmp_path)
    assert marks.points == {"loss": 4, "fit": None, "q1": 0, "q2": 0}
    assert (marks.total, marks.points_so_far, marks.pending) == (None, None, [])


def test_only_a_changed_student_is_written_again(out):
    def stamps():
        files = [path for path in course_folder(out).rglob("*") if path.is_file()]
        return {path: (path.stat().st_ino, path.read_bytes()) for path in files}

    before = stamps()
    assert grade(out) == []
    assert stamps() == before
    grade(out, result("bob", loss=wrong(0, 4)))
    assert {path for path, stamp in stamps().items() if stamp != before[path]} == {
        course_folder(out) / "gradebook.db",
        notebook_path(out, COURSE, "bob"),
    }


def test_a_regrade_moves_automatic_marks_alone(out):
    assert grade(out, result(loss=wrong(1, 4), fit=wrong(2, 6), q1="Parce\r\nque. ")) == []
    marks = marks_of(out)
    assert (marks.points, marks.comments, marks.to_review) == (MARKED | {"fit": 2}, COMMENTS, [])


def test_text_that_json_cannot_store_is_not_taken_for_a_new_answer(tmp_path):
    record = result(q1="half a pair: \ud83d")
    save_result(tmp_path, record)
    sync(tmp_path, COURSE, {"ada": record})
    enter(tmp_path, "q1", 2)
    record.repairs.append("Anything.")
    assert grade(tmp_path, record) == []
    assert marks_of(tmp_path).points["q1"] == 2


@pytest.mark.parametrize("answer", ["Une autre raison.", ""])
def test_a_changed_answer_is_pending_with_the_old_work_in_view(out, answer):
    [note] = grade(out, result(loss=wrong(1, 4), q1=answer))
    assert note.startswith("ada: q1 was resubmitted")
    marks = marks_of(out)
    assert (marks.pending, marks.total, marks.comments) == (["q1"], None, COMMENTS)
    assert all(old in notebook(out) for old in ("2 / 2.5", "Bien vu.", "Parce que."))


def test_each_version_of_an_answer_keeps_its_own_mark(out):
    first, second = result(loss=wrong(1, 4)), result(loss=wrong(1, 4), q1="Mieux.")
    grade(out, second)
    enter(out, "q1", 2.5, "Parfait.")
    for record, expected in [(first, (2, "Bien vu.")), (second, (2.5, "Parfait."))]:
        [note] = grade(out, record)
        marks = marks_of(out)
        assert "restored" in note
        assert (marks.points["q1"], marks.comments["q1"]) == expected


def test_a_mark_given_from_the_file_is_pending_when_the_file_changes(tmp_path):
    unsure = WrittenAnswer("", unsure=True)
    grade(tmp_path, result(q1=unsure, fingerprints={"the submission": "a"}))
    enter(tmp_path, "q1", 1)
    grade(tmp_path, result(q1=unsure, fingerprints={"the submission": "a", "tests": "new"}))
    assert marks_of(tmp_path).pending == []
    grade(tmp_path, result(q1=unsure, fingerprints={"the submission": "b"}))
    assert marks_of(tmp_path).pending == ["q1"]


@pytest.mark.parametrize("loss", [wrong(1, 4, code="def loss(): return 2"), wrong(2, 4)])
def test_an_override_of_what_has_changed_is_kept_and_flagged_until_resolved(out, loss):
    [note] = grade(out, result(loss=loss))
    assert note.startswith("ada: loss") and "review" in note
    grade(out, result(loss=loss, repairs=["Anything."]))
    assert (marks_of(out).points, marks_of(out).to_review) == (MARKED, ["loss"])
    enter(out, "loss", 3)
    grade(out, result(loss=loss))
    assert marks_of(out).to_review == []


def test_a_comment_on_resubmitted_code_is_kept_and_mentioned(out):
    enter(out, "fit", comment="Simplifiez.")
    [note] = grade(out, result(loss=wrong(1, 4), fit=ExerciseResult(6, 6, code="shorter")))
    assert "fit was resubmitted" in note
    assert marks_of(out).comments["fit"] == "Simplifiez."


def test_a_later_unreadable_submission_loses_nothing(out):
    assert len(grade(out, unreadable())) == 2
    marks = marks_of(out)
    assert marks.points == {"loss": 3, "fit": None, "q1": 2, "q2": None}
    assert (marks.total, marks.comments) == (None, COMMENTS)
    grade(out, result(loss=wrong(1, 4)))
    assert marks_of(out).points == MARKED


def test_manual_marks_keep_their_share_of_a_new_maximum(out):
    course = course_with(loss=8, q1=5)
    notes = grade(out, result(course=course, loss=wrong(2, 8)), course=course)
    assert [note.split(":")[0] for note in notes] == [
        "loss went from 4 to 8 points",
        "q1 went from 2.5 to 5 points",
    ]
    assert marks_of(out, course=course).points == MARKED | {"loss": 6, "q1": 4}
    assert marks_of(out, "bob", course).points["loss"] == 8  # though he was not graded again


def test_any_run_of_settings_ends_with_the_marks_as_they_were_given(out):
    draw = random.Random(0)
    for _ in range(30):
        items = ["loss", "q1", "new"]
        grade(out, course=course_with(**{n: draw.choice([None, 0, 0.7, 3, 100]) for n in items}))
    marks = marks_of(out)
    assert (marks.points, marks.comments, marks.to_review) == (MARKED, COMMENTS, [])


def test_a_removed_exercise_stops_counting_and_an_added_one_is_blank(out):
    course = course_with(loss=None)
    assert "loss was removed" in grade(out, course=course)[0]
    assert marks_of(out, course=course).total == 8
    marks = marks_of(out, course=course_with(new=1))
    assert (marks.points, marks.total) == (MARKED | {"new": None}, None)


def test_a_student_whose_result_was_deleted_keeps_their_marks(out):
    (out / "results" / "ada.json").unlink()
    course = course_with(q1=5, new=1)
    assert list(read_marks(out, course)) == ["bob"]
    grade(out, result(loss=wrong(1, 4)), course=course)
    assert marks_of(out, course=course).points == MARKED | {"q1": 4, "new": None}


def test_deleted_notebooks_come_back(out):
    before = notebook(out)
    shutil.rmtree(course_folder(out) / "autograded")
    grade(out)
    assert notebook(out) == before


KILLED_SYNC = """
import os, pathlib, signal, sqlite3, sys
from tests.marks.synthetic import course_with, grade

left, connect = int(sys.argv[2]), sqlite3.connect

def count_down(statement):
    global left
    left -= statement.startswith(("COMMIT", "UPDATE", "DELETE FROM comment"))
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

def traced(*args, **options):
    db = connect(*args, **options)
    db.execute("PRAGMA cache_size = 1")  # so that half a transaction reaches the disk
    db.set_trace_callback(count_down)
    return db

sqlite3.connect = traced
grade(pathlib.Path(sys.argv[1]), course=course_with(loss=8))
"""


@pytest.mark.parametrize("step", range(1, 8))
def test_a_killed_run_is_finished_by_the_next(out, step):
    save_result(out, result(loss=wrong(1, 4), q1="Mieux."))
    command = [sys.executable, "-c", KILLED_SYNC, out, str(step)]
    assert subprocess.run(command, cwd=ROOT, timeout=120).returncode == -9
    course = course_with(loss=8)
    assert len(grade(out, course=course)) == 2
    marks = marks_of(out, course=course)
    assert (marks.points, marks.comments) == (MARKED | {"loss": 6, "q1": None}, COMMENTS)
    assert "Mieux." in notebook(out) and "2 / 2.5" in notebook(out)


def test_a_full_disk_leaves_no_stale_notebook(out, monkeypatch):
    def fill_up_after(path, content):
        path.write_text(content, encoding="utf-8")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(update, "write_file", fill_up_after)
        grade(out, result(loss=wrong(1, 4), q1="Mieux."))
    grade(out, result(loss=wrong(1, 4)))
    assert marks_of(out).points == MARKED
    assert "Parce que." in notebook(out)


def test_a_damaged_gradebook_is_refused_and_left_alone(out):
    path = course_folder(out) / "gradebook.db"
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(Refusal, match=r"gradebook\.db"):
        sync(out, COURSE, read_results(out))
    assert path.read_bytes() == b"not a database" * 100
