"""The self-check of a saved file: `python selfcheck.pyz [FILE]`."""

import argparse
import io
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ..model.errors import Unreadable
from ..model.results import ExerciseResult
from ..model.words import LANGUAGES, words
from ..read import Work, load
from ..read.program import Step
from ..sandbox import wire
from ..sandbox.kernel import Kernel
from ..sandbox.shell import Shell, origin
from .checker import Checker
from .contents import COURSE, EXERCISES, key, probes
from .live import LiveAnswers
from .on_disk import saved_file
from .pages import summary_page, verdict_page
from .time_limit import OutOfTime, within


def check_file(path: str | Path = ".", language: str | None = None) -> dict[str, ExerciseResult]:
    work = _load(Path(path))
    checker = _checker(work, language or work.language)
    return {name: checker.result(name) for name in EXERCISES}


def main() -> None:
    parser = argparse.ArgumentParser(description="Vérifiez votre travail. / Check your work.")
    parser.add_argument("file", nargs="?", default=".", type=Path)
    parser.add_argument("--language", choices=LANGUAGES)
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        with suppress(BrokenPipeError):  # as under `| head`
            _report(options.file, options.language)
    except KeyboardInterrupt:
        sys.exit(_in_each_language("stopped"))


def _report(path: Path, language: str | None) -> None:
    work = _load(path)
    print(work.file, end="\n\n")
    checker = _checker(work, language := language or work.language)
    outcomes = {}
    for name in EXERCISES:
        outcomes[name] = outcome = checker.outcome(name)
        if outcome.state not in ("right", "waiting"):
            print(verdict_page(name, outcome, COURSE, language), end="\n\n")
    saved = None
    with suppress(OSError, Unreadable):
        saved = saved_file(path / work.file if path.is_dir() else path, work)
    print(summary_page(outcomes, saved, COURSE, language))


def _load(path: Path) -> Work:
    try:
        return load(path, COURSE)
    except (Unreadable, OSError):
        sys.exit(_in_each_language("unreadable", path.resolve()))


def _checker(work: Work, language: str) -> Checker:
    """With the file run as a repaired run of grading is, less the student's own experiments."""
    os.environ.setdefault("MPLBACKEND", "Agg")
    with tempfile.TemporaryDirectory() as profile:
        kernel = Kernel(probes(), Shell.start(profile))
    kernel.keep(**work.program.keeping)
    steps = [step for step in work.program.repaired if not step.is_experiment]
    for _ in range(2):  # again for what came before a name that it needs
        steps = [step for step in steps if _raises(kernel, step, language)]
    checker = Checker(kernel.names, language)
    checker.answers = LiveAnswers(kernel.names, work.program, origin)
    return checker


def _raises(kernel: Kernel, step: Step, language: str) -> bool:
    """A statement that does not finish is reported, and is not worth another try."""
    request = wire.run_request(step.source, step.cell, step.line)
    try:
        reply = within(COURSE.limits.call_seconds, lambda: kernel.ask(request))
    except OutOfTime:
        reply = {"error": {"types": [OutOfTime.__name__]}}
    if "error" in reply and reply["error"]["types"][0] in ("OutOfTime", "KeyboardInterrupt"):
        where = key().messages["where"]["cell" if step.cell else "line"][language]
        place = where.format(cell=step.cell, line=step.line).capitalize()
        print(words("selfcheck", language)["skipped"].format(place=place), end="\n\n")
        return False
    return "error" in reply


def _in_each_language(entry: str, *details: object) -> str:
    return "\n".join(words("selfcheck", code)[entry].format(*details) for code in LANGUAGES)
