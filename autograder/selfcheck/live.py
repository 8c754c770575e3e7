"""The answers as they now stand in the student's process: what each uses, and where it is."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from ..read import Program, program_from_cells
from .contents import COURSE, EXERCISES, GIVEN_MODULES, key
from .own_code import Names, is_own, reached, text_of

Origin = Callable[[CodeType], tuple[int, int]]  # some code's cell (or 0), and its first line there


class LiveAnswers:
    """A saved file gives its `program` and `origin`. In a notebook, lines count within a cell."""

    def __init__(
        self, names: Names, program: Program | None = None, origin: Origin = lambda _: (0, 1)
    ) -> None:
        self.names, self._given, self._origin = names, program, origin

    def function(self, exercise: str) -> Any:
        owner = COURSE.exercises[exercise].method_of
        return getattr(self.names.get(owner), exercise, None) if owner else self.names.get(exercise)

    def rests_on(self, exercise: str) -> list[Any]:
        """The objects whose redefinition could change this answer."""
        top_level = COURSE.exercises[exercise].method_of or exercise
        return reached([self.names.get(top_level)], self.names)

    def earlier_used(self, exercise: str) -> list[str]:
        used = self._program().uses(exercise)
        return [name for name in EXERCISES[: EXERCISES.index(exercise)] if name in used]

    def other_libraries(self, exercise: str) -> list[str]:
        """Those that an answer uses, and that grading does not have."""
        return [name for name in self._other_modules(exercise) if not Path(f"{name}.py").exists()]

    def own_files(self, exercise: str) -> list[str]:
        """The student's files that an answer imports or was run from, which grading needs too."""
        imported = [Path(f"{name}.py") for name in self._other_modules(exercise)]
        paths = [*imported, *self._files_of([self.function(exercise)])]
        return sorted({path.name for path in paths if path.exists()})

    def locate(self, code: CodeType, line: int) -> dict[str, int]:
        cell, first = self._origin(code)
        return {"cell": cell, "line": first + line - 1}

    def quote(self, code: CodeType, line: int, language: str) -> str:
        """With its text, since notebooks show no line numbers by default."""
        place = self.locate(code, line)
        template = key().messages["where"]["cell" if place["cell"] else "line"][language]
        return f"{template.format(**place)} ({code.co_name}) → {text_of(code, line)}"

    def _other_modules(self, exercise: str) -> list[str]:
        parts = self._program().answers.parts(exercise)
        imported = set().union(*(piece.names.imports for piece in parts))
        return sorted(imported - {*sys.stdlib_module_names, *COURSE.libraries, *GIVEN_MODULES})

    def _files_of(self, answers: list[Any]) -> list[Path]:
        files = {
            Path(part.__code__.co_filename)
            for part in reached(answers, self.names)
            if isinstance(part, FunctionType)
            and part.__globals__ is not self.names
            and is_own(part.__globals__, self.names)
        }
        return sorted(files)

    def _program(self) -> Program:
        """All that IPython has run, then the files that answers came from, as by `%run`."""
        if self._given:
            return self._given
        cells = list(self.names.get("_ih", []))
        for file in self._files_of([*map(self.function, EXERCISES)]):
            with suppress(OSError, ValueError):
                cells.append(file.read_text(encoding="utf-8-sig"))
        return _read(tuple(cells))


@lru_cache(maxsize=1)
def _read(cells: tuple[str, ...]) -> Program:
    return program_from_cells(list(cells), COURSE)
