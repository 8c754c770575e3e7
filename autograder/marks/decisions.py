"""A decision sets one field of one answer, and names the decisions that it replaces.

None is ever changed or deleted, so any two lists merge, in any order, by their union. Those that
nothing replaces are standing. Two that stand on one field were each made without seeing the other:
if they differ, a person must choose.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

STUDENT = ""  # the item of a decision about a whole submission
CLASS = ""  # the student of a decision about a rubric


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Mark(Strict):
    ticks: list[str]  # ids of rubric items
    share: float | None = Field(ge=0, le=1)  # a free mark, which counts in place of the ticks


class Criterion(Strict):
    share: float = Field(ge=-1, le=1)
    fr: str = Field(min_length=1)
    en: str = Field(min_length=1)
    note: str = ""


VALUES: dict[str, TypeAdapter] = {
    "mark": TypeAdapter(Mark),
    "extra": TypeAdapter(Annotated[float, Field(ge=0, allow_inf_nan=False)]),
    "comment": TypeAdapter(str),
    "flag": TypeAdapter(Literal[True]),
    "seen": TypeAdapter(Literal[True]),  # accepts an automatic mark, or dismisses a warning
    "rubric": TypeAdapter(Criterion),
}


class Decision(Strict):
    id: str
    replaces: list[str]
    who: str
    when: str  # ISO 8601, by the marker's clock, and so never used to settle anything
    student: str
    item: str  # an exercise or a question
    field: Literal["mark", "extra", "comment", "flag", "seen", "rubric"]
    version: str  # of the answer in view; for a rubric, the id of its item
    auto: float | None  # the automatic mark in view, as a share
    value: Any  # None empties the field


class Incoming(Decision):
    """One that comes from a browser or a file."""

    @model_validator(mode="after")
    def _value_fits_field(self) -> Self:
        if self.value is not None:
            VALUES[self.field].validate_json(json.dumps(self.value), strict=True)
        return self


class Standing:
    def __init__(self, decisions: list[Decision]) -> None:
        replaced = {earlier for decision in decisions for earlier in decision.replaces}
        self._by_field: dict[tuple[str, str, str], list[Decision]] = defaultdict(list)
        self._marks: dict[tuple[str, str], list[Decision]] = defaultdict(list)
        for d in sorted(decisions, key=lambda d: (d.when, d.id)):
            if d.id not in replaced and d.value is not None:
                self._by_field[d.student, d.item, d.field].append(d)
                if d.field == "mark":
                    self._marks[d.item, d.version].append(d)

    def on(self, student: str, item: str, field: str, version: str | None = None) -> list[Decision]:
        found = self._by_field.get((student, item, field), [])
        return [decision for decision in found if version in (None, decision.version)]

    def marks_of_text(self, item: str, version: str) -> list[Decision]:
        """Whoever wrote it."""
        return self._marks.get((item, version), [])


def distinct(decisions: Iterable[Decision]) -> list[Any]:
    values = []
    for decision in decisions:
        if decision.value not in values:
            values.append(decision.value)
    return values
