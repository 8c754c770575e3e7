"""What a property calls `student` and `reference`: one exercise's answer, tried through probes."""

from collections.abc import Callable
from typing import Any

from ..sandbox import wire
from .failures import Failure, Raised, Runaway

Ask = Callable[[bytes], dict[str, Any]]  # from a request to a Workspace's reply


class Subject:
    """`subject.call(y=..., f_hat=...)` runs the course's probe `call` beside the answer.

    Properties may share a call at no cost: each is made once.
    """

    def __init__(self, exercise: str, ask: Ask) -> None:
        self.exercise = exercise
        self.ask = ask
        self.replies: dict[bytes, dict[str, Any]] = {}
        self.lost: Failure | None = None  # not worth waiting for twice
        self.last_inputs: dict[str, Any] = {}
        self.last_changed: list[str] = []

    def __getattr__(self, probe: str) -> Callable[..., Any]:
        if probe.startswith("_"):
            raise AttributeError(probe)

        def call(**inputs: Any) -> Any:
            self.last_inputs = inputs
            request = {"probe": probe, "exercise": self.exercise, "inputs": inputs}
            return self.value_of(wire.encode(["probe", request]))

        return call

    def value_of(self, request: bytes) -> Any:
        if self.lost:
            raise self.lost
        if request not in self.replies:
            self.replies[request] = self.ask(request)
        reply = self.replies[request]
        if "runaway" in reply:
            self.lost = Runaway(reply["runaway"])
            raise self.lost
        if "unloaded" in reply:  # the answer needs a statement that ran away
            raise Failure(reply["unloaded"])
        if "error" in reply:
            raised = Raised(error=reply["error"])
            self.lost = raised if "RecursionError" in raised.error["types"] else None
            raise raised
        self.last_changed = reply["changed"]
        return reply["value"]

    def expect_unchanged_arguments(self) -> None:
        """Fail if the answer modified one of its arguments in the call just made."""
        if self.last_changed:
            changed = {name: self.last_inputs[name] for name in self.last_changed}
            raise Failure("argument_changed", changed)
