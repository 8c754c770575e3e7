"""Known mistakes in staged predictions. Those in `fit` are recognised from its own steps."""

from collections.abc import Callable
from typing import Any

import numpy as np

Answer = Callable[..., Any]


def total(models: Any, X: Any) -> Any:
    return sum((model.predict(X) for model in models), np.zeros(len(X)))


def usual(b: Any, X: Any, m: int) -> Any:
    return b.f0 + b.learning_rate * total(b.models[:m], X)


# What a booster `b` predicts at stage `m`, in all three methods.
FORMULAS: list[tuple[str, Answer]] = [
    ("start_forgotten", lambda b, X, m: usual(b, X, m) - b.f0),
    ("rate_ignored", lambda b, X, m: b.f0 + total(b.models[:m], X)),
    ("rate_ignored", lambda b, X, m: b.f0 + 0.1 * total(b.models[:m], X)),
    ("start_shrunk", lambda b, X, m: b.learning_rate * (b.f0 + total(b.models[:m], X))),
    ("start_repeated", lambda b, X, m: usual(b, X, m) + (m - 1) * b.f0),
    ("update_sign", lambda b, X, m: 2 * b.f0 - usual(b, X, m)),
    ("not_accumulated", lambda b, X, m: b.f0 + usual(b, X, m) - usual(b, X, m - 1)),
    ("models_averaged", lambda b, X, m: b.f0 + (usual(b, X, m) - b.f0) / m),
    ("stage_off_by_one", lambda b, X, m: usual(b, X, m - 1)),
    ("first_model_skipped", lambda b, X, m: b.f0 + usual(b, X, m) - usual(b, X, 1)),
    ("only_the_first_model", lambda b, X, m: usual(b, X, 1)),
    ("only_the_start", lambda b, X, m: usual(b, X, 0)),
]


def at_the_end(formula: Answer) -> Answer:
    return lambda b, X: formula(b, X, len(b.models))


def at_each_stage(formula: Answer, first: int = 1, short: int = 0) -> Answer:
    return lambda b, X: [formula(b, X, m) for m in range(first, len(b.models) + 1 - short)]


def choosing(choose: Answer, loss: Answer = lambda b, y, f: b.loss_fn(y, f)) -> Answer:
    """A `best_stage` that applies `choose` to the validation curve of stages 1 to M."""
    return lambda b, X, y: choose(np.array([np.mean(loss(b, y, f)) for f in b.staged_predict(X)]))


def lowest(curve: Any) -> Any:
    return curve.argmin() + 1


KNOWN: dict[str, list[tuple[str, Answer]]] = {
    "predict_at_stage": [
        *FORMULAS,
        ("stage_off_by_one", lambda b, X, m: usual(b, X, m + 1)),
        ("stage_ignored", lambda b, X, m: usual(b, X, len(b.models))),
        ("last_models_used", lambda b, X, m: b.f0 + b.learning_rate * total(b.models[-m:], X)),
    ],
    "predict": [(mistake, at_the_end(formula)) for mistake, formula in FORMULAS],
    "staged_predict": [
        *((mistake, at_each_stage(formula)) for mistake, formula in FORMULAS),
        ("stage_zero_included", at_each_stage(usual, first=0)),
        ("stage_off_by_one", at_each_stage(usual, short=1)),
        ("stage_off_by_one", at_each_stage(usual, first=2)),
        ("last_stage_repeated", at_each_stage(lambda b, X, m: usual(b, X, len(b.models)))),
    ],
    "best_stage": [
        ("stage_off_by_one", choosing(lambda curve: curve.argmin())),
        ("stage_off_by_one", choosing(lambda curve: curve.argmin() + 2)),
        ("worst_stage", choosing(lambda curve: curve.argmax() + 1)),
        ("minimum_not_minimiser", choosing(np.min)),
        ("training_loss_used", lambda b, X, y: np.argmin(b.train_losses)),
        ("training_loss_used", lambda b, X, y: np.argmin(b.train_losses) + 1),
        ("always_the_last_stage", choosing(len)),
        ("losses_not_averaged", choosing(lowest, lambda b, y, f: np.median(b.loss_fn(y, f)))),
        ("losses_not_averaged", choosing(lowest, lambda b, y, f: np.max(b.loss_fn(y, f)))),
        ("model_loss_ignored", choosing(lowest, lambda b, y, f: (y - f) ** 2)),
        ("model_loss_ignored", choosing(lowest, lambda b, y, f: abs(y - f))),
        ("arguments_swapped", choosing(lowest, lambda b, y, f: b.loss_fn(f, y))),
    ],
}
