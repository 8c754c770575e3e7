"""Judge every exercise of a program, so that one mistake costs once."""

import traceback
from collections.abc import Iterator
from itertools import combinations, islice

from ..checks.failures import Runaway
from ..model.course import Course, Exercise
from ..model.errors import Refusal
from ..model.results import ExerciseResult
from ..read import Program
from ..sandbox.workers import Nursery
from .key import Key
from .properties import body_of
from .runner import Runner
from .verdict import Verdict, judge_exercise

MOST_RETRIES = 8
# Failures that could come from what an earlier answer did to the worker.
MAY_BE_INHERITED = ("exception", "out_of_memory", "not_allowed", "crash")


class Judge:
    """With `carry` off, no stand-in is used, so the worker never holds any of the reference."""

    def __init__(self, course: Course, key: Key, nursery: Nursery, carry: bool = True) -> None:
        self.course, self.key, self.nursery, self.carry = course, key, nursery, carry

    def judge(
        self, program: Program, language: str, repairs: list[str] | None = None
    ) -> dict[str, ExerciseResult]:
        """Adds to `repairs` the top-level statements that failed."""
        results: dict[str, ExerciseResult] = {}
        wrong: dict[str, Verdict] = {}  # even with credit
        with Runner(program, self.nursery) as runner:
            for name, exercise in self.course.exercises.items():
                try:
                    verdict, carried = self._with_credit(exercise, runner, wrong)
                    if verdict.failure:
                        wrong[name] = verdict
                    results[name] = verdict.result(exercise, self.key, language, carried)
                except (OSError, Refusal):  # the machine's fault, so the whole run's concern
                    raise
                except Exception:
                    results[name] = ExerciseResult(None, exercise.points)
                    results[name].fault = traceback.format_exc()
                    runner.close()
                results[name].code = program.code(name)
        if repairs is not None:
            repairs += runner.load_problems()
        return results

    def _with_credit(
        self, exercise: Exercise, runner: Runner, wrong: dict[str, Verdict]
    ) -> tuple[Verdict, list[str]]:
        """The best verdict, and the earlier exercises that were taken as right to reach it."""
        used = self._wrong_and_used(exercise, runner.program, wrong) if self.carry else []
        retries = self._retries(exercise, runner, used)
        tried = []
        if any(wrong[name].mistake == "timeout" for name in used):
            tried.append(next(retries))  # first, so as not to wait for that time-out again
            if _is_final(tried[0][0]):
                verdict, carried = tried[0]
                return verdict, carried if verdict.share else []
        own = self._own(exercise, runner)
        if own.share == 1:
            return own, []
        for retry in retries:
            tried.append(retry)
            if _is_final(retry[0]) or _same_failure(retry[0], own):
                break
        best, carried = max(tried, key=lambda retry: retry[0].share, default=(own, []))
        return (own, []) if best.share < own.share or _same_failure(best, own) else (best, carried)

    def _wrong_and_used(
        self, exercise: Exercise, program: Program, wrong: dict[str, Verdict]
    ) -> list[str]:
        if not wrong or not program.started(exercise.name):
            return []
        used = program.uses(exercise.name)
        for name in exercise.also_runs:
            used |= {name} | program.uses(name)
        return [name for name in wrong if name in used]

    def _own(self, exercise: Exercise, runner: Runner) -> Verdict:
        was_used = runner.worker is not None
        verdict = judge_exercise(exercise.name, runner.asker(exercise), self.key, body_of)
        if was_used and verdict.mistake in MAY_BE_INHERITED:
            runner.close()
            return self._own(exercise, runner)
        return verdict

    def _retries(
        self, exercise: Exercise, runner: Runner, used: list[str]
    ) -> Iterator[tuple[Verdict, list[str]]]:
        """With all of `used` replaced, then fewer: the code may make up for one of its mistakes."""
        subsets = (c for size in range(len(used), 0, -1) for c in combinations(used, size))
        for replaced in islice(subsets, MOST_RETRIES):
            with Runner(
                runner.program, self.nursery, frozenset(replaced), runner.runaways
            ) as retry:
                verdict = judge_exercise(exercise.name, retry.asker(exercise), self.key, body_of)
            yield verdict, list(replaced)


def _is_final(verdict: Verdict) -> bool:
    return verdict.share == 1 or isinstance(verdict.failure, Runaway)


def _same_failure(one: Verdict, other: Verdict) -> bool:
    first, second = ((v.mistake, str(v.failure), v.properties) for v in (one, other))
    return first == second
