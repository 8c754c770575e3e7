"""Put a failure into words, in every language."""

from typing import Any

import numpy as np

from ..checks.failures import Failure, Mismatch, Raised
from ..model.results import Diagnosis
from ..model.words import LANGUAGES
from .key import Key


def explain(failure: Failure, key: Key, withhold: bool = False) -> Diagnosis:
    """With `withhold`, leave out all that the student's code produced: it could be a stand-in."""
    entry = key.messages["mistakes"][failure.mistake or "unnamed"]
    diagnosis = Diagnosis(
        failure.mistake,
        what={language: entry[language][0] for language in LANGUAGES},
        hint={language: entry[language][1] for language in LANGUAGES},
    )
    if entry.get("show_input", True):
        diagnosis.input = "\n".join(f"{name} = {show(v)}" for name, v in failure.inputs.items())
    if isinstance(failure, Mismatch):
        diagnosis.about = key.messages["about"][failure.about]
    if withhold:  # even what was expected may follow from the student's own state
        return diagnosis
    if isinstance(failure, Mismatch):
        diagnosis.expected, diagnosis.got = show(failure.expected), show(failure.got)
        diagnosis.picture = failure.picture and _plain(failure.picture)
    elif isinstance(failure, Raised) and entry.get("show_error", True):
        diagnosis.got = show(str(failure))
        diagnosis.where = _where(failure.error, key)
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


def _where(error: dict[str, Any], key: Key) -> dict[str, str]:
    if "line" not in error:
        return {}
    template = key.messages["where"]["cell" if error.get("cell") else "line"]
    function = error.get("function", "")
    suffix = f" ({function})" if function.isidentifier() else ""
    return {language: template[language].format(**error) + suffix for language in LANGUAGES}
