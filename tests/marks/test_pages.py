"""grades.csv, and the feedback page and class report in a real browser."""

import codecs
import csv
import re
from dataclasses import replace
from itertools import accumulate

import pytest

from autograder.marks.questions import model_answer, prompt_html
from autograder.marks.rubric import course_rubrics
from autograder.model.course import course_names, load_course
from autograder.model.results import ExerciseResult, WrittenAnswer
from autograder.model.words import LANGUAGES
from autograder.publish import publish

from .synthetic import (
    COURSE,
    HOSTILE,
    ODD_IDS,
    PICTURE,
    enter,
    grade,
    read_csv,
    result,
    unreadable,
    wrong,
)

ADA = "Étudiante Synthétique"
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def out(tmp_path):
    carried = ExerciseResult(6, 6, carried=["loss"], code="x = 1  # " + "long" * 80)
    grade(
        tmp_path,
        result(name=ADA, loss=wrong(1, 4), fit=carried),
        result("bob", q1="No.", language="en", loss=wrong(0, 4), repairs=["Skipped a magic."]),
        result("cy", q1="", lms={"late": True}, attention=["Chose one of two notebooks."]),
        result("di", q1="Non.", fit=ExerciseResult(None, 6), q2=WrittenAnswer("", unsure=True)),
        unreadable("ed"),
    )
    enter(tmp_path, "loss", 2.5, "Presque.")
    enter(tmp_path, "q1", 2, "Bien vu.")
    publish(tmp_path, COURSE)
    return tmp_path


def visit(page, path):
    page.goto(path.as_uri())
    return page.inner_text("body")


def test_grades_csv(out):
    assert (out / "grades.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert (out / "grades.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "name,student,status,loss,fit,written,total,pending,q1,q2,"
        "earned,late_days,late_penalty,adjustment,partners,lms_grade,lms_maximum",
        "Étudiante Synthétique,ada,ok,2.5,6,2,10.5,,2,0,10.5,0,0,0,,,",
        "bob,bob,ok,0,6,,6,q1,,0,6,0,0,0,,,",
        "cy,cy,ok,4,6,0,10,,0,0,10,,0,0,,,",
        "di,di,ok,4,,,,q1 q2,,,,0,0,0,,,",
        "ed,ed,unreadable,,,,,q1 q2,,,,0,0,0,,,",
    ]
    assert list(read_csv(out / "grades.csv")) == ["ada", "bob", "cy", "di", "ed"]


def test_the_order_of_grading_changes_no_output(tmp_path):
    def outputs(out, students):
        for student in students:
            grade(out, result(student, loss=wrong(1, 4)))
        publish(out, COURSE)
        return [(out / name).read_bytes() for name in ("grades.csv", "report.html")]

    assert outputs(tmp_path / "a", ODD_IDS) == outputs(tmp_path / "b", ODD_IDS[::-1])


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula(tmp_path, delimiter):
    students = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "x;=1+1", 'x;"=1', "x\n=1"]
    grade(tmp_path, *(result(student, name=student) for student in students))
    publish(tmp_path, COURSE)
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert len(cells) > len(students)
    assert [cell for cell in cells if re.match(r"\s*[=+@-]", cell)] == []


def test_feedback_on_a_phone(page, out):
    page.set_viewport_size(PHONE)
    assert "10,5 / 15" in visit(page, out / "feedback/ada.html")
    page.click("#loss summary")
    loss = page.inner_text("section#loss")
    for text in ("2,5 / 4", "donnait 1 / 4", "Presque.", "Le signe est inversé.", "return f - y"):
        assert text in loss
    assert page.locator("#loss svg").is_visible()
    assert "réussi loss" in page.inner_text("section#fit")
    assert all(text in page.inner_text("#q1") for text in ("2 / 2,5", "Parce que.", "Bien vu."))
    page.click("#fit summary")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator("#fit pre").evaluate("pre => pre.scrollWidth <= pre.clientWidth")


def test_a_mark_lowered_by_hand_is_never_called_right(page, out):
    enter(out, "loss", 1, student="cy")
    publish(out, COURSE)
    visit(page, out / "feedback/cy.html")
    assert "Juste" in page.text_content("section#fit")
    assert "Juste" not in page.text_content("section#loss")
    assert "1 / 4" in page.inner_text("section#loss")


def test_feedback_is_in_the_submissions_language_unless_another_is_asked(page, out):
    shown = visit(page, out / "feedback/bob.html")
    assert "The sign is flipped." in shown and "Provisional" in shown
    publish(out, COURSE, "fr")
    assert "Note provisoire" in visit(page, out / "feedback/bob.html")
    assert page.get_attribute("html", "lang") == "fr"


def test_feedback_never_shows_a_blank_as_zero_or_as_right(page, out):
    for student in ("di", "ed"):
        assert "pas un zéro" in visit(page, out / f"feedback/{student}.html")
        assert page.inner_text("section#fit").split() == ["fit", "en", "attente"]


def test_feedback_mentions_a_late_penalty_only_if_there_is_one(out):
    for penalty in (0, 0.1):
        publish(out, replace(COURSE, late_penalty=penalty))
        shown = (out / "feedback/cy.html").read_text(encoding="utf-8")
        assert ("pénalité" in shown) == bool(penalty)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_student_reads_the_question_their_answer_and_the_items(page, tmp_path, language):
    course, rubric = load_course(), course_rubrics()["q1"]
    text = "**Car** $\\frac{a}{b}$\n\n![](attachment:mon%20dessin.png)"
    answer = WrittenAnswer(text, pictures={"mon dessin.png": PICTURE})
    grade(tmp_path, result(course=course, q1=answer, language=language), course=course)
    enter(tmp_path, "q1", ticks=list(rubric)[:2], course=course)
    publish(tmp_path, course)
    visit(page, tmp_path / "feedback/ada.html")
    assert "ridge" in page.inner_text("#q1 .prompt")
    assert page.locator("#q1 .answer :is(strong, mfrac, img)").count() == 3
    assert page.locator("#q1 img").evaluate("img => img.naturalWidth") == 1
    wordings = [getattr(item, language) for item in rubric.values()]
    for state, expected in {"earned": wordings[:2], "missed": wordings[2:]}.items():
        assert page.locator(f"#q1 .{state} > :nth-child(2)").all_inner_texts() == expected
    private = [model_answer("q1", language)[:60], *(item.note for item in rubric.values())]
    assert [text for text in private if text and text in page.content()] == []


@pytest.mark.parametrize("name", course_names())
def test_each_question_has_a_rubric_that_makes_full_marks_and_a_model_answer(name):
    for question in load_course(name).written:
        shares = [item.share for item in course_rubrics()[question].values()]
        assert 1 in [round(total, 6) for total in accumulate(shares)]
        assert all(model_answer(question, language) for language in LANGUAGES)


def test_each_question_has_its_prompt():
    course = load_course()
    assert all(prompt_html(course, q, lang) for q in course.written for lang in LANGUAGES)


def test_the_report(page, out):
    page.set_viewport_size(PHONE)
    visit(page, out / "report.html")
    assert page.locator("h2").first.inner_text() == "Needs a person"
    assert page.locator("#attention dt .name").all_inner_texts() == ["di", "ed", "cy"]
    attention = page.inner_text("#attention")
    for text in ("fit: no auto", "q2: look", "cut short", "two notebooks", "read for 3"):
        assert text in attention
    assert page.locator("#cases .name").all_inner_texts() == ["cy"]  # late
    assert "Median 10 / 15, from 6 to 10.5, for 3 students" in page.inner_text("#totals")
    assert page.locator("#success .stack").first.inner_text().split() == ["2", "1", "1"]
    page.click("#mistakes summary")
    assert "2 students · loss · The sign is flipped." in page.inner_text("#mistakes")
    assert page.locator("#mistakes .name").all_inner_texts() == [ADA, "bob"]
    assert "Skipped a magic." in page.inner_text("#repairs")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_reports_table_sorts_by_number(page, out):
    visit(page, out / "report.html")
    for expected in (["di", "ed", "bob", "cy", ADA], [ADA, "cy", "bob", "di", "ed"]):
        page.click("#students th:has-text('Total')")
        assert page.locator("#students .name").all_inner_texts() == expected


def test_odd_ids_link_to_their_pages_and_text_stays_text(page, tmp_path):
    words = {"file": HOSTILE, "q1": HOSTILE, "repairs": [HOSTILE], "attention": [HOSTILE]}
    loss = wrong(1, 4, code=HOSTILE, got=HOSTILE)
    grade(tmp_path, *(result(student, loss=loss, **words) for student in ODD_IDS))
    enter(tmp_path, "q1", 1, HOSTILE, student=ODD_IDS[0])
    publish(tmp_path, COURSE)
    visit(page, tmp_path / "report.html")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    links = page.locator("#students .name").evaluate_all("all => all.map(a => a.href)")
    for student, link in zip(sorted(ODD_IDS), links, strict=True):
        page.goto(link)
        assert page.locator("h1 + p").text_content() == student
        assert page.locator("img, script").count() == 0
    assert page.locator(".answer :is(a, [href], [onerror])").count() == 0
    assert "<script>window.hacked = 1</script>" in page.inner_text("#q1 .answer")


def test_a_class_with_no_total_still_has_a_report(tmp_path):
    grade(tmp_path, unreadable())
    publish(tmp_path, COURSE)
    assert "No student has a total" in (tmp_path / "report.html").read_text(encoding="utf-8")
