"""Run one exercise's properties on an answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..checks.failures import Failure
from ..checks.subject import Ask, Subject
from ..model.course import Exercise
from ..model.display import as_text
from ..model.results import ExerciseResult
from .diagnosis import name_mistake
from .explain import explain
from .key import Bodies, Key


@dataclass
class Verdict:
    share: float  # of the exercise's points
    properties: dict[str, bool]
    failure: Failure | None = None  # the first, with its mistake named if it can be

    @property
    def mistake(self) -> str | None:
        return self.failure.mistake if self.failure else None

    def result(
        self, exercise: Exercise, key: Key, language: str, carried: Sequence[str] = ()
    ) -> ExerciseResult:
        # Rounded down, so that a failed property always shows.
        points = math.floor(self.share * exercise.points * 100 + 1e-6) / 100
        diagnosis = explain(self.failure, key, withhold=bool(carried)) if self.failure else None
        result = ExerciseResult(
            points, exercise.points, self.mistake, "", diagnosis, list(carried), self.properties
        )
        result.message = as_text(result, language)
        return result


def judge_exercise(name: str, ask: Ask, key: Key, bodies: Bodies) -> Verdict:
    sheet = key.sheets[name]
    student, reference = Subject(name, ask), key.reference(name)
    passed = {checked.name: False for checked in sheet.properties}
    first, presumed = None, None
    with np.errstate(all="ignore"):
        for checked in sheet.properties:
            try:
                for example in checked.examples:
                    bodies(checked)(student, reference, **example)
                passed[checked.name] = True
            except Failure as failure:
                failure.inputs = failure.inputs or student.last_inputs
                if first is None or failure is student.lost:
                    first, presumed = failure, checked.mistake
        if first:
            first.mistake = name_mistake(first, presumed, student, key)
    earned = sum(checked.weight for checked in sheet.properties if passed[checked.name])
    return Verdict(earned / sum(checked.weight for checked in sheet.properties), passed, first)
