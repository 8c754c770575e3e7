"""The contract's test of a best constant, for `best_constant` and for `fit`'s start."""

from typing import Any

import numpy as np

from autograder.checks import Mismatch, between, expect_shape

from .probe_loss import Described, evaluate


def is_minimiser(c: Any, known: Any, loss_fn: Described, y: Any, slack: float = 1) -> bool:
    """Whether `c` is right, given one `known` minimiser among possibly many."""

    def mean_loss(constant: Any) -> Any:
        return evaluate(loss_fn["terms"], y, constant).mean()

    reach = slack * 1e-3 * (1 + np.ptp(y))
    least = mean_loss(known)
    # The loss is convex: if any minimiser is within reach, so is the point nearest the known one.
    within_reach = mean_loss(np.clip(known, c - reach, c + reach)) <= least + 1e-12 * (1 + least)
    return bool(np.isfinite(c) and (within_reach or mean_loss(c) <= least + 1e-9 * (1 + least)))


def _minimises_swapped(c: Any, loss_fn: Described, y: Any) -> bool:
    around = c + np.array([[-1e-3], [0], [1e-3]]) * (1 + np.ptp(y))
    return evaluate(loss_fn["terms"], around, y).mean(axis=1).argmin() == 1


def _minimisers(known: Any, loss_fn: Described, y: Any) -> Any:
    """For a message: the range of them, if the loss is flat between two data points."""
    means = evaluate(loss_fn["terms"], y, np.append(y, known)[:, None]).mean(axis=1)
    best = y[means[:-1] <= means[-1] + 1e-12 * (1 + means[-1])]
    return between(best.min(), best.max()) if len(set(best)) > 1 else round(float(known), 6)


def expect_minimiser(
    c: Any, known: Any, loss_fn: Described, y: Any, about: str = "value", guess: bool = True
) -> None:
    """With `guess`, a near miss is put down to a coarse search."""
    expect_shape(c, (), about)
    if not is_minimiser(c, known, loss_fn, y):
        symptom = None
        if not np.isfinite(c):
            symptom = "not_finite"
        elif guess and is_minimiser(c, known, loss_fn, y, slack=30):
            symptom = "search_too_coarse"
        elif _minimises_swapped(c, loss_fn, y):
            symptom = "arguments_swapped"
        raise Mismatch(about=about, expected=_minimisers(known, loss_fn, y), got=c, symptom=symptom)
