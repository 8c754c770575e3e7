"""Probes of a loss. `option` is its `delta` or `alpha`, if one is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from autograder.sandbox.workspace import Workspace

from .arguments import numbers

Function = Callable[..., Any]


def _with_option(function: Function, option: dict[str, float]) -> Function:
    """Passed in whichever way the answer takes it, so that a wrong signature costs little."""
    if option.keys() & (getattr(function, "__kwdefaults__", None) or {}):
        return lambda y, f: function(y, f, **option)
    return lambda y, f: function(y, f, *option.values())


def loss(work: Workspace, exercise: str, y: Any, f_hat: Any, **option: float) -> Any:
    return numbers(_with_option(work[exercise], option)(y, f_hat))


def loss_both_ways(work: Workspace, exercise: str, y: Any, f_hat: Any, **option: float) -> Any:
    """With the option passed by position, and then by name."""
    by_position = work[exercise](y, f_hat, *option.values())
    return numbers(work[exercise](y, f_hat, **option) if option else by_position)


def loss_by_keyword(work: Workspace, exercise: str, **inputs: Any) -> Any:
    return numbers(work[exercise](**inputs))


def _with_slope(function: Function, f: Any) -> tuple[Any, Any]:
    """The derivative of a function's sum in reverse mode, as `jax.grad` takes it, and its value."""
    value, pull_back = jax.vjp(function, f)
    return pull_back(np.ones(np.shape(value), jax.numpy.result_type(value)))[0], value


def three_orders(answer: Function, y: Any, f_hat: Any) -> Any:
    """At one sample: the value, the first derivative and the second."""
    first = partial(_with_slope, partial(answer, y))
    slope, pull_back, value = jax.vjp(first, f_hat, has_aux=True)
    return value, slope, pull_back(np.float64(1))[0]


def both_modes(answer: Function, plain_y: Any, y: Any, f_hat: Any) -> Any:
    """On whole arrays: forward mode with y not traced, then reverse mode at one shared score."""
    forward = jax.jvp(partial(answer, plain_y), (f_hat,), (np.ones(len(plain_y)),))
    return *forward, _with_slope(partial(answer, y), f_hat[0])[0]


def derivatives(work: Workspace, exercise: str, y: Any, f_hat: Any, **options: Any) -> Any:
    """Under jit and vmap, for each value of the option."""
    tried = [{name: float(v)} for name, values in options.items() for v in values] or [{}]

    def at(*sample: Any) -> Any:
        return [three_orders(_with_option(work[exercise], option), *sample) for option in tried]

    return [[*map(numbers, parts)] for parts in jax.jit(jax.vmap(at))(y, f_hat)]


def transformed(work: Workspace, exercise: str, y: Any, f_hat: Any, **option: float) -> Any:
    compiled = jax.jit(partial(both_modes, _with_option(work[exercise], option), y))
    return [*map(numbers, compiled(y, f_hat))]
