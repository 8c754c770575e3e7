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
    module: str
    name: str
    weight: float
    mistake: str | None  # what failing it shows, once the properties before it have passed
    examples: list[dict[str, Any]]


@dataclass
class Sheet:
    """One exercise's part of the key."""

    properties: list[Property]
    replies: dict[str, dict[str, Any]]  # the reference's, by the digest of the request
    telling: list[str]  # the requests by which a known mistake is recognised
    mistakes: list[tuple[str, list[Any]]]  # each known mistake, and its values for those


@dataclass
class Key:
    sheets: dict[str, Sheet]
    messages: dict[str, Any]

    def reference(self, exercise: str) -> Subject:
        return Subject(exercise, lambda request: self.sheets[exercise].replies[digest(request)])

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
