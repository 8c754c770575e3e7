"""Off the happy path, on a real kernel: the notebook says what to do, with no traceback of ours."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from autograder.model.course import ASSIGNMENT

from .kernel import Student
from .running import blank_notebook

ONE_SECOND = """
from dataclasses import replace
from autograder.selfcheck.contents import COURSE
COURSE.exercises["leaf_weight"] = replace(COURSE.exercises["leaf_weight"], call_seconds=1)
"""
ENDLESS = "def leaf_weight(G, H, reg_lambda=1.0):\n    while H > 0: G += 1\n    return G"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    student = Student(tmp_path_factory.mktemp("student"), "en")
    yield student
    student.leave()


@pytest.fixture
def student(kernel):
    """With nothing run but the set-up."""
    kernel.run("%reset -f", "%reset -f in")
    for path in [*kernel.folder.glob("*.ipynb"), *kernel.folder.glob("*.py")]:
        path.unlink()
    assert kernel.run(kernel.blank["setup"], ONE_SECOND) == ""
    return kernel


def test_after_a_restart_each_kind_of_cell_says_to_run_part_0(kernel):
    kernel.restart()
    cells = ("split_gain", "FunctionalGradientBoosting", "check_fit", "figure_losses", "summary")
    for cell in (*cells, "match_xgboost"):
        shown = kernel.run(kernel.blank[cell])
        assert "NameError" in shown and "after a restart, run part 0 first" in shown, cell


def test_the_set_up_is_all_that_any_cell_needs(student):
    for cell in ("figure_coverage", "figure_depths", "figure_stages", "table_visits"):
        assert student.run(student.blank[cell]).startswith("⏸ First run the cell of `"), cell
    assert "not found, or not run yet" in student.run(student.blank["check_predict"])
    assert student.run(student.blank["figure_data"]) == "<figure>"


def test_an_endless_loop_gets_a_verdict_at_its_line_and_the_summary_goes_on(student):
    shown = student.run(ENDLESS, student.solved["split_gain"], 'check("leaf_weight")')
    assert shown.startswith("leaf_weight — does not finish (0/2)")
    assert "line 2 (leaf_weight) → while H > 0: G += 1" in shown
    summary = student.run("check.summary()")
    assert re.search(r"leaf_weight +0/2 +does not finish\nsplit_gain +4/4 +right", summary)
    experiment = student.run("@experiment('leaf_weight')\ndef tried(): leaf_weight(1, 1)")
    assert experiment.startswith("⏸ The check of `leaf_weight` did not finish.")


def test_a_loop_that_prints_and_catches_errors_is_stopped_too(student):
    loop = "def leaf_weight(*_):\n    while True:\n        try: print('again')\n"
    shown = student.run(loop + "        except Exception: pass", 'check("leaf_weight")')
    assert "does not finish" in shown
    assert 1 < shown.count("again\n") <= 15


@pytest.mark.parametrize(
    ("cell", "told"),
    [
        ('check("split_gain")', "You interrupted the check."),
        ("@experiment()\ndef tried(): split_gain()", "Experiment interrupted."),
    ],
)
def test_interrupt_shows_the_students_line_and_no_traceback(student, cell, told):
    sleeper = "def split_gain(*_):\n    open('begun', 'w').close(); __import__('time').sleep(100)"
    student.run(sleeper)
    shown = student.run(cell, interrupt_on="begun")
    assert told in shown and "line 2 (split_gain) → open('begun'" in shown
    assert "selfcheck.pyz" not in shown and len(shown.splitlines()) < 15


def test_an_experiment_shows_a_typo_even_while_it_waits_for_another_exercise(student):
    typo = "def absolute_loss(y, f_hat):\n    return jnp.abs(y - fhat)"
    student.run(typo, student.blank["pseudo_huber_loss"], student.blank["log_cosh_loss"])
    shown = student.run(student.blank["figure_smooth"])
    assert "line 2 (absolute_loss) → return jnp.abs(y - fhat)\nNameError" in shown
    assert "waiting for `pseudo_huber_loss`, `log_cosh_loss`." in shown


def test_breaking_what_an_answer_calls_flags_the_figures_that_use_it(student):
    tried = "@experiment('split_gain')\ndef tried(): print('drawn')"
    student.run(
        student.solved["leaf_weight"],
        """def split_gain(G_left, H_left, G_right, H_right, reg_lambda=1.0, gamma=0.0):
            drop = lambda G, H: -G * leaf_weight(G, H, reg_lambda) / 2
            both = drop(G_left + G_right, H_left + H_right)
            return drop(G_left, H_left) + drop(G_right, H_right) - both - gamma""",
    )
    assert student.run(tried) == "drawn\n"
    shown = student.run("def leaf_weight(G, H, reg_lambda=1.0): return G / (H + reg_lambda)", tried)
    assert "⚠ Still to fix: `leaf_weight`, `split_gain`." in shown


def test_code_below_the_raise_is_told_to_delete_it(student):
    assert "not started" in student.run(student.blank["leaf_weight"], 'check("leaf_weight")')
    shown = student.run(student.blank["leaf_weight"] + "\n    return -G", 'check("leaf_weight")')
    assert "still has “raise NotImplementedError”" in shown and "Delete that line" in shown


def test_prints_are_shown_for_the_failing_input(student):
    answer = "def leaf_weight(G, H, reg_lambda=1.0):\n    print('G is', G)\n    return 1.5 * G"
    shown = student.run(answer, 'check("leaf_weight")')
    assert re.findall(r"G is (\S+)", shown) == re.findall(r"G = (\S+)", shown)[:1] != []


def test_check_takes_a_class_or_a_function_and_explains_an_unknown_name(student):
    shown = student.run(
        student.blank["FunctionalGradientBoosting"], 'check("FunctionalGradientBoosting")'
    )
    assert re.findall(r"(\w+) — ", shown) == [
        "fit",
        "predict_at_stage",
        "predict",
        "staged_predict",
    ]
    assert "right (2/2)" in student.run(student.solved["leaf_weight"], "check(leaf_weight)")
    assert student.run('check("huber")').startswith("No exercise is called 'huber'. Choose from")


def test_answers_from_a_file_keep_their_lines_and_their_imports(student):
    (student.folder / "mine.py").write_text(
        "import psutil\n"
        "def leaf_weight(G, H, reg_lambda=1.0):\n    raise NotImplementedError\n"
        "def split_gain(G, H, *rest, **named):\n    return leaf_weight(G, H)\n"
        "def squared_loss(y, f_hat):\n    return (y - f_hat) ** 2 / 2 + 0 * psutil.cpu_count()\n"
    )
    shown = student.run("%run mine.py", 'check("split_gain")')
    assert "line 3 (leaf_weight)" in shown and "This answer calls leaf_weight" in shown
    assert "ImportError: psutil" in student.run('check("squared_loss")')


def test_a_right_answer_that_needs_another_file_says_to_hand_it_in(student):
    (student.folder / "my_helpers.py").write_text("def ratio(a, b): return a / b\n")
    answer = "def leaf_weight(G, H, reg_lambda=1.0): return -ratio(G, H + reg_lambda)"
    student.run("from my_helpers import ratio", answer)
    for cell in ('check("leaf_weight")', "check.summary()"):
        shown = student.run(cell)
        assert "2/2" in shown and "uses my_helpers.py: hand in that code too" in shown


def test_a_fault_of_ours_is_one_line(student):
    shown = student.run("check.answers.earlier_used = {}.__getitem__", 'check("fit")')
    assert shown.startswith("fit — The check itself failed (KeyError") and "\n" not in shown


def test_the_summary_names_blank_questions_or_says_that_it_cannot_see_them(student):
    student.run(student.solved["leaf_weight"])
    assert "cannot see your written questions (10 points)" in student.run("check.summary()")
    notebook = blank_notebook("en")
    next(cell for cell in notebook.cells if cell.id == "q2").source = "The pull is capped."
    nbformat.write(notebook, student.folder / "mine.ipynb")
    shown = student.run("check.summary()")
    assert "some questions have no answer (7.5 points): 1, 3, 4." in shown
    assert "mine.ipynb, as it is saved, lacks your answer to: leaf_weight." in shown


def selfcheck(folder, *python_options):
    command = [sys.executable, *python_options, "selfcheck.pyz", "--language", "en"]
    environment = {**os.environ, "PYTHONUTF8": "1"}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=180
    )
    return done.stdout + done.stderr


def test_the_saved_files_check_goes_on_past_an_endless_answer(tmp_path):
    (tmp_path := tmp_path / "mes études").mkdir()
    shutil.copy(ASSIGNMENT / "selfcheck.pyz", tmp_path)
    sheet = (ASSIGNMENT / "answers.md").read_text(encoding="utf-8")
    (tmp_path / "answers.md").write_text(sheet.replace("*Votre réponse ici.*", "Non.", 1), "utf-8")
    endless = "def squared_loss(y, f_hat):\n    while True: time.sleep(0.1)"
    right = "def leaf_weight(G, H, reg_lambda=1.0): return -G / (H + reg_lambda)"
    (tmp_path / "mine.py").write_text(f"import time\n{endless}\n{right}\n")
    shown = selfcheck(tmp_path)
    assert "line 3 (squared_loss) → while True: time.sleep(0.1)" in shown
    assert re.search(r"leaf_weight +2/2", shown)
    assert "no answer (7.5 points): 2, 3, 4." in shown


def test_a_missing_library_is_one_line(tmp_path):
    shutil.copy(ASSIGNMENT / "selfcheck.pyz", tmp_path)
    (line,) = selfcheck(tmp_path, "-S").splitlines()
    assert "is missing: run the pip command" in line
