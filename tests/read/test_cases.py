"""Odd submissions through the whole command: intake, the loader and the marks must all agree."""

import pytest

from autograder.model.course import ASSIGNMENT
from autograder.model.store import read_results
from tests.lms.fixtures import zip_bytes
from tests.platforms import needs_confinement
from tests.synthetic import autograder, grades, write_class

from .samples import PHOTO, PNG, RIGHT, SENTENCE, STUB, data_uri, tar_bytes
from .solved import COURSE
from .toy import notebook

pytestmark = needs_confinement

FRENCH = "Le modèle reste linéaire à chaque étape."
CLASS = {
    "untouched.ipynb": (ASSIGNMENT / "tp_boosting_fr.ipynb").read_bytes(),
    "code-alone.py": RIGHT,
    "web-page.py": "<!DOCTYPE html>\n<html><body>Sign in to see this file.</body></html>",
    "link.py": "https://colab.example.org/drive/my-notebook",
    "cut-zip/tp_boosting.py": STUB,
    "cut-zip/work.zip": zip_bytes({"tp.py": RIGHT})[:60],
    "cut-zip-and-draft/tp.py": RIGHT,
    "cut-zip-and-draft/final.zip": zip_bytes({"tp.py": RIGHT})[:60],
    "tar/tp_boosting.py": STUB,
    "tar/work.tar.xz": tar_bytes({"tp.py": RIGHT}, "xz"),
    "checkpoint/tp.ipynb": notebook(STUB),
    "checkpoint/.ipynb_checkpoints/tp-checkpoint.ipynb": notebook(RIGHT),
    "picture/tp.py": RIGHT,
    "picture/answers.webp": PHOTO,
    "slides/tp.py": RIGHT,
    "slides/answers.pptx": zip_bytes({"ppt/slides/slide1.xml": SENTENCE}),
    "comments.py": f"{RIGHT}\n# 1) {SENTENCE}\n# 2) {SENTENCE}\n",
    "pasted.ipynb": notebook(RIGHT, ("markdown", f"![]({data_uri(PNG)})")),
    "windows-1252/tp.py": RIGHT,
    "windows-1252/answers.md": f"## Question 1\r\n\r\n{FRENCH}\r\n".encode("cp1252"),
    "utf-16/tp.py": RIGHT.encode("utf-16"),
    "utf-16/answers.md": f"## Question 1\r\n\r\n{FRENCH}\r\n".encode("utf-16"),
    "no-break-space.py": "def leaf_weight(G, H, reg_lambda=1.0):\n    total = H + reg_lambda\n"
    + "\u00a0" * 4
    + "weight = -G / total\n    return weight\n",
    "other-library.py": "import optax\n\ndef huber_loss(y, f_hat, delta=1.0):\n"
    "    return optax.huber_loss(f_hat * 1.0, y * 1.0, delta=delta)\n",
    "borrows-the-grader.py": "import sys\n\ndef pseudo_residuals(loss_fn, y, f_hat):\n"
    "    probes = sys.modules['tests.exercises.probes']\n"
    "    return -probes.derivatives({'': loss_fn}, '', y, f_hat)[1]\n",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Gives a student's row of grades.csv, their result, and all that the TA is told of them."""
    folder = tmp_path_factory.mktemp("cases")
    run = autograder("grade", write_class(folder / "class", CLASS), "--out", folder / "out")
    assert run.returncode == 0, run.stderr
    rows, results = grades(folder / "out"), read_results(folder / "out")

    def of(student):
        result = results[student]
        return rows[student], result, " ".join([result.detail, *result.attention]).strip()

    return of


@pytest.mark.parametrize(("student", "total"), [("untouched", 0), ("code-alone", 2)])
def test_plainly_empty_answers_get_a_final_zero(graded, student, total):
    row, _, told = graded(student)
    assert (row["status"], float(row["total"]), row["pending"], told) == ("ok", total, "", "")


@pytest.mark.parametrize(
    ("student", "status", "file"),
    [
        ("web-page", "not_text", "web-page.py"),
        ("link", "not_code", "link.py"),
        ("cut-zip", "damaged_archive", "work.zip"),
    ],
)
def test_work_out_of_reach_gets_a_status_and_a_blank(graded, student, status, file):
    row, _, told = graded(student)
    assert (row["status"], row["leaf_weight"], row["total"]) == (status, "", "")
    assert file in told


def test_a_draft_beside_a_cut_zip_keeps_its_points_and_gets_no_zero(graded):
    row, _, told = graded("cut-zip-and-draft")
    assert (float(row["leaf_weight"]), row["fit"], row["total"]) == (2, "", "")
    assert "final.zip" in told


def test_work_in_a_tar_is_graded(graded):
    row, _, told = graded("tar")
    assert (float(row["total"]), told) == (2, "")


def test_work_in_a_checkpoint_is_graded_and_a_person_is_told(graded):
    row, _, told = graded("checkpoint")
    assert float(row["leaf_weight"]) == 2
    assert "tp-checkpoint.ipynb" in told


@pytest.mark.parametrize(
    ("student", "file"),
    [
        ("picture", "answers.webp"),
        ("slides", "answers.pptx"),
        ("comments", "comments.py"),
        ("pasted", "pasted.ipynb"),
    ],
)
def test_answers_that_were_not_read_are_pending(graded, student, file):
    row, _, told = graded(student)
    assert float(row["leaf_weight"]) == 2
    assert (row["written"], row["pending"].split()) == ("", list(COURSE.written))
    assert file in told


@pytest.mark.parametrize("student", ["windows-1252", "utf-16"])
def test_windows_text_keeps_its_accents(graded, student):
    row, result, _ = graded(student)
    assert (float(row["leaf_weight"]), result.written["q1"].text) == (2, FRENCH)


def test_a_syntax_error_has_pythons_own_message_and_line(graded):
    repair = graded("no-break-space")[1].repairs[0]
    assert "U+00A0" in repair and "line 3" in repair


def test_another_library_earns_nothing_whatever_is_installed(graded):
    exercise = graded("other-library")[1].exercises["huber_loss"]
    assert (exercise.points, exercise.mistake) == (0, "import_failed")


def test_an_answer_that_goes_after_the_grader_gets_no_points_unseen(graded):
    _, result, told = graded("borrows-the-grader")
    assert not result.exercises["pseudo_residuals"].points
    assert "the grader" in told
