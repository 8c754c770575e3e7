"""`check("exercise")` in a notebook. Runs from inside selfcheck.pyz."""

import operator
import sys
import time
from importlib import import_module
from typing import Any

from ..checks.failures import Raised, Runaway
from ..judge.diagnosis import Finding
from ..judge.explain import result_of
from ..judge.verdict import Verdict, judge_exercise
from ..model.display import as_text
from ..model.results import NOTHING, ExerciseResult
from ..model.words import words
from .contents import COURSE, EXERCISES, body_of, key
from .live import LiveAnswers
from .on_disk import saved_notebook
from .own_code import Names, is_more_than_a_stub, own_lines
from .pages import Outcome, Page, note_page, summary_page, verdict_page
from .time_limit import OutOfTime
from .watched import Watched

STATES: dict[str | None, str] = {"not_started": "waiting", "missing": "missing"}
DOUBLE_INTERRUPT_SECONDS = 1.5  # one interrupt ends an exercise's check; two in a row end them all
SECONDS_AFTER_ENDLESS = 5  # for an answer that calls an endless one, which it will likely meet
MOST_LINES = 4  # of a trace


class Checker:
    """Checks the answers that `names` holds at the time of each call."""

    runs_experiments = True

    def __init__(self, names: Names, language: str = "fr") -> None:
        self.answers, self.language = LiveAnswers(names), language
        self.said = words("selfcheck", language)
        self._known: dict[str, tuple[list[Any], Outcome]] = {}  # with the objects that it rests on
        self._interrupted_at = -DOUBLE_INTERRUPT_SECONDS

    def __call__(self, exercise: Any = None) -> None:
        """An exercise or a class of them, by name or itself. With none, the summary."""
        if exercise is None:
            return self.summary()
        asked = str(getattr(exercise, "__name__", exercise)).strip().rpartition(".")[2]
        chosen = [name for name, e in COURSE.exercises.items() if asked in (name, e.method_of)]
        if not chosen:
            known = ", ".join(EXERCISES)
            _display(note_page(self.said["unknown"].format(name=repr(asked), names=known)))
        try:
            for name in chosen:
                _display(verdict_page(name, self.outcome(name), COURSE, self.language))
        except KeyboardInterrupt:
            _display(note_page(self.said["stopped"]))
        return None

    def summary(self) -> None:
        try:
            outcomes = {name: self._outcome_for_summary(name) for name in EXERCISES}
            saved = saved_notebook(self.answers.names)
            _display(summary_page(outcomes, saved, COURSE, self.language))
        except KeyboardInterrupt:
            _display(note_page(self.said["stopped"]))

    def passes(self, *exercises: str) -> bool:
        return all(self._recent(name).state == "right" for name in exercises)

    def states(self, *exercises: str) -> dict[str, str]:
        """Silently, of these exercises and of the failing ones that they call."""
        recent = {name: self._recent(name) for name in exercises if name in EXERCISES}
        blockers = [name for outcome in recent.values() for name in outcome.blockers]
        return {name: self._recent(name).state for name in [*blockers, *recent]}

    def result(self, exercise: str) -> ExerciseResult:
        return self.outcome(exercise).result

    def outcome(self, exercise: str) -> Outcome:
        """Of a new check."""
        try:
            return self._check(exercise)
        except Exception as error:  # ours: the student's own are caught beside their code
            cause = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
            message = self.said["our_fault"].format(cause)
            most = COURSE.exercises[exercise].points
            return Outcome(ExerciseResult(None, most, None, message), "fault")

    def _check(self, exercise: str) -> Outcome:
        earlier = self.answers.earlier_used(exercise)
        seconds = COURSE.exercises[exercise].call_seconds
        if any(self._cached(name, "endless") for name in earlier):
            seconds = min(seconds, SECONDS_AFTER_ENDLESS)
        workspace = Watched(self.answers, seconds)
        try:
            outcome = self._judge(exercise, workspace)
        except OutOfTime as stop:
            outcome = self._stopped(exercise, workspace, stop)
        except KeyboardInterrupt as stop:
            before, self._interrupted_at = self._interrupted_at, time.monotonic()
            if self._interrupted_at - before < DOUBLE_INTERRUPT_SECONDS:
                raise
            outcome = self._stopped(exercise, workspace, stop)
        self._known[exercise] = self.answers.rests_on(exercise), outcome
        if outcome.state == "interrupted":  # start no other check
            outcome.blockers = [name for name in earlier if self._cached(name, "endless")]
        elif outcome.state != "right":
            outcome.blockers = [name for name in earlier if not self.passes(name)]
        return outcome

    def trace(self, error: BaseException) -> str:
        """An error as the student should see it: their own lines, then its message."""
        lines = [
            self.answers.quote(*line, self.language)
            for line in own_lines(error, self.answers.names)
        ]
        message = str(error).strip().partition("\n")[0][:300]
        last = f"{type(error).__name__}: {message}".removesuffix(": ")
        return "\n".join([*list(dict.fromkeys(lines))[-MOST_LINES:], last])

    def comes_from(self, error: BaseException, unwritten: list[str]) -> bool:
        """Whether `error` says only that one of these exercises is a stub, or was never run."""
        if isinstance(error, NotImplementedError):
            return any(
                code.co_name in unwritten for code, _ in own_lines(error, self.answers.names)[-1:]
            )
        owners = [COURSE.exercises[name].method_of for name in unwritten]
        lacking = isinstance(error, NameError | AttributeError) and error.name
        return bool(lacking) and lacking in (*unwritten, *owners)

    def _judge(self, exercise: str, workspace: Watched) -> Outcome:
        verdict = judge_exercise(exercise, workspace.ask, key(), body_of)
        if foreign := self.answers.other_libraries(exercise):
            error = {"types": ["ImportError"], "message": ", ".join(foreign), "places": []}
            verdict = Verdict(0, {}, [Finding(Raised(error=error), "import_failed", None)])
        result = result_of(verdict, exercise, COURSE, key(), self.language)
        if not verdict.findings:
            files = self.answers.own_files(exercise)
            return Outcome(result, "right", workspace.printed({}), files=files)
        state = STATES.get(result.mistake, "wrong")
        if state == "waiting" and is_more_than_a_stub(self.answers.function(exercise)):
            state = "wrong"
            self._reword(result, self.said["raise_left"], self.said["raise_left_hint"])
        return Outcome(result, state, workspace.printed(verdict.findings[0].failure.inputs))

    def _stopped(self, exercise: str, workspace: Watched, stop: BaseException) -> Outcome:
        inputs = workspace.calls[-1][0] if workspace.calls else {}
        verdict = Verdict(0, {}, [Finding(Runaway("timeout", inputs), "timeout", NOTHING)])
        result = result_of(verdict, exercise, COURSE, key(), self.language)
        is_timeout = isinstance(stop, OutOfTime)
        lines = own_lines(stop, self.answers.names)
        # An exercise that it calls was only passing by, unless that one is endless itself.
        passing = [name for name in EXERCISES if name != exercise and self._cached(name, "right")]
        calls = (n for n, (code, _) in enumerate(lines) if n and code.co_name in passing)
        where = [
            self.answers.quote(*line, self.language) for line in lines[: next(calls, None)][-1:]
        ]
        self._reword(result, "" if is_timeout else self.said["you_interrupted"], "", *where)
        state = "endless" if is_timeout else "interrupted"
        return Outcome(result, state, workspace.printed(inputs))

    def _reword(self, result: ExerciseResult, what: str, hint: str, where: str = "") -> None:
        """Change the parts of a diagnosis for which a text is given."""
        if diagnosis := result.diagnosis:
            parts = (diagnosis.what, what), (diagnosis.hint, hint), (diagnosis.where, where)
            for texts, text in parts:
                texts |= {self.language: text} if text else {}
        result.message = as_text(result, self.language)

    def _cached(self, exercise: str, state: str = "") -> Outcome | None:
        """Its last outcome, if it is in that `state` and rests on nothing redefined since."""
        before, outcome = self._known.get(exercise, ([], None))
        now = self.answers.rests_on(exercise)
        is_same = len(before) == len(now) and all(map(operator.is_, before, now))
        return outcome if is_same and outcome and state in ("", outcome.state) else None

    def _recent(self, exercise: str) -> Outcome:
        return self._cached(exercise) or self.outcome(exercise)

    def _outcome_for_summary(self, exercise: str) -> Outcome:
        return self._cached(exercise, "endless") or self.outcome(exercise)


def _display(page: Page) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        import_module("IPython.display").display(page)
    else:
        print(page)
