"""What every worker would repeat, done once before they are forked."""

import importlib

import jax
import jax.numpy as jnp
import numpy as np

from .probe_loss import probe_loss
from .probes import derivatives, grading_conditions, transformed
from .probes.arguments import LEARNERS, loss_function

OFTEN_IMPORTED = """
    jax.scipy.special scipy.optimize sklearn.ensemble sklearn.metrics sklearn.model_selection
"""


def warm_up():
    """Tracing only: a fork after computing deadlocks."""
    for module in OFTEN_IMPORTED.split():
        importlib.import_module(module)
    with grading_conditions():
        for make in LEARNERS.values():
            make().fit(np.eye(3), np.arange(3.0))
        y = np.zeros(6)

        def common_operations(y, f):
            parts = [jnp.abs(f), jnp.sqrt(f), jnp.exp(f), jnp.log1p(f), jnp.logaddexp(f, f) ** 2]
            return jnp.where(f > y, sum(parts), jnp.maximum(f, y) / 2)

        for probe in (derivatives, transformed):
            probe({"": common_operations}, "", y, y)
        loss = loss_function(probe_loss(square=1))
        for derivative in (jax.grad(loss, 1), jax.grad(jax.grad(loss, 1), 1)):
            for arguments in [(y, y), (y.astype(int), y), (y[:1], y[:1])]:
                jax.make_jaxpr(jax.vmap(derivative))(*arguments)
