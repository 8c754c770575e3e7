"""From plain inputs to the objects that an answer takes, and from its results to plain data."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from ..probe_loss import evaluate

MOST_NUMBERS = 20_000


def numbers(value):
    """An array of floats, or the name of the type that came instead."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        return type(value).__name__
    if array.dtype.kind not in "biuf":
        return type(value).__name__
    # Too large to send, and so of the wrong shape whatever it holds.
    return np.array(array if array.size <= MOST_NUMBERS else array.flat[:MOST_NUMBERS], float)


def invoke(function, inputs, by_keyword=False):
    arguments = {name: BUILDERS.get(name, lambda v: v)(value) for name, value in inputs.items()}
    if by_keyword and "loss_fn" in arguments:  # as the handout passes one: it has no __name__
        arguments["loss_fn"] = partial(arguments["loss_fn"])
    return function(**arguments) if by_keyword else function(*arguments.values())


@jax.jit
def _family(terms, y, f):
    return evaluate(terms, jnp.asarray(y), jnp.asarray(f), jnp)


def loss_function(described):
    terms = described["terms"]

    def loss(target, score, /):
        return _family(terms, target, score)

    return loss


class Recording:
    """Makes a regressor remember what it was fitted to, and what it then predicted."""

    def fit(self, X, y, **options):
        seen = {"X": numbers(X), "target": numbers(y)}
        super().fit(X, y, **options)
        self.seen_ = seen | {"prediction": numbers(self.predict(X))}
        return self


class RecordingRidge(Recording, Ridge):
    pass


class RecordingTree(Recording, DecisionTreeRegressor):
    pass


class RecordingNeighbours(Recording, KNeighborsRegressor):
    pass


class RecordingPipeline(Recording, Pipeline):
    pass


LEARNERS = {
    "Ridge(alpha=0.5)": lambda: RecordingRidge(alpha=0.5),
    "DecisionTreeRegressor(max_depth=2, random_state=7)": lambda: RecordingTree(
        max_depth=2, random_state=7
    ),
    "KNeighborsRegressor(n_neighbors=2)": lambda: RecordingNeighbours(n_neighbors=2),
    "make_pipeline(StandardScaler(), Ridge(alpha=2))": lambda: RecordingPipeline(
        [("standardscaler", StandardScaler()), ("ridge", Ridge(alpha=2))]
    ),
}


class Plane(RegressorMixin, BaseEstimator):
    """An already fitted model: X @ weights[:-1] + weights[-1]."""

    def __init__(self, weights):
        self.weights = weights

    def __sklearn_is_fitted__(self):
        return True

    def predict(self, X):
        return np.asarray(X) @ self.weights[:-1] + self.weights[-1]


class LeaningQuantile(RegressorMixin, BaseEstimator):
    """The quantile of y, plus a slope that grows with its level, so that two can cross."""

    def __init__(self, level, slope):
        self.level = level
        self.slope = slope

    def fit(self, X, y):
        self.height_, self.centre_ = np.quantile(y, self.level), np.mean(np.asarray(X)[:, 0])
        return self

    def predict(self, X):
        x = np.asarray(X)[:, 0] - self.centre_
        return self.height_ + self.slope * (self.level - 0.5) * x


BUILDERS = {
    "loss_fn": loss_function,
    "make_model": lambda described: lambda alpha: LeaningQuantile(alpha, described["slope"]),
}
