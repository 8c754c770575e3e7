"""A course's file: what it may say, and how a faulty line is refused."""

import json
import shutil
import subprocess
import sys

import pytest

from autograder.model.course import SOLUTION, Course, load_course
from autograder.model.errors import Refusal
from autograder.model.settings import read_settings

# Only the keys that the first release had.
FIRST_RELEASE = """\
name = "tp"
seed = 7
late_penalty = 0.0
[title]
fr = "TP"
en = "Lab"
[limits]
call_seconds = 10
memory_mb = 2048
scratch_mb = 16
archive_mb = 200
archive_files = 2000
code_kb = 1024
[exercises]
squared_loss = { points = 2 }
fit = { points = 16, method_of = "Model", call_seconds = 30 }
predict = { points = 3, method_of = "Model", also_runs = ["fit"] }
[written]
q1 = 2.5
"""


@pytest.fixture
def read(tmp_path):
    def edited(old="", new="", encoding="utf-8"):
        assert old in FIRST_RELEASE
        path = tmp_path / "mine.toml"
        path.write_text(FIRST_RELEASE.replace(old, new, 1), encoding=encoding)
        settings = read_settings(path, SOLUTION / "lesson" / "defaults.toml")
        return Course.from_settings({**settings, "id": "mine"})

    return edited


def test_a_file_of_the_first_release_gets_defaults(read):
    course = read(encoding="utf-8-sig")
    assert (course.max_points, course.late_per_day, course.late_most) == (23.5, 0, 1)
    assert (course.deadline, course.note, course.kit_url) == ({}, {}, "")
    assert course.prices == {"detail": 0.15, "slip": 0.35, "missed_point": 0.7}
    assert "sklearn" in course.libraries and "pandas" not in course.libraries
    assert [e.call_seconds for e in course.exercises.values()] == [10, 30, 10]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("penalty = 0.0", "penalty = 10", "late_penalty takes a share from 0 to 1"),
        ("penalty = 0.0", 'penalty = "0.1"', 'unquoted, not "0.1"'),
        ("penalty = 0.0", "penalty = 0,1", "line 3"),
        ("points = 2 ", "points = 2, bonus = True ", "bonus = True }'"),
        ("late_penalty", "late_penality", "late_penality is not a setting: use late_penalty"),
        ("points = 2 ", 'points = "2" ', "exercises.squared_loss.points takes a number"),
        ("points = 2 ", "points = -2 ", "exercises.squared_loss.points takes a number, 0 or more"),
        ("points = 2 ", "points = nan ", "exercises.squared_loss.points takes a number"),
        ("points = 2 ", 'points = 2, bonus = "yes" ', "squared_loss.bonus takes true or false"),
        ("points = 2 ", "points = 2, fullmarks = true ", "use full_marks"),
        ("points = 2 ", "points = 2, prices = { sign = 35 } ", "prices.sign takes a share"),
        ("{ points = 2 }", "2", "squared_loss takes a table, such as { points = 2 }"),
        ("seed = 7\n", "", "seed is missing"),
        ("call_seconds = 30", "call_seconds = 0", "exercises.fit.call_seconds takes a number"),
        ("fit = {", "# fit = {", "exercises.predict needs fit"),
        ("q1 = 2.5", "q1 = 2.5\nlate_per_day = 0.1", "late_per_day is under [written]: move it"),
        ("q1 = 2.5", "first = 2.5", "written.first is not a question"),
        ("", 'kit_url = "moodle"\n', "kit_url takes an https:// address"),
        ("", 'note = { de = "Hallo" }\n', "note takes a text"),
        ("", "prices = { slip = 2 }\n", "prices.slip takes a share"),
    ],
)
def test_a_faulty_line_is_named_with_what_it_takes(read, old, new, message):
    with pytest.raises(Refusal, match=r"mine\.toml") as refusal:
        read(old, new)
    assert message in str(refusal.value)


def test_a_file_in_another_encoding_is_told_so(read):
    with pytest.raises(Refusal, match="save it again as UTF-8"):
        read('"TP"', '"Été"', encoding="cp1252")


def test_deadline_and_note_come_in_both_languages(read):
    course = read("", 'deadline = 2027-03-05 18:00:00\nnote = { fr = "Salle 4" }\n')
    assert course.deadline == {"fr": "05/03/2027 à 18\xa0h\xa000", "en": "5 March 2027 at 18:00"}
    assert course.note == {"fr": "Salle 4", "en": "Salle 4"}
    assert Course.from_settings(json.loads(json.dumps(course.to_settings()))) == course


def test_a_bonus_is_beyond_the_total(read):
    assert read("points = 2 ", "points = 2, bonus = true ").max_points == 21.5


def test_one_price_may_be_set_alone(read):
    prices = read("", "prices = { slip = 0.5 }\n").prices
    assert prices == {"detail": 0.15, "slip": 0.5, "missed_point": 0.7}


def test_a_question_leaves_with_an_exercise_that_it_needs(read):
    course = read("squared_loss = { points = 2 }\n", "")
    assert (course.written, course.max_points) == ({}, 19)


def test_the_environment_names_the_course(monkeypatch):
    assert load_course().id == "course"
    monkeypatch.setenv("TP_COURSE", "../nowhere")
    with pytest.raises(Refusal, match="COURSE takes one of: course"):
        load_course()


def test_the_command_starts_without_pydantic():
    code = "import sys, autograder.cli; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "huber_loss =",
            "huber_los =",
            "exercises.huber_los is not in the lesson. Is it huber_loss",
        ),
        ("q4 =", "q9 =", "written.q9 is not in the lesson"),
    ],
)
def test_a_name_that_the_lesson_lacks_is_refused(tmp_path, monkeypatch, old, new, message):
    copy = shutil.copytree(SOLUTION, tmp_path / "solution")
    (copy / "typo.toml").write_text((copy / "course.toml").read_text().replace(old, new, 1))
    monkeypatch.setattr("autograder.model.course.SOLUTION", copy)
    with pytest.raises(Refusal, match=message):
        load_course("typo")
