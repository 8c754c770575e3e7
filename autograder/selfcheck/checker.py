"""`check("exercise")` in a notebook. Runs from inside selfcheck.pyz."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from ..checks.failures import Raised
from ..judge.diagnosis import Finding
from ..judge.explain import result_of
from ..judge.verdict import Verdict, judge_exercise
from ..model.results import ExerciseResult
from ..read import Program, program_from_cells
from ..sandbox.workspace import Workspace
from .contents import COURSE, EXERCISES, GIVEN_MODULES, body_of, key, probes
from .pages import Page, summary_page, verdict_page


class Checker:
    """Checks the answers that `names` holds at the time of each call."""

    runs_experiments = True

    def __init__(self, names: dict[str, Any], language: str = "fr") -> None:
        self.workspace = Workspace(probes(), names)
        self.language = language
        self.program: Program | None = None  # by default, all that IPython has run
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
        verdict = judge_exercise(exercise, self.workspace.ask, key(), body_of)
        if foreign := self._other_libraries(exercise):
            error = {"types": ["ImportError"], "message": ", ".join(foreign), "places": []}
            verdict = Verdict(0, {}, [Finding(Raised(error=error), "import_failed", None)])
        self._passed.pop(exercise, None)
        if not verdict.findings:
            self._passed[exercise] = self._definition(exercise)
        return result_of(verdict, exercise, COURSE, key(), self.language)

    def _other_libraries(self, exercise: str) -> list[str]:
        """Those that an answer uses, and that grading does not have."""
        parts = self._program().answers.parts(exercise)
        imported = set().union(*(piece.names.imports for piece in parts))
        others = imported - {*sys.stdlib_module_names, *COURSE.libraries, *GIVEN_MODULES}
        return sorted(name for name in others if not Path(f"{name}.py").exists())

    def _program(self) -> Program:
        return self.program or program_from_cells(list(self.workspace.names.get("_ih", [])), COURSE)

    def blockers(self, exercise: str, result: ExerciseResult) -> list[str]:
        """The earlier, failing exercises that this failing one calls."""
        if result.diagnosis is None:
            return []
        used = self._program().uses(exercise)
        earlier = EXERCISES[: EXERCISES.index(exercise)]
        return [name for name in earlier if name in used and not self.passes(name)]

    def _definition(self, exercise: str) -> list[Any]:
        owner, names = COURSE.exercises[exercise].method_of, self.workspace.names
        return [getattr(names.get(owner), exercise, None) if owner else names.get(exercise)]


def _display(page: Page) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        import_module("IPython.display").display(page)
    else:
        print(page)
