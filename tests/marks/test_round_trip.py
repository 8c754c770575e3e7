"""A TA's whole job, by the real commands: grade, mark, change a price, regrade, export."""

import json
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from autograder.model.course import ASSIGNMENT, ROOT
from autograder.model.results import SUBMISSION
from autograder.model.store import read_results
from tests.lms import fixtures as lms

from .marking import marking, open_answer, saved, type_in
from .synthetic import read_csv

AUTOGRADER = [sys.executable, "-m", "autograder"]
ANSWER = "Une somme de droites est une droite."
CODE = {  # no half in the first, a wrong default in the second
    "squared_loss": "def squared_loss(y, f_hat):\n    return (y - f_hat) ** 2\n",
    "leaf_weight": "def leaf_weight(G, H, reg_lambda=2.0):\n    return -G / (H + reg_lambda)\n",
}
PRICES = "\n[prices]\ndetail = 0.5\nslip = 0.5\n"


def handed_in(answer=ANSWER):
    notebook = json.loads((ASSIGNMENT / "tp_boosting_fr.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = (CODE | {"q1": answer}).get(cell["id"], cell["source"])
    return {"tp.ipynb": json.dumps(notebook)}


@pytest.fixture
def project(tmp_path):
    """A copy whose settings can be changed."""
    for folder in ("autograder", "solution", "tests/exercises", "assignment", "data"):
        shutil.copytree(ROOT / folder, tmp_path / "project" / folder)
    for file in ("pyproject.toml", "tests/__init__.py"):
        shutil.copy(ROOT / file, tmp_path / "project" / file)
    return tmp_path / "project"


@pytest.mark.parametrize(
    ("files", "rows", "column"),
    [
        (lms.moodle_files, lms.moodle_rows, "Note"),
        (lms.canvas_files, lms.canvas_rows, "TP 3 (501)"),
    ],
    ids=["French Moodle", "Canvas"],
)
def test_manual_work_reaches_the_lms(page, project, tmp_path, files, rows, column):
    def run(command, *arguments):
        command = [*AUTOGRADER, command, "--out", out, *arguments]
        return subprocess.check_output(command, cwd=project, text=True, timeout=600)

    def her_row():
        [row] = [row for student, row in read_csv(out / "grades.csv").items() if "4101" in student]
        return row

    people = [
        lms.Person(4101, "Étudiante Synthétique", handed_in()),
        lms.Person(4102, "Étudiante Synthétique", handed_in("Non.")),  # nobody reads her answer
        lms.Person(4103, "Absent Synthétique", {}),
    ]
    out = tmp_path / "notes été"
    download = lms.write_zip(tmp_path / "remises.zip", files(people))
    worksheet = lms.write_rows(tmp_path / "notes.csv", rows(people, maximum=20))

    run("grade", download)
    first = her_row()
    assert (first["status"], first["written"], first["pending"]) == ("ok", "", "q1")
    assert float(first["squared_loss"]) < 1.75
    assert all(SUBMISSION in result.fingerprints for result in read_results(out).values())

    with marking(out, cwd=project) as server:
        open_answer(page, server.address, her_row()["student"], "q1")
        assert ANSWER in page.inner_text("#answer")
        with page.expect_popup() as submitted:
            page.click("#about a")
        assert ANSWER in submitted.value.inner_text("body")
        type_in(page, mark="1,5", comment="Et les arbres ?")
        open_answer(page, server.address, her_row()["student"], "squared_loss")
        type_in(page, mark="1.75", comment="Il ne manque que le ½.")
        saved(page)
    assert (her_row()["written"], her_row()["squared_loss"]) == ("1.5", "1.75")

    with (project / "solution/course.toml").open("a") as settings:
        settings.write(PRICES)
    summary = run("grade")  # the folder remembers the download
    assert "0 graded" in summary and "-> 1 (the prices changed)" in summary
    leaf_weight = float(her_row()["leaf_weight"])
    assert float(first["leaf_weight"]) > leaf_weight == 1

    run("export", worksheet)
    before, after = lms.read_rows(worksheet), lms.read_rows(out / "export" / worksheet.name)
    at = before[0].index(column)
    assert float(after[-3][at]) == pytest.approx((1.5 + 1.75 + leaf_weight) / 5, abs=0.0051)
    after[-3][at] = ""
    assert after == before

    with ZipFile(out / "export" / "feedback.zip") as archive:
        [name] = archive.namelist()
        page.goto((tmp_path / archive.extract(name, tmp_path / "returned")).as_uri())
    assert "4101" in name
    for section, texts in {
        "#q1": ["1,5 / 2,5", ANSWER, "Et les arbres ?"],
        "#squared_loss": ["1,75 / 2", "Il ne manque que le ½."],
    }.items():
        assert all(text in page.inner_text(section) for text in texts)
