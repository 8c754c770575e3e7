"""The committed handout in a student's hands: blank, half done, or short of a file."""

import os
import shutil
import subprocess
import sys

import pytest
from nbclient.exceptions import CellExecutionError

from autograder.model.course import ASSIGNMENT, ROOT
from autograder.model.words import LANGUAGES

from .running import (
    NOT_UTF8,
    POINTS,
    blank_notebook,
    experiments,
    printed,
    run,
    shown,
    solved_notebook,
    total,
)

NEED_NO_ANSWER = {"figure_data", "jax_tour", "three_traps"}
LIBRARIES = ["xgboost", "lightgbm", "catboost"]


def without(*modules):
    return f"""
import sys

class Uninstalled:
    def find_spec(name, *_):
        if name in {modules}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Uninstalled)
"""


def note(outputs):
    return "".join(shown(outputs, "text/markdown"))


def set_up_only(language):
    notebook = blank_notebook(language)
    notebook.cells = [cell for cell in notebook.cells if cell.id == "setup"]
    return notebook


@pytest.mark.parametrize("language", LANGUAGES)
def test_blank_notebook_runs_quietly_on_the_kit_alone_and_scores_0(tmp_path, language):
    notebook = blank_notebook(language)
    outputs = run(
        notebook,
        tmp_path,
        before=without("nbgrader", "hypothesis", "pytest", "pandas", *LIBRARIES),
        after="for m in list(sys.modules.values()): print(getattr(m, '__file__', ''))",
    )
    assert "".join(printed(cell, "stderr") for cell in outputs.values()) == ""
    assert total(outputs["summary"]) == 0
    for cell in set(experiments(notebook)) - NEED_NO_ANSWER:
        assert len(outputs[cell]) == (3 if cell == "use_libraries" else 1), cell
        assert note(outputs[cell]).startswith("⏸"), cell
    for library in LIBRARIES:
        assert f"%pip install {library}" in note(outputs["use_libraries"])
    for folder in ("autograder", "solution", "tests"):
        assert str(ROOT / folder) not in printed(outputs["after"])


def test_wrong_answers_do_not_stop_run_all(tmp_path):
    right = {cell.id: cell.source for cell in solved_notebook("en").cells}
    done = ("squared_loss", "absolute_loss", "pseudo_huber_loss")
    answers = {
        **{name: right[name] for name in done},
        "log_cosh_loss": "def log_cosh_loss(y, f_hat): return jnp.log(jnp.cosh(y - f_hat))",
        "pseudo_residuals": "def pseudo_residuals(loss_fn, y, f_hat): return undefined",
    }
    notebook = blank_notebook("en")
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    outputs = run(notebook, tmp_path, before=without(*LIBRARIES))

    assert shown(outputs["figure_smooth"], "image/png")
    assert note(outputs["figure_smooth"]).startswith("⚠ Still to fix: `log_cosh_loss`.")
    assert "NameError: name 'undefined' is not defined" in note(outputs["speed_test"])
    assert not shown(outputs["figure_losses"], "image/png")
    partial_credit = total(outputs["summary"]) - sum(POINTS[name] for name in done)
    assert 0 < partial_credit < POINTS["log_cosh_loss"]


def test_missing_kit_is_named_with_the_folder_to_put_it_in(tmp_path):
    with pytest.raises(CellExecutionError) as stopped:
        run(set_up_only("fr"), tmp_path, kit=False)
    assert stopped.value.evalue.startswith(
        f"Copiez selfcheck.pyz ou le zip du TP dans {tmp_path.resolve()}"
    )


@pytest.fixture
def in_an_editor(tmp_path):
    """Runs a command in a copy of the handout whose .py has its first exercise done."""
    folder = shutil.copytree(ASSIGNMENT, tmp_path / "my work")
    stubs = folder / "tp_boosting.py"
    answer = b"return (y - f_hat) ** 2 / 2"
    stubs.write_bytes(stubs.read_bytes().replace(b"raise NotImplementedError", answer, 1))

    def output(*command):
        environment = {**os.environ, **NOT_UTF8}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=120
        )
        return done.stdout.decode(errors="replace")

    return output


def test_pytest_checks_the_saved_file(in_an_editor):
    failures = len(POINTS) - 1
    assert f"{failures} failed, 1 passed" in in_an_editor(sys.executable, "-m", "pytest", "-q")


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_grade_checks_the_saved_file(in_an_editor):
    report = in_an_editor("make", "grade", f"PYTHON={sys.executable}")
    assert total(report) == POINTS["squared_loss"]
