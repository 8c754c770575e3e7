"""Probes of the functions that are simply called."""

from functools import partial
from typing import Any

import jax
import numpy as np
from jax.errors import JaxRuntimeError

from autograder.sandbox.workspace import Workspace

from ..probe_loss import Described
from .arguments import invoke, loss_function, numbers, picklable
from .effort import cost_of_call

MOST_CALLS = 8000


def call(work: Workspace, exercise: str, by_keyword: bool = False, **inputs: Any) -> Any:
    return numbers(invoke(work[exercise], inputs, by_keyword))


def suits_jax(work: Workspace, exercise: str, **inputs: Any) -> bool:
    return np.asarray(invoke(work[exercise], inputs)).dtype.itemsize <= 8


class _OutOfCalls(BaseException):
    pass


def call_on_many(work: Workspace, exercise: str, loss_fn: Described, **inputs: Any) -> Any:
    """For long arrays, where an answer that loops could take minutes, and speed is not graded.

    Past a count of calls, it gives the targets that the answer has passed one by one, if it has.
    """
    loss, spent = loss_function(loss_fn), 0
    seen: set[float] | None = set()

    def counted(target: Any, score: Any, /) -> Any:
        nonlocal spent, seen
        spent += cost_of_call(score)
        if np.ndim(target) or isinstance(target, jax.core.Tracer):
            seen = None
        elif seen is not None:
            seen.add(float(target))
        if spent > MOST_CALLS:
            raise _OutOfCalls
        return loss(target, score)

    picklable(counted, f"counted_{loss.__qualname__}")
    try:
        result = numbers(work[exercise](counted, *inputs.values()))
    except (MemoryError, JaxRuntimeError):  # such as a dense Hessian, or an unrolled loop
        return {"seen": None}
    except BaseException:
        if spent <= MOST_CALLS:
            raise
    # The answer may have caught our signal, and returned something.
    return result if spent <= MOST_CALLS else {"seen": seen and np.array(sorted(seen))}


def objective(
    work: Workspace,
    exercise: str,
    y_true: Any,
    y_pred: Any,
    by_keyword: bool = False,
    **inputs: Any,
) -> Any:
    return numbers(invoke(work[exercise], inputs, by_keyword)(y_true, y_pred))


def objective_reused(
    work: Workspace, exercise: str, y_true: Any, y_pred: Any, **inputs: Any
) -> Any:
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
