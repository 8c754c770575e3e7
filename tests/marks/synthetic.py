"""Synthetic results on a small course of their own, and a TA's entries in the gradebook."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import replace

from autograder.marks import read_marks, sync
from autograder.marks.gradebook import course_folder, submission_id
from autograder.model.course import Course, Exercise, Limits
from autograder.model.results import Diagnosis, ExerciseResult, Result, WrittenAnswer
from autograder.model.store import read_results, save_result

COURSE = Course(
    name="tp_synthetic",
    title={"fr": "TP synthétique", "en": "Synthetic lab"},
    seed=0,
    late_penalty=0.0,
    limits=Limits(1, 1, 1, 1, 1, 1),
    exercises={"loss": Exercise("loss", 4, 1), "fit": Exercise("fit", 6, 1)},
    written={"q1": 2.5, "q2": 2.5},
)
HOSTILE = (
    "</pre></textarea><script>window.hacked = 1</script>\n\n<img src=x onerror='window.hacked=1'>"
    "\r\r# [link](javascript:window.hacked=1) **bold** $\\href{x}{y}$ {{ 7 * 7 }} &amp;"
)
ODD_IDS = [
    "Étudiante Synthétique_12",
    "a,b",
    "a_b",
    'say "x"',
    "../up",
    "..",
    "=1+1",
    "x;=1+1",
    "c++ (1) [2]*",
    " padded ",
    "{braces} 100% #1",
    "line\nbreak",
    "<img src=x onerror=window.hacked=1>",
    "é" * 300,
]


def course_with(**points):
    """COURSE with other points. None removes an item."""
    maxima = {name: e.points for name, e in COURSE.exercises.items()} | COURSE.written | points
    kept = {name: value for name, value in maxima.items() if value is not None}
    return replace(
        COURSE,
        exercises={n: Exercise(n, p, 1) for n, p in kept.items() if not n.startswith("q")},
        written={n: p for n, p in kept.items() if n.startswith("q")},
    )


def wrong(points, maximum, code="def loss(y, f):\n    return f - y", got="[-1.0]"):
    diagnosis = Diagnosis(
        mistake="sign",
        what={"fr": "Le signe est inversé.", "en": "The sign is flipped."},
        hint={"fr": "Relisez la définition.", "en": "Read the definition again."},
        input="y=[1.0], f=[0.0]",
        expected="[1.0]",
        got=got,
        picture={"label": "y − f", "x": [-1, 0, 1], "expected": [-1, 0, 1], "got": [1, 0, -1]},
    )
    return ExerciseResult(points, maximum, "sign", "", diagnosis, code=code)


def result(student="ada", course=COURSE, **changes):
    """Right code, an answer to q1 and none to the other questions, but for `changes`."""
    exercises = {
        name: changes.pop(name, ExerciseResult(e.points, e.points, code=f"def {name}(): ..."))
        for name, e in course.exercises.items()
    }
    answers = {q: changes.pop(q, "Parce que." if q == "q1" else "") for q in course.written}
    written = {q: WrittenAnswer(a) if isinstance(a, str) else a for q, a in answers.items()}
    return Result(student, exercises=exercises, written=written, **changes)


def unreadable(student="ada"):
    return Result(student, status="unreadable", detail="The notebook is cut short.")


def grade(out, *results, course=COURSE):
    """What a grading run does with its results. Returns the notes for the TA."""
    for record in results:
        save_result(out, record)
    return sync(out, course, read_results(out))


def marks_of(out, student="ada", course=COURSE):
    return read_marks(out, course)[student]


def enter(out, item, points=None, comment=None, extra=None, student="ada"):
    """The rows that formgrader writes. test_formgrader.py goes through formgrader itself."""
    key = f"{submission_id(student)}-{item}"
    with closing(sqlite3.connect(course_folder(out) / "gradebook.db")) as db, db:
        changed = db.execute(
            """UPDATE grade SET manual_score = :points, extra_credit = :extra,
               needs_manual_grade = :points IS NULL AND auto_score IS NULL WHERE id = :key""",
            {"points": points, "extra": extra, "key": key},
        )
        assert changed.rowcount == 1
        if comment is not None:
            db.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", [comment, key])


def read_csv(path, key="student"):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}
