"""A workspace whose names come from running the student's code in IPython."""

import sys
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from .keeper import Keeper
from .shell import Shell, origin
from .stand_in import StandIn
from .workspace import Reply, Workspace


class IdleChecker:
    """The handout's `check`, at no cost: the judge does the checking."""

    runs_experiments = False

    def __init__(self, *_: Any, **__: Any) -> None:
        pass

    def __call__(self, *_: Any, **__: Any) -> None:
        pass

    def passes(self, *_: str) -> bool:
        return True

    summary = result = __call__


IDLE_KIT: Any = SimpleNamespace(Checker=IdleChecker)  # in the place of the module `selfcheck`


class Kernel(Workspace):
    def __init__(self, probes: ModuleType, shell: Shell) -> None:
        super().__init__(probes, shell.user_ns)
        self.shell = shell
        self.keeper: Keeper | None = None
        self.stand_ins: list[StandIn] = []
        # After each statement, since the next may wrap or alias what this one defined.
        shell.after_statement = lambda: self._set_right()

    def run(self, source: str, cell: int | None, line: int) -> Reply:
        kit, sys.modules["selfcheck"] = sys.modules.get("selfcheck", IDLE_KIT), IDLE_KIT
        try:
            error = self.shell.run_step(source, cell, line)
        finally:
            sys.modules["selfcheck"] = kit
        reply: Reply = {"error": self.describe(error)} if error else {}
        if self.keeper and self.keeper.restored:
            reply["restored"], self.keeper.restored = self.keeper.restored, []
        return reply

    def keep(self, **terms: Any) -> Reply:
        """From now on, this is a repaired run."""
        self.keeper = Keeper(**terms)
        return {}

    def effort(self) -> Reply:
        return {"value": self.probes.effort_made()}

    def stand_in(self, source: str, replaces: list[list[Any]], exercises: list[str]) -> Reply:
        """Keep each (class, name, aliases) as `source` defines it, whatever the submission does."""
        private: dict[str, Any] = {"__name__": "stand_in"}
        exec(source, private)
        for owner, name, aliases in replaces:
            right = self.probes.accommodating(private[name])
            self.stand_ins.append(StandIn(owner, name, right, exercises, aliases))
            if owner:
                self.names.setdefault(owner, private[owner])
        self._set_right()
        return {}

    def locate(self, code: CodeType, line: int) -> dict[str, int]:
        cell, first = origin(code)
        return {"cell": cell, "line": first + line - 1}

    def _set_right(self) -> None:
        if self.keeper:
            self.keeper.keep(self.names)
        for stand_in in self.stand_ins:
            stand_in.install(self.names)
