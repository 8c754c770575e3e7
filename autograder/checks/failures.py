"""The ways in which an answer fails a property, and the assertions that properties use."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

TOLERANCE = 1e-6


@dataclass(eq=False)
class Failure(AssertionError):
    """`mistake` is set when the failure itself proves it."""

    mistake: str | None = None
    inputs: dict[str, Any] = field(default_factory=dict)
    also: list[str] = field(default_factory=list, kw_only=True)  # more mistakes that it proves


@dataclass(eq=False)
class Runaway(Failure):
    """The worker was lost to a time-out, a crash or a full scratch folder."""

    def __str__(self) -> str:
        return str(self.mistake)


@dataclass(eq=False)
class Raised(Failure):
    """The student's code raised `error`, as `Workspace` describes it."""

    error: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.error['types'][0]}: {self.error['message']}"


@dataclass(eq=False)
class Mismatch(Failure):
    """The answer gave something else. `symptom` names it if no known mistake fits better."""

    about: str = "value"
    expected: Any = None
    got: Any = None
    symptom: str | None = None
    picture: dict[str, Any] | None = None

    def __str__(self) -> str:
        return f"{self.about}: expected {self.expected!r}, got {self.got!r}"


def is_close(got: Any, expected: Any, tolerance: float = TOLERANCE) -> np.ndarray:
    """Element by element, and never true of NaN."""
    return np.asarray(np.abs(got - expected) <= tolerance * (1 + np.abs(expected)))


def agrees(got: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether both are arrays of one shape, close everywhere. Nothing is broadcast."""
    if not isinstance(got, np.ndarray) or isinstance(expected, str | None):  # not numbers
        return False
    if got.shape != np.shape(expected):
        return False
    return bool(is_close(got, expected, tolerance).all())


def between(low: float, high: float) -> str:
    """How to show an expected value that may be anywhere in a range."""
    return f"{round(low, 6) + 0:g} … {round(high, 6) + 0:g}"


def expect(holds: Any, mistake: str, about: str, expected: Any = None, got: Any = None) -> None:
    if not holds:
        raise Mismatch(mistake, about=about, expected=expected, got=got)


def expect_shape(got: Any, shape: tuple[int, ...], about: str = "value") -> None:
    """`got` comes from a probe: an array, or the name of the type that came instead."""
    if not isinstance(got, np.ndarray):
        expect(False, "returns_nothing" if got == "NoneType" else "wrong_type", about, got=got)
    if got.shape != shape:
        symptom = "reduced" if got.ndim == 0 and np.prod(shape) > 1 else "wrong_shape"
        raise Mismatch(None, {}, about, f"shape {shape}", f"shape {got.shape}", symptom)


def expect_close(
    got: Any,
    expected: Any,
    about: str = "value",
    tolerance: float = TOLERANCE,
    symptom: str | None = None,
) -> None:
    expect_shape(got, np.shape(expected), about)
    if not agrees(got, expected, tolerance):
        symptom = symptom_of(got, np.asarray(expected)) or symptom
        is_flat = got.ndim and got.any() and not np.ptp(got, axis=-1).any()
        if not symptom and is_flat and _varies(expected):
            symptom = "same_for_all"
        raise Mismatch(about=about, expected=expected, got=got, symptom=symptom)


def _varies(values: Any) -> bool:
    return bool((np.ptp(values, axis=-1) > 1e-3).all())


def symptom_of(got: np.ndarray, expected: np.ndarray) -> str | None:
    """What the wrong numbers show by themselves."""
    if not np.isfinite(got).all():
        return "not_finite"
    fractions = ~is_close(np.round(expected), expected)
    if fractions.sum() > 1 and got.any() and agrees(got, np.trunc(expected)):
        return "integer_truncation"
    if got.size > 2 and agrees(np.sort(got, axis=None), np.sort(expected, axis=None)):
        return "misordered"
    if agrees(got, expected, 1e-3):
        is_single = (got.astype(np.float32) == got).all() and (got != got.round(3)).any()
        return "single_precision" if is_single else "imprecise"
    return None


def relation(got: np.ndarray, expected: np.ndarray) -> str | None:
    """The sign, factor or offset that turns every expected value into the one given."""
    if len(np.unique(expected.round(4))) < 3 or not np.isfinite(got).all() or agrees(got, expected):
        return None
    if np.ptp(got) == 0:
        return "constant"
    if agrees(got, expected, 1e-2):  # such as a rounded constant
        return symptom_of(got, expected) or "imprecise"
    if agrees(got, -expected):
        return "wrong_sign"
    if agrees(got, expected + np.median(got - expected)):
        return "constant_offset"
    factor = np.sum(got * expected) / np.sum(expected**2)
    return "constant_factor" if agrees(got, factor * expected) else None
