"""How the course declares its graded properties, and how the engine finds them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers

from ..model.course import PROPERTIES, import_course, load_course
from .key import Property

# Hypothesis would mix in constants from whichever modules are imported, and so draw other
# examples under pytest than under `autograder grade`.
providers._get_local_constants = providers.Constants


@dataclass(frozen=True)
class Grading:
    exercises: tuple[str, ...]
    weight: float
    mistake: str | None
    telling: bool


def graded(
    *exercises: str,
    weight: float = 1,
    draws: int = 2,
    mistake: str | None = None,
    telling: bool = False,
) -> Callable[[Any], Any]:
    """Make a Hypothesis test of `student` and `reference` count for each of `exercises`.

    It earns `weight` shares of the exercise's points, on its explicit examples and `draws` drawn
    ones. `mistake` is what failing it shows, once the properties above it have passed. Known
    mistakes, signs, factors and offsets are recognised on the calls of `telling` properties.
    """

    def decorate(test: Any) -> Any:
        test = hypothesis.settings(
            max_examples=draws,
            deadline=None,
            database=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            # Shrinking would repeat a time-out; examples are written simplest first instead.
            phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
        )(hypothesis.seed(load_course().seed)(test))
        test.grading = Grading(exercises, weight, mistake, telling)
        return pytest.mark.parametrize("exercise", exercises)(test)

    return decorate


def graded_tests() -> Iterator[tuple[str, Any]]:
    """Each module's name and test, in the order written."""
    for path in sorted(PROPERTIES.glob("test_*.py")):
        for test in vars(import_course(f"tests.exercises.{path.stem}")).values():
            if isinstance(getattr(test, "grading", None), Grading):
                yield path.stem, test


def draw_examples(test: Any, seed: int) -> list[dict[str, Any]]:
    """The examples that Hypothesis gives `test` from `seed`, without running it."""
    examples = []

    def note(student: None, reference: None, **example: Any) -> None:
        examples.append(example)

    body, test.hypothesis.inner_test = test.hypothesis.inner_test, note
    try:
        hypothesis.seed(seed)(test)(student=None, reference=None)
    finally:
        test.hypothesis.inner_test = body
        hypothesis.seed(load_course().seed)(test)
    return examples


def body_of(checked: Property) -> Callable[..., None]:
    module = import_course(f"tests.exercises.{checked.module}")
    return getattr(module, checked.name).hypothesis.inner_test
