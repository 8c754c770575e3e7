"""What students commonly ask of JAX, on the shapes that the properties use. None is an answer.

Running these fills JAX's caches. A gap here costs time, and never a mark.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .loss_checks import LENGTH
from .probe_loss import probe_loss
from .probes.arguments import loss_function
from .probes.losses import both_modes, three_orders

Use = Callable[[], Any]
SAMPLES, MANY_SAMPLES = 6, 131  # as in strategies.py, which workers must not hold
LOSS_SHAPES = [(LENGTH,), (), (1,), (3, 1)]

UNARY = "abs sign negative square sqrt exp expm1 log log1p cosh tanh asarray array zeros_like"
RARE = "atleast_1d ravel isfinite ones_like fabs sinh"
BINARY = "add subtract multiply divide maximum minimum logaddexp hypot"
COMPARISONS = "less less_equal greater greater_equal equal"
ACTIVATIONS = (jax.nn.softplus, jax.nn.log_sigmoid, jax.nn.sigmoid, jax.nn.relu)
REDUCTIONS = (jnp.sum, jnp.mean, jnp.min, jnp.max, jnp.argmin)


def every() -> Iterator[Use]:
    return chain(elementwise(), rarer(), arithmetic(), on_samples(), derivatives())


def elementwise() -> Iterator[Use]:
    """Each operation on arrays and Python numbers, which JAX compiles apart for each shape."""
    for shape in [*LOSS_SHAPES, (SAMPLES,)]:
        x = np.ones(shape)
        for function in [*(getattr(jnp, name) for name in UNARY.split()), *ACTIVATIONS]:
            yield partial(function, x)
        for name in f"{BINARY} {COMPARISONS}".split():
            for pair in [(x, x), (x, 0.5), (x, 2), (0.5, x), (2, x)]:
                if pair[0] is x or name in BINARY:
                    yield partial(getattr(jnp, name), *pair)
        for pair in [(x, x), (x, 0.5), (0.5, x), (0.5, 0.5)]:
            yield partial(jnp.where, x > 0, *pair)
        yield partial(jnp.power, x, 2)
        yield partial(jnp.power, x, 0.5)
        yield partial(jnp.asarray, x > 0, float)
        yield partial(jnp.clip, x, -0.5, 0.5)
        yield partial(jnp.subtract, x, np.float64(1))
        for name in ("subtract", "multiply"):
            yield partial(getattr(jnp, name), x.astype(int), x)


def rarer() -> Iterator[Use]:
    """Other ways to choose between branches, to sum exponentials and to reshape."""
    for shape in LOSS_SHAPES:
        x = jnp.asarray(np.ones(shape)) if shape else jnp.asarray(1.0)
        for name in RARE.split():
            yield partial(getattr(jnp, name), x)
        yield partial(jax.lax.select, x > 0, x, x)
        yield partial(jnp.select, [x > 0, x <= 0], [x, x])
        yield partial(jnp.logical_and, x > 0, x != 0)
        yield partial(jnp.heaviside, x, 0.5)
        yield partial(jnp.broadcast_arrays, x, 0.5)
        yield partial(jax.nn.logsumexp, jnp.stack([x, x]), axis=0)
        yield partial(jnp.multiply, jnp.log(2), x)


def arithmetic() -> Iterator[Use]:
    """On predictions and on the sums of nodes, which an answer may hold in JAX's arrays."""
    for shape in [(1,), (2,), (3,), (4,), (2, 3), (SAMPLES,), (MANY_SAMPLES,)]:
        x, number = np.ones(shape), np.float64(1)
        for name in ("add", "subtract", "multiply", "divide"):
            for pair in [(x, x), (x, 0.5), (0.5, x), (x, number), (number, x)]:
                yield partial(getattr(jnp, name), *pair)
        yield from (partial(use, x) for use in (jnp.asarray, jnp.negative, jnp.square, jnp.mean))
        yield from (partial(jnp.full, shape, value) for value in (0.5, number))
        yield partial(jnp.array, [jnp.asarray(number)] * len(x))


def on_samples() -> Iterator[Use]:
    """The loss that answers are given, evaluated and reduced as a search or a fit does."""
    loss = loss_function(probe_loss(square=1))
    for y in _targets():
        f = np.ones(len(y))
        for score in (f, 0.5, np.float64(0.5)):
            yield partial(loss, y, score)
        yield from (partial(reduce, f) for reduce in REDUCTIONS)
        yield partial(jnp.full, len(y), 0.5)


def derivatives() -> Iterator[Use]:
    """Of that loss, by each of JAX's usual routes."""
    loss = loss_function(probe_loss(square=1))

    def total(y: Any, f: Any) -> Any:
        return jnp.sum(loss(y, f))

    def mean(y: Any, c: Any) -> Any:
        return jnp.mean(loss(y, c))

    def along_ones(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda y, f: jax.jvp(partial(function, y), (f,), (np.ones_like(f),))[1]

    first, of_total = jax.grad(loss, 1), jax.grad(total, 1)
    each = [first, jax.grad(first, 1), jax.hessian(loss, 1), jax.jacfwd(first, 1)]
    whole = [of_total, jax.grad(lambda y, f: jnp.sum(of_total(y, f)), 1), along_ones(of_total)]
    whole += [along_ones(loss), *map(jax.vmap, each)]
    whole += [lambda y, f: jnp.diag(jax.hessian(total, 1)(y, f))]
    for y in _targets():
        yield from (partial(route, y, np.ones(len(y))) for route in whole)
        yield partial(jax.grad(mean, 1), y, 0.5)
    for target in (0.5, np.float64(0.5), np.int64(1)):
        for score in (0.5, np.float64(0.5)):
            yield from (partial(route, target, score) for route in each[:2])
    single = np.ones(SAMPLES, np.float32)
    yield from (partial(route, single, single) for route in whole)


def loss_derivatives() -> Iterator[Use]:
    """The probes' transformations of a function made of the operations that losses use."""

    def mixture(y: Any, f: Any) -> Any:
        x = y - f
        x = jnp.where(x > 0, x, -x) * jnp.where(x <= 0.5, 0.5, 1.5) + jnp.abs(x) / 2 - 1
        x = jnp.sqrt(1 + x**2) + jnp.exp(0.5 * x) * jnp.log1p(x) - y * jnp.log(2.0)
        return jnp.logaddexp(x, f) + jnp.logaddexp(1.0, x) + jnp.maximum(x, f) + jax.nn.softplus(x)

    many, few = np.ones(2 * LENGTH), np.ones(SAMPLES)
    yield partial(jax.vmap(partial(three_orders, mixture)), many, many)
    yield partial(both_modes, mixture, few.astype(int), few.astype(int), few)


def _targets() -> list[Any]:
    return [np.ones(SAMPLES), np.ones(SAMPLES, int), np.ones(1), np.ones(MANY_SAMPLES)]
