"""The ways in which one program is run. An exercise gets the best mark of those tried.

1. As written, as "Restart and run all" does, with a few seconds for the student's experiments.
2. Repaired, if that could differ.
3. Repaired and patient, if experiments were skipped: nothing shows for sure that none is needed.
4. Repaired and bare, with no experiment, if the answer raised an error, crashed or hung. An
   experiment may have used up the worker's memory, or asked for a GPU.
"""

from collections.abc import Iterator, Sequence
from typing import Self

from ..read import Program
from ..sandbox.runner import Run, Runner
from ..sandbox.workers import Nursery
from .reference_cuts import stand_in_request

BRISK, PATIENT = 0.3, 3  # the time for experiments, in calls' time limits
MOST_WORKERS = 4  # kept alive for later exercises


class Runs:
    def __init__(self, program: Program, nursery: Nursery) -> None:
        self.program, self.nursery = program, nursery
        seconds = nursery.limits.call_seconds
        self.as_written = Run(program, False, BRISK * seconds)
        self.repaired = Run(program, True, BRISK * seconds)
        self.patient = Run(program, True, PATIENT * seconds)
        self.bare = Run(program, True, 0)
        self.deciding: dict[str, Run] = {}  # by exercise
        self._runners: dict[tuple[int, tuple[str, ...]], Runner] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()

    def others(self, exercise: str) -> Iterator[Run]:
        """The runs worth trying after `as_written`. Each is chosen once the last has been tried."""
        first, repaired = self.as_written, self.repaired
        if not self.program.started(exercise):
            return
        if self.program.is_untidy or first.errors or first.skips():
            repaired.skips_from = repaired.skips_from or first.skips_from
            yield repaired
        if repaired.skips_from:
            yield self.patient

    def runner(self, run: Run, replaced: Sequence[str] = ()) -> Runner:
        """With stand-ins for the `replaced` exercises. Later exercises may share it."""
        name = id(run), tuple(replaced)
        known = name in self._runners
        self._runners[name] = self._runners.pop(name) if known else self.new_runner(run, replaced)
        for idle in list(self._runners.values())[:-MOST_WORKERS]:
            idle.close()
        return self._runners[name]

    def new_runner(self, run: Run, replaced: Sequence[str]) -> Runner:
        aliases = {name: self.program.answers.aliases(name) for name in replaced}
        return Runner(run, self.nursery, stand_in_request(aliases) if replaced else b"")

    def has_decided(self, run: Run) -> bool:
        return any(run is deciding for deciding in self.deciding.values())

    def repairs(self) -> list[str]:
        """All that makes a mark differ from that of "Restart and run all"."""
        notes = [*self.as_written.skips(), *self.as_written.mends]
        for run in (self.repaired, self.patient, self.bare):
            if self.has_decided(run):
                made = [*self.program.mends, *run.mends, *run.skips(), *self.as_written.failures()]
                notes += made or ["Ran the code one statement at a time."]
        return list(dict.fromkeys(notes))
