"""Runs a notebook as a student would in Colab: in a folder that holds only the kit."""

import os
import re
import shutil

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, load_course

# Python's default encoding is then ASCII, which is stricter than Windows' cp1252.
NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
POINTS = {name: exercise.points for name, exercise in load_course().exercises.items()}


def blank_notebook(language):
    return nbformat.read(ASSIGNMENT / f"{load_course().name}_{language}.ipynb", as_version=4)


def solved_notebook(language, course=None):
    return without_hidden_tests(source_notebook(language, course))


def without_hidden_tests(notebook):
    for cell in notebook.cells:
        cell.source = re.sub(r"\n### BEGIN HIDDEN TESTS.*", "", cell.source, flags=re.DOTALL)
    return notebook


def run(notebook, folder, *, before="", after="", kit=True):
    """The outputs of each code cell, by id. An error that would stop "Run all" is raised."""
    if kit:
        shutil.copy(ASSIGNMENT / "selfcheck.pyz", folder)
    notebook.cells.insert(0, new_code_cell(before, id="before"))
    notebook.cells.append(new_code_cell(after, id="after"))
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}})
    client.execute(env={**os.environ, **NOT_UTF8, "IPYTHONDIR": str(folder / ".ipython")})
    return {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def shown(outputs, kind):
    return [output.data[kind] for output in outputs if kind in output.get("data", {})]


def printed(outputs, stream="stdout"):
    return "".join(output.text for output in outputs if output.get("name") == stream)


def total(report):
    """The last score in the self-check's table."""
    earned = re.findall(r"(\d[\d.,]*)/\d", str(report))[-1]
    return float(earned.replace(",", "."))


def experiments(notebook):
    return [c.id for c in notebook.cells if c.cell_type == "code" and "@experiment(" in c.source]
