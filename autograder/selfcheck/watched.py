"""The student's own process as a workspace: calls are timed, and what they print is kept."""

import io
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType
from typing import Any

from ..sandbox.workspace import MOST_PLACES, Reply, Workspace
from .contents import probes
from .live import LiveAnswers
from .own_code import own_lines
from .time_limit import within

MOST_CHARACTERS, MOST_LINES = 1500, 15


class _Start(io.StringIO):
    """Keeps the start of what is written, so that an endless loop fills nothing."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_CHARACTERS + 1 - self.tell())])
        return len(text)

    def shown(self) -> str:
        whole = self.getvalue().rstrip()
        start = "\n".join(whole[:MOST_CHARACTERS].split("\n")[:MOST_LINES])
        return start if start == whole else f"{start}\n…"


class Watched(Workspace):
    """For one check of one exercise."""

    def __init__(self, answers: LiveAnswers, seconds: float) -> None:
        super().__init__(probes(), answers.names)
        self.answers, self.seconds = answers, seconds
        self.calls: list[tuple[dict[str, Any], _Start]] = []  # inputs, and what was printed

    def probe(self, probe: str, exercise: str, inputs: dict[str, Any]) -> Reply:
        self.calls.append((inputs, printed := _Start()))
        call = super().probe
        with redirect_stdout(printed), redirect_stderr(printed):
            return within(self.seconds, lambda: call(probe, exercise, inputs))

    def printed(self, inputs: dict[str, Any]) -> str:
        """By the call on these inputs, or else by the first call that printed."""
        same = [text for given, text in self.calls if repr(given) == repr(inputs)]
        return next(filter(None, (t.shown() for t in [*same, *(t for _, t in self.calls)])), "")

    def describe(self, error: BaseException) -> dict[str, Any]:
        lines = own_lines(error, self.names)[-MOST_PLACES:]
        places = [{"function": code.co_name, **self.locate(code, line)} for code, line in lines]
        return super().describe(error) | {"places": places}

    def locate(self, code: CodeType, line: int) -> dict[str, int]:
        return self.answers.locate(code, line)
