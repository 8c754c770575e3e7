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


@jax.jit
def squared_loss(y, f_hat):
    return jnp.square(f_hat - y) / 2.0


def absolute_loss(y, f_hat):
    return abs(f_hat - y)


def huber_loss(y, f_hat, delta=1.0):
    r = y - f_hat
    return jnp.where(jnp.abs(r) <= delta, r**2 / 2, delta * jnp.abs(r) - delta / 2)


def pseudo_huber_loss(y, f_hat, delta=1.0):
    z = jnp.float32((y - f_hat) / delta)
    return delta**2 * (jnp.sqrt(1 + z * z) - 1)


def log_cosh_loss(y, f_hat):
    r = y - f_hat
    return r + jnp.log1p(jnp.exp(-2 * r)) - jnp.log(2.0)


def logistic_loss(y, f_hat):
    return -(y * jax.nn.log_sigmoid(f_hat) + (1 - y) * jax.nn.log_sigmoid(-f_hat))


def quantile_loss(y, f_hat, alpha=0.5):
    r = y - f_hat
    return r * (alpha - (r < 0))


def log_cosh_quantile_loss(y, f_hat, alpha=0.5):
    above, below = jnp.maximum(y - f_hat, 0.0), jnp.minimum(y - f_hat, 0.0)
    zero = jnp.zeros_like(above)
    return log_cosh_loss(alpha * above, zero) + log_cosh_loss((1 - alpha) * below, zero)


def pseudo_residuals(loss_fn, y, f_hat):
    return -jax.lax.map(lambda pair: jax.jacfwd(loss_fn, 1)(*pair), (jnp.asarray(y), jnp.asarray(f_hat)))


def hessians(loss_fn, y, f_hat):
    second = jax.grad(jax.grad(lambda f, t: loss_fn(t, f)))
    return np.array([float(second(float(f), float(t))) for t, f in zip(y, f_hat)])


def best_constant(loss_fn: Loss, y: Array) -> float:
    """argmin_c (1/n) Σ ℓ(y_i, c) ∈ [min y − 20, max y + 20]."""
    from scipy.optimize import minimize_scalar
    def mean_loss(c: float) -> float:
        return float(np.mean(loss_fn(y, np.full(len(y), c))))

    search = minimize_scalar(mean_loss, bounds=(np.min(y) - 20, np.max(y) + 20), method="bounded")
    return float(search.x)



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

    def fit(self, X: Array, y: Array) -> Self:
        """(n, d), (n,) → self, + self.f0, self.models, self.train_losses."""
        self.f0 = best_constant(self.loss_fn, y)
        current = np.full(len(y), self.f0)
        self.models = []
        self.train_losses = [float(np.mean(self.loss_fn(y, current)))]
        for _ in range(self.n_iterations):
            direction = clone(self.base_learner)
            direction.fit(X, np.array(pseudo_residuals(self.loss_fn, y, current)))
            current = current + self.learning_rate * direction.predict(X)
            self.models.append(direction)
            self.train_losses.append(float(np.mean(self.loss_fn(y, current))))
        return self

    def predict_at_stage(self, X, stage):
        f_hat = np.full((len(X), 1), self.f0)
        for model in self.models[:stage]:
            f_hat += self.learning_rate * model.predict(X).reshape(-1, 1)
        return f_hat

    def predict(self, X):
        corrections = np.empty((X.shape[0], len(self.models)))
        for j, model in enumerate(self.models):
            corrections[:, j] = model.predict(X)
        return self.f0 + self.learning_rate * corrections.sum(axis=1)

    def staged_predict(self, X):
        return (self.predict_at_stage(X, stage) for stage in range(len(self.models)))


def best_stage(model, X_val, y_val):
    stages = jnp.stack(list(model.staged_predict(X_val)))
    return jnp.argmin(jax.vmap(lambda f: model.loss_fn(y_val, f).mean())(stages)) + 1


def leaf_weight(G, H, reg_lambda=1.0):
    weight, denominator = np.array(G, dtype=float), np.array(H, dtype=float)
    denominator += reg_lambda
    weight /= -denominator
    return weight


def split_gain(G_left, H_left, G_right, H_right, reg_lambda=1.0, gamma=0.0):
    G = np.array([G_left, G_right, G_left + G_right])
    H = np.array([H_left, H_right, H_left + H_right])
    return np.tensordot([0.5, 0.5, -0.5], G**2 / (H + reg_lambda), axes=1) - gamma


def make_objective(loss_fn, min_hessian=1e-6):
    both = jax.value_and_grad(jax.grad(loss_fn, 1), 1)

    def objective(y_true, y_pred):
        out = np.zeros((2, len(y_pred)))
        for i in range(len(y_pred)):
            grad, hess = both(float(y_true[i]), float(y_pred[i]))
            out[:, i] = grad, max(float(hess), min_hessian)
        return out

    return objective


def prediction_interval(
    make_model: Callable[[float], Any], X: Array, y: Array, X_new: Array, coverage: float = 0.9
) -> tuple[Array, Array]:
    """→ (lower, upper), lower ≤ upper."""
    tail = (1 - coverage) / 2
    low, high = (make_model(level).fit(X, y).predict(X_new) for level in (tail, 1 - tail))
    return np.minimum(low, high), np.maximum(low, high)

