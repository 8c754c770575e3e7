"""Tell an answer's separate mistakes from its failures. A wrong name is worse than none."""

import re
from dataclasses import dataclass
from typing import Any

from ..checks.failures import Failure, Mismatch, Raised
from ..checks.subject import Subject
from ..model.results import DETAIL, MISSED_POINT, NOTHING, SLIP, Edit
from .key import Key, Property
from .recognition import recognise

GRAVITY = {DETAIL: 0, SLIP: 1, MISSED_POINT: 2, None: 3, NOTHING: 4}


@dataclass
class Finding:
    failure: Failure
    mistake: str | None
    kind: str | None  # on the scale of part marks; None if nothing proves one
    edit: Edit | None = None  # that makes the whole answer right


def find_mistakes(
    failures: list[tuple[Property, Failure]], student: Subject, key: Key, passes_some: bool
) -> list[Finding]:
    """One mistake fails many properties, so each aspect of an answer gives one finding at most."""
    if not failures:
        return []
    catalogue = Catalogue(key, student.exercise)
    found: dict[str | None, list[Finding]] = {}
    ordinary = [failure for checked, failure in failures if checked.ordinary]
    if ordinary:
        failure = student.lost or ordinary[0]
        presumed = next(checked.mistake for checked, _ in failures if checked.ordinary)
        main = _ordinary_findings(failure, presumed, student, catalogue, passes_some)
        found[catalogue.aspect(main[0].mistake)] = main
    for checked, failure in failures:
        shown = catalogue.shown_by(failure)
        if checked.ordinary or (ordinary and not catalogue.aspect(shown)):
            continue  # it may well follow from the failure on ordinary inputs
        edge = _edge_findings(failure, shown, checked.mistake, catalogue)
        aspect = catalogue.aspect(shown) or catalogue.aspect(checked.mistake)
        rival = found.get(aspect)
        if not rival or (not ordinary and GRAVITY[edge[0].kind] > GRAVITY[rival[0].kind]):
            found[aspect] = edge
    kinds = {findings[0].kind for findings in found.values()}
    if not ordinary and MISSED_POINT in kinds and None in found and found[None][0].kind == DETAIL:
        del found[None]  # an overflow, for one, also spoils the derivatives
    findings = [finding for findings in found.values() for finding in findings]
    return findings[:1] if findings[0].kind == NOTHING else findings


def _ordinary_findings(
    failure: Failure, presumed: str | None, student: Subject, catalogue: "Catalogue", passes: bool
) -> list[Finding]:
    if isinstance(failure, Mismatch) and not failure.mistake:
        known = recognise(student, catalogue.key.sheets[student.exercise], catalogue.is_slip)
        if known:
            return [Finding(failure, mistake, catalogue.kind(mistake)) for mistake in known]
    mistake = catalogue.name(failure, presumed)
    kind = catalogue.kind(mistake)
    # Anything can raise an error, or have a wrong shape: that proves no kind by itself.
    is_seen = isinstance(failure, Mismatch) and catalogue.shown_by(failure) == mistake
    if catalogue.entry(mistake).get("weak") or not (is_seen or passes or kind == NOTHING):
        kind = None
    return [Finding(failure, mistake, kind)]


def _edge_findings(
    failure: Failure, shown: str | None, presumed: str | None, catalogue: "Catalogue"
) -> list[Finding]:
    """Where ordinary inputs pass, it is a detail, unless this very property is about more."""
    kind = catalogue.kind(presumed) or DETAIL
    stands_alone = catalogue.aspect(shown) or catalogue.kind(shown) == MISSED_POINT
    if isinstance(failure, Mismatch) and stands_alone:
        kind = catalogue.kind(shown) or kind
    mistakes = [catalogue.name(failure, presumed), *failure.also]
    return [Finding(failure, mistake, kind) for mistake in mistakes]


class Catalogue:
    """What the messages' files say of each mistake, for one exercise."""

    def __init__(self, key: Key, exercise: str) -> None:
        self.key, self.exercise, self.entries = key, exercise, key.messages["mistakes"]

    def entry(self, mistake: str | None) -> dict[str, Any]:
        return dict(self.entries[mistake]) if mistake else {}

    def kind(self, mistake: str | None) -> str | None:
        entry = self.entry(mistake)
        return entry.get("kind_in", {}).get(self.exercise, entry.get("kind"))

    def is_slip(self, mistake: str) -> bool:
        return self.kind(mistake) == SLIP

    def aspect(self, mistake: str | None) -> str | None:
        return self.entry(mistake).get("aspect")

    def shown_by(self, failure: Failure) -> str | None:
        """The mistake that the failure itself shows, whichever property met it."""
        if isinstance(failure, Raised):
            return self._name_error(failure.error)
        return failure.mistake or getattr(failure, "symptom", None)

    def name(self, failure: Failure, presumed: str | None) -> str | None:
        shown = self.shown_by(failure)
        if not isinstance(failure, Raised):
            return shown or presumed
        is_vague = shown is None or self.entry(shown).get("vague")
        return (presumed if is_vague else None) or shown or "exception"

    def _name_error(self, error: dict[str, Any]) -> str | None:
        text = f"{' '.join(error['types'])}: {error['message']}"
        for mistake, entry in sorted(self.entries.items(), key=lambda item: "vague" in item[1]):
            in_place = not (entry.get("outside_student_code") and error["places"])
            if "error" in entry and in_place and re.search(entry["error"], text):
                raised_in = [place["function"] for place in error["places"][-1:]]
                is_another = mistake == "not_started" and raised_in != [self.exercise]
                return "calls_unfinished" if is_another else str(mistake)
        return None
