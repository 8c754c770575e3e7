"""A student's program in a worker, which is replaced whenever an answer loses or spoils it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from ..read.program import Program, Step
from . import wire
from .workers import Lost, Nursery, Worker

CALLS_AN_EXERCISE = 20  # an exercise, or all top-level code, may use this many calls' time limits
MOST_LOST_EXPERIMENTS = 3  # after that many have cost a worker, the later ones are skipped
# Students' machines often have these, so there a cell that imports one runs to its end.
USUAL_LIBRARIES = {
    *("altair", "catboost", "flax", "google", "graphviz", "ipywidgets", "keras", "lightgbm"),
    *("numba", "optax", "pandas", "plotly", "polars", "rich", "seaborn", "shap", "statsmodels"),
    *("sympy", "tabulate", "tensorflow", "torch", "tqdm", "xgboost"),
}
LATE_ROUNDS = 5  # of running again the statements that came before a name that they need


@dataclass
class Run:
    """One way to run a program, and what trying it has taught. All its workers share it."""

    program: Program
    is_repaired: bool
    experiment_seconds: float  # for all of the student's own experiments together; 0 to run none
    skips_from: Step | None = None  # the experiment at which that time ran out
    runaways: dict[Step, str] = field(default_factory=dict)  # never run a second time
    errors: dict[Step, dict[str, Any]] = field(default_factory=dict)
    mends: dict[str, None] = field(default_factory=dict)  # made while running, in order

    def steps(self) -> Iterator[Step]:
        for step in self.program.repaired if self.is_repaired else self.program.as_written:
            is_late = self.skips_from and _position(step) >= _position(self.skips_from)
            has_no_time = is_late or not self.experiment_seconds
            is_cut = step.is_experiment and (has_no_time or step in self.runaways)
            yield from (s for s in (step.rest if is_cut else [step]) if s not in self.runaways)

    def skips(self) -> list[str]:
        """For the TA: what was not run to its end."""
        notes = [f"Went on after {why} at {step.place}." for step, why in self.runaways.items()]
        if self.skips_from:
            notes.append(f"Skipped the slow experiments from {self.skips_from.place} on.")
        if not self.experiment_seconds:
            notes.append("Skipped every experiment: an answer failed after them, and not without.")
        return notes

    def failures(self) -> list[str]:
        return [
            f"Went on after {error['types'][0]}: {error['message']} at {step.place}."
            for step, error in self.errors.items()
        ]


def _position(step: Step) -> tuple[int, int]:
    return step.cell or 0, step.line


class Runner:
    """`stand_ins` is the request that installs them, if any."""

    def __init__(self, run: Run, nursery: Nursery, stand_ins: bytes = b"") -> None:
        self.run, self.nursery, self.stand_ins = run, nursery, stand_ins
        self.errors: dict[Step, dict[str, Any]] = {}
        self.worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.worker:
            self.worker.close()
        self.worker = None

    def load(self) -> Worker:
        while self.worker is None:
            self._try_to_load()
        return self.worker

    def asker(self, seconds: float) -> Callable[[bytes], dict[str, Any]]:
        """For one exercise's calls. A reply is a Workspace's, or `runaway` with its cause."""
        if self.worker and self.worker.is_spoilt():
            self.close()
        left = seconds * CALLS_AN_EXERCISE

        def ask(request: bytes) -> dict[str, Any]:
            nonlocal left
            try:
                reply, used = self.load().ask(request, min(seconds, left))
            except Lost as lost:
                self.close()
                return {"runaway": lost.cause}
            left -= used
            return self._traced_to_load(reply)

        return ask

    def _try_to_load(self) -> None:
        """Leaves no worker if a step ran away: the next try goes without that one."""
        run, seconds = self.run, self.nursery.limits.call_seconds
        self.worker = worker = Worker(self.nursery, run.program.modules)
        if run.is_repaired:
            worker.ask(wire.encode(["keep", run.program.keeping]), seconds * CALLS_AN_EXERCISE)
        if self.stand_ins:
            worker.ask(self.stand_ins, seconds * CALLS_AN_EXERCISE)
        self.errors = {}
        left, spare = seconds * (CALLS_AN_EXERCISE - len(run.runaways)), run.experiment_seconds
        for step in self._steps():
            if left <= 0:
                break
            limit = min(seconds, left, spare if step.is_experiment else seconds)
            try:
                reply, used = worker.ask(wire.run_request(step.source, step.cell, step.line), limit)
            except Lost as lost:
                is_out_of_time = lost.cause == "timeout" and limit < seconds
                is_one_too_many = len(run.runaways) >= MOST_LOST_EXPERIMENTS
                if step.is_experiment and (is_out_of_time or is_one_too_many):
                    run.skips_from = step
                else:
                    run.runaways[step] = lost.cause
                self.close()
                return
            left, spare = left - used, spare - used * step.is_experiment
            self._record(step, reply)
        if not self.stand_ins:
            run.errors = self.errors
        worker.settle()

    def _steps(self) -> Iterator[Step]:
        """A repaired run also tries again what came too early, as in cells out of order."""
        lacking: set[str] = set()
        for step in self.run.steps():
            yield step
            if line := self._line_that_lacks(step, lacking):
                lacking |= step.binds
                note = f"Ran cell {step.cell or 1} past line {line}, which needs another library."
                for later in step.rest:
                    if later.line > line and later not in self.run.runaways:
                        self.run.mends[note] = None
                        yield later
        for _ in range(LATE_ROUNDS * self.run.is_repaired):
            early = [s for s, e in self.errors.items() if "NameError" in e["types"]]
            early = [step for step in early if not step.is_experiment]
            yield from early
            if not (mended := [step for step in early if step not in self.errors]):
                return
            self.run.mends |= {f"Ran {s.place} later than written.": None for s in mended}

    def _line_that_lacks(self, step: Step, lacking: set[str]) -> int | None:
        """Where a cell stopped for want of a usual library, or of a name that such a cell binds."""
        error = self.errors.get(step)
        if not (error and error["places"] and step.rest):
            return None
        wanted = {"ModuleNotFoundError": USUAL_LIBRARIES, "NameError": lacking}
        is_lack = error["name"] in wanted.get(error["types"][0], ())
        return int(error["places"][0]["line"]) if is_lack else None

    def _record(self, step: Step, reply: dict[str, Any]) -> None:
        if "error" in reply:
            self.errors[step] = reply["error"]
        else:
            self.errors.pop(step, None)
        for name in reply.get("restored", [])[:10]:
            self.run.mends[f"Kept {name!s:.50}, which {step.place} would have lost."] = None

    def _traced_to_load(self, reply: dict[str, Any]) -> dict[str, Any]:
        """A name is undefined because the step that binds it failed: report that."""
        if not (error := reply.get("error")):
            return reply
        for step in sorted([*self.errors, *self.run.runaways], key=_position, reverse=True):
            if "NameError" in error["types"] and error["name"] in step.binds:
                if step in self.run.runaways:
                    return {"unloaded": self.run.runaways[step]}
                error = self.errors[step]
        return {"error": error}
