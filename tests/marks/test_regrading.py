"""What is pending, what is blank, and that no manual work is ever lost."""

import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from autograder.marks import read_marks, sync
from autograder.marks.store import Store
from autograder.model.course import ROOT, Exercise
from autograder.model.errors import Refusal
from autograder.model.results import ExerciseResult, WrittenAnswer
from autograder.model.store import read_results, save_result
from autograder.publish import publish

from .synthetic import COURSE, course_with, enter, grade, marks_of, result, unreadable, wrong

MARKED = {"loss": 3, "fit": 6, "q1": 2, "q2": 0}
COMMENTS = {"loss": "Presque.", "q1": "Bien vu."}


@pytest.fixture
def out(tmp_path):
    """Ada's `loss` is overridden, and her answer to q1 is marked."""
    grade(tmp_path, result(loss=wrong(1, 4)), result("bob", q1="Autrement."))
    enter(tmp_path, "loss", 3, "Presque.")
    enter(tmp_path, "q1", 2, "Bien vu.")
    return tmp_path


def set_aside(out, item, course=COURSE):
    """Each decision that no longer counts, with the text that it was made on."""
    texts = {version.id: version.text for version in Store.read(out).versions["ada", item]}
    decisions = marks_of(out, course=course).answers[item].set_aside
    return [(texts[decision.version], decision.value) for decision in decisions]


OLD_WORK = [("Parce que.", {"ticks": [], "share": 0.8}), ("Parce que.", "Bien vu.")]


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


def test_reading_the_marks_writes_nothing(out):
    save_result(out, result(q1="Not yet in the store."))
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert marks_of(out).pending == ["q1"]
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_an_identical_answer_has_the_same_mark_even_if_it_comes_later(out):
    grade(out, result("cy", q1="Parce  que."), result("di", q1="Parce que."))
    enter(out, "q1", 1, student="bob")
    assert (marks_of(out, "cy").points["q1"], marks_of(out, "cy").comments) == (2, {})
    grade(out, result(loss=wrong(1, 4), q1="Mieux."))
    enter(out, "q1", 2, student="di")
    assert marks_of(out, "cy").points["q1"] == 2


def test_a_new_picture_under_the_same_name_is_a_new_answer(tmp_path):
    def photo(content):
        return WrittenAnswer("![](attachment:a.png)", pictures={"a.png": f"data:,{content}"})

    grade(tmp_path, result(q1=photo(1)), result("bob", q1=photo(2)))
    enter(tmp_path, "q1", 2)
    assert marks_of(tmp_path, "bob").pending == ["q1"]
    grade(tmp_path, result(q1=photo(3)))
    assert marks_of(tmp_path).pending == ["q1"]


def test_a_held_exercise_is_blank_until_accepted_and_again_when_its_code_changes(tmp_path):
    held = ExerciseResult(None, 6, code="a", held="It reads the grader.", held_points=4.5)
    grade(tmp_path, result(fit=held, q1=""))
    assert marks_of(tmp_path).total is None
    enter(tmp_path, "fit", seen=True)
    assert (marks_of(tmp_path).total, marks_of(tmp_path).by_hand) == (8.5, [])
    grade(tmp_path, result(fit=replace(held, code="b"), q1=""))
    assert marks_of(tmp_path).total is None


def test_an_offered_attempt_holds_up_nothing(tmp_path):
    grade(tmp_path, result(loss=replace(wrong(0.5, 4), offered="It returns NaN."), q1=""))
    assert (marks_of(tmp_path).total, marks_of(tmp_path).answers["loss"].is_offered) == (6.5, True)


def test_an_exercise_with_full_marks_for_all_needs_no_regrade(out):
    free = {"loss": Exercise("loss", 4, 1, full_marks=True)}
    marks = marks_of(out, course=replace(COURSE, exercises=COURSE.exercises | free))
    assert (marks.points["loss"], marks.to_review) == (4, [])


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
    assert (marks.pending, marks.total, marks.comments) == (["q1"], None, {"loss": "Presque."})
    assert set_aside(out, "q1") == OLD_WORK
    enter(out, "q1", 2.5)
    assert "q1" not in marks_of(out).comments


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
    enter(out, "loss", comment="Neither a comment nor a flag is a review.", flag=True)
    grade(out, unreadable())
    grade(out, result(loss=loss))
    assert (marks_of(out).points, marks_of(out).to_review) == (MARKED, ["loss"])
    enter(out, "loss", 3)
    grade(out, result(loss=loss))
    assert marks_of(out).to_review == []


def test_a_comment_on_resubmitted_code_is_set_aside_and_mentioned(out):
    enter(out, "fit", comment="Simplifiez.")
    [note] = grade(out, result(loss=wrong(1, 4), fit=ExerciseResult(6, 6, code="shorter")))
    assert "fit was resubmitted" in note
    assert "fit" not in marks_of(out).comments
    assert set_aside(out, "fit") == [("def fit(): ...", "Simplifiez.")]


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


KILLED_SYNC = """
import os, pathlib, signal, sqlite3, sys
from tests.marks.synthetic import course_with, grade

left, connect = int(sys.argv[2]), sqlite3.connect

def count_down(statement):
    global left
    left -= statement.startswith(("COMMIT", "REPLACE"))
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


@pytest.mark.parametrize("step", [2, 3, 5])
def test_a_killed_run_is_finished_by_the_next(out, step):
    save_result(out, result(loss=wrong(1, 4), q1="Mieux."))
    command = [sys.executable, "-c", KILLED_SYNC, out, str(step)]
    assert subprocess.run(command, cwd=ROOT, timeout=120).returncode == -9
    course = course_with(loss=8)
    assert len(grade(out, course=course)) == 2
    marks = marks_of(out, course=course)
    assert marks.points == MARKED | {"loss": 6, "q1": None}
    assert set_aside(out, "q1", course) == OLD_WORK


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "is missing"), (b"", "or empty"), (b"not a database" * 100, "is damaged")],
)
def test_a_lost_store_is_refused_and_not_made_again(out, content, words):
    publish(out, COURSE)
    path = out / "marks.db"
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(Refusal, match=rf"marks\.db.*{words}.*estore it"):
        grade(out)
    assert (path.read_bytes() if path.exists() else None) == content


def test_a_run_cut_short_before_it_had_a_store_goes_on(tmp_path):
    save_result(tmp_path, result())
    assert grade(tmp_path, result("bob")) == []
    assert list(read_marks(tmp_path, COURSE)) == ["ada", "bob"]


def test_a_store_from_a_later_version_is_refused(out):
    with closing(sqlite3.connect(out / "marks.db")) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(Refusal, match="later version"):
        sync(out, COURSE, read_results(out))
