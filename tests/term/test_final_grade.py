"""Lateness and people's cases, from the LMS's files to each place that shows the grade."""

import re
import shutil
from dataclasses import replace

import pytest

from autograder.marks.cases import Cases
from autograder.model.errors import Refusal
from autograder.model.folders import remember_earlier_years
from autograder.model.results import WrittenAnswer
from autograder.model.store import read_results
from autograder.publish import publish
from autograder.publish.similar.search import search_class
from tests.lms.desk import COURSE, Desk
from tests.lms.fixtures import (
    Person,
    canvas_files,
    canvas_rows,
    moodle_files,
    moodle_rows,
    read_rows,
)
from tests.marks.synthetic import HOSTILE, enter, grade, read_csv, result

BY_DAY = replace(COURSE, late_per_day=0.1, late_grace_minutes=15, late_most=0.5)
ADA, BOB, CY = Person(1, "Ada Un"), Person(2, "Bob Deux"), Person(3, "Cy Trois", {})


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def adjust(desk, *rows):
    lines = ["student;extra_days;partner;points;reason;late_days", *rows]
    (desk.out / "adjustments.csv").write_text("\n".join(lines), encoding="cp1252")


def with_status(people, *statuses, **options):
    rows = moodle_rows(people, **options)
    for row, status in zip(rows[1:], statuses, strict=False):
        row[3] = status
    return rows


def page(desk, student):
    html = (desk.out / f"feedback/{student}.html").read_text("utf-8").partition("<body>")[2]
    return " ".join(re.sub("<.*?>", " ", html).split())


def row(desk, student):
    return read_csv(desk.out / "grades.csv")[student]


@pytest.mark.parametrize(
    ("status", "grade"),
    [
        ("Submitted for grading - ", "80.00"),
        ("Submitted for grading - 14 mins 59 secs late - Graded", "80.00"),
        ("Submitted for grading - 15 mins 1 sec late", "72.00"),
        ("Draft (not submitted) - 23 hours 59 mins late - ", "72.00"),
        ("Submitted for grading - 2 days 1 hour late - Extension granted until: 5 May", "56.00"),
        ("Submitted for grading - 1 year 2 days late", "40.00"),
        ("Remis pour évaluation - En retard de 45 s - ", "80.00"),
        ("Remis pour évaluation - En retard de 16 min 2 s - Noté", "72.00"),
        ("Remis pour évaluation - En retard de 1\xa0jour - ", "72.00"),
        ("Remis pour évaluation - En retard de 3 jours 5 heures - ", "48.00"),
        ("Remis pour évaluation - En retard", ""),
        ("Submitted for grading - 2 weeks 1 day late", ""),
        ("No submission - Assignment is overdue by: 2 days", ""),
        ("Pas de travail remis - Le devoir est en retard de 2 jours", ""),
        ("", ""),
    ],
)
def test_the_delay_is_read_from_moodles_status_or_asked_for(desk, status, grade):
    desk.grade(moodle_files([ADA]), 40)
    assert desk.export(with_status([ADA], status), BY_DAY) == [grade]
    assert row(desk, "moodle-1")["lms_grade"] == grade
    assert grade or desk.listed("how late") == ["Ada Un (1)"]


def test_every_output_shows_the_exported_grade_and_keeps_it_through_a_regrade(desk):
    desk.grade(moodle_files([ADA]), (37, 6.5))
    adjust(desk, "un, ada;1;;;certificat médical", "Ada Un;;;1,5;exposé")
    assert desk.export(with_status([ADA], "2 days 3 hours late", maximum=20), BY_DAY) == ["14.52"]
    publish(desk.out, BY_DAY)
    found = row(desk, "moodle-1")
    columns = ("earned", "late_days", "late_penalty", "adjustment", "total", "lms_grade")
    assert [found[column] for column in columns] == ["43.5", "2", "8.7", "1.5", "36.3", "14.52"]
    shown = page(desk, "moodle-1")
    for text in ("36,3 / 50", "2 jours de retard", "20 % −8,7", "(exposé) +1,5", "14,52 / 20"):
        assert text in shown
    assert "médical" not in shown
    assert "14.52 / 20" in (desk.out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("points", "penalty", "grade"), [(37.5, 0.15, "31.88"), (10.125, 0, "10.13")]
)
def test_half_a_cent_goes_to_the_student_on_the_page_too(desk, points, penalty, grade):
    desk.grade(moodle_files([ADA]), points)
    rows = moodle_rows([replace(ADA, late=True)], maximum=50)
    assert desk.export(rows, replace(COURSE, late_penalty=penalty)) == [grade]
    assert f"{grade.replace('.', ',')} / 50" in page(desk, "moodle-1")
    assert "carnet" not in page(desk, "moodle-1")


def test_canvas_gives_no_delay_so_staff_are_asked_and_can_answer(desk):
    people = [replace(ADA, late=True), BOB]
    desk.grade(canvas_files(people), 40, 40)
    assert desk.export(canvas_rows(people), BY_DAY)[2:] == ["", "80.00"]
    assert (row(desk, "canvas-1")["total"], row(desk, "canvas-1")["pending"]) == ("", "late_days")
    assert "dépend de la date" in page(desk, "canvas-1")
    adjust(desk, "login1;;;;;2")
    assert desk.export(canvas_rows(people), BY_DAY)[2:] == ["64.00", "80.00"]


def test_a_grade_is_never_negative_and_the_page_says_when_it_is_cut(desk):
    desk.grade(moodle_files([ADA, BOB]), 2, (40, 10))
    adjust(desk, "1;;;-5", "2;;;5")
    assert desk.export(moodle_rows([ADA, BOB])) == ["0.00", "100.00"]
    assert all(text in page(desk, "moodle-2") for text in ("55 / 50", "100 / 100", "maximum"))


@pytest.mark.parametrize("typed", ["Ada Un;;Cy Trois", "trois cy;;moodle-1"])
def test_a_partner_with_no_submission_gets_the_same_grade_and_page(desk, typed):
    people = [replace(ADA, late=True), BOB, CY]
    desk.grade(moodle_files(people), 40, 20)
    adjust(desk, typed, "Cy Trois;1" if typed.startswith("Ada") else "trois cy;1")
    assert len(publish(desk.out, BY_DAY).cases.on_trust) == 1
    assert desk.export(moodle_rows(people), BY_DAY) == ["72.00", "40.00", "72.00"]
    assert desk.pages()["Cy Trois_3_assignsubmission_file_feedback.html"] == "moodle-1"
    assert page(desk, "moodle-3") == page(desk, "moodle-1")
    assert row(desk, "moodle-3")["total"] == "36"
    assert len(list((desk.out / "feedback").iterdir())) == 3


def test_of_partners_who_both_hand_in_only_the_first_is_marked(desk):
    desk.grade(moodle_files([ADA, BOB]), (10, None), (40, 5))
    adjust(desk, "Bob Deux;;Ada Un;2", "Ada Un;;Bob Deux;2")
    assert list(Cases(desk.out, read_results(desk.out)).to_mark) == ["moodle-2"]
    assert desk.export(moodle_rows([ADA, BOB])) == ["94.00", "94.00"]
    assert desk.listed("partner's work") == ["Ada Un (1): Bob Deux"]


def test_a_partners_empty_file_never_counts_and_a_fuller_work_set_aside_is_named(desk):
    people = [ADA, BOB, Person(3, "Cy Trois"), Person(4, "Di Quatre")]
    desk.grade(moodle_files(people), 0, 40, 10, 30, written={"q1": WrittenAnswer("")})
    adjust(desk, "1;;2", "3;;4")
    assert desk.export(moodle_rows(people)) == ["80.00", "80.00", "20.00", "20.00"]
    assert desk.listed("Fuller work set aside") == ["Di Quatre, in favour of Cy Trois"]


def test_one_case_on_two_rows_counts_once_and_two_cases_add_up(desk):
    desk.grade(moodle_files([ADA, BOB]), 40, 40)
    adjust(desk, "Ada Un;;;2;Aide", "Un Ada;1;;2;Aide", "2;;;2;Aide", "2;;;2;Exposé")
    assert desk.export(moodle_rows([ADA, BOB])) == ["84.00", "88.00"]


def test_a_late_file_that_comes_after_an_export_is_late_and_keeps_the_real_name(desk):
    desk.grade(canvas_files([ADA]), 40)
    desk.export(canvas_rows([ADA]), BY_DAY)
    desk.grade(canvas_files([replace(ADA, late=True)]), 40)
    publish(desk.out, BY_DAY)
    shown = row(desk, "canvas-1")
    assert (shown["pending"], shown["lms_grade"]) == ("late_days", "")
    assert canvas_rows([ADA])[-1][0] in page(desk, "canvas-1")


def test_a_page_numbers_the_questions_as_the_students_handout_did(desk):
    desk.grade(moodle_files([ADA]), 40, numbering=["q0", "q1"])
    publish(desk.out, COURSE)
    assert "Question 2" in page(desk, "moodle-1") and "Question 1" not in page(desk, "moodle-1")


def test_one_work_handed_in_twice_is_proposed_marked_once_and_a_copy_until_declared(desk):
    people = [replace(ADA, late=True), BOB]
    text = f"{HOSTILE} " + " ".join(f"mot{number}" for number in range(20))
    desk.grade(moodle_files(people), 40, 40, written={"q1": WrittenAnswer(text)})
    search_class(desk.out, read_results(desk.out).values(), COURSE)
    enter(desk.out, "q1", 5, student="moodle-2", course=COURSE)
    assert desk.export(moodle_rows(people), BY_DAY) == ["72.00", "90.00"]
    assert desk.listed("Not taken as pairs") == ["Ada Un and Bob Deux"]
    assert read_rows(desk.out / "similar.csv")[1][:2] == ["moodle-1", "moodle-2"]
    assert "<script>window" not in (desk.out / "report.html").read_text("utf-8")
    assert "Bob" not in page(desk, "moodle-1")

    (desk.out / "proposed_pairs.csv").replace(desk.out / "adjustments.csv")
    assert desk.export(moodle_rows(people), BY_DAY) == ["90.00", "90.00"]  # Bob's came on time
    assert len(read_rows(desk.out / "similar.csv")) == 1
    assert len(read_rows(desk.out / "proposed_pairs.csv")) == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["Ada Unn;2"], "'Ada Unn' matches nobody"),
        (["Ada Un;;Personne"], "'Personne' matches nobody"),
        (["Bob Deux;1"], "'Bob Deux' could be moodle-2 or moodle-4"),
        (["1;;2;3", "2;;;4"], "different points"),
        (["1;;2;;;3", "2;;;;;0"], "different late_days"),
    ],
)
def test_a_row_that_cannot_be_applied_stops_the_export_by_name(desk, rows, cause):
    people = [ADA, BOB, replace(BOB, id=4)]
    desk.grade(moodle_files(people), 40, 30, 20)
    adjust(desk, *rows)
    with pytest.raises(Refusal, match=cause):
        desk.export(moodle_rows(people))
    assert not (desk.out / "export").exists()


def test_an_earlier_year_is_remembered_and_named_when_it_is_gone(desk, tmp_path):
    written = {"q1": WrittenAnswer(" ".join(f"mot{number}" for number in range(20)))}
    grade(tmp_path / "2026", result("old", COURSE, q1=written["q1"]), course=COURSE)
    desk.grade(moodle_files([ADA]), 40, written=written)
    remember_earlier_years(desk.out, [tmp_path / "2026"])
    remember_earlier_years(desk.out, [])
    assert search_class(desk.out, read_results(desk.out).values(), COURSE) == []
    shutil.rmtree(tmp_path / "2026")
    publish(desk.out, COURSE)
    assert read_rows(desk.out / "similar.csv")[1][:2] == ["moodle-1", "2026: old"]
    assert "2026 is no longer there" in search_class(desk.out, [], COURSE)[0]


def test_a_worksheet_for_one_section_keeps_the_delays_of_the_others(desk):
    people = [replace(ADA, late=True), BOB]
    desk.grade(moodle_files(people), 40, 40)
    desk.export(moodle_rows(people[:1]), BY_DAY)
    desk.export(moodle_rows(people[1:]), BY_DAY)
    assert [row(desk, f"moodle-{n}")["lms_grade"] for n in (1, 2)] == ["64.00", "80.00"]


def test_a_row_about_one_member_of_a_moodle_team_is_about_the_team(desk):
    people = [Person(1, "A", group="X", group_id=2), Person(2, "B", group="Y", group_id=1)]
    people.append(Person(3, "C", group="X", group_id=2))
    desk.grade(moodle_files(people, "team"), 10, 20)
    adjust(desk, "C;;;5", "A;;;5", "A;;;5")
    assert desk.export(moodle_rows(people)) == ["50.00", "20.00", "50.00"]
