"""The seam between the engine and the course: where its files are, and its settings."""

import importlib
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Exercise:
    name: str
    points: float
    call_seconds: float
    method_of: str | None = None
    also_runs: Sequence[str] = ()  # earlier exercises that its properties call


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
    name: str
    title: dict[str, str]
    seed: int
    late_penalty: float
    limits: Limits
    exercises: dict[str, Exercise]
    written: dict[str, float]

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Course":
        limits = Limits(**settings["limits"])
        exercises = {
            name: Exercise(name, **{"call_seconds": limits.call_seconds, **entry})
            for name, entry in settings["exercises"].items()
        }
        return cls(**{**settings, "limits": limits, "exercises": exercises})

    @property
    def max_points(self) -> float:
        return sum(e.points for e in self.exercises.values()) + sum(self.written.values())


@cache
def load_course() -> Course:
    path = SOLUTION / "course.toml"
    try:
        return Course.from_settings(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, TypeError, KeyError) as error:
        raise Refusal(f"{path} is not valid: {error}") from error


def import_course(module: str) -> ModuleType:
    """Import one of the course's modules, such as `solution.reference`."""
    if str(ROOT) not in sys.path[:1]:
        sys.path.insert(0, str(ROOT))
    return importlib.import_module(module)
