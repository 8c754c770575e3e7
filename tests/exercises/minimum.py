"""The contract's test of a best constant, for `best_constant` and for `fit`'s start."""

import numpy as np

from autograder.checks.failures import Mismatch, expect_shape

from .probe_loss import evaluate


def is_minimiser(c, known, loss_fn, y, slack=1):
    """Whether `c` is right, given one `known` minimiser among possibly many."""

    def mean_loss(constant):
        return evaluate(loss_fn["terms"], y, constant).mean()

    reach = slack * 1e-3 * (1 + np.ptp(y))
    least = mean_loss(known)
    # The loss is convex: if any minimiser is within reach, so is the point nearest the known one.
    within_reach = mean_loss(np.clip(known, c - reach, c + reach)) <= least + 1e-12 * (1 + least)
    return bool(np.isfinite(c) and (within_reach or mean_loss(c) <= least + 1e-9 * (1 + least)))


def _minimises_swapped(c, loss_fn, y):
    around = c + np.array([[-1e-3], [0], [1e-3]]) * (1 + np.ptp(y))
    return evaluate(loss_fn["terms"], around, y).mean(axis=1).argmin() == 1


def expect_minimiser(c, known, loss_fn, y, about="value", guess=True):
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
        raise Mismatch(about=about, expected=round(float(known), 6), got=c, symptom=symptom)
