"""Probes of a loss. `option` is its `delta` or `alpha`, if one is given."""

import jax
import numpy as np

from .arguments import numbers
from .tracing import run_traced


def _directly(call):
    """The answer gets its arguments as they are. Only JAX's share of the work is traced."""
    try:
        return numbers(run_traced(call))
    except Exception:  # an answer that cannot be traced may still give right values
        pass
    return numbers(call())


def _under_jit(function, *arguments):
    try:
        return run_traced(function, *arguments)
    except Exception:  # JAX has the last word, and raises again if the answer is at fault
        pass
    return jax.jit(function)(*arguments)


def _with_option(function, option):
    """Passed in whichever way the answer takes it, so that a wrong signature costs little."""
    if option.keys() & (getattr(function, "__kwdefaults__", None) or {}):
        return lambda y, f: function(y, f, **option)
    return lambda y, f: function(y, f, *option.values())


def loss(work, exercise, y, f_hat, **option):
    return _directly(lambda: _with_option(work[exercise], option)(y, f_hat))


def loss_both_ways(work, exercise, y, f_hat, **option):
    """With the option passed by position, and then by name."""
    by_position = _directly(lambda: work[exercise](y, f_hat, *option.values()))
    return _directly(lambda: work[exercise](y, f_hat, **option)) if option else by_position


def loss_by_keyword(work, exercise, **inputs):
    return _directly(lambda: work[exercise](**inputs))


def _pulled_back(function):
    """A function's value, and the derivative of its sum in reverse mode, as `jax.grad` takes it."""

    def both(f):
        value, pull_back = jax.vjp(function, f)
        return value, pull_back(jax.numpy.ones_like(value))[0]

    return both


def derivatives(work, exercise, y, f_hat, **option):
    """Value, first and second derivative, under jit and vmap."""

    def at(target, score):
        first = _pulled_back(lambda f: _with_option(work[exercise], option)(target, f))
        slope, pull_back, value = jax.vjp(lambda f: first(f)[::-1], score, has_aux=True)
        return value, slope, pull_back(np.float64(1))[0]

    return [numbers(part) for part in _under_jit(jax.vmap(at), y, f_hat)]


def transformed(work, exercise, y, f_hat, **option):
    """Value and derivative on whole arrays, in forward mode with y plain, then in reverse."""

    def both_modes(target, score):
        def answer(labels):
            return lambda f: _with_option(work[exercise], option)(labels, f)

        forward = jax.jvp(answer(y), (score,), (np.ones_like(f_hat),))
        return *forward, _pulled_back(answer(target))(score)[1]

    return [numbers(part) for part in _under_jit(both_modes, y, f_hat)]
