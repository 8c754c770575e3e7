"""Markers who work from files on disk, and whose marks come back in any order."""

import json
import re
import shutil
from itertools import permutations

import pytest
from playwright.sync_api import expect

from autograder.marks import read_marks
from autograder.marks.store import Store
from autograder.marks.team import collect, split
from autograder.model.course import load_course
from autograder.model.errors import Refusal
from autograder.model.folders import remember_course
from autograder.model.results import ExerciseResult, WrittenAnswer
from autograder.model.store import read_results
from autograder.read.intake import find_submissions
from tests.lms import fixtures as lms
from tests.synthetic import autograder, write_class

from .conftest import FLAGS
from .marking import marking, press, save_marks, saved, type_in
from .synthetic import COURSE, decision, enter, grade, marks_of, read_csv, result


def shares(out, markers, by="question", course=COURSE):
    """What each marker's file holds, as `student item`."""
    shutil.rmtree(out / "team", ignore_errors=True)
    split(course, read_results(out), Store.read(out), markers, by)
    found = {}
    for path in sorted(out.glob("team/*.html")):
        data = re.search(r'application/json">(.*?)</script>', path.read_text(encoding="utf-8"))[1]
        found[path.stem] = sorted(f"{c['student']} {c['item']}" for c in json.loads(data)["cards"])
    return found


def send_back(path, out, *decisions):
    content = {"format": 1, "class": Store.read(out).settings["class"]}
    path.write_text(json.dumps(content | {"decisions": [d.model_dump() for d in decisions]}))
    return path


def take_in(out, *paths):
    return collect(COURSE, read_results(out), Store.read(out), list(paths))


def test_three_markers_a_conflict_and_a_resubmission_reach_moodle(page, tmp_path):
    course, out, inbox = load_course(), tmp_path / "out", tmp_path / "inbox"
    people = [lms.Person(n, f"Synthétique {n}", {"tp.py": "pass"}) for n in range(11, 17)]
    download = lms.write_zip(tmp_path / "remises.zip", lms.moodle_files(people))
    results = [
        result(s.student, course, q1=f"Réponse {n}.", name=s.name, lms=s.lms)
        for n, s in enumerate(find_submissions(download, course.limits))
    ]
    grade(out, *results, course=course)
    autograder("split", "--out", out, "--markers=Ana, Ben, Chloé", "--by=students", check=True)
    for marker, keys in {"Ana": "f Enter 1", "Ben": "1 2 Enter 0", "Chloé": "f 1 Enter f"}.items():
        page.goto((out / f"team/{marker}.html").as_uri())
        press(page, keys)
        type_in(page, comment=f"Lu par {marker}.")
        page.reload()
        expect(page.locator("[aria-current=true]")).to_have_text("Q1 2/2")
        save_marks(page, inbox)
    enter(out, "q1", 1.5, student="moodle-11", course=course)  # Ana gave 2.5
    results[1].written["q1"] = WrittenAnswer("Une meilleure réponse.")  # Ben gave 1
    grade(out, results[1], course=course)

    for _ in range(2):
        said = autograder("collect", "--out", out, inbox, check=True).stdout
        assert "moodle-11: q1: two decisions differ" in said
        assert "moodle-12: q1: changed since it was marked" in said
    assert said.count(": 0 new") == 3

    def exported():
        worksheet = lms.write_rows(tmp_path / "notes.csv", lms.moodle_rows(people, maximum=100))
        autograder("export", "--out", out, worksheet, check=True)
        header, *rows = lms.read_rows(out / "export/notes.csv")
        return [row[header.index("Note")] for row in rows]

    assert exported() == ["", "", "92.00", "90.50", "90.00", "92.50"]
    with marking(out) as server:
        page.goto(server.address)
        page.click("[data-queue=person]")
        page.locator("#notices button", has_text="Ana").click()
        press(page, "Enter")
        assert "1 / 2.5, items 1, 2 (Ben" in page.inner_text("#notices")
        press(page, "f")
        saved(page)
    assert exported() == ["92.50", "92.50", "92.00", "90.50", "90.00", "92.50"]
    assert "Lu par Ana." in (out / "feedback/moodle-14.html").read_text(encoding="utf-8")
    page.goto((out / "report.html").as_uri())
    assert "Chloé 2 2.25 / 2.5 50% 100%" in " ".join(page.inner_text("#markers").split())


def test_a_share_survives_a_closed_browser_and_moves_to_another(browser, page, tmp_path):
    grade(tmp_path, result(), result("bob", q1="Autrement."))
    shares(tmp_path, "Ana")
    address = (tmp_path / "team/Ana.html").as_uri()
    for keys, progress in [("f", "Q1 1/2"), ("Enter 1", "Q1 2/2")]:
        with browser.browser_type.launch_persistent_context(
            tmp_path / "profile", executable_path=shutil.which("chromium"), args=FLAGS
        ) as window:
            tab = window.new_page()
            tab.goto(address)
            press(tab, keys)
            assert tab.inner_text("[aria-current=true]") == progress
            assert "not yet in a file" in tab.inner_text("#saved")
            file = save_marks(tab, tmp_path / "inbox")
    page.goto(address)
    page.set_input_files("#file", file)
    expect(page.locator("[aria-current=true]")).to_have_text("Q1 2/2")


def test_each_unread_answer_goes_to_one_marker(tmp_path):
    held = ExerciseResult(None, 6, code="x", held="Why.", held_points=3)
    answers = {"a": "Same.", "b": "B.", "c": "Same.", "d": "D.", "e": "Read."}
    grade(tmp_path, *(result(s, q1=text, q2=s.upper() * (s < "c")) for s, text in answers.items()))
    grade(tmp_path, result("f", q1="", fit=held))
    enter(tmp_path, "q1", 1, student="e")
    q1, q2 = ["a q1", "b q1", "c q1", "d q1"], ["a q2", "b q2"]
    assert shares(tmp_path, "X Y") == {"X": q1, "Y": [*q2, "f fit"]}
    assert shares(tmp_path, "X; Y; Z") == {"X": ["a q1", "c q1", "f fit"], "Y": q1[1::2], "Z": q2}
    assert shares(tmp_path, "X,Y,", "students") == {
        "X": ["a q1", "a q2", "c q1", "d q1"],
        "Y": ["b q1", "b q2", "f fit"],
    }
    for markers, words in [(" ", "Name the markers"), ("Ana, ana", "same name")]:
        with pytest.raises(Refusal, match=words):
            shares(tmp_path, markers)


def test_a_share_holds_its_own_answers_and_nothing_secret(page, tmp_path):
    course, fault = load_course(), ExerciseResult(None, 16, fault="SECRET traceback")
    unsure = WrittenAnswer("", unsure=True)
    records = [result("ada", course, q1=unsure, fit=fault), result("bob", course, q1="SECRET")]
    grade(tmp_path, *records, course=course)
    write_class(tmp_path / "submitted", {"ada/photo.heic": "Her photo", "bob/tp.py": "SECRET"})
    Store.read(tmp_path).save(token="SECRET")
    shares(tmp_path, "Ana, Ben", "students", course)
    text = (tmp_path / "team/Ana.html").read_text(encoding="utf-8")
    assert [word for word in ("SECRET", '"bob"', str(course.seed), "def ") if word in text] == []
    page.goto((tmp_path / "team/Ana.html").as_uri())
    with page.expect_download() as download:
        page.click("#about a")
    assert download.value.path().read_text() == "Her photo"


def test_files_come_in_in_any_order_and_any_number_of_times(tmp_path):
    grade(tmp_path / "out", result(), result("bob", q1="Autrement."), result("cy", q1="Non."))
    versions = {
        s: m.answers["q1"].answer.version for s, m in read_marks(tmp_path / "out", COURSE).items()
    }

    def mark(student, share, *earlier):
        value = {"ticks": [], "share": share}
        return decision(
            student, "q1", "mark", value, versions[student], replaces=[d.id for d in earlier]
        )

    early = [mark("ada", 0.2), mark("bob", 0.4), mark("cy", 1)]
    sent = [early, [*early, mark("ada", 0.8, early[0])], [mark("bob", 0.6), mark("cy", 1)]]
    files = [send_back(tmp_path / f"{n}.json", tmp_path / "out", *ds) for n, ds in enumerate(sent)]
    for number, order in enumerate(permutations(files)):
        out = shutil.copytree(tmp_path / "out", tmp_path / f"order-{number}")
        take_in(out, *order, order[0])
        assert [marks.points["q1"] for marks in read_marks(out, COURSE).values()] == [2, None, 2.5]


def test_a_folder_keeps_to_its_course(tmp_path):
    short = load_course("short")
    grade(tmp_path, result(course=short), course=short)
    remember_course(tmp_path, short.id)
    refused = autograder("split", "--out", tmp_path, "--markers=Ana", "--course=course")
    assert "graded with COURSE=short" in refused.stderr
    send_back(tmp_path / "sent.json", tmp_path)
    autograder("collect", "--out", tmp_path, tmp_path / "sent.json", check=True)
    assert read_csv(tmp_path / "grades.csv")["ada"].keys() & {*load_course().written} == {
        *short.written
    }


def test_a_bad_file_is_named_and_the_others_are_taken(tmp_path):
    grade(tmp_path, result())
    version = marks_of(tmp_path).answers["q1"].answer.version
    mark = decision("ada", "q1", "mark", {"ticks": [], "share": 0.4}, version)
    text = send_back(tmp_path / "good.json", tmp_path, mark).read_text()
    files = {
        "cut.json": text[:-9],
        "high.json": text.replace("0.4", "4"),
        "notepad.json": text.encode("utf-16"),
        "other.json": json.dumps(json.loads(text) | {"class": "another"}),
        "._litter.json": b"\0",
    }
    _, refused = take_in(tmp_path, write_class(tmp_path / "inbox", files), tmp_path / "absent")
    causes = ["cut.json is not a whole", "high.json is not as", "another output", "cannot be read"]
    assert all(cause in line for cause, line in zip(causes, refused, strict=True))
    assert marks_of(tmp_path).points["q1"] == 1
