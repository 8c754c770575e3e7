"""The answer key: the examples drawn from one seed, and what the reference answers to them.

Grading uses the course's seed. The self-check ships a key drawn from a public one.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..checks.subject import Subject
from ..sandbox import wire


@dataclass
class Property:
    """A graded test. `checks.grading.Grading` explains its settings."""

    module: str
    name: str
    weight: float
    mistake: str | None
    ordinary: bool
    follows: str | None
    examples: list[dict[str, Any]]
    calls: list[list[str]]  # for each example, the digests of its requests to the reference


@dataclass
class Sheet:
    """One exercise's part of the key."""

    properties: list[Property]
    replies: dict[str, dict[str, Any]]  # the reference's, by the digest of the request
    telling: list[str]  # the requests by which a known mistake is recognised
    right: list[Any]  # the reference's values for those
    mistakes: list[tuple[str, list[Any]]]  # each known mistake, and its values for those

    @property
    def tried(self) -> list[Property]:
        """On every answer. The others only excuse one that follows an earlier mistake."""
        return [checked for checked in self.properties if not checked.follows]


@dataclass
class Key:
    sheets: dict[str, Sheet]
    messages: dict[str, Any]

    def reference(self, exercise: str, calls: list[str]) -> Subject:
        """The reference, for the one example whose requests were `calls`.

        A property may compute its inputs, and their last digits differ between processors. So
        a request that is not among those recorded gets the reply recorded at the same turn.
        """
        replies, turns = self.sheets[exercise].replies, iter(calls)

        def ask(request: bytes) -> dict[str, Any]:
            recorded = next(turns, "")
            return replies.get(digest(request)) or replies[recorded]

        return Subject(exercise, ask)

    def to_bytes(self) -> bytes:
        sheets = {
            name: vars(sheet) | {"properties": [vars(p) for p in sheet.properties]}
            for name, sheet in self.sheets.items()
        }
        return wire.encode({"sheets": sheets, "messages": self.messages})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Key":
        stored = wire.decode(content)
        sheets = {
            name: Sheet(**sheet | {"properties": [Property(**p) for p in sheet["properties"]]})
            for name, sheet in stored["sheets"].items()
        }
        return cls(sheets, stored["messages"])


Bodies = Callable[[Property], Callable[..., None]]  # finds the function that checks an example


def digest(request: bytes) -> str:
    return hashlib.sha256(request).hexdigest()[:20]
