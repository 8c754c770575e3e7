"""`check("exercise")` in a notebook. Runs from inside selfcheck.pyz."""

import json
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources
from typing import Any

from ..judge.key import Key, Property
from ..judge.verdict import judge_exercise
from ..model.course import Course
from ..model.results import ExerciseResult
from ..read import Program, program_from_cells
from ..sandbox import wire
from ..sandbox.workspace import Workspace
from .pages import Page, summary_page, verdict_page

KIT = __name__.partition(".")[0]
COURSE = Course.from_settings(json.loads((resources.files(KIT) / "settings.json").read_bytes()))
EXERCISES = list(COURSE.exercises)


@cache
def _key() -> Key:
    return Key.from_bytes((resources.files(KIT) / "key.json").read_bytes())


def _body(checked: Property) -> Callable[..., None]:
    return getattr(import_module(f"{KIT}.properties.{checked.module}"), checked.name)


class Checker:
    """Checks the answers that `names` holds at the time of each call."""

    def __init__(self, names: dict[str, Any] | None, language: str = "fr") -> None:
        self.workspace = Workspace(import_module(f"{KIT}.properties.probes"), names)
        self.language = language
        self.program: Program | None = None
        self._passed: dict[str, list[Any]] = {}

    def __call__(self, exercise: str) -> None:
        result = self.result(exercise)
        _display(verdict_page(exercise, result, self.blockers(exercise, result), self.language))

    def passes(self, *exercises: str) -> bool:
        """Silently, and without checking again an answer that passed and was not redefined."""
        for name in exercises:
            if self._passed.get(name) != self._definition(name):
                self.result(name)
            if name not in self._passed:
                return False
        return True

    def summary(self) -> None:
        _display(self.summary_page({name: self.result(name) for name in EXERCISES}))

    def summary_page(self, results: dict[str, ExerciseResult]) -> Page:
        blockers = {name: self.blockers(name, result) for name, result in results.items()}
        return summary_page(results, blockers, COURSE, self.language)

    def result(self, exercise: str) -> ExerciseResult:
        verdict = judge_exercise(exercise, self.ask, _key(), _body)
        self._passed.pop(exercise, None)
        if verdict.failure is None:
            self._passed[exercise] = self._definition(exercise)
        return verdict.result(COURSE.exercises[exercise], _key(), self.language)

    def blockers(self, exercise: str, result: ExerciseResult) -> list[str]:
        """The earlier, failing exercises that this failing one calls."""
        if result.diagnosis is None:
            return []
        cells = self.workspace.names.get("_ih", [])  # all that IPython has run
        used = (self.program or program_from_cells(list(cells), COURSE)).uses(exercise)
        earlier = EXERCISES[: EXERCISES.index(exercise)]
        return [name for name in earlier if name in used and not self.passes(name)]

    def ask(self, request: bytes) -> dict[str, Any]:
        return dict(wire.decode(self.workspace.reply(request)))

    def _definition(self, exercise: str) -> list[Any]:
        owner, names = COURSE.exercises[exercise].method_of, self.workspace.names
        return [getattr(names.get(owner), exercise, None) if owner else names.get(exercise)]


def _display(page: Page) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        import_module("IPython.display").display(page)
    else:
        print(page)
