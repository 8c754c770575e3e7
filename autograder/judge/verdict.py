"""Run one exercise's properties on an answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..checks.failures import Failure, Raised, Runaway
from ..checks.subject import Ask, Subject
from .diagnosis import Finding, find_mistakes
from .key import Bodies, Key, Property


@dataclass
class Verdict:
    share: float  # of the properties' weight, that passed
    properties: dict[str, bool]
    findings: list[Finding] = field(default_factory=list)  # the separate mistakes
    failed: list[Property] = field(default_factory=list)  # even those that cost nothing
    carried: list[str] = field(default_factory=list)  # earlier exercises taken as right

    @property
    def mistake(self) -> str | None:
        return self.findings[0].mistake if self.findings else None

    @property
    def fails_ordinary(self) -> bool:
        return any(checked.ordinary for checked in self.failed)

    @property
    def ran_away(self) -> bool:
        return any(isinstance(finding.failure, Runaway) for finding in self.findings)

    @property
    def broke_off(self) -> bool:
        """Whether it raised an error or lost its worker, rather than give a wrong result."""
        return any(isinstance(finding.failure, Raised | Runaway) for finding in self.findings)

    def fails_like(self, other: "Verdict") -> bool:
        return self._outline() == other._outline()

    def _outline(self) -> object:
        errors = [getattr(finding.failure, "error", None) for finding in self.findings]
        return [(f.mistake, str(f.failure)) for f in self.findings], errors, self.properties


def judge_exercise(name: str, ask: Ask, key: Key, bodies: Bodies) -> Verdict:
    student = Subject(name, ask)
    tried = key.sheets[name].tried
    failures = [(p, f) for p in tried if (f := first_failure(student, [p], key, bodies))]
    failed = [checked for checked, _ in failures]
    passed = {checked.name: all(checked is not other for other in failed) for checked in tried}
    earned = sum(checked.weight for checked in tried if passed[checked.name])
    costly = [(checked, failure) for checked, failure in failures if checked.weight]
    with np.errstate(all="ignore"):
        findings = find_mistakes(costly, student, key, passes_some=earned > 0)
    return Verdict(earned / sum(checked.weight for checked in tried), passed, findings, failed)


def first_failure(
    student: Subject, properties: Iterable[Property], key: Key, bodies: Bodies
) -> Failure | None:
    for checked in properties:
        for example, calls in zip(checked.examples, checked.calls, strict=True):
            try:
                with np.errstate(all="ignore"):
                    bodies(checked)(student, key.reference(student.exercise, calls), **example)
            except Failure as failure:
                failure.inputs = failure.inputs or student.last_inputs
                return failure
    return None
