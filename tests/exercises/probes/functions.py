"""Probes of the functions that are simply called."""

from functools import partial

from .arguments import invoke, numbers


def call(work, exercise, by_keyword=False, **inputs):
    return numbers(invoke(work[exercise], inputs, by_keyword))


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
