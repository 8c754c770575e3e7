"""Have JAX compile an operation only once it has run often, and run it in NumPy until then.

Outside `jit`, JAX compiles each operation for each shape: 20 ms for what takes microseconds, and
half the cost of grading. This reaches into the pinned JAX, so it stays out of the self-check.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import jax
import numpy as np
from jax._src import pjit
from jax._src.interpreters import pxla

from .probes.tracing import Unsupported, in_numpy

# By depth of loops. After that many, running it this way has cost as much as compiling would.
RUNS_BEFORE_COMPILING = {0: 100, 1: 2}


@dataclass
class Plan:
    run: Any
    runs_left: int


class AskAgain:
    """In the place of a profiler that is not done: jit then comes back for the next call."""

    def is_enabled(self):
        return True

    def is_fdo_consumed(self):
        return False


def compile_lazily():
    compile_and_run = pjit._pjit_call_impl_python
    plans = WeakKeyDictionary()

    def run(*arguments, jaxpr, **options):
        if (plan := plans.get(jaxpr)) is None:
            plan = plans[jaxpr] = _plan(jaxpr)
        if plan.runs_left:
            plan.runs_left -= 1
            try:
                with np.errstate(all="ignore"):
                    results = plan.run(*arguments)
                return [*map(_on_device, jaxpr.out_avals, results)], None, AskAgain(), []
            except Exception:  # such as a long loop. JAX has the last word
                plan.runs_left = 0
        return compile_and_run(*arguments, jaxpr=jaxpr, **options)

    pjit._pjit_call_impl_python = run


def _plan(jaxpr):
    try:
        return Plan(in_numpy(jaxpr), RUNS_BEFORE_COMPILING.get(_loop_depth(jaxpr.jaxpr), 0))
    except Unsupported:
        return Plan(None, 0)


def _loop_depth(program):
    inner = (
        (step.primitive.name in ("while", "scan")) + _loop_depth(part.jaxpr)
        for step in program.eqns
        for part in step.params.values()
        if hasattr(part, "consts")
    )
    return max(inner, default=0)


def _on_device(kind, values):
    sharding, device = _place()
    # A copy, since the device would otherwise share memory with one of the student's arrays.
    return pxla.batched_device_put(kind, sharding, [values.copy()], [device], committed=False)


@cache
def _place():
    device = jax.devices()[0]
    return jax.sharding.SingleDeviceSharding(device), device
