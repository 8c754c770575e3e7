"""How the course declares that a Hypothesis test counts for marks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Grading:
    exercises: tuple[str, ...]
    weight: float = 1  # its share of the points, where no mistake is proven; 0 costs nothing
    draws: int = 2  # examples drawn for marks, after the explicit ones
    mistake: str | None = None  # what failing it shows, when the ordinary properties pass
    ordinary: bool = False  # it tries ordinary inputs, so failing it is more than a detail
    telling: bool = False  # ordinary, and known mistakes are recognised on its calls
    follows: str | None = None  # if that exercise is wrong, passing this alone earns full marks


def graded(*exercises: str, **settings: Any) -> Callable[[Any], Any]:
    """Make a test of `student` and `reference` count for each of `exercises`: see `Grading`."""

    def decorate(test: Any) -> Any:
        test.grading = Grading(exercises, **settings)
        return test

    return decorate
