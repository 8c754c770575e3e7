"""From plain inputs to the objects that an answer takes, and from its results to plain data."""

import sys
from collections.abc import Callable
from functools import lru_cache, partial
from types import ModuleType
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from ..probe_loss import Described, evaluate
from .effort import count_call

MOST_NUMBERS = 20_000
_HOME = sys.modules.setdefault("given_to_answers", ModuleType("given_to_answers"))


def picklable(made: Any, name: str) -> Any:
    """Pickle finds a class or a function by its module, and the probes' own are hidden."""
    made.__module__, made.__qualname__ = _HOME.__name__, name
    setattr(_HOME, name, made)
    return made


def numbers(value: Any) -> Any:
    """An array of floats, or the name of the type that came instead."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        return type(value).__name__
    if array.dtype.kind not in "biuf":
        return type(value).__name__
    # Too large to send, and so of the wrong shape whatever it holds.
    return np.array(array if array.size <= MOST_NUMBERS else array.flat[:MOST_NUMBERS], float)


def invoke(function: Callable[..., Any], inputs: dict[str, Any], by_keyword: bool = False) -> Any:
    arguments = {name: BUILDERS.get(name, lambda v: v)(value) for name, value in inputs.items()}
    if by_keyword and "loss_fn" in arguments:  # as the handout passes one: it has no __name__
        arguments["loss_fn"] = partial(arguments["loss_fn"])
    return function(**arguments) if by_keyword else function(*arguments.values())


@jax.jit
def _family(terms: Any, y: Any, f: Any) -> Any:
    return evaluate(terms, jnp.asarray(y), jnp.asarray(f), jnp)


def loss_function(described: Described) -> Callable[..., Any]:
    return _loss_function(*described["terms"])


@lru_cache(maxsize=64)  # the same loss is the same object, so an answer's own jit can reuse it
def _loss_function(*weights: float) -> Callable[..., Any]:
    terms = np.array(weights)

    def loss(target: Any, score: Any, /) -> Any:
        count_call(score)
        return _family(terms, target, score)

    return picklable(loss, f"loss_{hash(weights) % 10**9}")


class Plane(RegressorMixin, BaseEstimator):
    """An already fitted model: X @ weights[:-1] + weights[-1]."""

    def __init__(self, weights: Any) -> None:
        self.weights = weights

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, X: Any) -> Any:
        return np.asarray(X) @ self.weights[:-1] + self.weights[-1]


class LeaningQuantile(RegressorMixin, BaseEstimator):
    """The quantile of y, plus a slope that grows with its level, so that two can cross."""

    def __init__(self, level: float, slope: float) -> None:
        self.level = level
        self.slope = slope

    def fit(self, X: Any, y: Any) -> Self:
        self.height_, self.centre_ = np.quantile(y, self.level), np.mean(np.asarray(X)[:, 0])
        return self

    def predict(self, X: Any) -> Any:
        x = np.asarray(X)[:, 0] - self.centre_
        return self.height_ + self.slope * (self.level - 0.5) * x


BUILDERS = {
    "loss_fn": loss_function,
    "make_model": lambda described: lambda alpha: LeaningQuantile(alpha, described["slope"]),
}
