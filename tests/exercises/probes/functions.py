"""Probes of the functions that are simply called."""

from functools import partial
from itertools import count

from jax.errors import JaxRuntimeError

from .arguments import invoke, loss_function, numbers

MOST_CALLS = 70


def call(work, exercise, by_keyword=False, **inputs):
    return numbers(invoke(work[exercise], inputs, by_keyword))


class _TooManyCalls(BaseException):
    pass


def call_unless_slow(work, exercise, loss_fn, **inputs):
    """For long arrays. None if the answer loops: speed is not graded, and it might take minutes."""
    loss, calls = loss_function(loss_fn), count()

    def counted(target, score, /):
        if next(calls) > MOST_CALLS:
            raise _TooManyCalls
        return loss(target, score)

    try:
        result = numbers(work[exercise](counted, *inputs.values()))
    except BaseException as error:
        if next(calls) <= MOST_CALLS and not isinstance(error, MemoryError | JaxRuntimeError):
            raise
        return None
    return result if next(calls) <= MOST_CALLS else None  # the answer may have caught our signal


def objective(work, exercise, y_true, y_pred, by_keyword=False, **inputs):
    return numbers(invoke(work[exercise], inputs, by_keyword)(y_true, y_pred))


def objective_reused(work, exercise, y_true, y_pred, **inputs):
    """As a library does: many calls, on one buffer, while other objectives exist."""
    made = invoke(work[exercise], inputs)
    other = {"terms": inputs["loss_fn"]["terms"] * 2}
    invoke(work[exercise], {"loss_fn": other, "min_hessian": 7.0})
    buffer = y_pred + 1
    made(y_true + 2, buffer)
    buffer[:] = y_pred
    return numbers(made(y_true, buffer))


call_by_keyword = partial(call, by_keyword=True)
objective_by_keyword = partial(objective, by_keyword=True)
