"""Judge a fit one step at a time, from its own state: tied splits make whole runs diverge."""

import numpy as np

from autograder.checks.failures import (
    Mismatch,
    agrees,
    expect,
    expect_shape,
    is_close,
    relation,
    symptom_of,
)

from .minimum import expect_minimiser
from .probe_loss import evaluate, slopes


def expect_start(fit, known, problem):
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


def expect_set(fit, name):
    expect(not isinstance(fit[name], str) or fit[name] != "NoneType", "attribute_missing", name)
    return fit[name]


def expect_models(fit, problem):
    """As many as asked, each fitted and left alone since."""
    models, count = fit["models"], problem["n_iterations"]
    expect(models is not None, "attribute_missing", "models")
    if len(models) != count:
        mistake = "stage_off_by_one" if abs(len(models) - count) == 1 and models else "model_count"
        expect(
            False, "state_kept" if len(models) > count + 1 else mistake, "count", count, len(models)
        )
    expect(fit["distinct"], "shared_learner", "models")
    for model in models:
        if not model["fitted"]:
            expect(False, "models_not_fitted" if model["is_learner"] else "not_a_copy", "models")
        expect_shape(model["target"], problem["y"].shape, "targets")
        expect(agrees(model["X"], problem["X"]), "wrong_rows", "models", problem["X"], model["X"])
    unchanged = [agrees(model["now"], model["prediction"]) for model in models]
    expect(all(unchanged), "shared_learner" if any(unchanged[-1:]) else "model_altered", "models")
    return models


def stages(fit, problem, rate=None):
    """The training predictions at stages 0 to M, from the fit's own start and models."""
    expect_shape(expect_set(fit, "f0"), (), "f0")
    moves = [np.zeros(len(problem["y"]))] + [model["now"] for model in expect_models(fit, problem)]
    return fit["f0"] + (rate or problem["learning_rate"]) * np.cumsum(moves, axis=0)


def descends_from(f, target, problem):
    left, right = slopes(problem["loss_fn"]["terms"], problem["y"], f)
    return is_close(target, np.clip(target, -right, -left)).all()


def expect_steps(fit, problem):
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


def _first_step_symptom(fit, problem, expected):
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


def _update_symptom(fit, problem, m):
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


def expect_train_losses(fit, problem):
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
    symptom = next((mistake for mistake, holds in suspects.items() if holds), None)
    picture = None
    if symptom is None:
        expect_shape(got, expected.shape, "train_losses")
        symptom = relation(got, expected) or "wrong_train_losses"
    if got.shape == expected.shape and len(got) > 2:
        picture = {"label": "m", "x": np.arange(len(got)), "expected": expected, "got": got}
    raise Mismatch(
        about="train_losses", expected=expected, got=got, symptom=symptom, picture=picture
    )
