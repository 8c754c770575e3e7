"""Judge every exercise of a program, so that one mistake costs once.

An example of the credit rule. `pseudo_residuals` lacks its minus sign, and `fit` calls it, so
both fail. `fit` is then tried with the reference's `pseudo_residuals` standing in, and passes:
it gets its points. Had `fit` made up for the sign itself, it would have passed unaided.
"""

import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

from ..checks.subject import Subject
from ..model.course import Course, Exercise
from ..model.errors import Refusal
from ..model.results import DETAIL, NOTHING, SLIP, ExerciseResult
from ..read import Program
from ..sandbox.runner import Run, Runner
from ..sandbox.workers import Nursery
from .diagnosis import Finding
from .explain import result_of
from .key import Key
from .mending import find_edit
from .properties import body_of
from .runs import Runs
from .verdict import Verdict, first_failure, judge_exercise

MOST_RETRIES = 8
SANDBOXED = ("out_of_memory", "not_allowed", "crash", "exits")
MAY_BE_INHERITED = ("exception", *SANDBOXED)  # from what an earlier answer did to the worker
PRYING = "Its code looks into the grader's frames or modules, at {}."

Unsound = dict[str, Verdict]  # the exercises that later ones cannot rely on


@dataclass
class Judgement:
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    runs: dict[str, Run] = field(default_factory=dict)  # the one that decided each exercise


@dataclass
class Judge:
    """A `public` judge, like the self-check, uses no stand-in and looks for no edit."""

    course: Course
    key: Key
    nursery: Nursery
    public: bool = False

    def judge(self, program: Program, language: str, doubts: Mapping[str, str] = {}) -> Judgement:
        """`doubts` says, for some exercises, why their 0 would not be final."""
        judgement = Judgement()
        unsound: Unsound = {}
        with Runs(program, self.nursery) as runs:
            for name, exercise in self.course.exercises.items():
                try:
                    verdict = self._verdict(exercise, runs, unsound)
                    if verdict.failed:
                        unsound[name] = verdict
                    prying = PRYING.format(place) if (place := program.prying(name)) else ""
                    if prying:  # it may have tampered with the probes
                        runs.close()
                        judgement.attention.append(prying)
                    held = prying if verdict.share else doubts.get(name, "")
                    attempted = program.answers.attempted(name)
                    result = result_of(
                        verdict, name, self.course, self.key, language, held, attempted
                    )
                except (OSError, Refusal):  # the machine's fault, so the whole run's concern
                    raise
                except Exception:
                    result = ExerciseResult(None, exercise.points, fault=traceback.format_exc())
                    runs.close()
                result.code = program.code(name)
                judgement.exercises[name] = result
        judgement.repairs, judgement.runs = runs.repairs(), runs.deciding
        judgement.attention = list(dict.fromkeys(judgement.attention))
        return judgement

    def _verdict(self, exercise: Exercise, runs: Runs, unsound: Unsound) -> Verdict:
        used = {} if self.public else _unsound_and_used(exercise, runs.program, unsound)
        run, verdict = self._best_run(exercise, runs, used)
        runs.deciding[exercise.name] = run
        if not (self.public or _is_final(verdict)) and runs.program.started(exercise.name):
            verdict = self._with_indirect_credit(exercise, runs, verdict, used, unsound)
        if self.public or not verdict.fails_ordinary or verdict.ran_away:
            return verdict
        if followed := self._followed(exercise, runs, run, unsound):
            return replace(verdict, share=1, findings=[], carried=[followed])
        if _may_be_one_slip(verdict, runs.program.answered(exercise.name)):
            replaced = verdict.carried or list(used)
            edit = find_edit(exercise, verdict, lambda: runs.new_runner(run, replaced), self.key)
            if edit:
                first = verdict.findings[0]
                is_telling = len(verdict.findings) == 1 and first.kind != NOTHING
                mistake = first.mistake if is_telling else None
                verdict.findings = [Finding(first.failure, mistake, SLIP, edit)]
        return verdict

    def _best_run(self, exercise: Exercise, runs: Runs, used: Unsound) -> tuple[Run, Verdict]:
        if runs.has_decided(runs.bare):  # first, since a spoilt worker may hang on every exercise
            verdict = self._with_credit(exercise, runs, runs.bare, used)
            if verdict.share == 1:
                return runs.bare, verdict
        run, verdict = runs.as_written, self._with_credit(exercise, runs, runs.as_written, used)
        for other in runs.others(exercise.name):
            if _is_final(verdict):
                break
            again = self._with_credit(exercise, runs, other, used)
            is_rival = again.share >= verdict.share and not again.fails_like(verdict)
            if is_rival and self._cost(exercise, again) <= self._cost(exercise, verdict):
                run, verdict = other, again
        program = runs.program
        if verdict.broke_off and program.has_own_experiments and program.started(exercise.name):
            again = self._with_credit(exercise, runs, runs.bare, used)
            if again.share > verdict.share:
                return runs.bare, again
        return run, verdict

    def _cost(self, exercise: Exercise, verdict: Verdict) -> float:
        result = result_of(verdict, exercise.name, self.course, self.key, "en")
        return sum(deduction.points for deduction in result.deductions)

    def _with_credit(self, exercise: Exercise, runs: Runs, run: Run, used: Unsound) -> Verdict:
        """The best verdict, unaided or with some of the `used` exercises taken as right."""
        # All of them first, then fewer: the code may make up for one of its own mistakes.
        subsets = (c for size in range(len(used), 0, -1) for c in combinations(used, size))
        retries: Iterator[Verdict] = (
            replace(self._on(exercise, runs.runner(run, replaced)), carried=list(replaced))
            for replaced in islice(subsets, MOST_RETRIES)
        )
        tried = []
        if any(verdict.mistake == "timeout" for verdict in used.values()):
            tried.append(next(retries))  # first, so as not to wait for that time-out again
            if _is_final(tried[0]):
                return tried[0] if tried[0].share else replace(tried[0], carried=[])
        own = self._on(exercise, runs.runner(run))
        if own.share == 1:
            return own
        for retry in retries:
            tried.append(retry)
            if _is_final(retry) or retry.fails_like(own):
                break
        best = max(tried, key=lambda retry: retry.share, default=own)
        return own if best.share < own.share or best.fails_like(own) else best

    def _with_indirect_credit(
        self, exercise: Exercise, runs: Runs, verdict: Verdict, used: Unsound, unsound: Unsound
    ) -> Verdict:
        """Reading the code does not show who calls an answer that is kept in a table."""
        indirect = {name: v for name, v in unsound.items() if runs.program.passed_around(name)}
        if indirect.keys() <= used.keys():
            return verdict
        again = self._with_credit(exercise, runs, runs.deciding[exercise.name], used | indirect)
        return again if again.share > verdict.share else verdict

    def _on(self, exercise: Exercise, runner: Runner) -> Verdict:
        was_used = runner.worker is not None
        ask = runner.asker(exercise.call_seconds)
        verdict = judge_exercise(exercise.name, ask, self.key, body_of)
        if was_used and verdict.mistake in MAY_BE_INHERITED:
            runner.close()
            return self._on(exercise, runner)
        return verdict

    def _followed(self, exercise: Exercise, runs: Runs, run: Run, unsound: Unsound) -> str | None:
        """The wrong earlier exercise whose convention this one follows faithfully, if any."""
        for checked in self.key.sheets[exercise.name].properties:
            if checked.follows in unsound and unsound[checked.follows].findings:
                runner = runs.runner(run, unsound[checked.follows].carried)
                student = Subject(exercise.name, runner.asker(exercise.call_seconds))
                if not first_failure(student, [checked], self.key, body_of):
                    return checked.follows
        return None


def _unsound_and_used(exercise: Exercise, program: Program, unsound: Unsound) -> Unsound:
    if not program.started(exercise.name):
        return {}
    used = program.uses(exercise.name)
    for name in exercise.also_runs:
        used |= {name} | program.uses(name)
    untried = {name: Verdict(0, {}) for name in program.withdrawn(exercise.name)}
    return untried | {name: verdict for name, verdict in unsound.items() if name in used}


def _is_final(verdict: Verdict) -> bool:
    return verdict.share == 1 or verdict.ran_away


def _may_be_one_slip(verdict: Verdict, is_answered: bool) -> bool:
    """Whether an edit that mends it would cost less than what is known of it."""
    kinds = [finding.kind for finding in verdict.findings]
    # Taking out an attempt to leave the sandbox would be no small slip.
    return is_answered and kinds not in ([SLIP], [DETAIL]) and verdict.mistake not in SANDBOXED
