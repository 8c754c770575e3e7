"""Automatic marks that move: when a student is graded again, or when the prices change."""

import copy
from collections.abc import Iterable
from pathlib import Path

from ..judge.prices import reprice
from ..model.course import Course
from ..model.results import Result
from ..model.store import save_result


def apply_prices(out: Path, course: Course, results: Iterable[Result]) -> list[str]:
    """Give these results the course's present points and prices, in place and on disk."""
    lines = []
    for result in results:
        old = copy.copy(result)
        old.exercises = {name: copy.copy(exercise) for name, exercise in result.exercises.items()}
        if reprice(result, course):
            save_result(out, result)
            lines += moves(old, result, "the prices changed")
    return lines


def moves(old: Result, new: Result, why: str = "graded again") -> list[str]:
    """A line on what moved, if anything did. `why` serves when no fingerprint explains it."""

    def points(result: Result, name: str) -> str:
        exercise = result.exercises.get(name)
        return "blank" if exercise is None or exercise.points is None else f"{exercise.points:g}"

    moved = [
        f"{name} {points(old, name)} -> {points(new, name)}"
        for name in new.exercises or old.exercises  # a dropped exercise is no news
        if points(old, name) != points(new, name)
    ]
    causes = [what for what, now in new.fingerprints.items() if old.fingerprints.get(what) != now]
    why = f"{' and '.join(causes)} changed" if causes else why
    return [f"{who(new)}: {', '.join(moved)} ({why})"] if moved else []


def who(result: Result) -> str:
    is_named = result.name not in ("", result.student)
    return f"{result.name} ({result.student})" if is_named else result.student
