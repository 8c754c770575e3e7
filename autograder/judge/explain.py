"""Put a verdict into words and points."""

from typing import Any

import numpy as np

from ..checks.failures import Mismatch, Raised
from ..model.course import Course
from ..model.display import as_text
from ..model.results import Deduction, Diagnosis, ExerciseResult
from ..model.words import LANGUAGES
from .diagnosis import Finding
from .key import Key
from .prices import price
from .verdict import Verdict

OFFERED_BELOW = 0.25  # of its points: a real attempt that keeps less, for no proven reason


def result_of(
    verdict: Verdict,
    name: str,
    course: Course,
    key: Key,
    language: str,
    held: str = "",
    is_attempt: bool = False,
) -> ExerciseResult:
    """`held` is a reason for which a person must decide. An attempt is offered if it gets 0."""
    result = ExerciseResult(None, 0, verdict.mistake, "", None, verdict.carried, verdict.properties)
    for finding in verdict.findings:
        diagnosis = _explain(finding, name, key, withhold=bool(verdict.carried))
        result.diagnosis = result.diagnosis or diagnosis
        result.deductions.append(
            Deduction(finding.mistake, 0, diagnosis, finding.kind, verdict.share)
        )
        held = held or _entry(finding, key).get("hold", "")
        if finding.kind is None and verdict.share < OFFERED_BELOW:
            result.offered = _likeness(finding)
    result.held = held
    price(result, course.exercises[name], course)
    if is_attempt and not (result.points or result.held or result.offered):
        result.offered = str(result.mistake)
    result.message = as_text(result, language)
    return result


def _entry(finding: Finding, key: Key) -> dict[str, Any]:
    unnamed = "small_slip" if finding.edit else "unnamed"
    return dict(key.messages["mistakes"][finding.mistake or unnamed])


def _likeness(finding: Finding) -> str:
    """The same text for answers that fail in the same way."""
    failure = finding.failure
    seen = str(failure) if isinstance(failure, Raised) else show(getattr(failure, "got", None))
    return f"{finding.mistake or 'unnamed'}: {seen[:120]}".removesuffix(": ")


def _explain(finding: Finding, exercise: str, key: Key, withhold: bool) -> Diagnosis:
    """With `withhold`, leave out all that the student's code produced: it could be a stand-in."""
    failure, entry = finding.failure, _entry(finding, key)
    diagnosis = Diagnosis(
        finding.mistake,
        what={language: entry[language][0] for language in LANGUAGES},
        hint={} if finding.edit else {language: entry[language][1] for language in LANGUAGES},
        edit=finding.edit,
    )
    if entry.get("show_input", True):
        diagnosis.input = "\n".join(f"{name} = {show(v)}" for name, v in failure.inputs.items())
    if isinstance(failure, Mismatch):
        diagnosis.about = key.messages["about"][failure.about]
    if isinstance(failure, Mismatch) and not withhold:  # even `expected` may follow from it
        diagnosis.expected, diagnosis.got = show(failure.expected), show(failure.got)
        diagnosis.picture = failure.picture and _plain(failure.picture)
    elif isinstance(failure, Raised) and entry.get("show_error", True) and not withhold:
        diagnosis.got = show(str(failure))
        diagnosis.where = _where(_own_place(failure.error, exercise, key), key)
    if finding.edit:
        diagnosis.where = _where({"cell": finding.edit.cell, "line": finding.edit.line}, key)
    return diagnosis


def show(value: Any) -> str:
    """A value, short and as one would type it. A dict shows as its `text`."""
    if value is None:
        return ""
    if isinstance(value, dict):
        return str(value["text"])
    if isinstance(value, str):
        return "".join(c if c.isprintable() else "?" for c in value[:400])
    array = np.asarray(value)
    formats: Any = {"float_kind": lambda x: repr(float(f"{x:.10g}")), "int_kind": str}
    text = np.array2string(array, 10_000, separator=", ", formatter=formats, threshold=24)
    return " ".join(text.split())[:600] + (" (float32)" if array.dtype == np.float32 else "")


def _plain(picture: dict[str, Any]) -> dict[str, Any]:
    curves = {
        name: [float(f"{v:.6g}") if abs(v) < 1e300 else None for v in picture[name]]
        for name in ("x", "expected", "got")
    }
    return {"label": picture["label"], **curves}


def _own_place(error: dict[str, Any], exercise: str, key: Key) -> dict[str, Any]:
    """The deepest line of this answer. Another exercise that it calls may well be right."""
    places = error["places"]
    if not {"NotImplementedError", "SyntaxError"} & set(error["types"]):
        others = key.sheets.keys() - {exercise}
        calls = (n for n, place in enumerate(places) if n and place["function"] in others)
        places = places[: next(calls, None)]
    return dict(places[-1]) if places else {}


def _where(place: dict[str, Any], key: Key) -> dict[str, str]:
    if not place:
        return {}
    template = key.messages["where"]["cell" if place["cell"] else "line"]
    function = place.get("function", "")
    suffix = f" ({function})" if function.isidentifier() else ""
    return {language: template[language].format(**place) + suffix for language in LANGUAGES}
