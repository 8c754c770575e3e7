"""From an answer's mistakes to its points. No code runs here, so a price can change at any time."""

import math

from ..model.course import Course, Exercise
from ..model.display import as_text
from ..model.results import NOTHING, SLIP, ExerciseResult, Result

STEP = 0.25  # marks are multiples of this


def reprice(result: Result, course: Course) -> bool:
    """Give a stored result the course's present points and prices, and tell if it changed."""
    changed = False
    for name, graded in result.exercises.items():
        if name in course.exercises and (graded.deductions or graded.points == graded.max):
            before = _figures(graded)
            price(graded, course.exercises[name], course)
            if _figures(graded) != before:
                graded.message, changed = as_text(graded, result.language), True
    return changed


def _figures(graded: ExerciseResult) -> list[float | None]:
    return [graded.points, graded.max, *(deduction.points for deduction in graded.deductions)]


def price(graded: ExerciseResult, exercise: Exercise, course: Course) -> None:
    """Set the points of `graded` and of its deductions, which then add up to its maximum."""
    graded.max = left = exercise.points
    # What no mistake explains comes last: it takes what the failed properties had not yet cost.
    for deduction in sorted(graded.deductions, key=lambda deduction: deduction.kind is None):
        if deduction.mistake in exercise.prices:
            share = exercise.prices[deduction.mistake]
        elif deduction.kind is None:
            share = max(left / (graded.max or 1) - deduction.passed, course.prices[SLIP])
        else:
            share = 1 if deduction.kind == NOTHING else course.prices[deduction.kind]
        steps = max(math.floor(share * graded.max / STEP + 0.5), share > 0)
        deduction.points = left if share >= 1 else min(left, steps * STEP)
        left -= deduction.points
    if graded.held:
        graded.points, graded.held_points = None, left
    else:
        graded.points = left
