"""Recognise a known mistake, or two, from an answer's values on the telling calls."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from ..checks.failures import Failure, agrees, relation
from ..checks.subject import Subject
from .key import Sheet


def recognise(student: Subject, sheet: Sheet, is_slip: Callable[[str], bool]) -> list[str]:
    """The mistakes that explain every telling call, or none."""
    try:
        got = [student.value_of(request.encode()) for request in sheet.telling]
    except Failure:
        return []
    if all(map(agrees, got, sheet.right)) or not all(isinstance(g, np.ndarray) for g in got):
        return []
    for mistake, values in sheet.mistakes:
        if all(map(_alike, got, values)):
            return [mistake]
    if not _same_shapes(got, sheet.right):
        return _misshapen(got, sheet.right)
    yours, right = _flat(got), _flat(sheet.right)
    if related := relation(yours, right):
        return [related]
    slips = [
        (mistake, _flat(values))
        for mistake, values in sheet.mistakes
        if is_slip(mistake) and _same_shapes(values, sheet.right)
    ]
    return _two_slips(yours, right, slips)


def _two_slips(yours: Any, right: Any, slips: list[tuple[str, Any]]) -> list[str]:
    """Slips in different terms add their errors, and slips in different factors multiply."""
    for (first, one), (second, other) in combinations(slips, 2):
        ratio = np.divide(other, right, out=np.ones_like(right), where=right != 0)
        if first != second and (agrees(yours, one + other - right) or agrees(yours, one * ratio)):
            return [first, second]
    for mistake, values in slips:
        if (related := relation(yours, values)) in ("wrong_sign", "constant_factor"):
            return [mistake, related]
    return []


def _misshapen(got: list[Any], right: list[Any]) -> list[str]:
    """The right numbers in the wrong shape, or their sum or mean."""
    for order in ("C", "F"):  # as they are, or transposed
        if all(agrees(g.ravel(order), r.ravel()) for g, r in zip(got, right, strict=True)):
            return ["wrong_shape"]
    for reduce in (np.sum, np.mean):
        if all(agrees(g, reduce(r)) for g, r in zip(got, right, strict=True)):
            return ["reduced"]
    return []


def _same_shapes(values: list[Any], right: list[Any]) -> bool:
    pairs = zip(values, right, strict=True)
    return all(isinstance(v, np.ndarray) and v.shape == np.shape(r) for v, r in pairs)


def _flat(values: list[Any]) -> Any:
    return np.concatenate(values, axis=None)


def _alike(got: Any, mistaken: Any) -> bool:
    """A mistake that overflows is recognised by overflowing in the same places."""
    got, mistaken = (np.where(np.isfinite(values), values, 1e99) for values in (got, mistaken))
    return agrees(got, mistaken)
