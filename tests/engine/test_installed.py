"""The grader away from the checkout: as a wheel, on Gradescope, and under stock nbgrader."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest

from autograder.build.gradescope import build
from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, ROOT
from autograder.sandbox.environment import CACHE
from tests.bench import classes
from tests.platforms import needs_confinement
from tests.synthetic import grades, overriding, squared_loss_that, write_class

from .test_processors import OLDER_PROCESSORS

pytestmark = needs_confinement

BIN = Path(sys.executable).parent
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp as seccomp
calls = seccomp.SyscallFilter(seccomp.ALLOW)
calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
calls.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = f"{BIN}:{environment['PATH']}"  # nbgrader calls alembic
    subprocess.run(command, check=True, timeout=500, env=environment, **options)


def test_the_wheel_grades_and_keeps_its_own_course_from_students(tmp_path):
    run(BIN / "uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"autograder"}

    venv = tmp_path / "venv"
    run(BIN / "uv", "venv", "--quiet", "--python", sys.executable, venv)
    run(BIN / "uv", "pip", "install", "-q", "-p", venv, "-c", ROOT / "constraints.txt", wheel)
    [reference] = venv.glob("lib/*/site-packages/autograder/_course/solution/reference.py")
    write_class(tmp_path / "class", {"spy.py": squared_loss_that(f"open({str(reference)!r})")})
    run(venv / "bin/autograder", "grade", "class", cwd=tmp_path)
    row = grades(tmp_path / "results")["spy"]
    assert (row["squared_loss"], row["absolute_loss"]) == ("0", "2")


@pytest.fixture
def container():
    """Gradescope's /autograder, after it has unpacked our zip."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        zipfile.ZipFile(build(root)).extractall(root / "source")
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
        write_class(root, {"submission_metadata.json": "{}"})
        yield root


def upload(root, files, *wrapper):
    """results.json, and the most memory that all processes held, in MB."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    write_class(root / "submission", files)
    process, peak = psutil.Popen([*wrapper, root / "run_autograder"]), 0
    for _ in range(1200):
        with suppress(psutil.TimeoutExpired):
            process.wait(0.4)
            break
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
    return json.loads((root / "results/results.json").read_bytes()), peak / 2**20


def check_an_upload(root, judge, *wrapper):
    spying = f"open({str(root / 'source/autograder/_course/solution/reference.py')!r})"
    source = overriding(f"""
        def squared_loss(y, f_hat): return (y - f_hat) ** 2 / 2 * bool({spying}.read())
        def hessians(loss_fn, y, f_hat): return -pseudo_residuals(loss_fn, y, f_hat)
        def absolute_loss(y, f_hat):
            import matplotlib.pyplot, statistics
            return jnp.abs(y - f_hat)
        def leaf_weight(G, H, reg_lambda=1.0):
            if G not in (2.0, -3.0): raise ValueError(f"INPUT {{G}}")
            return -G / (H + reg_lambda)
    """)
    results, memory = upload(root, {"tp.py": source}, *wrapper)
    assert memory < 768
    scored = {test["name"]: test for test in results["tests"] if "score" in test}
    for name, expected in judge(source).items():
        assert scored[name]["score"] == expected.points
        assert scored[name]["visibility"] == "after_published"
    assert scored["squared_loss"]["score"] == 0
    assert scored["make_objective"]["score"] == 4
    assert "Vous ne dérivez qu’une fois" in scored["hessians"]["output"]

    visible = {t["name"].split()[-1]: t for t in results["tests"] if t["visibility"] == "visible"}
    assert visible["make_objective"]["status"] == "failed"  # no stand-in was there
    leaked = [test["leaf_weight"]["output"].split("INPUT")[1] for test in (visible, scored)]
    assert leaked[0] != leaked[1]
    assert results["stdout_visibility"] == "hidden"


def test_gradescope_gives_the_same_marks_and_always_a_valid_result(container, judge):
    results, _ = upload(container, {"tp.py": ""})
    assert "Grading failed" in results["output"]  # there is no Python yet
    (container / "venv").symlink_to(sys.prefix)
    (container / "source/cache").symlink_to(CACHE.parent)
    results, _ = upload(container, {"tp.pdf": "%PDF"})
    assert (results["score"], "could not be read" in results["output"]) == (0, True)
    check_an_upload(container, judge, "env", f"NPY_DISABLE_CPU_FEATURES={OLDER_PROCESSORS[1]}")


@pytest.mark.skipif(
    not os.environ.get("CI") or os.geteuid() != 0, reason="setup.sh installs system packages"
)
def test_gradescopes_own_set_up_confines_without_landlock(container, judge):
    run("bash", container / "source/setup.sh")
    check_an_upload(
        container,
        judge,
        "env",
        f"NPY_DISABLE_CPU_FEATURES={OLDER_PROCESSORS[0]}",
        sys.executable,
        "-c",
        WITHOUT_LANDLOCK,
    )


def test_stock_nbgrader_gives_the_same_marks(tmp_path, judge):
    def place(notebook, folder):
        """Without the experiments, which take a minute and earn nothing."""
        notebook.cells = [cell for cell in notebook.cells if "@experiment(" not in cell.source]
        write_class(tmp_path / folder, {"tp.ipynb": nbformat.writes(notebook)})
        shutil.copy(ASSIGNMENT / "selfcheck.pyz", tmp_path / folder)

    place(source_notebook("fr"), "source/tp")
    place(classes.notebook(8, wrong=0.3), "submitted/synthetic/tp")
    write_class(tmp_path, {"nbgrader_config.py": "c.ExecutePreprocessor.timeout = 600"})
    for arguments in (["generate_assignment", "tp"], ["autograde", "tp"], ["export"]):
        run(BIN / "nbgrader", *arguments, cwd=tmp_path)
    [row] = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    ours = sum(result.points for result in judge(classes.script(8, wrong=0.3)).values())
    assert 0 < ours < 90
    assert float(row["score"]) == pytest.approx(ours)
