"""The peers, each set up to grade a class. They run the self-check kit: our properties, on as many
examples, against recorded outputs. Their notebooks hold no lesson and no experiment, but for
`nbgrader_on_real_notebooks`.

Each function does the set-up, and returns what is timed: a function that gives every total.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, SOLUTION, load_course

BIN = Path(sys.executable).parent
KIT = ASSIGNMENT / "selfcheck.pyz"
IMPORTS = (SOLUTION / "reference.py").read_text(encoding="utf-8").partition("\n\n\ndef ")[0]
SETUP = f"""{IMPORTS}
import sys
sys.path.insert(0, "selfcheck.pyz")
from selfcheck import Checker
check = Checker(globals())"""
OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = "{0.name}"

@test_case(points={0.points})
def test(check):
    assert check.result("{0.name}").points == {0.points}
"""


def run(command, folder, check=True):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=check
    ).stdout


def scored(notebook):
    for cell in notebook.cells:
        if cell.id.startswith("check_"):
            cell.source = f"check.result({cell.id.removeprefix('check_')!r}).points"
    return notebook


def bare(notebook, with_tests):
    kept = []
    for cell in notebook.cells:
        role = cell.metadata.get("nbgrader", {})
        if cell.id == "setup":
            cell.source = SETUP
        is_code = cell.id == "setup" or role.get("solution") or (with_tests and role.get("grade"))
        kept += [cell] if is_code and cell.cell_type == "code" else []
    notebook.cells = kept
    return notebook


def place(notebook, folder, with_tests=False, whole=False):
    folder.mkdir(parents=True)
    shutil.copy(KIT, folder)
    notebook = nbformat.read(notebook, as_version=4) if isinstance(notebook, Path) else notebook
    kept = scored(notebook) if whole else bare(scored(notebook), with_tests)
    nbformat.write(kept, folder / "tp.ipynb")
    return folder


def nbgrader(notebooks, folder, whole=False):
    place(source_notebook("fr"), folder / "source/tp", with_tests=True, whole=whole)
    for path in notebooks:
        place(path, folder / "submitted" / path.stem / "tp", with_tests=True, whole=whole)
    (folder / "nbgrader_config.py").write_text("c.ExecutePreprocessor.timeout = 300")
    run(["nbgrader", "generate_assignment", "tp"], folder)

    def grade():
        run(["nbgrader", "autograde", "tp"], folder)
        run(["nbgrader", "export"], folder)
        with (folder / "grades.csv").open() as file:
            return [float(row["score"]) for row in csv.DictReader(file)]

    return grade


def nbgrader_on_real_notebooks(notebooks, folder):
    """With the lesson's experiments, as a course would run it."""
    return nbgrader(notebooks, folder, whole=True)


def otter(notebooks, folder):
    (folder / "tests").mkdir(parents=True)
    shutil.copy(KIT, folder)
    for exercise in load_course().exercises.values():
        (folder / f"tests/{exercise.name}.py").write_text(OTTER_TEST.format(exercise))
    run(["otter", "generate", "--no-requirements", KIT.name], folder)
    homes = [place(path, folder / path.stem) for path in notebooks]

    def grade_one(home):
        run(["otter", "run", "-a", "../autograder.zip", "--no-logo", "tp.ipynb"], home)
        tests = json.loads((home / "results.json").read_bytes())["tests"]
        return sum(test.get("score", 0) for test in tests)

    return lambda: [grade_one(home) for home in homes]


def pytest_on_all_cores(notebooks, folder):
    homes = [place(path, folder / path.stem) for path in notebooks]
    for home in homes:
        shutil.copy(next(ASSIGNMENT.glob("test_*.py")), home)

    def grade_one(home):
        output = run(["pytest", "-q", "--tb=no", "-rp"], home, check=False)
        passed = re.findall(r"PASSED .*\[(\w+)\]", output)
        return sum(load_course().exercises[name].points for name in passed)

    def grade():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(grade_one, homes))

    return grade
