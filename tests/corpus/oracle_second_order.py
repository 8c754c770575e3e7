"""Part 4."""

from fractions import Fraction

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from .oracle_tools import LOG_COSH, LOGISTIC, call, expect, require, samples, squared

# G_left, H_left, G_right, H_right, for any λ ≥ 0.
NODES = np.array(
    [
        [3.0, 2.0, -5.0, 4.5],
        [-1.5, 0.25, -1.5, 0.25],
        [0.0, 1.0, 0.0, 3.0],
        [0.7, 1e-6, -0.2, 3e-6],
        [9876.54321, 300.1, 9876.5, 300.2],
        [1e-3, 40.0, 7.0, 0.5],
    ]
)
# Only λ ≥ 1 makes these denominators positive.
FLAT_NODES = np.array([[2.0, 0.0, -1.0, 0.0], [2.0, -0.25, 1.0, -0.5]])


def check_formula(function, formula, names, settings):
    """Compare with exact fractions. The first of `settings` holds the defaults."""
    for setting in settings:
        nodes = np.vstack([NODES, FLAT_NODES]) if setting["reg_lambda"] >= 1 else NODES
        columns = nodes.T[: len(names)]
        extra = [Fraction(value) for value in setting.values()]
        truth = np.array([float(formula(*map(Fraction, row), *extra)) for row in columns.T])
        given = {} if setting is settings[0] else setting
        for row, value in zip(columns.T.tolist(), truth, strict=True):
            expect(f"{row} with {given}", function(*row, **given), value)
        for shape in [(len(truth),), (1,), (2, 3)]:
            arrays = [np.resize(column, shape) for column in columns]
            got = call(function, *arrays, *given.values())
            expect(f"arrays with {given}", got, np.resize(truth, shape))
        expect(
            "by keyword", call(function, **dict(zip(names, columns, strict=True)), **given), truth
        )


def leaf_weight(student):
    settings = [{"reg_lambda": value} for value in (1.0, 2.5, 0.0, 0.1, 100.0)]
    check_formula(student.leaf_weight, lambda G, H, lam: -G / (H + lam), ["G", "H"], settings)


def split_gain(student):
    def gain(a, b, c, d, lam, gamma):
        return (a**2 / (b + lam) + c**2 / (d + lam) - (a + c) ** 2 / (b + d + lam)) / 2 - gamma

    pairs = [(1.0, 0.0), (2.5, 0.0), (1.0, 0.7), (0.0, 0.0), (0.1, 50.0)]
    settings = [{"reg_lambda": lam, "gamma": gamma} for lam, gamma in pairs]
    check_formula(student.split_gain, gain, ["G_left", "H_left", "G_right", "H_right"], settings)


def check_objective(objective, probe, floor, y, f_hat, tolerance=1e-6):
    grad, hess = call(objective, y, f_hat)
    at = y, f_hat = y.astype(float), f_hat.astype(float)
    low, high = probe.residual_bounds(y, f_hat)
    expect(f"grad of {probe.name}", grad, -high, -low, at=at, tolerance=tolerance)
    floored = np.maximum(probe.curvature(y, f_hat), floor)
    expect(f"hess of {probe.name}, floor {floor}", hess, floored, at=at, tolerance=tolerance)


def make_objective(student):
    for probe, y, f_hat in samples():
        check_objective(student.make_objective(probe.loss), probe, 1e-6, y, f_hat)
    y, f_hat = np.arange(12) % 2, np.linspace(-6, 5, 12) + 0.1
    # All are made before any is called, and each is called several times.
    made = [
        (student.make_objective(LOG_COSH.loss, 0.3), LOG_COSH, 0.3),
        (student.make_objective(loss_fn=LOGISTIC.loss, min_hessian=0.0), LOGISTIC, 0.0),
        (student.make_objective(squared().loss, min_hessian=2.0), squared(), 2.0),
        (student.make_objective(LOG_COSH.loss, 0.0), LOG_COSH, 0.0),
    ]
    for objective, probe, floor in made:
        check_objective(objective, probe, floor, y, f_hat)
        check_objective(objective, probe, floor, 1.0 - y, f_hat / 2)
        for labels in (y, y.astype(np.float32), y.astype(float)):
            check_objective(objective, probe, floor, labels, f_hat.astype(np.float32), 1e-5)


class Fan(RegressorMixin, BaseEstimator):
    """Its prediction betrays its level and its data. Levels cross where X[:, 0] changes sign."""

    def __init__(self, level):
        self.level = level

    def fit(self, X, y):
        self.centre_ = np.mean(y * np.asarray(X)[:, 1]) + np.mean(y)
        return self

    def predict(self, X):
        return self.centre_ + 10 * self.level * np.asarray(X)[:, 0]


def prediction_interval(student):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 2)), rng.normal(0, 3, 12)
    mixed = np.column_stack([[2.0, -1.0, 0.0, 3.5, -0.25], np.ones(5)])
    for given in [{}, *({"coverage": each} for each in (0.5, 0.95, 0.123456, 0.999, 0.01))]:
        tail = (1 - given.get("coverage", 0.9)) / 2
        for X_new in (abs(mixed), mixed, -abs(mixed), mixed[1:2], mixed[:2], X):
            for targets in (y, np.rint(y).astype(int)):
                ends = [Fan(level).fit(X, targets).predict(X_new) for level in (tail, 1 - tail)]
                got = call(student.prediction_interval, Fan, X, targets, X_new, **given)
                require(len(got) == 2, f"{len(got)} items, not a pair")
                expect(f"lower with {given}", got[0], np.minimum(*ends))
                expect(f"upper with {given}", got[1], np.maximum(*ends))
    call(student.prediction_interval, Fan, X, y, X, 0.8)
    call(student.prediction_interval, make_model=Fan, X=X, y=y, X_new=X)


CHECKS = {
    check.__name__: check
    for check in (leaf_weight, split_gain, make_objective, prediction_interval)
}
