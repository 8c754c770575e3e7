"""Trace a function as `jax.jit` does, then run the trace in NumPy.

For a loss on a few points, compiling costs ten times more than all else. A trace that holds an
operation not listed here raises Unsupported, and the caller leaves it to JAX.
"""

import jax
import numpy as np
from jax.extend.core import Literal
from scipy.special import expit


class Unsupported(Exception):
    pass


def _broadcast_in_dim(x, shape, broadcast_dimensions, **_):
    sizes = dict(zip(broadcast_dimensions, x.shape, strict=True))
    return np.broadcast_to(x.reshape([sizes.get(axis, 1) for axis in range(len(shape))]), shape)


def _slice(x, start_indices, limit_indices, strides, **_):
    return x[tuple(map(slice, start_indices, limit_indices, strides or [1] * x.ndim))]


ELEMENTWISE = {
    "add": np.add, "add_any": np.add, "sub": np.subtract, "mul": np.multiply, "neg": np.negative,
    "abs": np.abs, "sign": np.sign, "max": np.maximum, "min": np.minimum, "square": np.square,
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater,
    "ge": np.greater_equal, "and": np.bitwise_and, "or": np.bitwise_or, "not": np.invert,
    "exp": np.exp, "expm1": np.expm1, "log": np.log, "log1p": np.log1p, "sqrt": np.sqrt,
    "cosh": np.cosh, "sinh": np.sinh, "tanh": np.tanh, "logistic": expit, "div": np.divide,
    "pow": np.power, "is_finite": np.isfinite, "stop_gradient": np.asarray, "copy": np.asarray,
    "convert_element_type": np.asarray,  # every result is cast to its declared type
    "select_n": lambda which, *cases: np.choose(which.astype(int), cases),
}  # fmt: skip
WITH_OPTIONS = {
    "integer_pow": lambda x, y: x**y,
    "broadcast_in_dim": _broadcast_in_dim,
    "slice": _slice,
    "squeeze": lambda x, dimensions: np.squeeze(x, dimensions),
    "concatenate": lambda *parts, dimension: np.concatenate(parts, dimension),
    "reduce_sum": lambda x, axes, **_: np.sum(x, axes),
}
INNER_TRACE = {"jit": "jaxpr", "pjit": "jaxpr", "custom_jvp_call": "call_jaxpr"}


def run_traced(function, *arguments):
    trace, shapes = jax.make_jaxpr(function, return_shape=True)(*arguments)
    return jax.tree.unflatten(jax.tree.structure(shapes), _run(trace, arguments))


def _run(trace, arguments):
    program = trace.jaxpr
    values = dict(
        zip([*program.constvars, *program.invars], [*trace.consts, *arguments], strict=True)
    )

    def read(variable):
        value = variable.val if isinstance(variable, Literal) else values[variable]
        if not isinstance(variable.aval.dtype, np.dtype):
            raise Unsupported(variable.aval.dtype)
        return np.asarray(value).astype(variable.aval.dtype)

    for step in program.eqns:
        name, operands = step.primitive.name, [read(variable) for variable in step.invars]
        if name in INNER_TRACE:
            results = _run(step.params[INNER_TRACE[name]], operands)
        elif name in ELEMENTWISE:
            results = [ELEMENTWISE[name](*operands)]
        elif name in WITH_OPTIONS:
            results = [WITH_OPTIONS[name](*operands, **step.params)]
        else:
            raise Unsupported(name)
        values.update(zip(step.outvars, results, strict=True))
    return [read(variable) for variable in program.outvars]
