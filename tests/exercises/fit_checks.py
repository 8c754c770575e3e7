"""Judge a fit one step at a time, from its own state: tied splits make whole runs diverge."""

from typing import Any

import numpy as np

from autograder.checks import (
    Mismatch,
    agrees,
    expect,
    expect_close,
    expect_shape,
    is_close,
    relation,
    symptom_of,
)

from .minimum import expect_minimiser
from .probe_loss import evaluate, slopes

Problem = dict[str, Any]  # what `fit` is given
Fit = dict[str, Any]  # what a probe finds after it


def expect_start(fit: Fit, known: Any, problem: Problem) -> None:
    y, f0 = problem["y"], expect_set(fit, "f0")
    try:
        expect_minimiser(f0, known, problem["loss_fn"], y, "f0")
    except Mismatch as failure:
        suspects = {
            "starts_from_mean": y.mean(),
            "starts_from_median": np.median(y),
            "starts_from_zero": 0,
        }
        named = (mistake for mistake, start in suspects.items() if agrees(f0, start))
        failure.symptom = next(named, failure.symptom or "start_not_minimiser")
        raise


def expect_set(fit: Fit, name: str) -> Any:
    expect(not isinstance(fit[name], str) or fit[name] != "NoneType", "attribute_missing", name)
    return fit[name]


def expect_models(fit: Fit, problem: Problem) -> list[dict[str, Any]]:
    """As many as asked, each fitted and left alone since."""
    models, count = fit["models"], problem["n_iterations"]
    expect(models is not None, "attribute_missing", "models")
    if len(models) != count:
        mistake = "stage_off_by_one" if abs(len(models) - count) == 1 and models else "model_count"
        expect(
            False, "state_kept" if len(models) > count + 1 else mistake, "count", count, len(models)
        )
    for model in models:
        if not model["fitted"]:
            expect(False, "models_not_fitted" if model["is_learner"] else "not_a_copy", "models")
        expect_shape(model["target"], problem["y"].shape, "targets")
        expect(agrees(model["X"], problem["X"]), "wrong_rows", "models", problem["X"], model["X"])
    unchanged = [agrees(model["now"], model["prediction"]) for model in models]
    expect(all(unchanged), "shared_learner" if any(unchanged[-1:]) else "model_altered", "models")
    return models


def stages(fit: Fit, problem: Problem, rate: float | None = None) -> Any:
    """The training predictions at stages 0 to M, from the fit's own start and models."""
    expect_shape(expect_set(fit, "f0"), (), "f0")
    moves = [np.zeros(len(problem["y"]))] + [model["now"] for model in expect_models(fit, problem)]
    return fit["f0"] + (rate or problem["learning_rate"]) * np.cumsum(moves, axis=0)


def descends_from(f: Any, target: Any, problem: Problem) -> bool:
    left, right = slopes(problem["loss_fn"]["terms"], problem["y"], f)
    return bool(is_close(target, np.clip(target, -right, -left)).all())


def expect_steps(fit: Fit, problem: Problem) -> None:
    """Each model was fitted to the pseudo-residuals of the stage before it."""
    path = stages(fit, problem)
    for m, model in enumerate(fit["models"]):
        target = model["target"]
        if not descends_from(path[m], target, problem):
            expected = -slopes(problem["loss_fn"]["terms"], problem["y"], path[m])[0]
            if m == 0:
                symptom = _first_step_symptom(fit, problem, expected)
            else:
                symptom = _update_symptom(fit, problem, m) or symptom_of(target, expected)
            curves = {"x": np.arange(len(target)), "expected": expected, "got": target}
            raise Mismatch(
                inputs=problem | {"m": m + 1},
                about="targets",
                expected=expected,
                got=target,
                symptom=symptom or ("wrong_update" if m else "wrong_targets"),
                picture={"label": "i", **curves},
            )


def _first_step_symptom(fit: Fit, problem: Problem, expected: Any) -> str | None:
    y, first, last = problem["y"], fit["models"][0]["target"], fit["models"][-1]["target"]
    suspects = {
        "models_reversed": descends_from(fit["f0"], last, problem),
        "raw_residuals": agrees(first, y - fit["f0"]),
        "fits_labels": agrees(first, y),
        "start_forgotten": descends_from(0, first, problem),
        "rate_in_targets": agrees(first, problem["learning_rate"] * expected),
    }
    named = next((mistake for mistake, holds in suspects.items() if holds), None)
    return named or relation(first, expected) or symptom_of(first, expected)


def _update_symptom(fit: Fit, problem: Problem, m: int) -> str | None:
    """The one wrong way of updating the predictions that explains step `m`, if only one does."""
    path, rate = stages(fit, problem), problem["learning_rate"]
    suspects = [
        ("stale_predictions", path[0]),
        ("rate_ignored", stages(fit, problem, 1)[m]),
        ("rate_ignored", stages(fit, problem, 0.1)[m]),
        ("update_sign", stages(fit, problem, -rate)[m]),
        ("not_accumulated", path[0] + path[m] - path[m - 1]),
        ("start_forgotten", path[m] - path[0]),
    ]
    target = fit["models"][m]["target"]
    named = {mistake for mistake, f in suspects if descends_from(f, target, problem)}
    return named.pop() if len(named) == 1 else None


def expect_train_losses(fit: Fit, problem: Problem) -> None:
    y = problem["y"]
    expected = evaluate(problem["loss_fn"]["terms"], y, stages(fit, problem)).mean(axis=1)
    got = expect_set(fit, "train_losses")
    if agrees(got, expected):
        return
    suspects = {
        "first_loss_missing": agrees(got, expected[1:]),
        "last_loss_missing": agrees(got, expected[:-1]),
        "losses_lag": agrees(got, np.concatenate([expected[:1], expected[:-1]])),
        "sum_not_mean": agrees(got, expected * len(y)),
    }
    named = [mistake for mistake, holds in suspects.items() if holds][:1]
    squares = ((y - stages(fit, problem)) ** 2).mean(axis=1)
    for factor in (1, 0.5):
        if not named and agrees(got, factor * squares):
            named = ["squares_recorded"]
        elif not named and agrees(got, factor * squares[1:]):
            named = ["squares_recorded", "first_loss_missing"]
    if not isinstance(got, np.ndarray) or got.ndim != 1:
        expect_shape(got, expected.shape, "train_losses")
    failure = Mismatch(about="train_losses", expected=expected, got=got, also=named[1:])
    if got.shape == expected.shape:
        curves = {"x": np.arange(len(got)), "expected": expected, "got": got}
        failure.picture = {"label": "m", **curves} if len(got) > 2 else None
        failure.symptom = relation(got, expected)
    failure.symptom = named[0] if named else failure.symptom
    raise failure


def own_path(run: Fit, y: Any) -> Any:
    """The stages on new rows, by the start and the step that a fit's own targets reveal.

    The loss is a parabola, so target m is scale * (y - start - step * (models before m)).
    """
    targets, fitted, new = (run[name] for name in ("targets", "fitted", "new"))
    expect(len(targets) > 2, "model_count", "models")
    for part in (targets, fitted):
        expect_shape(part, (len(targets), len(y)), "targets")
    sums = np.cumsum([0 * y, *fitted[:-1]], axis=0)
    terms = np.stack(np.broadcast_arrays(y, -1, -sums), axis=-1).reshape(-1, 3)
    expect(np.isfinite([targets, fitted]).all(), "not_finite", "targets")
    weights = np.linalg.lstsq(terms, targets.ravel(), rcond=None)[0]
    expect_close(targets.ravel(), terms @ weights, "targets")
    start, step = weights[1:] / weights[0]
    expect(abs(step) > 1e-6, "stale_predictions", "targets")
    return start + step * np.cumsum([0 * new[0], *new], axis=0)
