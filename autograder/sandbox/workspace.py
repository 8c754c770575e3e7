"""A student's names, and the requests that can be made of them."""

import __future__

import io
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

from . import wire
from .stand_in import StandIn

MODULE = "submission"
Reply = dict[str, Any]  # `value` and `changed`, or `error`


class NotDefined(NameError):
    """The submission has no such name."""


class Sink(io.StringIO):
    """Swallows what an answer prints."""

    def write(self, text: str) -> int:
        return len(text)


class Workspace:
    """Runs statements and probes in a namespace. `probes` is the course's module of that name."""

    def __init__(self, probes: ModuleType, names: dict[str, Any] | None = None) -> None:
        if names is None:
            module = sys.modules[MODULE] = ModuleType(MODULE)  # dataclasses and pickle look there
            names = vars(module)
        self.probes = probes
        self.names = names
        self.stand_ins: list[StandIn] = []

    def __getitem__(self, name: str) -> Any:
        if name not in self.names:
            raise NotDefined(name, name=name)
        return self.names[name]

    def reply(self, request: bytes) -> bytes:
        """Answer a request, which names a method below and its arguments."""
        action, arguments = wire.decode(request)
        try:
            with redirect_stdout(Sink()), redirect_stderr(Sink()), self.probes.grading_conditions():
                return wire.encode(getattr(self, action)(**arguments))
        except (Exception, SystemExit) as error:
            return wire.encode({"error": self._describe(error)})

    def run(self, source: str, cell: int | None, line: int) -> Reply:
        """Run one top-level statement of the submission."""
        flags = __future__.annotations.compiler_flag
        try:
            code = compile("\n" * (line - 1) + source, f"<cell {cell or 0}>", "exec", flags)
            exec(code, self.names)
        finally:
            # At once, since the next statement may wrap or alias what this one defined.
            self._install_stand_ins()
        return {}

    def stand_in(self, source: str, replaces: list[list[Any]], exercises: list[str]) -> Reply:
        """Keep these (class, name) as `source` defines them, whatever the submission does."""
        private: dict[str, Any] = {"__name__": "stand_in"}
        exec(source, private)
        for owner, name in replaces:
            right = self.probes.accommodating(private[name])
            self.stand_ins.append(StandIn(owner, name, right, exercises))
            if owner:
                self.names.setdefault(owner, private[owner])
        self._install_stand_ins()
        return {}

    def probe(self, probe: str, exercise: str, inputs: dict[str, Any]) -> Reply:
        """Try an answer on `inputs`, and tell which of them it modified."""
        before = {name: wire.encode(value) for name, value in inputs.items()}
        function: Callable[..., Any] = getattr(self.probes, probe)
        value = function(self, exercise, **inputs)
        changed = [name for name in inputs if wire.encode(inputs[name]) != before[name]]
        return {"value": value, "changed": changed}

    def _install_stand_ins(self) -> None:
        for stand_in in self.stand_ins:
            stand_in.install(self.names)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        """The error as the student should see it: at their own line, with none of our frames."""
        own = [
            (frame.f_code, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.names
        ]
        message = str(error).strip().partition("\n")[0]
        described = {
            "types": [kind.__name__ for kind in type(error).__mro__],
            "message": re.sub(r"(?<![\w)\]])/[\w.\-/]+/| at 0x\w+", "", message)[:300],
            "name": str(getattr(error, "name", "")),
        }
        if not own:
            return described
        code, line = own[-1]
        cell = re.fullmatch(r"<cell (\d+)>", code.co_filename)
        place = {"function": code.co_name, "cell": int(cell[1]) if cell else 0, "line": line}
        return described | place
