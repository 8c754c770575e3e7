"""The seam between the engine and the course: where its files are, and its settings.

This module ships in the self-check, so it imports the standard library only.
"""

import importlib
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import Refusal

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside the package; a checkout has it alongside.
ROOT = PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parent
SOLUTION = ROOT / "solution"
PROPERTIES = ROOT / "tests" / "exercises"
ASSIGNMENT = ROOT / "assignment"
DATA = ROOT / "data"

DEFAULT_COURSE = "course"
COURSE_VARIABLE = "TP_COURSE"  # in the environment, so that subprocesses load the same course


@dataclass(frozen=True)
class Exercise:
    name: str
    points: float
    call_seconds: float
    method_of: str | None = None
    also_runs: Sequence[str] = ()  # earlier exercises that its properties call
    bonus: bool = False  # its points come on top of the total
    full_marks: bool = False  # everyone who handed in work gets its points
    prices: dict[str, float] = field(default_factory=dict)  # mistake id: the share that it costs


@dataclass(frozen=True)
class Limits:
    call_seconds: float
    memory_mb: int
    scratch_mb: int
    archive_mb: int
    archive_files: int
    code_kb: int


@dataclass(frozen=True)
class Course:
    name: str  # the stem of the handout's files
    title: dict[str, str]  # by language
    seed: int
    late_penalty: float
    limits: Limits
    exercises: dict[str, Exercise]
    written: dict[str, float]
    left_out: dict[str, list[str]] = field(default_factory=dict)  # question: exercises it lacks
    id: str = DEFAULT_COURSE  # the stem of its file in solution/
    deadline: dict[str, str] = field(default_factory=dict)  # by language, or empty
    note: dict[str, str] = field(default_factory=dict)  # likewise
    hours: float = 0.0  # the work that the handout announces, or 0 to have it estimated
    kit_url: str = ""  # where Colab fetches the self-check
    late_per_day: float = 0.0
    late_grace_minutes: float = 0.0
    late_most: float = 1.0
    libraries: list[str] = field(default_factory=list)  # what answers may import, beside Python's
    prices: dict[str, float] = field(default_factory=dict)  # kind of mistake: the share it costs

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Course":
        """From settings known to be valid, such as those of `to_settings`."""
        limits = Limits(**settings["limits"])
        exercises = {
            name: Exercise(**{"name": name, "call_seconds": limits.call_seconds, **entry})
            for name, entry in settings["exercises"].items()
        }
        return cls(**{**settings, "limits": limits, "exercises": exercises})

    def to_settings(self) -> dict[str, Any]:
        """As plain data that JSON can hold."""
        return asdict(self)

    @property
    def max_points(self) -> float:
        """What the work is marked out of. Bonus exercises come on top."""
        counted = [exercise.points for exercise in self.exercises.values() if not exercise.bonus]
        return sum(counted) + sum(self.written.values())

    def question_number(self, question: str) -> int:
        """As the handout prints it. The id never changes: without q2, q3 is "Question 2"."""
        return list(self.written).index(question) + 1


def load_course(name: str | None = None) -> Course:
    """The course of solution/`name`.toml; by default, the one that the environment names."""
    return _load(name or os.environ.get(COURSE_VARIABLE) or DEFAULT_COURSE)


def course_names() -> list[str]:
    return sorted(path.stem for path in SOLUTION.glob("*.toml"))


@cache
def _load(name: str) -> Course:
    from .settings import read_settings, refuse_unknown  # --help need not wait for pydantic

    name = name.removesuffix(".toml")
    if name not in course_names():
        known = ", ".join(course_names())
        raise Refusal(f"There is no course {name!r} in {SOLUTION}. COURSE takes one of: {known}.")
    path = SOLUTION / f"{name}.toml"
    settings = read_settings(path, SOLUTION / "lesson" / "defaults.toml")
    for table, source, pattern in [
        ("exercises", "reference.py", r"\bdef (\w+)"),
        ("written", "lesson/cells.py", r"# %% question (\w+)"),
    ]:
        text = (SOLUTION / source).read_text(encoding="utf-8-sig")
        refuse_unknown(path, table, settings[table], re.findall(pattern, text))
    return Course.from_settings({**settings, "id": name})


def import_course(module: str) -> ModuleType:
    """Import one of the course's modules, such as `solution.reference`."""
    if str(ROOT) not in sys.path[:1]:
        sys.path.insert(0, str(ROOT))
    return importlib.import_module(module)
