"""Probes of a loss. `option` is its `delta` or `alpha`, if one is given."""

from collections.abc import Callable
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


def derivatives(work: Workspace, exercise: str, y: Any, f_hat: Any, **options: Any) -> Any:
    """Value, first and second derivative under jit and vmap, for each value of the option."""
    tried = [{name: float(v)} for name, values in options.items() for v in values] or [{}]

    def three(answer: Function, target: Any, score: Any) -> Any:
        def first(f: Any) -> tuple[Any, Any]:
            return _with_slope(lambda f: answer(target, f), f)

        slope, pull_back, value = jax.vjp(first, score, has_aux=True)
        return value, slope, pull_back(np.float64(1))[0]

    def at(target: Any, score: Any) -> Any:
        return [three(_with_option(work[exercise], option), target, score) for option in tried]

    return [[*map(numbers, parts)] for parts in jax.jit(jax.vmap(at))(y, f_hat)]


def transformed(work: Workspace, exercise: str, y: Any, f_hat: Any, **option: float) -> Any:
    """On whole arrays: forward mode with y plain, then reverse mode at one shared score."""
    answer = _with_option(work[exercise], option)

    def both_modes(target: Any, score: Any) -> Any:
        forward = jax.jvp(lambda f: answer(y, f), (score,), (np.ones_like(f_hat),))
        return *forward, _with_slope(lambda f: answer(target, f), score[0])[0]

    return [*map(numbers, jax.jit(both_modes)(y, f_hat))]
