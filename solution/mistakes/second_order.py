"""Known mistakes in leaves, gains, objectives and intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import reference as right

Answer = Callable[..., Any]


def gain(combine: Answer, score: Answer = lambda G, H, lam: G * G / (H + lam)) -> Answer:
    """A `split_gain` that gives the children's scores, the parent's and γ to `combine`."""
    return lambda GL, HL, GR, HR, lam, gamma: combine(
        score(GL, HL, lam) + score(GR, HR, lam), score(GL + GR, HL + HR, lam), gamma
    )


def usual(children: Any, parent: Any, gamma: float) -> Any:
    return (children - parent) / 2 - gamma


def with_parent(score: Answer) -> Answer:
    return lambda GL, HL, GR, HR, lam, gamma: usual(
        GL * GL / (HL + lam) + GR * GR / (HR + lam), score(GL, GR, HL + HR, lam), gamma
    )


def with_children(sums: Answer) -> Answer:
    return lambda GL, HL, GR, HR, lam, gamma: usual(
        sum(G * G / (H + lam) for G, H in sums(GL, HL, GR, HR)),
        (GL + GR) ** 2 / (HL + HR + lam),
        gamma,
    )


def objective(pair: Answer) -> Answer:
    """A `make_objective` whose objective gives both derivatives and the floor to `pair`."""
    return lambda loss, floor: (
        lambda y, f: pair(-right.pseudo_residuals(loss, y, f), right.hessians(loss, y, f), floor)
    )


def interval(levels: Answer, order: Answer = lambda ends: np.sort(ends, axis=0)) -> Answer:
    return lambda make, X, y, X_new, coverage: order(
        np.array([make(alpha).fit(X, y).predict(X_new) for alpha in levels(coverage)])
    )


def central(coverage: float) -> tuple[float, float]:
    return 0.5 - coverage / 2, 0.5 + coverage / 2


KNOWN: dict[str, list[tuple[str, Answer]]] = {
    "leaf_weight": [
        ("parameter_ignored", lambda G, H, lam: -G / H),
        ("parameter_ignored", lambda G, H, lam: right.leaf_weight(G, H)),
        ("brackets_missing", lambda G, H, lam: lam - G / H),
        ("brackets_missing", lambda G, H, lam: -lam - G / H),
        ("lambda_misplaced", lambda G, H, lam: -G / (H * lam)),
        ("lambda_misplaced", lambda G, H, lam: -G / (H + 2 * lam)),
        ("lambda_misplaced", lambda G, H, lam: -G / (H + lam * lam)),
        ("lambda_misplaced", lambda G, H, lam: -G / np.subtract(H, lam)),
        ("score_not_weight", lambda G, H, lam: -G * G / (H + lam)),
        ("score_not_weight", lambda G, H, lam: -G * G / (H + lam) / 2),
    ],
    "split_gain": [
        ("half_missing", gain(lambda children, parent, gamma: children - parent - gamma)),
        ("half_misplaced", gain(lambda children, parent, gamma: (children - parent - gamma) / 2)),
        ("half_misplaced", gain(lambda children, parent, gamma: children / 2 - parent - gamma)),
        ("children_mixed", with_children(lambda GL, HL, GR, HR: [(GL, HL), (GR, HL)])),
        ("children_mixed", with_children(lambda GL, HL, GR, HR: [(GL, HL), (GL, HR)])),
        ("children_mixed", with_children(lambda GL, HL, GR, HR: [(GL, HL), (GL, HL)])),
        ("children_mixed", with_children(lambda GL, HL, GR, HR: [(GL, HR), (GR, HL)])),
        ("gamma_ignored", gain(lambda children, parent, gamma: usual(children, parent, 0))),
        ("gamma_added", gain(lambda children, parent, gamma: usual(children, parent, -gamma))),
        ("parent_term", gain(lambda children, parent, gamma: usual(children, 0, gamma))),
        ("parent_term", gain(lambda children, parent, gamma: usual(children, -parent, gamma))),
        ("gain_reversed", gain(lambda children, parent, gamma: usual(parent, children, gamma))),
        ("gain_floored", gain(lambda *scores: max(usual(*scores), 0))),
        (
            "gain_floored",
            gain(lambda children, parent, gamma: max(children - parent, 0) / 2 - gamma),
        ),
        ("parameter_ignored", gain(usual, lambda G, H, lam: G * G / H)),
        ("parameter_ignored", gain(usual, lambda G, H, lam: G * G / (H + 1))),
        ("square_missing", gain(usual, lambda G, H, lam: G / (H + lam))),
        ("parent_term", with_parent(lambda GL, GR, H, lam: (GL * GL + GR * GR) / (H + lam))),
        ("lambda_misplaced", with_parent(lambda GL, GR, H, lam: (GL + GR) ** 2 / (H + 2 * lam))),
        ("lambda_misplaced", with_parent(lambda GL, GR, H, lam: (GL + GR) ** 2 / H)),
    ],
    "make_objective": [
        ("negative_gradient", objective(lambda g, h, floor: (-g, np.maximum(h, floor)))),
        ("pair_swapped", objective(lambda g, h, floor: (np.maximum(h, floor), g))),
        ("floor_missing", objective(lambda g, h, floor: (g, h))),
        ("parameter_ignored", objective(lambda g, h, floor: (g, np.maximum(h, 0)))),
        ("floor_misapplied", objective(lambda g, h, floor: (g, h + floor))),
        ("floor_misapplied", objective(lambda g, h, floor: (g, np.minimum(h, floor)))),
        ("floor_misapplied", objective(lambda g, h, floor: (g, np.maximum(abs(h), floor)))),
        ("floor_misapplied", objective(lambda g, h, floor: (g, np.maximum(h, 0) + floor))),
        ("floor_misapplied", objective(lambda g, h, floor: (g, np.where(h > 0, h, floor)))),
        ("floor_misapplied", objective(lambda g, h, floor: np.maximum(np.array([g, h]), floor))),
        ("loss_fn_ignored", lambda *_: lambda y, f: (f - y, np.ones(len(y)))),
        ("loss_fn_ignored", lambda *_: lambda y, f: (2 * (f - y), np.full(len(y), 2.0))),
        ("arguments_swapped", lambda *given: lambda y, f: right.make_objective(*given)(f, y)),
    ],
    "prediction_interval": [
        ("tails_not_halved", interval(lambda coverage: (1 - coverage, coverage))),
        ("parameter_ignored", interval(lambda coverage: central(0.9))),
        ("wrong_levels", interval(lambda coverage: central(1 - coverage))),
        ("wrong_levels", interval(lambda coverage: (central(coverage)[0], coverage))),
        ("wrong_levels", interval(lambda coverage: (0, coverage))),
        ("pair_swapped", interval(central, lambda ends: np.sort(ends, axis=0)[::-1])),
        ("crossing_not_swapped", interval(central, lambda ends: ends)),
        ("training_rows_predicted", lambda m, X, y, _, c: right.prediction_interval(m, X, y, X, c)),
    ],
}
