"""The reference against things that we did not write."""

import json

import jax
import mpmath as mp
import numpy as np
import optax
import pytest
import xgboost
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from solution import reference

DEFINITIONS = {
    "squared_loss": lambda y, f: (y - f) ** 2 / 2,
    "absolute_loss": lambda y, f: abs(y - f),
    "huber_loss": lambda y, f, d: (y - f) ** 2 / 2 if abs(y - f) <= d else d * (abs(y - f) - d / 2),
    "pseudo_huber_loss": lambda y, f, d: d**2 * (mp.sqrt(1 + ((y - f) / d) ** 2) - 1),
    "log_cosh_loss": lambda y, f: mp.log(mp.cosh(y - f)),
    "logistic_loss": lambda y, f: -mp.log(mp.sigmoid(f if y else -f)),
    "quantile_loss": lambda y, f, a: (a if y > f else a - 1) * (y - f),
    "log_cosh_quantile_loss": lambda y, f, a: mp.log(mp.cosh((a if y > f else 1 - a) * (y - f))),
}
SIZES = np.geomspace(1.3e-7, 9999, 23)
Y = np.repeat([0.0, 1.0], 2 * len(SIZES))
F = Y + np.tile([*SIZES, *-SIZES], 2)


def options_of(name):
    if "huber" in name:
        return [(0.01,), (1.0,), (100.0,)]
    return [(0.01,), (0.5,), (0.99,)] if "quantile" in name else [()]


def value_and_derivatives(loss):
    first = jax.grad(loss, 1)
    return jax.jit(jax.vmap(lambda y, f: (loss(y, f), first(y, f), jax.grad(first, 1)(y, f))))(Y, F)


@pytest.mark.parametrize(("name", "option"), [(n, o) for n in DEFINITIONS for o in options_of(n)])
def test_losses_and_both_derivatives_match_mpmath(name, option):
    got = value_and_derivatives(lambda y, f: getattr(reference, name)(y, f, *option))
    with mp.workdps(50):
        exact = [
            list(mp.diffs(lambda t, y=y: DEFINITIONS[name](y, t, *map(mp.mpf, option)), f, 2))
            for y, f in zip(map(mp.mpf, Y), map(mp.mpf, F), strict=True)
        ]
    np.testing.assert_allclose(np.transpose(got), np.array(exact, float), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (reference.squared_loss, optax.l2_loss),
        (reference.log_cosh_loss, optax.log_cosh),
        (reference.logistic_loss, optax.sigmoid_binary_cross_entropy),
        (
            lambda y, f: reference.huber_loss(y, f, 2.5),
            lambda f, y: optax.huber_loss(f, y, delta=2.5),
        ),
    ],
)
def test_losses_match_optax(ours, theirs):
    expected = value_and_derivatives(lambda y, f: theirs(f, y))
    np.testing.assert_allclose(value_and_derivatives(ours), expected, rtol=1e-9, atol=1e-9)


@pytest.fixture
def lecture_data():
    rng = np.random.RandomState(42)
    x = np.sort(rng.uniform(0, 2 * np.pi, 100))
    return x[:, None], np.sin(x) + 0.3 * np.cos(3 * x) + 0.2 * rng.randn(100)


def booster(**settings):
    tree = DecisionTreeRegressor(max_depth=2)
    return reference.FunctionalGradientBoosting(reference.squared_loss, tree, **settings)


def test_squared_loss_boosting_equals_scikit_learns_at_every_stage(lecture_data):
    ours = booster(n_iterations=100).fit(*lecture_data)
    theirs = GradientBoostingRegressor(n_estimators=100, max_depth=2).fit(*lecture_data)
    grid = np.linspace(0, 2 * np.pi, 500)[:, None]
    stages = [list(model.staged_predict(grid)) for model in (ours, theirs)]
    assert np.shape(stages[0]) == (100, 500)
    np.testing.assert_allclose(*stages, rtol=0, atol=1e-9)
    np.testing.assert_allclose(ours.train_losses[1:], theirs.train_score_ / 2, rtol=0, atol=1e-9)


def test_the_booster_works_with_clone_pipeline_and_grid_search(lecture_data):
    pipeline = make_pipeline(StandardScaler(), clone(booster(n_iterations=10)))
    grid = {"functionalgradientboosting__learning_rate": [0.001, 0.5]}
    halves = [(np.arange(0, 100, 2), np.arange(1, 100, 2))]
    search = GridSearchCV(pipeline, grid, cv=halves).fit(*lecture_data)
    assert list(search.best_params_.values()) == [0.5]
    assert search.score(*lecture_data) > 0.9


def test_leaves_and_gains_match_an_exact_xgboost_tree(lecture_data):
    X, y = lecture_data
    labels, penalty, start = (abs(y) > 0.6).astype(float), 1.7, 0.3
    settings = {"objective": "binary:logistic", "tree_method": "exact", "max_depth": 3, "eta": 1}
    settings["min_child_weight"] = 0
    data = xgboost.DMatrix(X, labels, base_margin=np.full(len(y), start))
    tree = xgboost.train(settings | {"lambda": penalty}, data, 1).get_dump("", True, "json")[0]
    g, h = reference.make_objective(reference.logistic_loss)(labels, np.full(len(y), start))

    def leaves_checked(node, rows):
        if "leaf" in node:
            weight = reference.leaf_weight(g[rows].sum(), h[rows].sum(), penalty)
            assert weight == pytest.approx(node["leaf"], rel=1e-5)
            return 1
        left = rows & (X[:, 0] < node["split_condition"])
        sides = [left, rows & ~left]
        gain = reference.split_gain(*(d[side].sum() for side in sides for d in (g, h)), penalty)
        assert 2 * gain == pytest.approx(node["gain"], rel=1e-4)  # XGBoost leaves the ½ out
        return sum(map(leaves_checked, node["children"], sides))

    assert leaves_checked(json.loads(tree), np.ones(len(y), bool)) >= 3
