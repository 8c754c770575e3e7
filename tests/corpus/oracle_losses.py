"""Part 1, against the textbook formulas evaluated by mpmath, which cannot overflow."""

from functools import cache, partial

import jax
import jax.numpy as jnp
import mpmath as mp
import numpy as np

from .oracle_tools import call, expect, require

# Each formula gives (value, derivative from the left, from the right, second derivative) in f_hat.


def squared(y, f, r, _):
    return r**2 / 2, -r, -r, 1


def absolute(y, f, r, _):
    return abs(r), -1 if r >= 0 else 1, -1 if r > 0 else 1, 0


def huber(y, f, r, delta):
    if abs(r) <= delta:
        return squared(y, f, r, None)
    return delta * (abs(r) - delta / 2), -delta * mp.sign(r), -delta * mp.sign(r), 0


def pseudo_huber(y, f, r, delta):
    root = mp.sqrt(1 + (r / delta) ** 2)
    return delta**2 * (root - 1), -r / root, -r / root, root**-3


def log_cosh(y, f, r, _, w=1):
    slope = -w * mp.tanh(w * r)
    return mp.log(mp.cosh(w * r)), slope, slope, (w * mp.sech(w * r)) ** 2


def logistic(y, f, r, _):
    p, q = 1 / (1 + mp.exp(-f)), 1 / (1 + mp.exp(f))
    return -mp.log(p if y else q), p - y, p - y, p * q


def quantile(y, f, r, alpha):
    left, right = -alpha if r >= 0 else 1 - alpha, -alpha if r > 0 else 1 - alpha
    return alpha * r if r > 0 else (alpha - 1) * r, left, right, 0


def log_cosh_quantile(y, f, r, alpha):
    return log_cosh(y, f, r, None, alpha if r > 0 else 1 - alpha)


# The first setting of a parameter is its default.
SETTINGS = {
    None: [None],
    "delta": [1.0, 2.5, 0.01, 0.3, 100.0],
    "alpha": [0.5, 0.9, 0.01, 0.237, 0.99],
}
LOSSES = {
    "squared_loss": (squared, None),
    "absolute_loss": (absolute, None),
    "huber_loss": (huber, "delta"),
    "pseudo_huber_loss": (pseudo_huber, "delta"),
    "log_cosh_loss": (log_cosh, None),
    "logistic_loss": (logistic, None),
    "quantile_loss": (quantile, "alpha"),
    "log_cosh_quantile_loss": (log_cosh_quantile, "alpha"),
}


@cache
def points(labels):
    """y and f_hat over the whole range, with every point where some formula changes."""
    bends = np.outer(SETTINGS["delta"], [1, 0.5, 0.999, 1.001, 1 - 1e-9, 1 + 1e-9]).ravel()
    edges = [1e-200, 7.01, 715.0]  # underflow; the asymptote nearly holds; cosh just overflows
    sizes = np.concatenate([bends, np.geomspace(1e-9, 1e4, 131), np.arange(0.5, 40), edges])
    line = np.concatenate([sizes, -sizes, [0.0]])
    if labels:
        return np.repeat([0.0, 1.0], len(line)), np.tile(line, 2)
    far = np.random.default_rng(0).uniform(-9990, 9990, 40)
    corners = [(a, b) for a in (-1e4, 0.0, 3.0, 1e4) for b in (-1e4, 0.0, 3.0, 1e4)]
    pairs = [
        *((0.0, f) for f in line),
        *((y, 0.0) for y in line[::5]),
        *zip(far, far[::-1], strict=True),
        *zip(far, far + np.linspace(-3, 3, 40), strict=True),
        *corners,
    ]
    return tuple(np.array(pairs).T.copy())


@cache
def truths(formula, setting, whole):
    y, f_hat = points(formula is logistic)
    y = np.rint(y).astype(int) if whole else y
    with mp.workdps(40):
        rows = [
            formula(mp.mpf(a), mp.mpf(b), mp.mpf(a - b), setting and mp.mpf(setting))
            for a, b in zip(y.tolist(), f_hat.tolist(), strict=True)
        ]
    return y, f_hat, *np.array(rows, dtype=float).T


def check_values(loss, what, y, f_hat, value, *_):
    expect(f"value{what}", call(loss, y, f_hat), value, at=(y, f_hat))


def check_derivatives(loss, what, delta, transform, y, f_hat, value, left, right, second):
    def everything(a, b):
        def slope(c):
            return jax.grad(lambda d: loss(a, d))(c)

        primal, forward = jax.jvp(lambda c: loss(a, c), (b,), (1.0,))
        reverse, twice_reverse = jax.value_and_grad(slope)(b)
        return primal, reverse, forward, twice_reverse, jax.jvp(slope, (b,), (1.0,))[1]

    at = (y, f_hat)
    primal, reverse, forward, *curvatures = transform(jax.vmap(everything))(y, f_hat)
    expect(f"traced value{what}", primal, value, at=at)
    expect(f"grad{what}", reverse, left, right, at=at)
    expect(f"jvp{what}", forward, left, right, at=at)
    size = abs(y - f_hat)
    free = (size == 0) | (f_hat == 0) | (abs(size - delta) <= 1e-12 * delta)
    bounds = np.where(free, -np.inf, second), np.where(free, np.inf, second)
    for curvature in curvatures:
        expect(f"second derivative{what}", curvature, *bounds, at=at)
        require(np.isfinite(curvature).all(), f"second derivative{what} is infinite")


def check_shapes(loss, y, f_hat, value, left, right, _):
    for i in (0, -1, np.argmax(y == f_hat)):
        a, b = y[i].item(), f_hat[i].item()
        expect("value on Python scalars", loss(a, b), value[i], at=(a, b))
        expect("value on 0-d arrays", call(loss, np.array(a), np.array(b)), value[i])
        expect("grad on Python scalars", jax.grad(loss, argnums=1)(a, b), left[i], right[i])
    for shape in [(1,), (3, 1), (2, 3), (3, 3)]:
        a, b, truth = (np.resize(each[::37], shape) for each in (y, f_hat, value))
        expect(f"value on shape {shape}", call(loss, a, b), truth)
    same = f_hat == 0
    expect("value for a scalar f_hat", call(loss, y[same], 0.0), value[same])
    expect("value on JAX arrays", loss(jnp.asarray(y), jnp.asarray(f_hat)), value)
    total = jax.grad(lambda b: loss(y, b).sum())(f_hat)
    expect("grad of the sum", total, left, right, at=(y, f_hat))


def check(exercise, student):
    formula, name = LOSSES[exercise]
    function = getattr(student, exercise)
    default, *others = SETTINGS[name]
    variants = [(function, default, "")] + [
        (partial(function, **{name: each}), each, f" with {name}={each}") for each in others
    ]
    for loss, setting, what in variants:
        check_values(loss, what, *truths(formula, setting, False))
        check_values(loss, f"{what} on int y", *truths(formula, setting, True))
    for loss, setting, what in variants:
        delta = setting if name == "delta" else 0.0
        check_derivatives(loss, what, delta, lambda eager: eager, *truths(formula, setting, False))
    check_derivatives(loss, f"{what} under jit", delta, jax.jit, *truths(formula, setting, True))
    for whole in (False, True):
        check_shapes(loss, *truths(formula, setting, whole))
    y, f_hat, value, *_ = truths(formula, setting, False)
    expect("value by keyword", call(loss, y=y, f_hat=f_hat), value)
    if name:
        expect(f"value with a positional {name}", call(function, y, f_hat, setting), value)


CHECKS = {exercise: partial(check, exercise) for exercise in LOSSES}
