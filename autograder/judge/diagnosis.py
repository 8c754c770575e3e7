"""Name a failure's mistake from the answer's behaviour. A wrong name is worse than none."""

import re
from typing import Any

import numpy as np

from ..checks.failures import Failure, Mismatch, Raised, agrees, relation
from ..checks.subject import Subject
from .key import Key


def name_mistake(failure: Failure, presumed: str | None, student: Subject, key: Key) -> str | None:
    """From the surest evidence to the vaguest. `presumed` is the failed property's own."""
    if failure.mistake:
        return failure.mistake
    if isinstance(failure, Raised):
        mistake = _name_error(failure.error, key)
        if mistake == "not_started" and failure.error.get("function") != student.exercise:
            return "calls_unfinished"
        is_vague = mistake is None or key.messages["mistakes"][mistake].get("vague")
        return (presumed if is_vague else None) or mistake or "exception"
    assert isinstance(failure, Mismatch)
    return _recognise(student, key) or failure.symptom or presumed


def _name_error(error: dict[str, Any], key: Key) -> str | None:
    text = f"{' '.join(error['types'])}: {error['message']}"
    entries = key.messages["mistakes"].items()
    for mistake, entry in sorted(entries, key=lambda item: "vague" in item[1]):
        in_place = not (entry.get("outside_student_code") and "line" in error)
        if "error" in entry and in_place and re.search(entry["error"], text):
            return str(mistake)
    return None


def _recognise(student: Subject, key: Key) -> str | None:
    """The known mistake, or else the relation, that explains every telling call."""
    sheet, reference = key.sheets[student.exercise], key.reference(student.exercise)
    requests = [request.encode() for request in sheet.telling]
    try:
        got = [student.value_of(request) for request in requests]
    except Failure:
        return None
    expected = [reference.value_of(request) for request in requests]
    if all(map(agrees, got, expected)):
        return None
    for mistake, values in sheet.mistakes:
        if all(map(_alike, got, values)):
            return mistake
    if all(
        np.shape(a) == b.shape and not isinstance(a, str)
        for a, b in zip(got, expected, strict=True)
    ):
        return relation(np.concatenate(got, axis=None), np.concatenate(expected, axis=None))
    return None


def _alike(got: Any, mistaken: Any) -> bool:
    """A mistake that overflows is recognised by overflowing in the same places."""
    if not isinstance(got, np.ndarray):
        return False
    got, mistaken = (np.where(np.isfinite(values), values, 1e99) for values in (got, mistaken))
    return agrees(got, mistaken)
