"""The course folder is written without nbgrader, so nbgrader must be shown to read it the same."""

import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.nbgraderformat import MetadataValidator

from autograder.marks import read_marks
from autograder.marks.gradebook import course_folder, nbgrader_id, notebook_path
from autograder.model.course import ROOT
from autograder.model.errors import Refusal
from autograder.publish import publish

from .synthetic import (
    COURSE,
    ODD_IDS,
    course_with,
    enter,
    grade,
    read_csv,
    result,
    unreadable,
    wrong,
)


def connect(folder):
    return closing(sqlite3.connect(folder / "gradebook.db"))


def test_the_schema_is_nbgraders_own(tmp_path, monkeypatch):
    def schema(folder):
        with connect(folder) as db:
            tables = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
            found = {name: sql.split() for name, sql in tables if "autograder" not in name}
            return found, db.execute("SELECT * FROM alembic_version").fetchall()

    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=":")  # it runs alembic
    Gradebook(f"sqlite:///{tmp_path}/gradebook.db").close()
    grade(tmp_path, result())
    assert schema(course_folder(tmp_path)) == schema(tmp_path)


def test_nbgraders_api_reads_and_writes_the_same_marks(tmp_path):
    grade(tmp_path, result(loss=wrong(1, 4)), unreadable("bob"))
    with Gradebook(f"sqlite:///{course_folder(tmp_path)}/gradebook.db") as book:
        where = (COURSE.name, COURSE.name, "ada")
        book.find_grade("loss", *where).manual_score = 3
        book.find_comment("loss", *where).manual_comment = "Presque."
        book.db.commit()
        everyone = read_marks(tmp_path, COURSE)
        assert everyone["ada"].points["loss"] == 3
        assert everyone["ada"].comments == {"loss": "Presque."}
        for student, marks in everyone.items():
            notebook = book.find_submission_notebook(COURSE.name, COURSE.name, student)
            scores = {g.name: None if g.needs_manual_grade else g.score for g in notebook.grades}
            assert scores == marks.points
            assert (notebook.max_code_score, notebook.max_written_score) == (10, 5)
            shown = nbformat.read(notebook_path(tmp_path, COURSE, student), as_version=4)
            nbformat.validate(shown)
            MetadataValidator().validate_nb(shown)


def test_nbgrader_export_agrees_with_grades_csv(tmp_path):
    out = tmp_path / "sortie été? 100%"
    students = ["ada", *ODD_IDS]
    grade(out, *(result(s, name=s, loss=wrong(n / 4, 4)) for n, s in enumerate(students)))
    enter(out, "q1", 2, extra=0.25)
    enter(out, "fit", 5)
    course = course_with(fit=None, q1=5)
    everyone = publish(out, course)
    command = [sys.executable, "-m", "nbgrader", "export", "--to", tmp_path / "nbgrader.csv"]
    subprocess.run(command, cwd=course_folder(out), check=True, timeout=120)

    theirs = read_csv(tmp_path / "nbgrader.csv", "student_id")
    ours = dict(zip(everyone, read_csv(out / "grades.csv").values(), strict=True))
    assert len(theirs) == len(students)
    assert ours["ada"]["total"] == "4.25"
    assert nbgrader_id(ODD_IDS[0]) == ODD_IDS[0]
    for student in students:
        row = theirs[nbgrader_id(student)]
        assert float(row["score"]) == float(ours[student]["total"])
        assert float(row["max_score"]) == course.max_points
    assert sorted(path.name for path in tmp_path.iterdir()) == ["nbgrader.csv", out.name]


def test_grading_and_publishing_do_not_import_nbgrader():
    check = "import sys, autograder.pages; assert 'nbgrader' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT, timeout=120).returncode == 0


def test_a_stored_folder_of_format_1_opens_whole(tmp_path):
    stored = Path(__file__).with_name("format_1")
    shutil.copytree(stored / "results", tmp_path / "results")
    course_folder(tmp_path).mkdir()
    with connect(course_folder(tmp_path)) as db:
        db.executescript((stored / "gradebook.sql").read_text(encoding="utf-8"))
    everyone = publish(tmp_path, COURSE)
    ada = everyone["ada"]
    assert ada.points == {"loss": 3, "fit": 6.5, "q1": None, "q2": 0}
    assert (ada.comments, ada.to_review) == ({"loss": "Presque.", "q1": "Bien vu."}, ["loss"])
    assert everyone["bob"].status == "unreadable"
    assert "Le signe est inversé." in (tmp_path / "feedback/ada.html").read_text(encoding="utf-8")
    grade(tmp_path, result(q1="Parce que."))
    assert read_marks(tmp_path, COURSE)["ada"].points["q1"] == 2


def test_a_gradebook_of_a_later_format_is_refused(tmp_path):
    grade(tmp_path, result())
    with connect(course_folder(tmp_path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(Refusal, match="later version"):
        read_marks(tmp_path, COURSE)
