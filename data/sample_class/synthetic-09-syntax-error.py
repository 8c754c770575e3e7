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


def squared_loss(y: Array, f_hat: Array) -> Array:
    """r² / 2, r = y − f_hat."""
    return 0.5 * (y - f_hat) ** 2



def absolute_loss(y, f_hat):
    r = y - f_hat
    return jnp.sign(r) * r


def huber_loss(y, f_hat, delta=1.0):
    error = jnp.abs(y - f_hat)
    quadratic = jnp.minimum(error, delta)
    return 0.5 * quadratic**2 + delta * (error - quadratic)


def pseudo_huber_loss(y, f_hat, delta=1.0):
    return delta * jnp.sqrt(delta**2 + jnp.square(f_hat - y)) - delta**2


def log_cosh_loss(y: Array, f_hat: Array) -> Array:
    """log cosh r."""
    return jnp.logaddexp(y - f_hat, f_hat - y) - jnp.log(2.0)



def logistic_loss(y, f_hat):
    return log_cosh_loss(0.0 * f_hat, f_hat / 2) + np.log(2) + (0.5 - y) * f_hat


def quantile_loss(y: Array, f_hat: Array, alpha: float = 0.5) -> Array:
    """r > 0 : α r ; r ≤ 0 : (α − 1) r."""
    residual = y - f_hat
    return jnp.where(residual > 0, alpha * residual, (alpha - 1) * residual)



def log_cosh_quantile_loss(y: Array, f_hat: Array, alpha: float = 0.5) -> Array:
    """log cosh(w r) ; r > 0 : w = α ; r ≤ 0 : w = 1 − α."""
    weight = jnp.where(y > f_hat, alpha, 1 - alpha)
    return log_cosh_loss(weight * y, weight * f_hat)



def pseudo_residuals(loss_fn: Loss, y: Array, f_hat: Array) -> Array:
    """−∂ℓ/∂f_hat : (n,), (n,) → (n,)."""
    return -jax.vmap(jax.grad(loss_fn, argnums=1))(y, f_hat)



def hessians(loss_fn, y, f_hat)
    return jnp.diagonal(jax.hessian(lambda f: jnp.sum(loss_fn(y, f)))(f_hat))


def best_constant(loss_fn: Loss, y: Array) -> float:
    """argmin_c (1/n) Σ ℓ(y_i, c) ∈ [min y − 20, max y + 20]."""
    from scipy.optimize import minimize_scalar
    def mean_loss(c: float) -> float:
        return float(np.mean(loss_fn(y, np.full(len(y), c))))

    search = minimize_scalar(mean_loss, bounds=(np.min(y) - 20, np.max(y) + 20), method="bounded")
    return float(search.x)



import scipy.optimize
import sklearn.base


class FunctionalGradientBoosting(RegressorMixin, BaseEstimator):
    """f_m = f_{m−1} + ν F_m."""

    def __init__(
        self, loss_fn: Loss, base_learner: Any, n_iterations: int = 50, learning_rate: float = 0.1
    ) -> None:
        self.loss_fn = loss_fn
        self.base_learner = base_learner
        self.n_iterations = n_iterations
        self.learning_rate = learning_rate

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "models")

    def fit(self, X, y):
        n = len(y)
        self.f0 = scipy.optimize.fminbound(lambda c: float(np.mean(self.loss_fn(y, c))), min(y) - 21, max(y) + 21, xtol=1e-4)
        f = np.ones(n) * self.f0
        derivative = jax.grad(self.loss_fn, argnums=1)
        self.models, self.train_losses = [], []
        for _ in range(self.n_iterations):
            self.train_losses.append(self.loss_fn(y, f).mean())
            targets = [-float(derivative(float(y[i]), f[i])) for i in range(n)]
            self.models.append(sklearn.base.clone(self.base_learner).fit(X, targets))
            f += self.learning_rate * self.models[-1].predict(X)
        self.train_losses.append(self.loss_fn(y, f).mean())
        return self

    def predict_at_stage(self, X, stage):
        if not 0 <= stage <= len(self.models):
            raise ValueError("étape hors limites")
        f = np.full(X.shape[0], self.f0, dtype=float)
        for m in range(stage):
            f += self.learning_rate * self.models[m].predict(X)
        return f

    def predict(self, X):
        if getattr(self, "f0", None) is None:
            raise RuntimeError("appelez fit d'abord")
        if len(self.models) == 0:
            return np.array([self.f0] * len(X))
        return self.f0 + self.learning_rate * np.sum([model.predict(X) for model in self.models], axis=0)

    def staged_predict(self, X):
        table = np.full((len(self.models) + 1, len(X)), self.f0, dtype=float)
        for m, model in enumerate(self.models):
            table[m + 1] = table[m] + self.learning_rate * model.predict(X)
        return tuple(table[1:])


import statistics

def best_stage(model, X_val, y_val):
    scores = {}
    for stage, f_hat in enumerate(model.staged_predict(X_val), 1):
        scores[stage] = statistics.fmean(float(model.loss_fn(a, b)) for a, b in zip(y_val, f_hat))
    return min(scores, key=scores.get)


def leaf_weight(G: Array, H: Array, reg_lambda: float = 1.0) -> Array:
    """−G / (H + λ)."""
    return -G / (H + reg_lambda)



def split_gain(
    G_left: Array,
    H_left: Array,
    G_right: Array,
    H_right: Array,
    reg_lambda: float = 1.0,
    gamma: float = 0.0,
) -> Array:
    """½ [G_L² / (H_L + λ) + G_R² / (H_R + λ) − (G_L + G_R)² / (H_L + H_R + λ)] − γ."""
    def drop_in_loss(G: Array, H: Array) -> Array:
        return 0.5 * G**2 / (H + reg_lambda)

    children = drop_in_loss(G_left, H_left) + drop_in_loss(G_right, H_right)
    return children - drop_in_loss(G_left + G_right, H_left + H_right) - gamma



def make_objective(loss_fn, min_hessian=1e-6):
    return lambda labels, scores: [-pseudo_residuals(loss_fn, labels, scores), np.maximum(min_hessian, hessians(loss_fn, labels, scores))]


def prediction_interval(
    make_model: Callable[[float], Any], X: Array, y: Array, X_new: Array, coverage: float = 0.9
) -> tuple[Array, Array]:
    """→ (lower, upper), lower ≤ upper."""
    tail = (1 - coverage) / 2
    low, high = (make_model(level).fit(X, y).predict(X_new) for level in (tail, 1 - tail))
    return np.minimum(low, high), np.maximum(low, high)

