"""A student's names, and the probes that can be run beside them."""

import io
import re
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType, ModuleType
from typing import Any

from . import wire

Reply = dict[str, Any]  # `value` and `changed`, or `error`
MOST_PLACES = 20


class NotDefined(NameError):
    """The submission has no such name."""


class Sink(io.StringIO):
    """Swallows what an answer prints."""

    def write(self, text: str) -> int:
        return len(text)


class Workspace:
    """`probes` is the course's module of that name."""

    def __init__(self, probes: ModuleType, names: dict[str, Any]) -> None:
        self.probes, self.names = probes, names

    def __getitem__(self, name: str) -> Any:
        if name not in self.names:
            raise NotDefined(name, name=name)
        return self.names[name]

    def ask(self, request: bytes) -> Reply:
        """As a worker would answer, but in this process."""
        return dict(wire.decode(self.reply(request)))

    def reply(self, request: bytes) -> bytes:
        """Answer a request, which names a method of this class and its arguments."""
        action, arguments = wire.decode(request)
        try:
            with redirect_stdout(Sink()), redirect_stderr(Sink()), self.probes.grading_conditions():
                return wire.encode(getattr(self, action)(**arguments))
        except (Exception, SystemExit) as error:
            return wire.encode({"error": self.describe(error)})

    def probe(self, probe: str, exercise: str, inputs: dict[str, Any]) -> Reply:
        """Try an answer on `inputs`, and tell which of them it modified."""
        before = {name: wire.encode(value) for name, value in inputs.items()}
        function: Callable[..., Any] = getattr(self.probes, probe)
        value = function(self, exercise, **inputs)
        changed = [name for name in inputs if wire.encode(inputs[name]) != before[name]]
        return {"value": value, "changed": changed}

    def describe(self, error: BaseException) -> dict[str, Any]:
        """The error as the student should see it: `places` has their frames, innermost last."""
        places = [
            {"function": frame.f_code.co_name, **self.locate(frame.f_code, line or 1)}
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.names
        ]
        text = error.msg if isinstance(error, SyntaxError) else error
        message = str(text).strip().partition("\n")[0]
        return {
            "types": [kind.__name__ for kind in type(error).__mro__],
            "message": re.sub(r"(?<![\w)\]])/[\w.\-/]+/| at 0x\w+", "", message)[:300],
            "name": str(getattr(error, "name", "")),
            "places": places[-MOST_PLACES:],
        }

    def locate(self, code: CodeType, line: int) -> dict[str, int]:
        return {"cell": 0, "line": line}
