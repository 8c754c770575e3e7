"""A student's program in a worker, which is replaced whenever an answer loses or spoils it."""

from typing import Any, Self

from ..checks.failures import Runaway
from ..checks.subject import Ask
from ..model.course import Exercise
from ..read import Program, Statement
from ..sandbox import wire
from ..sandbox.workers import Nursery, Worker
from .reference_cuts import stand_in_request

CALLS_AN_EXERCISE = 20  # an exercise, or all top-level code, may use this many calls' time limits


class Runner:
    """Runs `program`, with stand-ins for the `replaced` exercises."""

    def __init__(
        self,
        program: Program,
        nursery: Nursery,
        replaced: frozenset[str] = frozenset(),
        runaways: dict[Statement, str] | None = None,
    ) -> None:
        self.program, self.nursery, self.replaced = program, nursery, replaced
        self.runaways = {} if runaways is None else runaways  # never run a second time
        self.load_errors: dict[Statement, dict[str, Any]] = {}
        self.worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.worker:
            self.worker.close()
        self.worker = None

    def asker(self, exercise: Exercise) -> Ask:
        if self.worker and self.worker.is_spoilt():
            self.close()
        left = exercise.call_seconds * CALLS_AN_EXERCISE

        def ask(request: bytes) -> dict[str, Any]:
            nonlocal left
            while self.worker is None:
                self._load()
            try:
                reply, used = self.worker.ask(request, min(exercise.call_seconds, left))
            except Runaway:
                self.close()
                raise
            left -= used
            return self._traced_to_load(reply)

        return ask

    def load_problems(self) -> list[str]:
        """For the TA: the statements that an answer may need and that did not run."""
        errors = {s: f"{e['types'][0]}: {e['message']}" for s, e in self.load_errors.items()}
        return [
            f"Went on after {why} at {f'cell {s.cell}, ' if s.cell else ''}line {s.line}."
            for s, why in (errors | self.runaways).items()
        ]

    def _load(self) -> None:
        """Leaves no worker if a statement ran away: the next try goes without that one."""
        self.worker = worker = Worker(self.nursery)
        seconds = self.nursery.limits.call_seconds
        if self.replaced:
            worker.ask(stand_in_request(self.replaced), seconds * CALLS_AN_EXERCISE)
        left = seconds * (CALLS_AN_EXERCISE - len(self.runaways))
        for statement in self.program.statements:
            if statement in self.runaways:
                continue
            request = wire.run_request(statement.source, statement.cell, statement.line)
            try:
                reply, used = worker.ask(request, min(seconds, left))
            except Runaway as runaway:
                self.runaways[statement] = str(runaway.mistake)
                self.close()
                return
            left -= used
            if "error" in reply:
                self.load_errors[statement] = reply["error"]

    def _traced_to_load(self, reply: dict[str, Any]) -> dict[str, Any]:
        """A name is undefined because the statement that binds it failed: report that."""
        error = reply.get("error")
        for statement in reversed(self.program.statements):
            if error and "NameError" in error["types"] and error["name"] in statement.binds:
                if statement in self.runaways:
                    raise Runaway(self.runaways[statement])
                error = self.load_errors.get(statement, error)
        return {"error": error} if error else reply
