"""`make mark`'s server, driven by a real browser."""

import os
import socket
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from autograder.marks.formgrader import serve
from autograder.marks.gradebook import submission_id
from autograder.model.course import ROOT
from autograder.model.errors import Refusal

from .marking import formgrader, open_submission, type_in
from .synthetic import COURSE, HOSTILE, ODD_IDS, enter, grade, marks_of, result, unreadable, wrong

SERVE = """
import pathlib, sys
from autograder.marks.formgrader import serve
from tests.marks.synthetic import COURSE
serve(pathlib.Path(sys.argv[1]), COURSE, port=0, open_browser=False)
"""


def hostile(student, version):
    text = HOSTILE + version
    loss = wrong(1, 4, code=text, got=text)
    words = {"name": text, "file": text, "repairs": [text], "attention": [text]}
    return result(student, loss=loss, q1=text, **words)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("marks") / "sortie été? 100%"
    grade(out, result(loss=wrong(1, 4)), unreadable("bob"), result("eve"), *map(result, ODD_IDS))
    grade(out, hostile("mallory", "1"))
    enter(out, "q1", 1, HOSTILE, student="mallory")
    enter(out, "loss", 2, student="eve")
    grade(out, hostile("mallory", "2"), result("eve", loss=wrong(0, 4)))
    return out


@pytest.fixture(scope="module")
def address(out):
    """Started by a TA whose own Jupyter and nbgrader settings would spoil it."""
    settings = out.with_name("jupyter")
    settings.mkdir()
    (settings / "jupyter_server_config.py").write_text("c.ServerApp.base_url = '/other/'")
    (settings / "nbgrader_config.py").write_text("c.CourseDirectory.db_url = 'sqlite://'")
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(settings)}
    with formgrader([sys.executable, "-c", SERVE, out], cwd=ROOT, env=environment) as address:
        yield address


def url(address, path):
    return f"http://{urlsplit(address).netloc}{path}"


def test_a_ta_marks_overrides_and_comments(page, out, address):
    open_submission(page, address, "ada")
    shown = page.inner_text("body")
    assert all(text in shown for text in ("Parce que.", "return f - y", "Le signe est inversé."))
    assert page.locator("svg").is_visible()
    type_in(page, "#q1", "1,5")
    type_in(page, "#loss", "3")
    type_in(page, "#loss-comment", "Presque.")
    page.fill("#q1-comment", "Typed, then straight on to the next student.")
    with page.expect_navigation():
        page.click("li.next a")
    marks = marks_of(out)
    assert (marks.points["q1"], marks.points["loss"], marks.total) == (1.5, 3, 10.5)
    assert list(marks.comments) == ["loss", "q1"]


def test_an_unreadable_submission_can_be_marked_by_hand(page, out, address):
    open_submission(page, address, "bob")
    assert "The notebook is cut short." in page.inner_text("body")
    type_in(page, "#fit", "5")
    assert marks_of(out, "bob").points["fit"] == 5


def test_resolve_clears_the_flag_on_an_override(page, out, address):
    assert marks_of(out, "eve").to_review == ["loss"]
    open_submission(page, address, "eve")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.click(".mark-graded:visible")
    marks = marks_of(out, "eve")
    assert (marks.to_review, marks.points["loss"]) == ([], 2)


def test_students_text_stays_text(page, address):
    open_submission(page, address, "mallory")
    assert page.evaluate("window.hacked") is None
    assert page.locator("#notebook :is(img, script, strong, a[href^=javascript])").count() == 0
    answer = page.locator(".nbgrader_cell:has(#q1) pre").first.inner_text()
    assert answer.split() == (HOSTILE + "2").split()


def test_every_odd_id_is_listed_and_opens(page, address):
    page.goto(address)
    page.wait_for_function("window.models?.loaded")
    assert page.locator("#main-table tr").count() == len(ODD_IDS) + 4
    for student in ODD_IDS:
        response = page.request.get(
            url(address, f"/formgrader/submissions/{submission_id(student)}/")
        )
        assert response.ok and "Parce que." in response.text()
        assert "<img src=x" not in response.text()


def test_nothing_can_be_run_generated_or_read_through_the_server(page, out, address):
    token = {"Authorization": f"token {address.partition('token=')[2]}"}
    before = sorted(out.rglob("*"))
    assignment = f"/formgrader/api/assignment/{COURSE.name}"
    for path in [
        f"/formgrader/api/submission/{COURSE.name}/ada/autograde",
        *(f"{assignment}/{action}" for action in ("assign", "collect", "generate_feedback")),
    ]:
        assert page.request.post(url(address, path), headers=token).status == 403
    for path in ("/api/kernels", "/api/terminals", "/api/contents", "/files/gradebook.db"):
        assert page.request.get(url(address, path), headers=token).status in (403, 404)
    assert sorted(out.rglob("*")) == before


def test_the_server_is_on_loopback_and_wants_its_token(page, address):
    [server] = [child for child in psutil.Process().children() if SERVE in child.cmdline()]
    listening = [c.laddr.ip for c in server.net_connections() if c.status == psutil.CONN_LISTEN]
    assert (listening, server.children()) == (["127.0.0.1"], [])
    grades = f"/formgrader/api/grades?submission_id={submission_id('ada')}"
    assert "/login" in page.request.get(url(address, grades)).url


def test_the_ta_is_told_when_a_mark_is_not_saved(page, address):
    open_submission(page, address, "ada")
    page.route("**/api/grade/*", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as alert:
        page.fill("#q2", "1")
        page.locator("#q2").blur()
    assert "Not saved" in alert.value.message


def test_a_busy_port_or_an_empty_folder_is_refused(out, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(Refusal, match="Port"):
        serve(out, COURSE, busy.getsockname()[1], open_browser=False)
    with pytest.raises(Refusal, match="make grade"):
        serve(tmp_path, COURSE, 0, open_browser=False)
