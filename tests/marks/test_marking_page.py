"""`make mark`, in a real browser."""

import json
import random
import signal
import urllib.request
from dataclasses import replace
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from autograder.marks import read_marks
from autograder.marks.rubric import course_rubrics
from autograder.marks.store import Store
from autograder.model.course import load_course
from autograder.model.results import ExerciseResult, WrittenAnswer
from tests.synthetic import write_class

from .marking import marking, open_answer, press, saved, type_in
from .synthetic import HOSTILE, ODD_IDS, PICTURE, decision, enter, grade, read_csv, result, wrong
from .test_migration import format_1_folder

COURSE = load_course()
ITEMS = list(course_rubrics()["q1"])


def graded(out, *results):
    grade(out, *results, course=COURSE)
    return out


def student(name, **changes):
    return result(name, COURSE, **{"q1": f"Answer {len(name)}{name[0].upper()}."} | changes)


def column(out, name="q1"):
    return [row[name] for row in read_csv(out / "grades.csv").values()]


@pytest.fixture
def out(tmp_path):
    """Ada and Di wrote the same answer."""
    ada = student("ada", q1="La même.")
    ada.name = "Adèle Synthétique"
    return graded(tmp_path, ada, student("bob"), student("cy"), student("di", q1="La  même."))


def test_marking_by_keys(page, out):
    with marking(out) as server:
        page.goto(server.address)
        loads = []
        page.on("load", loads.append)
        for part in ("#prompt", "#answer", "#rubric", "#comment"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.98)
        assert "Adèle" not in page.inner_text("body")
        assert "2 identical answers" in page.inner_text("#about")
        press(page, "f 2")
        type_in(page, comment="Et les droites ?")
        press(page, "Enter")
        for code, key in [("Digit1", "&"), ("Digit3", '"'), ("Numpad4", "4")]:  # AZERTY
            page.dispatch_event("body", "keydown", {"code": code, "key": key})
        page.click("#comments button")
        press(page, "Enter 0 u 5 g Enter")
        expect(page.locator("[aria-current=true]")).to_contain_text("Q1 4/4")
        saved(page)
        assert (column(out), loads) == (["2", "1.5", "0.5", "2"], [])
        assert "cy</a>" in (out / "report.html").read_text(encoding="utf-8")

        page.fill("#search", "adele")
        press(page, "Enter")
        assert page.inner_text("#who") == "Adèle Synthétique"
        page.check("#alone")
        press(page, "2")
        saved(page)
    assert column(out) == ["2.5", "1.5", "0.5", "2"]
    everyone = read_marks(out, COURSE).values()
    assert [marks.comments.get("q1", "") for marks in everyone] == [
        *["Et les droites ?"] * 2,
        "",
        "Et les droites ?",
    ]
    assert [marks.flagged for marks in everyone] == [False, False, True, False]


def test_looking_and_bad_input_write_nothing(page, out):
    with marking(out) as server:
        page.goto(server.address)
        press(page, "Enter ArrowRight ArrowLeft m Tab Tab Tab Escape c Escape Control+Period")
        for text in ["1/2", "1;5", "2.6", "-1", "1e0", "1,5,", "0x1", "NaN"]:
            type_in(page, mark=text)
            expect(page.locator("#refused")).to_contain_text(f"“{text}” is not saved")
            place = page.url
            page.click("#next")
            assert page.url == place
            press(page, "Escape")
            expect(page.locator("#mark")).to_have_value("")
        saved(page)
        assert Store.read(out).decisions == []

        type_in(page, mark=" 1,25", extra=".5")
        page.click("#mark")
        page.mouse.wheel(0, 300)
        page.click("#next")
        saved(page)
    assert column(out) == ["", "1.75", "", ""]
    assert [d.field for d in Store.read(out).decisions] == ["mark", "extra"]


def test_marks_follow_an_item_that_is_repriced_or_added(page, out):
    with marking(out) as server:
        page.goto(server.address)
        press(page, "1 2 Enter 1")
        page.locator(".edit").first.click()
        page.keyboard.type("1\n")
        page.click("#add")
        page.keyboard.type("Hors sujet")
        page.fill("[name=points]", "-0,25")
        press(page, "Enter")
        press(page, str(len(ITEMS) + 1))
        saved(page)
        assert column(out) == ["1.5", "0.75", "", "1.5"]
        press(page, "u u u")
        saved(page)
        assert column(out) == ["1", "0.5", "", "1"]


def test_two_tabs_back_and_a_reload_in_mid_comment(page, out):
    with marking(out) as server:
        stale = page.context.new_page()
        stale.route("**/exchange", lambda route: route.abort())
        stale.add_init_script(
            "Object.defineProperty(window, 'localStorage', {})"
        )  # another browser
        stale.goto(server.address)
        page.goto(server.address)
        press(page, "f Enter 1 Enter")
        page.go_back()
        expect(page.locator("#score")).to_have_text("0.5 / 2.5")
        press(page, "c")
        page.keyboard.type("Il manque la")
        page.reload()
        expect(page.locator("#comment")).to_have_value("Il manque la")
        page.goto((out / "report.html").as_uri())
        page.go_back()
        press(page, "Enter")
        saved(page)
        assert column(out) == ["2.5", "0.5", "", "2.5"]

        press(stale, "2 Enter Enter")  # marks Ada, and passes Bob by
        stale.unroute("**/exchange")
        saved(stale)
        assert column(out) == ["", "0.5", "", ""]
        page.click("[data-queue=person]")
        assert "differ" in page.inner_text("#notices")
        page.locator("#notices button", has_text="2.5 / 2.5").click()
        press(page, "u")
        expect(page.locator("#notices button")).to_have_count(2)
        page.locator("#notices button", has_text="2.5 / 2.5").click()
        saved(page)
    assert column(out) == ["2.5", "0.5", "", "2.5"]
    assert read_marks(out, COURSE)["bob"].comments == {"q1": "Il manque la"}


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_stopped_server_loses_nothing(page, out, ending):
    with marking(out) as server:
        page.goto(server.address)
        press(page, "f")
        saved(page)
        server.send_signal(ending)
        assert server.wait(60) == (0 if ending == signal.SIGTERM else -ending)
    assert column(out) == ["2.5", "", "", "2.5"]
    press(page, "Enter 1 Enter 1 2")
    expect(page.locator("#saved")).to_have_text("3 not saved")
    expect(page.locator("#alarm")).to_be_visible()
    tab = page.context.new_page()
    page.close()
    graded(out, student("cy", q1="Resubmitted meanwhile."))
    with marking(out) as again:
        assert again.address == server.address
        tab.goto(again.address)
        saved(tab)
        assert "changed since these were given" in tab.inner_text("#notices")
    assert column(out) == ["2.5", "0.5", "", "2.5"]


def test_code_and_warnings_from_the_reports_links(page, tmp_path):
    def attempt(code, why):
        return replace(wrong(0, 5, code=code), offered=why)

    held = ExerciseResult(None, 16, code="import sys", held="It reads the grader.", held_points=12)
    out = graded(
        tmp_path,
        student("a", q1="", huber_loss=attempt("one", "NaN"), attention=["Two notebooks."]),
        student("b", q1="", huber_loss=attempt("two", "Wrong shape"), fit=held),
        student("c", q1="", huber_loss=attempt("three", "NaN")),
    )
    with marking(out):
        page.goto((out / "report.html").as_uri())
        page.locator("#attention dd a", has_text="fit").click()
        expect(page.locator("#notices")).to_contain_text("It reads the grader.")
        assert column(out, "total")[1] == ""
        press(page, "a")
        page.click("[data-queue=code]")
        for code, keys in [("one", "5 Enter"), ("three", "a Enter"), ("two", "a Enter")]:
            assert page.inner_text("#answer") == code
            assert "automatic: 0" in page.inner_text("#by")
            press(page, keys)
        assert "Two notebooks." in page.inner_text("#notices")
        press(page, "a Enter")
        assert page.inner_text("#message") == "Everything is marked."
        saved(page)
    assert column(out, "total") == ["87.5", "81", "85"]
    page.goto((out / "report.html").as_uri())
    assert "Nobody." in page.inner_text("#attention")


def test_a_format_1_folder_opens_by_itself(page, tmp_path):
    with marking(format_1_folder(tmp_path)) as server:
        open_answer(page, server.address, "ada", "q1")
        assert (page.inner_text("#answer"), page.input_value("#comment")) == ("Mieux.", "")
        page.click("text=The earlier answer")
        assert all(old in page.inner_text("#notices") for old in ("Parce que.", "Bien vu."))
        page.locator("#notices button", has_text="2 / 2.5").click()
        saved(page)
    assert column(tmp_path) == ["2", ""]
    assert "Bien vu." not in (tmp_path / "feedback/ada.html").read_text(encoding="utf-8")


def test_hostile_text_and_files_stay_inert(page, tmp_path):
    formulas = r"$\text{<img src=x onerror=window.hacked=1>}$ $\def\a{\a\a}\a$ $\frac{$ ![](//x/y)"
    pictures = {"a": PICTURE, "b": 'data:image/png;base64,"><img src=x onerror=window.hacked=1>'}
    answer = WrittenAnswer(f"{HOSTILE} <!--<script> {formulas}", pictures=pictures)
    loss = replace(wrong(0, 5, code=HOSTILE, got=HOSTILE), offered=HOSTILE)
    fields = {"q1": answer, "huber_loss": loss, "attention": [HOSTILE], "repairs": [HOSTILE]}
    out = graded(tmp_path, *(replace(student(s, **fields), name=HOSTILE) for s in ODD_IDS))
    enter(out, "q1", comment=HOSTILE, who=HOSTILE, student="..", course=COURSE)
    notebook = {"cells": [{"cell_type": kind, "source": HOSTILE} for kind in ("markdown", "code")]}
    write_class(out / "submitted/a_b", {"a.html": HOSTILE, "b.ipynb": json.dumps(notebook)})
    with marking(out) as server:
        page.goto(server.address)
        page.check("#names")
        assert page.locator("#answer img").count() == 1
        for _ in range(5):
            assert page.locator("main :is(script, img[src=x], [onerror], .prose a)").count() == 0
            press(page, "f a Enter")
        open_answer(page, server.address, "a_b", "q1")
        with page.expect_popup() as opened:
            page.click("text=b.ipynb")
        assert opened.value.inner_text("body").count("<script>") == 2
        with page.expect_download():  # last: its own brief tab could pass for the one above
            page.click("text=a.html")
        saved(page)
    assert page.evaluate("window.hacked") is None
    assert column(out) == ["2.5"] * len(ODD_IDS)


def test_the_server_refuses_a_stranger_and_a_bad_decision(out):
    def status(address, **changes):
        sent = decision("ada", "q1", "mark", {"ticks": [], "share": 1}).model_dump() | changes
        body = json.dumps({"known": 0, "decisions": [sent]}).encode() if changes else None
        try:
            return urllib.request.urlopen(address, body, timeout=60).status
        except HTTPError as error:
            return error.code

    with marking(out) as server:
        root, exchange = f"http://{urlsplit(server.address).netloc}/", f"{server.address}exchange"
        for address in (root, f"{root}wrong/", f"{server.address}files/../../marks.db"):
            assert status(address) == 403
        assert status(f"{root}wrong/exchange", who="x") == 403
        for value in ({"ticks": [], "share": 2}, {"ticks": [], "share": "1"}, "1", float("nan")):
            assert status(exchange, value=value) == 400
        assert Store.read(out).decisions == []
        assert status(exchange, who="x") == 200


def test_the_page_and_the_totals_agree_on_random_decisions(page, tmp_path):
    draw, names = random.Random(0), [f"s{n:02}" for n in range(25)]
    held = ExerciseResult(None, 16, code="a", held="Why.", held_points=8)
    answers, made = [], []
    for _ in range(2):  # the second time, some resubmit
        texts, fits = ["", "A", "B", "C", "D", "E"], [held, wrong(4, 16), ExerciseResult(None, 16)]
        graded(tmp_path, *(student(s, q1=draw.choice(texts), fit=draw.choice(fits)) for s in names))
        everyone = read_marks(tmp_path, COURSE).values()
        answers += [marks.answers[item].answer for marks in everyone for item in ("q1", "fit")]
    for a in draw.choices(answers, k=130):
        ticked = {"ticks": sorted(draw.sample([*ITEMS, "gone"], 2)), "share": None}
        marks = [None, {"ticks": [], "share": 0.5}, *[ticked] * a.is_written]
        options = [*(("mark", m) for m in marks), ("extra", 1), ("comment", "x"), ("seen", True)]
        field, value = draw.choice(options)
        earlier = [d.id for d in made if (d.student, d.item, d.field) == (a.student, a.item, field)]
        version = a.notice if field == "seen" else a.version
        replaces = earlier[draw.randrange(2) :]
        made.append(decision(a.student, a.item, field, value, version, "ta", replaces, a.auto))
    for item, share in [(ITEMS[0], 0.9), (ITEMS[1], 0.1), (ITEMS[1], 0.3)]:
        made.append(decision("", "q1", "rubric", {"share": share, "fr": "a", "en": "a"}, item))
    Store.read(tmp_path).save(made)
    with marking(tmp_path) as server:
        for name, marks in read_marks(tmp_path, COURSE).items():
            page.goto(f"{server.address}#student={name}")
            expect(page.locator("#who")).to_have_text(f"Student {names.index(name) + 1}")
            shown = [text.partition(" / ") for text in page.locator("#rubric b").all_inner_texts()]
            points = [float(number) if slash else None for number, slash, _ in shown]
            assert points == list(marks.points.values())
