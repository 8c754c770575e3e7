# Synthetic.
from collections.abc import Callable, Iterator
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone

jax.config.update("jax_enable_x64", True)

Array = Any  # numpy.ndarray | jax.Array | float
Loss = Callable[[Array, Array], Array]


def squared_loss(y, f_hat):
    return 0.5 * jnp.sum(jnp.square(y - f_hat))


def absolute_loss(y, f_hat):
    return jnp.sqrt((y - f_hat) ** 2)


def huber_loss(y, f_hat, delta=1.0):
    a = jnp.abs(y - f_hat)
    return (a < delta) * 0.5 * a**2 + (a > delta) * delta * (a - 0.5 * delta)


def pseudo_huber_loss(y: Array, f_hat: Array, delta: float = 1.0) -> Array:
    """δ² (√(1 + (r / δ)²) − 1)."""
    return delta**2 * (jnp.sqrt(1 + ((y - f_hat) / delta) ** 2) - 1)



def log_cosh_loss(y, f_hat):
    a = absolute_loss(y, f_hat)
    capped = jnp.minimum(a, 30.0)
    return jnp.log(jnp.cosh(capped)) + (a - capped)


def logistic_loss(y, f_hat):
    return jnp.where(y == 1, jax.nn.softplus(-f_hat), jax.nn.softplus(f_hat))


def quantile_loss(y, f_hat, alpha=0.5):
    assert 0 < alpha < 1, "alpha doit être dans ]0, 1["
    return alpha * (y - f_hat) - jnp.minimum(y - f_hat, 0)


def log_cosh_quantile_loss(y, f_hat, alpha=0.5):
    return log_cosh_loss(quantile_loss(y, f_hat, alpha), 0.0)


def pseudo_residuals(loss_fn: Loss, y: Array, f_hat: Array) -> Array:
    """−∂ℓ/∂f_hat : (n,), (n,) → (n,)."""
    return -jax.vmap(jax.grad(loss_fn, argnums=1))(y, f_hat)



def hessians(loss_fn, y, f_hat):
    return jnp.diagonal(jax.hessian(lambda f: jnp.sum(loss_fn(y, f)))(f_hat))


def best_constant(loss_fn, y):
    return float(np.mean(y))


from copy import deepcopy


from functools import reduce


class FunctionalGradientBoosting(object):
    """f_m = f_{m−1} + ν F_m."""

    def __init__(self, loss_fn, base_learner, n_iterations=50, learning_rate=0.1, verbose=False):
        self.loss_fn, self.base_learner = loss_fn, base_learner
        self.n_iterations, self.learning_rate = n_iterations, learning_rate
        self.verbose = verbose
        self._history = []

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "models")

    def fit(self, X, y):
        self._history.clear()
        self.f0 = np.float64(best_constant(self.loss_fn, y))
        self.models = []
        gradient = jax.jit(jax.vmap(jax.value_and_grad(self.loss_fn, argnums=1)))
        f = np.full(y.shape, self.f0)
        while True:
            losses, slopes = gradient(y, f)
            self._history.append(losses.mean())
            if len(self.models) == self.n_iterations:
                return self
            learner = deepcopy(self.base_learner)
            learner.fit(X.copy(), -slopes)
            self.models.append(learner)
            f = f + self.learning_rate * learner.predict(X)

    def predict_at_stage(self, X, stage):
        start = jnp.full((X.shape[0],), self.f0)
        return reduce(lambda f, model: f + self.learning_rate * model.predict(X), self.models[:stage], start)

    def predict(self, X):
        return np.array([self.f0 + sum(self.learning_rate * m.predict(row[None, :])[0] for m in self.models) for row in X])

    def staged_predict(self, X):
        for stage in range(len(self.models) + 1):
            yield self.predict_at_stage(X, stage)

    @property
    def train_losses(self):
        return tuple(self._history)


def best_stage(model, X_val, y_val):
    curve = [float(model.loss_fn(y_val, f).mean()) for f in model.staged_predict(X_val)]
    print("meilleure perte :", min(curve))
    return curve.index(min(curve)) + 1


def leaf_weight(G, H, reg_lambda=1.0):
    return G / (H + reg_lambda)


def split_gain(G_left, H_left, G_right, H_right, reg_lambda=1.0, gamma=0.0):
    G = np.array([G_left, G_right, G_left + G_right])
    H = np.array([H_left, H_right, H_left + H_right])
    return np.tensordot([0.5, 0.5, -0.5], G**2 / (H + reg_lambda), axes=1) - gamma


def make_objective(loss_fn, min_hessian=1e-6):
    return lambda y, f: (-pseudo_residuals(loss_fn, y, f), np.maximum(np.abs(hessians(loss_fn, y, f)), min_hessian))


def prediction_interval(make_model, X, y, X_new, coverage=0.9):
    high, low = make_model((1 + coverage) / 2), make_model((1 - coverage) / 2)
    high.fit(X, y)
    low.fit(X, y)
    lower, upper = np.array(low.predict(X_new)), np.array(high.predict(X_new))
    for i in range(len(X_new)):
        if lower[i] > upper[i]:
            lower[i], upper[i] = upper[i], lower[i]
    return lower, upper
