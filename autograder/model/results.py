"""The result record: all that grading learnt of one submission. Every output draws on it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .errors import Refusal

FORMAT = 1

OK = "ok"
GRADER_FAULT = "grader_fault"
SUBMISSION = "the submission"  # its entry in `Result.fingerprints`

# The kinds of mistake, which set their prices.
DETAIL, SLIP, MISSED_POINT, NOTHING = "detail", "slip", "missed_point", "nothing"


@dataclass
class Edit:
    """A small change to the student's own code that makes the answer right."""

    cell: int | None
    line: int
    before: str
    after: str


@dataclass
class Diagnosis:
    """Why an answer lost points. `what`, `hint`, `about` and `where` are by language."""

    mistake: str | None
    what: dict[str, str]
    hint: dict[str, str]
    about: dict[str, str] = field(default_factory=dict)  # the quantity compared
    where: dict[str, str] = field(default_factory=dict)  # the student's cell and line
    input: str = ""
    expected: str = ""
    got: str = ""
    picture: dict[str, Any] | None = None  # `label`, then `x`, `expected` and `got` as lists
    edit: Edit | None = None


@dataclass
class Deduction:
    """What one mistake costs."""

    mistake: str | None
    points: float
    diagnosis: Diagnosis | None = None
    kind: str | None = None  # None if nothing proves one: the properties passed then decide
    passed: float = 0  # their share


@dataclass
class ExerciseResult:
    points: float | None  # None after a fault of the grader, or when `held`
    max: float
    mistake: str | None = None
    message: str = ""  # the diagnosis as plain text, in the submission's language
    diagnosis: Diagnosis | None = None
    carried: list[str] = field(default_factory=list)  # earlier exercises taken as right
    properties: dict[str, bool] = field(default_factory=dict)
    code: str = ""
    fault: str = ""  # the grader's traceback, for staff
    held: str = ""  # why a person must decide; `points` is then None
    held_points: float | None = None  # what the properties gave a held answer
    offered: str = ""  # set if a person may raise the mark; alike failures have the same text
    deductions: list[Deduction] = field(default_factory=list)  # they add up to max - points


@dataclass
class WrittenAnswer:
    text: str  # empty when the question was not answered
    unsure: bool = False  # a person must look at the submitted file, even if `text` is empty
    pictures: dict[str, str] = field(default_factory=dict)  # pasted ones, as data URIs by name


@dataclass
class Result:
    student: str  # unique in the class
    status: str = OK  # else a short cause, and no exercise has points
    detail: str = ""  # the cause, in a sentence for the TA
    name: str = ""  # as the LMS shows it
    lms: dict[str, Any] = field(default_factory=dict)  # what joins it to a worksheet's row
    language: str = "fr"
    file: str = ""  # the graded file, within the submission
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)  # why a person should look
    fingerprints: dict[str, str] = field(default_factory=dict)  # of all that the marks rest on
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    written: dict[str, WrittenAnswer] = field(default_factory=dict)
    authors: list[str] = field(default_factory=list)  # as typed in the notebook's cell for names
    numbering: list[str] = field(default_factory=list)  # the questions, as its handout had them

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=1)

    @classmethod
    def read(cls, path: Path) -> "Result":
        record = json.loads(path.read_text(encoding="utf-8"))
        if record.pop("format") != FORMAT:
            raise Refusal(f"{path} was written by a later version of the autograder: upgrade it.")
        for name, exercise in record["exercises"].items():
            deductions = [Deduction(**_diagnosed(d)) for d in exercise.pop("deductions", [])]
            record["exercises"][name] = ExerciseResult(
                **_diagnosed(exercise), deductions=deductions
            )
        record["written"] = {q: WrittenAnswer(**answer) for q, answer in record["written"].items()}
        return cls(**record)


def _diagnosed(fields: dict[str, Any]) -> dict[str, Any]:
    if not (found := fields["diagnosis"]):
        return fields
    edit = found.get("edit")
    return fields | {"diagnosis": Diagnosis(**found | {"edit": edit and Edit(**edit)})}
