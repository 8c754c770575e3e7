"""Known mistakes in the graduate part. Those of a search or of a draw are named by properties."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import reference as right

Answer = Callable[..., Any]


def each_leaf(value: Answer) -> Answer:
    """A `leaf_values` that gives a leaf's loss, targets and predictions to `value`."""
    return lambda loss, y, f, leaves: {
        j: value(loss, y[leaves == j], f[leaves == j]) for j in set(leaves.tolist())
    }


def newton_step(loss: Answer, y: Any, f: Any) -> Any:
    return np.sum(right.pseudo_residuals(loss, y, f)) / np.sum(right.hessians(loss, y, f))


def outside_by(y: Any, low: Any, high: Any) -> Any:
    return np.max([low - y, y - high], axis=0)


def conformal_margin(scores: Any, c: float, shift: int = 0) -> Any:
    return sorted(scores)[math.ceil(c * (len(scores) + 1)) - 1 + shift]


def corrected(
    margin: Answer = conformal_margin, score: Answer = outside_by, signs: Any = (-1, 1)
) -> Answer:
    return lambda y, low, high, lower, upper, c: (
        np.array([lower, upper]) + np.array(signs)[:, None] * margin(score(y, low, high), c)
    )


KNOWN: dict[str, list[tuple[str, Answer]]] = {
    "leaf_values": [
        ("leaf_mean", each_leaf(lambda loss, y, f: np.mean(y - f))),
        ("leaf_median", each_leaf(lambda loss, y, f: np.median(y - f))),
        ("leaf_gradient", each_leaf(lambda *leaf: np.mean(right.pseudo_residuals(*leaf)))),
        ("leaf_newton", each_leaf(newton_step)),
    ],
    "interval_coverage": [
        ("share_as_percentage", lambda *given: 100 * right.interval_coverage(*given)),
        ("count_not_share", lambda y, *ends: len(y) * right.interval_coverage(y, *ends)),
        ("share_outside", lambda *given: 1 - right.interval_coverage(*given)),
        ("one_end_tested", lambda y, low, high: np.mean(low <= y)),
        ("one_end_tested", lambda y, low, high: np.mean(y <= high)),
    ],
    "conformal_interval": [
        ("rank_of_n", corrected(lambda s, c: sorted(s)[math.ceil(c * len(s)) - 1])),
        ("rank_off_by_one", corrected(lambda s, c: conformal_margin(s, c, shift=1))),
        ("rank_off_by_one", corrected(lambda s, c: conformal_margin(s, c, shift=-1))),
        ("margin_interpolated", corrected(np.quantile)),
        ("margin_interpolated", corrected(lambda s, c: np.quantile(s, c * (1 + 1 / len(s))))),
        (
            "margin_interpolated",
            corrected(lambda s, c: np.quantile(s, math.ceil(c * (len(s) + 1)) / len(s))),
        ),
        ("rank_from_the_top", corrected(lambda s, c: conformal_margin(s, 1 - c))),
        ("rank_from_the_top", corrected(lambda s, c: -conformal_margin(-s, c))),
        ("scores_unsorted", corrected(lambda s, c: s[math.ceil(c * (len(s) + 1)) - 1])),
        ("wrong_scores", corrected(score=lambda y, low, high: y - high)),
        ("wrong_scores", corrected(score=lambda y, low, high: low - y)),
        ("wrong_scores", corrected(score=lambda y, low, high: np.minimum(low - y, y - high))),
        ("wrong_scores", corrected(score=lambda y, low, high: outside_by(y, high, low))),
        ("margin_misapplied", corrected(signs=(1, -1))),
        ("margin_misapplied", corrected(signs=(1, 1))),
        ("margin_misapplied", corrected(signs=(-0.5, 0.5))),
        ("not_calibrated", corrected(signs=(0, 0))),
    ],
}
