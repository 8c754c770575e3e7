"""The rules common to every exercise, and losses whose derivatives are known in closed form."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import jax.numpy as jnp
import numpy as np
from scipy.special import expit


class Violation(Exception):
    """A concrete breach of the contract."""


def require(condition, breach):
    if not condition:
        raise Violation(breach)


def expect(what, got, low, high=None, *, at=None, tolerance=1e-6):
    """`got` has the shape of `low`, and equals it or lies between it and `high`."""
    require(got is not None, f"{what}: got None")
    got = np.asarray(got, dtype=float)
    require(got.shape == np.shape(low), f"{what}: shape {got.shape}, not {np.shape(low)}")
    truth = np.clip(np.nan_to_num(got), low, low if high is None else high)
    close = np.abs(got - truth) <= tolerance * (1 + np.abs(truth))
    if not close.all():
        i = np.argmin(close)
        place = f" at {[float(np.ravel(each)[i]) for each in at]}" if at else ""
        raise Violation(f"{what}{place}: {got.flat[i]:.9g}, not {np.ravel(truth)[i]:.9g}")


def call(function, *args, **kwargs):
    """Call on copies of the arrays, which must come back unchanged."""

    def lend(value):
        return value.copy() if isinstance(value, np.ndarray) else value

    lent, named = [lend(arg) for arg in args], {name: lend(arg) for name, arg in kwargs.items()}
    result = function(*lent, **named)
    for before, after in zip([*args, *kwargs.values()], [*lent, *named.values()], strict=True):
        require(before is after or np.array_equal(before, after), "changes an argument")
    return result


@dataclass(frozen=True)
class Probe:
    name: str
    loss: Callable  # a lambda whose parameters are not called y and f_hat
    slope: Callable
    curvature: Callable

    def mean(self, y, f_hat):
        return float(np.mean(np.asarray(self.loss(y, f_hat))))

    def residual_bounds(self, y, f_hat, margin=1e-11):
        """The pseudo-residuals on either side of `f_hat`, which differ only at a kink."""
        return np.sort([-self.slope(y, f_hat + step) for step in (-margin, margin)], axis=0)


def squared(shift=0.0, scale=1.0):
    return Probe(
        f"{scale} (r + {shift})² / 2",
        lambda a, b: scale * 0.5 * (a + shift - b) ** 2,
        lambda y, f: scale * (f - y - shift),
        lambda y, f: np.full(np.shape(f), scale),
    )


def pinball(alpha, shift=0.0):
    return Probe(
        f"pinball({alpha}) of r + {shift}",
        lambda a, b: jnp.maximum(alpha * (a + shift - b), (alpha - 1) * (a + shift - b)),
        lambda y, f: np.where(y + shift > f, -alpha, 1 - alpha),
        lambda y, f: np.zeros(np.shape(f)),
    )


def huber(delta):
    return Probe(
        f"Huber({delta})",
        lambda a, b: jnp.where(
            abs(a - b) <= delta, (a - b) ** 2 / 2, delta * (abs(a - b) - delta / 2)
        ),
        lambda y, f: np.clip(f - y, -delta, delta),
        lambda y, f: 1.0 * (abs(f - y) < delta),
    )


LOGISTIC = Probe(
    "logistic",
    lambda a, b: jnp.logaddexp(0.0, b) - a * b,
    lambda y, f: expit(f) - y,
    lambda y, f: expit(f) * expit(-f),
)
LOG_COSH = Probe(
    "log cosh",
    lambda a, b: jnp.logaddexp(a - b, b - a) - np.log(2),
    lambda y, f: np.tanh(f - y),
    lambda y, f: 1 - np.tanh(f - y) ** 2,
)
DEAD_ZONE = Probe(
    "max(|r| - 2, 0)",
    lambda a, b: jnp.maximum(abs(a - b) - 2.0, 0.0),
    lambda y, f: np.sign(f - y) * (abs(f - y) > 2),
    lambda y, f: np.zeros(np.shape(f)),
)
WEIGHTED = Probe(  # not a function of r alone
    "(2 + sin y) r² / 2",
    lambda a, b: (2 + jnp.sin(1.0 * a)) * (a - b) ** 2 / 2,
    lambda y, f: (2 + np.sin(y)) * (f - y),
    lambda y, f: 2 + np.sin(y),
)
CAUCHY = Probe(  # not convex
    "log(1 + r²)",
    lambda a, b: jnp.log1p((a - b) ** 2),
    lambda y, f: 2 * (f - y) / (1 + (f - y) ** 2),
    lambda y, f: 2 * (1 - (f - y) ** 2) / (1 + (f - y) ** 2) ** 2,
)


def samples():
    """(probe, y, f_hat) for whatever differentiates a loss: ordinary, huge, and near kinks."""
    rng = np.random.default_rng(0)
    y, f_hat = rng.normal(0, 2, (2, 12))
    labels = np.arange(12) % 3 // 2
    near = np.array([1e-9, 1e-7, 1e-5, 1e-3, 0.00999999, 0.01000001])
    for probe in (squared(), LOG_COSH, huber(1.0), pinball(0.9), WEIGHTED, CAUCHY):
        yield probe, y, f_hat
    for probe in (LOG_COSH, WEIGHTED):
        yield probe, np.rint(y).astype(int), f_hat
        yield probe, y[:1], f_hat[:1]
        yield probe, 9990 + y, 9990 + f_hat
    yield squared(), 2000 * y, 2000 * f_hat
    yield LOGISTIC, labels, f_hat
    yield LOGISTIC, 1.0 * labels, np.zeros(12)
    yield LOGISTIC, labels, np.linspace(-1e4, 1e4, 12)
    yield CAUCHY, y, y
    yield LOGISTIC, labels, 1.0 * labels
    yield LOG_COSH, y, np.zeros(12)
    yield LOG_COSH, *rng.normal(0, 2, (2, 150))
    yield replace(LOG_COSH, name="a partial", loss=partial(LOG_COSH.loss)), y, f_hat
    for probe in (pinball(0.01), huber(0.01)):
        yield probe, y, y + np.concatenate([near, -near])


def expect_minimiser(probe, y, c):
    what = f"best constant of {probe.name} for {len(y)} y in [{y.min():.6g}, {y.max():.6g}]"
    is_number = np.shape(c) == () and np.asarray(c).dtype.kind in "if"
    require(is_number, f"{what}: got {type(c).__name__} of shape {np.shape(c)}, not a number")
    c = float(c)

    def slope(point):
        return probe.slope(y, np.full(len(y), point)).sum()

    low, high = y.min() - 21.0, y.max() + 21.0
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (middle, high) if slope(middle) < 0 else (low, middle)
    minimum = probe.mean(y, high)
    reach = 1e-3 * (1 + np.ptp(y))
    near = np.isfinite(c) and slope(c - reach) <= 0 <= slope(c + reach)
    as_good = probe.mean(y, c) - minimum <= 1e-9 * (1 + minimum)
    require(near or as_good, f"{what}: {c:.9g}, not {high:.9g}")
