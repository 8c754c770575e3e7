"""Find the course's graded tests, and its catalogue of mistakes."""

import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from ..checks.grading import Grading
from ..model.course import PACKAGE, PROPERTIES, SOLUTION, import_course
from .key import Property


def graded_tests() -> Iterator[tuple[str, Any]]:
    """Each module's name and test, in the order written."""
    for path in sorted(PROPERTIES.glob("test_*.py")):
        for test in vars(import_course(f"tests.exercises.{path.stem}")).values():
            if isinstance(getattr(test, "grading", None), Grading):
                yield path.stem, test


def body_of(checked: Property) -> Callable[..., None]:
    module = import_course(f"tests.exercises.{checked.module}")
    return getattr(module, checked.name).hypothesis.inner_test


def read_messages() -> dict[str, Any]:
    """The course's entries come first, since the first `error` pattern that matches wins."""
    messages: dict[str, Any] = {}
    for path in [*sorted(SOLUTION.glob("mistakes/*.toml")), PACKAGE / "model/words/mistakes.toml"]:
        for section, entries in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
            for name, entry in entries.items():  # the course may amend one of the engine's
                merged = messages.setdefault(section, {})
                merged[name] = entry | merged.get(name, {})
    return messages
