"""Builds each course, whole and less each exercise, and runs its notebooks on a real kernel."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path
from zipfile import ZipFile

import nbformat
from nbclient.exceptions import CellExecutionError

from autograder.model.course import ROOT, SOLUTION, course_names, load_course
from autograder.model.words import LANGUAGES
from tests.build.running import printed, run, shown, without_hidden_tests

FULLEST = "graduate"  # has every exercise of the lesson


def audit(only=()):
    """`only` names the courses to try, and the exercises to drop."""
    misses, clean = [], set()
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        copy_project(project)
        for name in course_names():
            if name in only or not only:
                misses += try_course(project, name, clean)
        for exercise in load_course(FULLEST).exercises:
            if exercise in only or not only:
                misses += try_without(project, exercise, clean)
    print(f"{'Notebooks that do not run clean':<44}{len(misses):>4}", *misses, sep="\n    ")
    return bool(misses)


def copy_project(project):
    """With a Python that imports this copy, and otherwise our own packages."""
    for part in ("autograder", "solution", "tests/exercises", "data/datasets"):
        shutil.copytree(ROOT / part, project / part)
    shutil.copy(ROOT / "tests" / "__init__.py", project / "tests")
    venv.create(project / "venv", symlinks=True)
    (packages,) = project.glob("venv/lib/*/site-packages")
    (packages / "copy.pth").write_text(f"{project}\n{sysconfig.get_path('purelib')}\n")


def try_course(project, name, clean):
    if refusal := build(project, name):
        return [f"{name}: {refusal}"]
    misses = []
    for language in LANGUAGES:
        blank, solved = notebooks(project, name, language)
        misses += faults(project, name, blank, f"{name}, {language}, blank", solved=False)
        found = faults(project, name, solved, f"{name}, {language}, solved", solved=True)
        clean |= set() if found else {cell.source for cell in solved.cells}
        misses += found
    return misses


def try_without(project, exercise, clean):
    """An experiment that has run clean, word for word, is not run again: it uses no other cell."""
    settings = (SOLUTION / f"{FULLEST}.toml").read_text(encoding="utf-8")
    cut = re.sub(f"^{exercise} = .*\n", "", settings, flags=re.MULTILINE)
    name = f"no_{exercise}"
    (project / "solution" / f"{name}.toml").write_text(cut, encoding="utf-8")
    if refusal := build(project, name):
        says_why = re.search(rf"(built on|needs) {exercise}\b", refusal)
        print(f"{name}: refused")
        return [] if says_why else [f"{name}: {refusal}"]
    _, solved = notebooks(project, name, "en")
    solved.cells = [
        c for c in solved.cells if "@experiment" not in c.source or c.source not in clean
    ]
    return faults(project, name, solved, name, solved=True)


def build(project, name):
    """Why the build failed, if it did."""
    done = subprocess.run(
        [project / "venv/bin/python", "-m", "autograder", "assignment"],
        cwd=project,
        env={**os.environ, "TP_COURSE": name},
        capture_output=True,
        text=True,
        timeout=900,
    )
    return done.stderr if done.returncode else ""


def stem(name):
    return "tp_boosting" if name == "course" else f"tp_boosting_{name}"


def notebooks(project, name, language):
    file = f"tp_boosting_{language}.ipynb"
    with ZipFile(project / "dist" / f"{stem(name)}.zip") as archive:
        blank = nbformat.reads(archive.read(f"tp_boosting/{file}").decode(), as_version=4)
    source = project / "dist" / "source" / f"{stem(name)}_{language}" / file
    return blank, without_hidden_tests(nbformat.read(source, as_version=4))


def faults(project, name, notebook, title, solved):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(project / "dist" / f"{stem(name)}.zip", folder)  # as students get it
        try:
            outputs = run(notebook, Path(folder), kit=False)
        except CellExecutionError as error:
            return [f"{title}: {error.ename}: {error.evalue}"]
    signs = "[⏸⚠✗]" if solved else "[⚠✗✓]"
    found = [
        f"{title}: {cell}: {printed(output, 'stderr')[:300]}"
        for cell, output in outputs.items()
        if printed(output, "stderr")
        or (
            cell != "summary"
            and re.search(signs, str(shown(output, "text/markdown") + shown(output, "text/html")))
        )
    ]
    summary = shown(outputs["summary"], "text/plain")[0]
    earned, most = re.findall(r"([\d.,]+)/([\d.,]+)", summary)[-1]
    print(f"{title}: {earned}/{most}", flush=True)
    return found + [f"{title}: {earned}/{most}"] * (earned != (most if solved else "0"))


if __name__ == "__main__":
    sys.exit(audit(sys.argv[1:]))
