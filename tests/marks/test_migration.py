"""A format 1 folder opens whole. format_1/ is frozen: the SQL here does what formgrader did."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.marks.store import Store
from autograder.model.errors import Refusal
from autograder.model.results import SUBMISSION, WrittenAnswer
from autograder.model.store import read_results
from autograder.publish import publish

from .synthetic import COURSE, PICTURE, course_with, grade, marks_of

FROZEN = Path(__file__).with_name("format_1")
ADA, BOB = "fdee430d40bd57deeac186cd9790033d", "81b637d8fcd2c6da6359e6963113a117"


def format_1_folder(out, script=""):
    shutil.copytree(FROZEN / "results", out / "results")
    (out / "nbgrader").mkdir()
    (out / "grades.csv").touch()
    with closing(sqlite3.connect(out / "nbgrader/gradebook.db")) as db:
        db.executescript((FROZEN / "gradebook.sql").read_text(encoding="utf-8") + script)
    return out


def regrade_ada(out, q1, **changes):
    ada = read_results(out)["ada"]
    return grade(out, replace(ada, written=ada.written | {"q1": q1}, **changes))


def test_every_mark_comes_over_and_the_old_database_is_kept(tmp_path):
    gradebook = format_1_folder(tmp_path) / "nbgrader/gradebook.db"
    before = gradebook.read_bytes()
    [note] = grade(tmp_path)
    assert "now in" in note and grade(tmp_path) == []
    marks = marks_of(tmp_path)
    assert marks.points == {"loss": 3, "fit": 6.5, "q1": None, "q2": 0}
    assert (marks.comments, marks.to_review) == ({"loss": "Presque."}, ["loss"])
    assert set(marks_of(tmp_path, "bob").points.values()) == {None}
    assert gradebook.read_bytes() == before

    [note] = regrade_ada(tmp_path, WrittenAnswer("Parce que."))
    marks = marks_of(tmp_path)
    assert ("restored" in note, marks.points["q1"], marks.comments["q1"]) == (True, 2, "Bien vu.")


def test_what_was_typed_after_the_last_run_comes_over(tmp_path):
    format_1_folder(
        tmp_path,
        f"""UPDATE grade SET manual_score = 1.5, needs_manual_grade = 0 WHERE id = '{ADA}-q1';
        UPDATE comment SET manual_comment = 'Encore mieux.' WHERE id = '{ADA}-q1';
        UPDATE grade SET needs_manual_grade = 0 WHERE id = '{ADA}-loss';
        UPDATE grade SET extra_credit = NULL WHERE id = '{ADA}-fit';
        UPDATE grade SET manual_score = 0, needs_manual_grade = 0 WHERE notebook_id = '{BOB}';
        UPDATE submitted_notebook SET flagged = 1 WHERE id = '{BOB}';""",
    )
    grade(tmp_path)
    ada, bob = marks_of(tmp_path), marks_of(tmp_path, "bob")
    assert ada.points == {"loss": 3, "fit": 6, "q1": 1.5, "q2": 0}
    assert (ada.comments["q1"], ada.to_review, ada.flagged) == ("Encore mieux.", [], False)
    assert (bob.total, bob.flagged) == (0, True)


def test_the_marks_of_a_removed_exercise_and_of_a_deleted_result_come_over(tmp_path):
    format_1_folder(tmp_path, "DELETE FROM base_cell WHERE name = 'loss';")
    (tmp_path / "results/ada.json").rename(tmp_path / "ada.json")
    grade(tmp_path, course=course_with(loss=None))
    (tmp_path / "ada.json").rename(tmp_path / "results/ada.json")
    assert marks_of(tmp_path, course=course_with(loss=8)).points["loss"] == 6


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ('"R\\ufffdussi.", "file_digest": ""', WrittenAnswer("Réussi.")),
        ('"![](a)", "file_digest": "same"', WrittenAnswer("![](a)", pictures={"a": PICTURE})),
        ('"", "file_digest": ""', WrittenAnswer("", unsure=True)),
    ],
)
def test_a_mark_stays_when_the_same_file_is_only_read_better(tmp_path, then, now):
    old = '"Parce que.", "file_digest": ""'
    script = f"UPDATE autograder_student SET history = replace(history, '{old}', '{then}');"
    ada = read_results(format_1_folder(tmp_path, script))["ada"]
    grade(tmp_path, replace(ada, fingerprints={SUBMISSION: "same"}))
    regrade_ada(tmp_path, now, fingerprints={SUBMISSION: "same"})
    assert marks_of(tmp_path).points["q1"] == 2
    regrade_ada(
        tmp_path,
        WrittenAnswer("Autre." * (not now.unsure), True),
        fingerprints={SUBMISSION: "other"},
    )
    assert marks_of(tmp_path).points["q1"] is None


def test_a_missing_gradebook_is_refused(tmp_path):
    (format_1_folder(tmp_path) / "nbgrader/gradebook.db").unlink()
    with pytest.raises(Refusal, match=r"gradebook\.db is missing.*Restore"):
        grade(tmp_path)
    assert not (tmp_path / "marks.db").exists()


def test_the_old_database_never_stands_in_for_a_lost_store(tmp_path):
    grade(format_1_folder(tmp_path))
    publish(tmp_path, COURSE)
    Store.read(tmp_path).path.unlink()
    with pytest.raises(Refusal, match=r"marks\.db is missing"):
        grade(tmp_path)
