"""The self-check of a saved file: `python selfcheck.pyz [FILE]`."""

import argparse
import io
import os
import sys
import tempfile
from pathlib import Path

from ..model.errors import Unreadable
from ..model.results import ExerciseResult
from ..model.words import LANGUAGES
from ..read import load
from ..sandbox import wire
from ..sandbox.kernel import Kernel
from ..sandbox.shell import Shell
from .checker import Checker
from .contents import COURSE, EXERCISES, probes
from .pages import verdict_page

UNREADABLE = (
    "Aucun notebook ni fichier .py lisible ici : {0}\nNo readable notebook or .py file here: {0}"
)


def check_file(path: str | Path = ".", language: str | None = None) -> dict[str, ExerciseResult]:
    checker, _ = _checker(Path(path), language)
    return {name: checker.result(name) for name in EXERCISES}


def main() -> None:
    parser = argparse.ArgumentParser(description="Vérifiez votre travail. / Check your work.")
    parser.add_argument("file", nargs="?", default=".", type=Path)
    parser.add_argument("--language", choices=LANGUAGES)
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    checker, file = _checker(options.file, options.language)
    print(file, end="\n\n")
    results = {}
    for name in EXERCISES:
        results[name] = result = checker.result(name)
        if result.mistake != "not_started" and result.diagnosis:
            blockers = checker.blockers(name, result)
            print(verdict_page(name, result, blockers, checker.language), end="\n\n")
    print(checker.summary_page(results))


def _checker(path: Path, language: str | None) -> tuple[Checker, str]:
    """With the file run as a repaired run of grading is, less the student's own experiments."""
    try:
        work = load(path, COURSE)
    except (Unreadable, OSError):
        sys.exit(UNREADABLE.format(path.resolve()))
    os.environ.setdefault("MPLBACKEND", "Agg")
    with tempfile.TemporaryDirectory() as profile:
        kernel = Kernel(probes(), Shell.start(profile))
    kernel.keep(**work.program.keeping)
    steps = [step for step in work.program.repaired if not step.is_experiment]
    for _ in range(2):  # again for what came before a name that it needs
        run = [wire.run_request(step.source, step.cell, step.line) for step in steps]
        steps = [step for step, ask in zip(steps, run, strict=True) if "error" in kernel.ask(ask)]
    checker = Checker(kernel.names, language or work.language)
    checker.workspace, checker.program = kernel, work.program
    return checker, work.file
