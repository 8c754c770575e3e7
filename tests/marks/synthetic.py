"""Synthetic results on a small course of their own, and a TA's decisions on them."""

import csv
import secrets
from dataclasses import replace

from autograder.marks import read_marks, sync
from autograder.marks.decisions import Decision, Standing
from autograder.marks.store import Store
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
PICTURE = (  # one pixel
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGA"
    "WjR9awAAAABJRU5ErkJggg=="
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


def decision(student, item, field, value, version="", who="ta", replaces=(), auto=None):
    place = {"student": student, "item": item, "field": field, "version": version, "auto": auto}
    signature = {"id": secrets.token_hex(8), "who": who, "when": "2027-01-01T00:00:00Z"}
    return Decision(**place, **signature, replaces=replaces, value=value)


def enter(out, item, points=None, comment=None, extra=None, student="ada", course=COURSE, **more):
    """The decisions that the page makes. `more` may give `ticks`, `who`, `flag` and `seen`."""
    store, answer = Store.read(out), marks_of(out, student, course).answers[item].answer
    who, ticks = more.pop("who", "ta"), more.pop("ticks", None)
    mark = {"ticks": ticks or [], "share": None if points is None else points / answer.out_of}
    values = {"mark": mark if ticks or points is not None else None, "comment": comment}
    for field, value in (values | {"extra": extra} | more).items():
        if value is not None:
            version = answer.notice if field == "seen" else answer.version
            follows = not answer.is_written and field != "comment"
            before = Standing(store.decisions).on(
                student, item, field, None if follows else version
            )
            replaces = [earlier.id for earlier in before]
            store.save([decision(student, item, field, value, version, who, replaces, answer.auto)])


def read_csv(path, key="student"):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}
