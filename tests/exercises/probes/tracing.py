"""Run a JAX trace in NumPy. On a few numbers, compiling it would cost ten times more than all else.

A trace that holds an operation not listed here is left to JAX.
"""

from functools import partial

import jax
import numpy as np
from jax.extend.core import Literal
from scipy.special import expit

LONGEST_LOOP = 120  # steps
LARGEST = 20_000  # elements; every intermediate array is kept, which XLA would not do


class Unsupported(Exception):
    pass


def _broadcast_in_dim(x, shape, broadcast_dimensions, **_):
    sizes = dict(zip(broadcast_dimensions, x.shape, strict=True))
    return np.full(shape, x.reshape([sizes.get(axis, 1) for axis in range(len(shape))]))


def _slice(x, start_indices, limit_indices, strides, **_):
    return x[tuple(map(slice, start_indices, limit_indices, strides or [1] * x.ndim))]


def _dynamic_slice(x, *starts, slice_sizes):
    starts = np.clip(starts, 0, np.subtract(x.shape, slice_sizes))
    return x[tuple(map(slice, starts, starts + slice_sizes))]


def _reshape(x, new_sizes, dimensions, **_):
    return (x if dimensions is None else x.transpose(dimensions)).reshape(new_sizes)


def _iota(shape, dimension, **_):
    return np.indices(shape)[dimension]


def _cumsum(x, axis, reverse):
    return np.flip(np.flip(x, axis).cumsum(axis), axis) if reverse else x.cumsum(axis)


def _while(*operands, cond_jaxpr, body_jaxpr, cond_nconsts, body_nconsts):
    goes_on, step = in_numpy(cond_jaxpr), in_numpy(body_jaxpr)
    fixed = cond_nconsts + body_nconsts
    state = operands[fixed:]
    for _ in range(LONGEST_LOOP):
        [verdict] = goes_on(*operands[:cond_nconsts], *state)
        if verdict.ndim:  # under vmap
            break
        if not verdict:
            return state
        state = step(*operands[cond_nconsts:fixed], *state)
    raise Unsupported("while")


def _scan(*operands, jaxpr, length, num_consts, num_carry, reverse, **_):
    if not 0 < length <= LONGEST_LOOP:
        raise Unsupported("scan")
    step, order = in_numpy(jaxpr), -1 if reverse else 1
    state, rows = operands[num_consts : num_consts + num_carry], []
    for index in range(length)[::order]:
        row = [column[index] for column in operands[num_consts + num_carry :]]
        made = step(*operands[:num_consts], *state, *row)
        state = made[:num_carry]
        rows.append(made[num_carry:])
    return [*state, *map(np.stack, zip(*rows[::order], strict=True))]


def _reduction(reduce):
    return lambda x, axes, **_: reduce(x, tuple(axes))


ELEMENTWISE = {
    "add": np.add, "add_any": np.add, "sub": np.subtract, "mul": np.multiply, "neg": np.negative,
    "abs": np.abs, "sign": np.sign, "max": np.maximum, "min": np.minimum, "square": np.square,
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater,
    "ge": np.greater_equal, "and": np.bitwise_and, "or": np.bitwise_or, "not": np.invert,
    "exp": np.exp, "expm1": np.expm1, "log": np.log, "log1p": np.log1p, "sqrt": np.sqrt,
    "sin": np.sin, "cos": np.cos, "cosh": np.cosh, "sinh": np.sinh, "tanh": np.tanh,
    "logistic": expit, "div": np.divide, "pow": np.power, "asinh": np.arcsinh,
    "rsqrt": lambda x: 1 / np.sqrt(x), "is_finite": np.isfinite,
    "stop_gradient": np.asarray, "copy": np.asarray,
    "convert_element_type": np.asarray,  # every result is cast to its declared type
    "select_n": lambda which, *cases: np.choose(which.astype(int), cases),
}  # fmt: skip
WITH_OPTIONS = {
    "integer_pow": lambda x, y: x**y,
    "broadcast_in_dim": _broadcast_in_dim,
    "slice": _slice,
    "dynamic_slice": _dynamic_slice,
    "reshape": _reshape,
    "iota": _iota,
    "transpose": lambda x, permutation: x.transpose(permutation),
    "squeeze": lambda x, dimensions: x.squeeze(dimensions),
    "concatenate": lambda *parts, dimension: np.concatenate(parts, dimension),
    "stack": lambda *parts, axis: np.stack(parts, axis),
    "split": lambda x, sizes, axis: np.split(x, np.cumsum(sizes)[:-1], axis),
    "unstack": lambda x, axis: np.moveaxis(x, axis, 0),
    "cumsum": _cumsum,
    "while": _while,
    "scan": _scan,
    "argmin": lambda x, axes, **_: x.argmin(*axes),
    "argmax": lambda x, axes, **_: x.argmax(*axes),
    "reduce_sum": _reduction(np.add.reduce),
    "reduce_max": _reduction(np.maximum.reduce),
    "reduce_min": _reduction(np.minimum.reduce),
    "reduce_and": _reduction(np.logical_and.reduce),
    "reduce_or": _reduction(np.logical_or.reduce),
}
INNER_TRACE = {"jit": "jaxpr", "pjit": "jaxpr", "custom_jvp_call": "call_jaxpr"}


def run_traced(function, *arguments):
    """What `jax.jit(function)(*arguments)` gives. Raises Unsupported."""
    trace, shapes = jax.make_jaxpr(function, return_shape=True)(*arguments)
    return jax.tree.unflatten(jax.tree.structure(shapes), in_numpy(trace)(*arguments))


def in_numpy(trace):
    """The trace as a function of NumPy arrays, which gives a list of them. Raises Unsupported."""
    program = trace.jaxpr
    inputs = [*program.constvars, *program.invars]
    literals, steps = {}, []

    def slot(variable):
        dtype = getattr(variable.aval, "dtype", None)
        if not isinstance(dtype, np.dtype) or dtype.kind not in "bif":
            raise Unsupported(variable.aval)
        if variable.aval.size > LARGEST:
            raise Unsupported(variable.aval)
        if isinstance(variable, Literal):
            literals[id(variable)] = np.asarray(variable.val, dtype)
        return id(variable)

    def typed(variables):
        return [(slot(variable), variable.aval.dtype) for variable in variables]

    for step in program.eqns:
        name = step.primitive.name
        if name in INNER_TRACE:
            operation = in_numpy(step.params[INNER_TRACE[name]])
        elif name in WITH_OPTIONS:
            operation = partial(WITH_OPTIONS[name], **step.params)
        elif name in ELEMENTWISE:
            operation = ELEMENTWISE[name]
        else:
            raise Unsupported(name)
        steps.append(
            (
                operation,
                step.primitive.multiple_results,
                [*map(slot, step.invars)],
                typed(step.outvars),
            )
        )
    inputs, outputs, constants = typed(inputs), [*map(slot, program.outvars)], trace.consts

    def run(*arguments):
        values = literals.copy()
        for (place, dtype), value in zip(inputs, [*constants, *arguments], strict=True):
            values[place] = np.asarray(value, dtype)
        for operation, gives_list, operands, results in steps:
            made = operation(*[values[place] for place in operands])
            for (place, dtype), value in zip(results, made if gives_list else [made], strict=True):
                values[place] = np.asarray(value, dtype)
        return [values[place] for place in outputs]

    return run
