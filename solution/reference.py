"""The model answers. Students get everything outside the solution markers.

An answer may call earlier exercises only: it stands in for a student's wrong one, and must give
no later exercise away. Docstrings reach students in both languages, so they hold formulas only.
"""

from collections.abc import Callable, Iterator
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, RegressorMixin, clone

jax.config.update("jax_enable_x64", True)

Array = Any  # numpy.ndarray | jax.Array | float
Loss = Callable[[Array, Array], Array]


def squared_loss(y: Array, f_hat: Array) -> Array:
    """r² / 2, r = y − f_hat."""
    ### BEGIN SOLUTION
    return 0.5 * (y - f_hat) ** 2
    ### END SOLUTION


def absolute_loss(y: Array, f_hat: Array) -> Array:
    """|r|, r = y − f_hat."""
    ### BEGIN SOLUTION
    return jnp.abs(y - f_hat)
    ### END SOLUTION


def huber_loss(y: Array, f_hat: Array, delta: float = 1.0) -> Array:
    """|r| ≤ δ : r² / 2 ; |r| > δ : δ (|r| − δ / 2)."""
    ### BEGIN SOLUTION
    size = jnp.abs(y - f_hat)
    # jnp.where picks a branch for each element; a Python `if` cannot, and cannot be traced.
    return jnp.where(size <= delta, 0.5 * size**2, delta * (size - 0.5 * delta))
    ### END SOLUTION


def pseudo_huber_loss(y: Array, f_hat: Array, delta: float = 1.0) -> Array:
    """δ² (√(1 + (r / δ)²) − 1)."""
    ### BEGIN SOLUTION
    return delta**2 * (jnp.sqrt(1 + ((y - f_hat) / delta) ** 2) - 1)
    ### END SOLUTION


def log_cosh_loss(y: Array, f_hat: Array) -> Array:
    """log cosh r."""
    ### BEGIN SOLUTION
    # cosh r = (e^r + e^-r) / 2, and logaddexp never forms the exponential that would overflow.
    return jnp.logaddexp(y - f_hat, f_hat - y) - jnp.log(2.0)
    ### END SOLUTION


def logistic_loss(y: Array, f_hat: Array) -> Array:
    """−y log p − (1 − y) log(1 − p), p = sigmoid(f_hat), y ∈ {0, 1}."""
    ### BEGIN SOLUTION
    # The definition simplifies to log(1 + e^f) - y f. Unlike max and abs, logaddexp has no kink,
    # so the gradient is right at f = 0, where balanced classes start.
    return jnp.logaddexp(0.0, f_hat) - y * f_hat
    ### END SOLUTION


def quantile_loss(y: Array, f_hat: Array, alpha: float = 0.5) -> Array:
    """r > 0 : α r ; r ≤ 0 : (α − 1) r."""
    ### BEGIN SOLUTION
    residual = y - f_hat
    return jnp.where(residual > 0, alpha * residual, (alpha - 1) * residual)
    ### END SOLUTION


def log_cosh_quantile_loss(y: Array, f_hat: Array, alpha: float = 0.5) -> Array:
    """log cosh(w r) ; r > 0 : w = α ; r ≤ 0 : w = 1 − α."""
    ### BEGIN SOLUTION
    weight = jnp.where(y > f_hat, alpha, 1 - alpha)
    return log_cosh_loss(weight * y, weight * f_hat)
    ### END SOLUTION


def pseudo_residuals(loss_fn: Loss, y: Array, f_hat: Array) -> Array:
    """−∂ℓ/∂f_hat : (n,), (n,) → (n,)."""
    ### BEGIN SOLUTION
    # grad differentiates the loss of one sample; vmap applies that to every sample.
    return -jax.vmap(jax.grad(loss_fn, argnums=1))(y, f_hat)
    ### END SOLUTION


def hessians(loss_fn: Loss, y: Array, f_hat: Array) -> Array:
    """∂²ℓ/∂f_hat² : (n,), (n,) → (n,)."""
    ### BEGIN SOLUTION
    curvature = jax.grad(jax.grad(loss_fn, argnums=1), argnums=1)
    return jax.vmap(curvature)(y, f_hat)
    ### END SOLUTION


def best_constant(loss_fn: Loss, y: Array) -> float:
    """argmin_c (1/n) Σ ℓ(y_i, c) ∈ [min y − 20, max y + 20]."""
    ### BEGIN SOLUTION
    def mean_loss(c: float) -> float:
        return float(np.mean(loss_fn(y, np.full(len(y), c))))

    # Narrowing an interval works for any convex loss. Newton's method needs curvature, and
    # gradient descent a step size: neither suits a loss made of straight pieces.
    search = minimize_scalar(mean_loss, bounds=(np.min(y) - 20, np.max(y) + 20), method="bounded")
    return float(search.x)
    ### END SOLUTION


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
        ### BEGIN SOLUTION
        self.f0 = best_constant(self.loss_fn, y)
        current = np.full(len(y), self.f0)
        self.models = []
        self.train_losses = [float(np.mean(self.loss_fn(y, current)))]
        for _ in range(self.n_iterations):
            # One step of gradient descent, where a model stands for the negative gradient.
            direction = clone(self.base_learner)
            direction.fit(X, np.array(pseudo_residuals(self.loss_fn, y, current)))
            current = current + self.learning_rate * direction.predict(X)
            self.models.append(direction)
            self.train_losses.append(float(np.mean(self.loss_fn(y, current))))
        return self
        ### END SOLUTION

    def predict_at_stage(self, X: Array, stage: int) -> Array:
        """f_stage(X) : (n, d) → (n,), 0 ≤ stage ≤ M."""
        ### BEGIN SOLUTION
        corrections = np.zeros(len(X))
        for direction in self.models[:stage]:
            corrections += direction.predict(X)
        return self.f0 + self.learning_rate * corrections
        ### END SOLUTION

    def predict(self, X: Array) -> Array:
        """f_M(X) : (n, d) → (n,)."""
        ### BEGIN SOLUTION
        return self.predict_at_stage(X, len(self.models))
        ### END SOLUTION

    def staged_predict(self, X: Array) -> Iterator[Array]:
        """f_1(X), f_2(X), …, f_M(X)."""
        ### BEGIN SOLUTION
        current = self.predict_at_stage(X, 0)
        for direction in self.models:
            # A new array each time: `+=` would rewrite the stages already handed out.
            current = current + self.learning_rate * direction.predict(X)
            yield current
        ### END SOLUTION


def best_stage(model: FunctionalGradientBoosting, X_val: Array, y_val: Array) -> int:
    """argmin_m (1/n) Σ ℓ(y_i, f_m(x_i)), 1 ≤ m ≤ M."""
    ### BEGIN SOLUTION
    curve = [np.mean(model.loss_fn(y_val, f_hat)) for f_hat in model.staged_predict(X_val)]
    return int(np.argmin(curve)) + 1  # argmin takes the first of a tie; stages count from 1
    ### END SOLUTION


def leaf_weight(G: Array, H: Array, reg_lambda: float = 1.0) -> Array:
    """−G / (H + λ)."""
    ### BEGIN SOLUTION
    return -G / (H + reg_lambda)
    ### END SOLUTION


def split_gain(
    G_left: Array,
    H_left: Array,
    G_right: Array,
    H_right: Array,
    reg_lambda: float = 1.0,
    gamma: float = 0.0,
) -> Array:
    """½ [G_L² / (H_L + λ) + G_R² / (H_R + λ) − (G_L + G_R)² / (H_L + H_R + λ)] − γ."""
    ### BEGIN SOLUTION
    def drop_in_loss(G: Array, H: Array) -> Array:
        return 0.5 * G**2 / (H + reg_lambda)

    children = drop_in_loss(G_left, H_left) + drop_in_loss(G_right, H_right)
    return children - drop_in_loss(G_left + G_right, H_left + H_right) - gamma
    ### END SOLUTION


def make_objective(loss_fn: Loss, min_hessian: float = 1e-6) -> Callable[[Array, Array], Any]:
    """→ objective(y_true, y_pred) → (∂ℓ/∂y_pred, max(∂²ℓ/∂y_pred², min_hessian))."""
    ### BEGIN SOLUTION
    def objective(y_true: Array, y_pred: Array) -> tuple[Array, Array]:
        y, f_hat = np.asarray(y_true, dtype=float), np.asarray(y_pred, dtype=float)
        # The libraries divide by sums of Hessians, hence the floor.
        floored = np.maximum(hessians(loss_fn, y, f_hat), min_hessian)
        return -np.asarray(pseudo_residuals(loss_fn, y, f_hat)), floored

    return objective
    ### END SOLUTION


def prediction_interval(
    make_model: Callable[[float], Any], X: Array, y: Array, X_new: Array, coverage: float = 0.9
) -> tuple[Array, Array]:
    """→ (lower, upper), lower ≤ upper."""
    ### BEGIN SOLUTION
    tail = (1 - coverage) / 2
    low, high = (make_model(level).fit(X, y).predict(X_new) for level in (tail, 1 - tail))
    # The two models are fitted apart, so nothing stops them from crossing.
    return np.minimum(low, high), np.maximum(low, high)
    ### END SOLUTION


def leaf_values(loss_fn: Loss, y: Array, f_hat: Array, leaves: Array) -> dict[int, float]:
    """(n,), (n,), (n,) → {j: argmin_v Σ_{i : leaves_i = j} ℓ(y_i, f_hat_i + v)}."""
    ### BEGIN SOLUTION
    def line_search(targets: Array, start: Array) -> float:
        def leaf_loss(step: float) -> float:
            return float(np.mean(loss_fn(targets, start + step)))

        # The step goes through the loss itself: not every loss is a function of the residual.
        reach = np.min(targets - start) - 20, np.max(targets - start) + 20
        return float(minimize_scalar(leaf_loss, bounds=reach, method="bounded").x)

    return {int(j): line_search(y[leaves == j], f_hat[leaves == j]) for j in np.unique(leaves)}
    ### END SOLUTION


def fit_subsample(
    base_learner: Any, X: Array, targets: Array, fraction: float, rng: np.random.Generator
) -> tuple[Any, Array]:
    """→ (model, rows), len(rows) = max(1, ⌊fraction · n⌋)."""
    ### BEGIN SOLUTION
    rows = rng.choice(len(X), size=max(1, int(fraction * len(X))), replace=False)
    return clone(base_learner).fit(X[rows], targets[rows]), rows
    ### END SOLUTION


def interval_coverage(y: Array, lower: Array, upper: Array) -> float:
    """(1/n) #{i : lower_i ≤ y_i ≤ upper_i}."""
    ### BEGIN SOLUTION
    return float(np.mean((y >= lower) & (y <= upper)))
    ### END SOLUTION


def conformal_interval(
    y_cal: Array,
    lower_cal: Array,
    upper_cal: Array,
    lower: Array,
    upper: Array,
    coverage: float = 0.9,
) -> tuple[Array, Array]:
    """→ (lower − q, upper + q), q = s_(k), k = ⌈(n + 1) · coverage⌉."""
    ### BEGIN SOLUTION
    misses = np.sort(np.maximum(lower_cal - y_cal, y_cal - upper_cal))
    # n + 1, because the new point takes a rank among the n others. Ranks count from 1.
    rank = int(np.ceil((len(misses) + 1) * coverage))
    margin = misses[rank - 1] if rank <= len(misses) else np.inf
    return lower - margin, upper + margin
    ### END SOLUTION
