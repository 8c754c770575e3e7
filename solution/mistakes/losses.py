"""Known mistakes in the losses and their derivatives."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from scipy.special import expit

from .. import reference as right

Answer = Callable[..., Any]


def of_residual(formula: Answer) -> Answer:
    return lambda y, f, *option: formula(y - f, *option)


def of_probability(formula: Answer) -> Answer:
    return lambda y, f: formula(y, expit(f))


def padded(eps: float) -> Answer:
    return of_probability(lambda y, p: -y * np.log(p + eps) - (1 - y) * np.log(1 - p + eps))


def huber(inner: Answer, outer: Answer, inside: Answer = lambda r, d: abs(r) <= d) -> Answer:
    return of_residual(lambda r, d: np.where(inside(r, d), inner(r, d), outer(r, d)))


def parabola(r: Any, d: float) -> Any:
    return r * r / 2


def line(r: Any, d: float) -> Any:
    return d * abs(r) - d * d / 2


def log_cosh(r: Any) -> Any:
    return np.log(np.cosh(r))


def weight(r: Any, a: float) -> Any:
    return np.where(r > 0, a, 1 - a)


def swapping(derivative: Answer) -> Answer:
    return lambda loss, y, f: derivative(lambda a, b: loss(b, a), y, f)


def in_y(derivative: Answer) -> Answer:
    return lambda loss, y, f: derivative(lambda a, b: loss(b, a), f, y)


KNOWN: dict[str, list[tuple[str, Answer]]] = {
    "squared_loss": [
        ("half_missing", of_residual(lambda r: r * r)),
        ("half_misplaced", of_residual(lambda r: (r / 2) ** 2)),
        ("square_missing", of_residual(lambda r: r / 2)),
        ("square_missing", of_residual(lambda r: abs(r) / 2)),
        ("wrong_residual", lambda y, f: (y + f) ** 2 / 2),
        ("brackets_missing", lambda y, f: (y - f**2) / 2),
        ("brackets_missing", lambda y, f: (y**2 - f**2) / 2),
    ],
    "absolute_loss": [
        ("abs_missing", of_residual(lambda r: r)),
        ("abs_missing", of_residual(lambda r: -r)),
        ("wrong_residual", lambda y, f: abs(y + f)),
        ("brackets_missing", lambda y, f: abs(y) - abs(f)),
        ("brackets_missing", lambda y, f: abs(abs(y) - abs(f))),
        ("derivative_returned", of_residual(np.sign)),
    ],
    "huber_loss": [
        ("parameter_ignored", lambda y, f, d: right.huber_loss(y, f)),
        ("half_missing", huber(lambda r, d: r * r, line)),
        ("huber_not_continuous", huber(parabola, lambda r, d: d * abs(r))),
        ("huber_not_continuous", huber(parabola, lambda r, d: d * abs(r) - d / 2)),
        ("huber_not_continuous", huber(parabola, lambda r, d: d * (abs(r) - d))),
        ("huber_not_continuous", huber(parabola, lambda r, d: d * (abs(r) + d / 2))),
        ("huber_slope", huber(parabola, lambda r, d: abs(r) - d / 2)),
        ("abs_missing", huber(parabola, line, lambda r, d: r <= d)),
        ("abs_missing", huber(parabola, lambda r, d: d * (r - d / 2))),
        ("abs_missing", huber(parabola, lambda r, d: d * (r - d / 2), lambda r, d: r <= d)),
        ("branches_swapped", huber(line, parabola)),
        ("huber_threshold", huber(parabola, line, lambda r, d: abs(r) <= 1)),
        ("huber_threshold", huber(parabola, line, lambda r, d: r * r <= d)),
        ("huber_threshold", huber(parabola, line, lambda r, d: abs(r) <= d * d)),
        ("one_branch", of_residual(parabola)),
        ("one_branch", of_residual(line)),
        ("delta_scale", lambda y, f, d: right.huber_loss(y, f, d) / d),
    ],
    "pseudo_huber_loss": [
        ("parameter_ignored", lambda y, f, d: right.pseudo_huber_loss(y, f)),
        ("delta_scale", lambda y, f, d: right.pseudo_huber_loss(y, f, d) / d),
        ("delta_scale", lambda y, f, d: right.pseudo_huber_loss(y, f, d) / d**2),
        ("not_zero_at_zero", lambda y, f, d: right.pseudo_huber_loss(y, f, d) + d * d),
        ("brackets_missing", lambda y, f, d: right.pseudo_huber_loss(y, f, d) + d * d - 1),
        ("delta_inside_root", of_residual(lambda r, d: d * d * (np.sqrt(1 + r * r / d) - 1))),
        ("delta_inside_root", of_residual(lambda r, d: d * d * (np.sqrt(1 + r * r) - 1))),
        ("delta_inside_root", of_residual(lambda r, d: d * d * (np.sqrt(1 + (r * d) ** 2) - 1))),
        ("brackets_missing", of_residual(lambda r, d: d * abs(r))),
        ("root_missing", of_residual(lambda r, d: r * r)),
    ],
    "log_cosh_loss": [
        ("log_two_missing", of_residual(lambda r: log_cosh(r) + np.log(2))),
        ("log_two_missing", of_residual(lambda r: log_cosh(r) + np.log(4))),
        ("asymptote_everywhere", of_residual(lambda r: abs(r) - np.log(2))),
        ("log_base", of_residual(lambda r: np.log10(np.cosh(r)))),
        ("log_base", of_residual(lambda r: np.log2(np.cosh(r)))),
        ("derivative_returned", of_residual(np.tanh)),
        ("exponent_not_doubled", of_residual(lambda r: abs(r) + np.log((1 + np.exp(-abs(r))) / 2))),
        ("exponent_not_doubled", of_residual(lambda r: r + np.log((1 + np.exp(-r)) / 2))),
    ],
    "logistic_loss": [
        ("labels_swapped", lambda y, f: right.logistic_loss(1 - y, f)),
        ("signed_labels", lambda y, f: np.logaddexp(0, -y * f)),
        ("one_label_term", of_probability(lambda y, p: -y * np.log(p))),
        ("one_label_term", of_probability(lambda y, p: (y - 1) * np.log(1 - p))),
        ("sigmoid_missing", lambda y, f: -y * np.log(f) - (1 - y) * np.log(1 - f)),
        ("sigmoid_twice", lambda y, f: right.logistic_loss(y, expit(f))),
        *(("probability_padded", padded(10.0**-digits)) for digits in range(2, 8)),
        ("log_base", lambda y, f: right.logistic_loss(y, f) / np.log(2)),
    ],
    "quantile_loss": [
        ("parameter_ignored", lambda y, f, a: right.quantile_loss(y, f)),
        ("alpha_mirrored", lambda y, f, a: right.quantile_loss(y, f, 1 - a)),
        ("negative_branch", of_residual(lambda r, a: weight(r, a) * r)),
        ("same_weight_both_sides", of_residual(lambda r, a: a * abs(r))),
        ("one_branch", of_residual(lambda r, a: a * r)),
        ("branches_swapped", of_residual(lambda r, a: np.minimum(a * r, (a - 1) * r))),
    ],
    "log_cosh_quantile_loss": [
        ("parameter_ignored", lambda y, f, a: right.log_cosh_quantile_loss(y, f)),
        ("alpha_mirrored", lambda y, f, a: right.log_cosh_quantile_loss(y, f, 1 - a)),
        ("weight_outside", of_residual(lambda r, a: weight(r, a) * log_cosh(r))),
        ("weight_outside", of_residual(lambda r, a: log_cosh(weight(r, a) * r) / weight(r, a))),
        ("weight_outside", of_residual(lambda r, a: log_cosh(weight(r, a) * r) * weight(r, a))),
        ("same_weight_both_sides", of_residual(lambda r, a: log_cosh(a * r))),
        ("parameter_ignored", of_residual(lambda r, a: log_cosh(r))),
        ("weight_from_prediction", lambda y, f, a: log_cosh(weight(f, a) * (y - f))),
        ("log_two_missing", lambda y, f, a: right.log_cosh_quantile_loss(y, f, a) + np.log(2)),
    ],
    "pseudo_residuals": [
        ("gradient_not_negated", lambda loss, y, f: -right.pseudo_residuals(loss, y, f)),
        ("raw_residuals", lambda loss, y, f: y - f),
        ("derivative_in_y", in_y(right.pseudo_residuals)),
        ("derivative_in_y", lambda loss, y, f: -in_y(right.pseudo_residuals)(loss, y, f)),
        ("arguments_swapped", swapping(right.pseudo_residuals)),
        ("arguments_swapped", lambda loss, y, f: right.pseudo_residuals(loss, f, y)),
        ("derivative_of_mean", lambda loss, y, f: right.pseudo_residuals(loss, y, f) / len(y)),
        ("sign_only", lambda loss, y, f: np.sign(right.pseudo_residuals(loss, y, f))),
        ("assumes_residual_loss", lambda loss, y, f: right.pseudo_residuals(loss, y - f, 0 * f)),
        ("assumes_residual_loss", lambda loss, y, f: right.pseudo_residuals(loss, 0 * y, f - y)),
        ("assumes_residual_loss", lambda loss, y, f: jax.vmap(jax.grad(loss))(y - f, 0 * f)),
        ("loss_returned", lambda loss, y, f: -loss(y, f)),
    ],
    "hessians": [
        ("hessian_negated", lambda loss, y, f: -right.hessians(loss, y, f)),
        ("first_derivative_only", right.pseudo_residuals),
        ("first_derivative_only", lambda loss, y, f: -right.pseudo_residuals(loss, y, f)),
        ("gradient_squared", lambda loss, y, f: right.pseudo_residuals(loss, y, f) ** 2),
        ("derivative_in_y", in_y(right.hessians)),
        ("derivative_in_y", lambda loss, y, f: jax.vmap(jax.grad(jax.grad(loss, 1), 0))(y, f)),
        ("arguments_swapped", swapping(right.hessians)),
        ("arguments_swapped", lambda loss, y, f: right.hessians(loss, f, y)),
        ("derivative_of_mean", lambda loss, y, f: right.hessians(loss, y, f) / len(y)),
        ("hessian_made_positive", lambda loss, y, f: abs(right.hessians(loss, y, f))),
        ("hessian_made_positive", lambda loss, y, f: np.maximum(right.hessians(loss, y, f), 0)),
        ("full_matrix", lambda loss, y, f: np.diag(right.hessians(loss, y, f))),
    ],
    "best_constant": [
        ("always_the_mean", lambda loss, y: np.mean(y)),
        ("always_the_median", lambda loss, y: np.median(y)),
        ("minimum_not_minimiser", lambda loss, y: np.mean(loss(y, right.best_constant(loss, y)))),
        ("only_data_points", lambda loss, y: min(y, key=lambda c: np.mean(loss(y, c)))),
    ],
}
