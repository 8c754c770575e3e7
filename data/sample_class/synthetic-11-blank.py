"""Les exercices du TP, si vous préférez un éditeur. Les énoncés sont dans tp_boosting_fr.ipynb.
Vérifiez votre travail avec `python selfcheck.pyz`. Rendez ce fichier et answers.md.

The lab's exercises, for those who prefer an editor. The statements are in tp_boosting_en.ipynb.
Check your work with `python selfcheck.pyz --language en`. Hand in this file and answers.md.
"""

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
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def absolute_loss(y: Array, f_hat: Array) -> Array:
    """|r|, r = y − f_hat."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def huber_loss(y: Array, f_hat: Array, delta: float = 1.0) -> Array:
    """|r| ≤ δ : r² / 2 ; |r| > δ : δ (|r| − δ / 2)."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def pseudo_huber_loss(y: Array, f_hat: Array, delta: float = 1.0) -> Array:
    """δ² (√(1 + (r / δ)²) − 1)."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def log_cosh_loss(y: Array, f_hat: Array) -> Array:
    """log cosh r."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def logistic_loss(y: Array, f_hat: Array) -> Array:
    """−y log p − (1 − y) log(1 − p), p = sigmoid(f_hat), y ∈ {0, 1}."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def quantile_loss(y: Array, f_hat: Array, alpha: float = 0.5) -> Array:
    """r > 0 : α r ; r ≤ 0 : (α − 1) r."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def log_cosh_quantile_loss(y: Array, f_hat: Array, alpha: float = 0.5) -> Array:
    """log cosh(w r) ; r > 0 : w = α ; r ≤ 0 : w = 1 − α."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def pseudo_residuals(loss_fn: Loss, y: Array, f_hat: Array) -> Array:
    """−∂ℓ/∂f_hat : (n,), (n,) → (n,)."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def hessians(loss_fn: Loss, y: Array, f_hat: Array) -> Array:
    """∂²ℓ/∂f_hat² : (n,), (n,) → (n,)."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def best_constant(loss_fn: Loss, y: Array) -> float:
    """argmin_c (1/n) Σ ℓ(y_i, c) ∈ [min y − 20, max y + 20]."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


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
        # VOTRE CODE ICI / YOUR CODE HERE
        raise NotImplementedError

    def predict_at_stage(self, X: Array, stage: int) -> Array:
        """f_stage(X) : (n, d) → (n,), 0 ≤ stage ≤ M."""
        # VOTRE CODE ICI / YOUR CODE HERE
        raise NotImplementedError

    def predict(self, X: Array) -> Array:
        """f_M(X) : (n, d) → (n,)."""
        # VOTRE CODE ICI / YOUR CODE HERE
        raise NotImplementedError

    def staged_predict(self, X: Array) -> Iterator[Array]:
        """f_1(X), f_2(X), …, f_M(X)."""
        # VOTRE CODE ICI / YOUR CODE HERE
        raise NotImplementedError


def best_stage(model: FunctionalGradientBoosting, X_val: Array, y_val: Array) -> int:
    """argmin_m (1/n) Σ ℓ(y_i, f_m(x_i)), 1 ≤ m ≤ M."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def leaf_weight(G: Array, H: Array, reg_lambda: float = 1.0) -> Array:
    """−G / (H + λ)."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def split_gain(
    G_left: Array,
    H_left: Array,
    G_right: Array,
    H_right: Array,
    reg_lambda: float = 1.0,
    gamma: float = 0.0,
) -> Array:
    """½ [G_L² / (H_L + λ) + G_R² / (H_R + λ) − (G_L + G_R)² / (H_L + H_R + λ)] − γ."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def make_objective(loss_fn: Loss, min_hessian: float = 1e-6) -> Callable[[Array, Array], Any]:
    """→ objective(y_true, y_pred) → (∂ℓ/∂y_pred, max(∂²ℓ/∂y_pred², min_hessian))."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError


def prediction_interval(
    make_model: Callable[[float], Any], X: Array, y: Array, X_new: Array, coverage: float = 0.9
) -> tuple[Array, Array]:
    """→ (lower, upper), lower ≤ upper."""
    # VOTRE CODE ICI / YOUR CODE HERE
    raise NotImplementedError
