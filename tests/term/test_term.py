"""One term through the real commands, from a cut-down handout to the export."""

import json
import re
import shutil
from dataclasses import replace
from zipfile import ZipFile

from autograder.marks import read_marks
from autograder.model.course import ROOT, Course
from autograder.model.settings import read_settings
from tests.lms.fixtures import Person, moodle_files, moodle_rows, read_rows, write_rows, write_zip
from tests.marks.synthetic import enter, read_csv
from tests.synthetic import autograder

from .synthetic_class import PROSE

SETTINGS = """
name = "tp_boosting"
seed = 1997298785788
deadline = "15 mars, 23 h 59"
late_per_day = 0.1
late_grace_minutes = 15
late_most = 0.3
title = { fr = "TP court", en = "Short lab" }

[exercises]
squared_loss = { points = 4 }
absolute_loss = { points = 2, bonus = true }
pseudo_residuals = { points = 6 }
best_constant = { points = 5, call_seconds = 30 }
fit = { points = 10, method_of = "FunctionalGradientBoosting", call_seconds = 30 }
predict_at_stage = { points = 3, method_of = "FunctionalGradientBoosting", also_runs = ["fit"] }
predict = { points = 3, method_of = "FunctionalGradientBoosting", also_runs = ["fit"] }
staged_predict = { points = 4, method_of = "FunctionalGradientBoosting", also_runs = ["fit"] }
best_stage = { points = 5 }

[written]
q1 = 10
q3 = 10
"""
LOSSES = {
    "squared_loss": "def squared_loss(y, f_hat):\n    return (y - f_hat) ** 2 / 2",
    "absolute_loss": "def absolute_loss(y, f_hat):\n    return jnp.abs(f_hat - y)",
}
ANSWERS = [{q: answers[q] for q in ("q1", "q3")} for answers in PROSE["english"]]


class Term:
    """A copy of the project, in which an instructor edits files and runs commands."""

    def __init__(self, root):
        self.root, self.out = root, root / "results"
        for part in ("autograder", "solution", "tests/exercises", "data/datasets"):
            shutil.copytree(ROOT / part, root / part)
        (root / "tests/__init__.py").touch()
        limits = re.search(r"(?s)\[limits\].*?\n\n", (root / "solution/short.toml").read_text())
        (root / "solution/winter.toml").write_text(f"{SETTINGS}\n{limits[0]}", encoding="utf-8")

    def run(self, *arguments, fails=False):
        done = autograder(*arguments, cwd=self.root)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def edit(self, file, old, new):
        text = (self.root / file).read_text(encoding="utf-8")
        assert old in text
        (self.root / file).write_text(text.replace(old, new), encoding="utf-8")

    def course(self):
        files = (self.root / "solution" / name for name in ("winter.toml", "lesson/defaults.toml"))
        return Course.from_settings(read_settings(*files) | {"id": "winter"})


def filled(handout, cells, *names):
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        cell["source"] = cells.get(cell["id"], "".join(cell["source"]))
        for name in names if cell["id"] == "names" else ():
            cell["source"] = cell["source"].replace("*à compléter*", name, 1)
    return {"tp.ipynb": json.dumps(notebook)}


def test_a_term(tmp_path):
    term = Term(tmp_path)
    term.run("assignment", "--course", "winter")
    with ZipFile(tmp_path / "dist/tp_boosting_winter.zip") as archive:
        handout = archive.read("tp_boosting/tp_boosting_fr.ipynb").decode()
    assert "15 mars, 23 h 59" in handout and "huber_loss" not in handout
    source = tmp_path / "dist/source/tp_boosting_winter_fr/tp_boosting_fr.ipynb"
    solved = {
        cell["id"]: "".join(cell["source"])
        for cell in json.loads(source.read_bytes())["cells"]
        if cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", {}).get("solution")
    }
    ada = Person(1, "Ada Un", filled(handout, LOSSES | ANSWERS[0], "Ada Un", "Bob Deux"))
    cy = Person(3, "Cy Trois", filled(handout, LOSSES | ANSWERS[1]), late=True)  # by 26 hours
    people = [
        ada,
        Person(2, "Bob Deux", {}),
        cy,
        replace(cy, id=4, name="Di Quatre"),
        Person(5, "Ed Cinq", filled(handout, solved | ANSWERS[2])),
    ]
    download = write_zip(tmp_path / "download.zip", moodle_files(people))
    worksheet = write_rows(tmp_path / "Notes.csv", moodle_rows(people, maximum=20))

    summary = term.run("grade", "--course", "winter", download)
    assert "Pairs proposed: 2" in summary and "Possible copies: 2" in summary
    assert {tuple(row[:2]) for row in read_rows(term.out / "similar.csv")[1:]} == {
        ("moodle-3", "moodle-4"),
        ("moodle-5", "model answers"),
    }
    for student, points in {"moodle-1": 8, "moodle-3": 6, "moodle-5": 10}.items():
        enter(term.out, "q3", points, student=student, course=term.course())

    # After release: a prompt is reworded, a question goes, and an exercise is given to everyone.
    term.edit("solution/lesson/fr.md", "D’après les deux figures", "À l’aide des deux figures")
    term.edit("solution/winter.toml", "q1 = 10\n", "")
    term.edit("solution/winter.toml", "{ points = 5 }", "{ points = 5, full_marks = true }")
    cases = "student;extra_days;partner;points;reason\nAda Un;;Bob Deux;;\nCy Trois;1;;0,5;Exposé\n"
    (term.out / "adjustments.csv").write_text(cases + "Zoé Personne;2;;;\n", encoding="cp1252")
    assert "'Zoé Personne' matches no" in term.run("grade", fails=True)
    answer = read_marks(term.out, term.course())["moodle-1"].result.written["q3"]
    assert answer.text == ANSWERS[0]["q3"]

    (term.out / "adjustments.csv").write_text(cases, encoding="cp1252")
    term.run("export", worksheet)
    # Out of 50, then 20. Ada has 4 + 2 + 5 + 8, Cy and Di 17 before lateness, and Ed the bonus too.
    exported = [row[4] for row in read_rows(term.out / "export/Notes.csv")[1:]]
    assert exported == ["7.60", "7.60", "6.32", "5.44", "20.00"]
    assert [row["lms_grade"] for row in read_csv(term.out / "grades.csv").values()] == exported
    with ZipFile(term.out / "export/feedback.zip") as archive:
        pages = [archive.read(name).decode() for name in archive.namelist()]
    assert pages[0] == pages[1] and "Di Quatre" not in pages[2]
    for page, grade in zip(pages, ("7,6", "7,6", "6,32", "5,44", "20"), strict=True):
        assert f"{grade} / 20" in page
