"""What every worker would repeat, done once before they are forked."""

import importlib

import jax
import jax.numpy as jnp
import numpy as np

from .lazy_compiling import compile_lazily
from .probe_loss import probe_loss
from .probes import derivatives, grading_conditions, loss, transformed
from .probes.arguments import LEARNERS, loss_function

OFTEN_IMPORTED = "jax.scipy.special scipy.optimize sklearn.metrics"


def warm_up():
    """Tracing only, which fills JAX's caches: a fork after it has computed would deadlock."""
    compile_lazily()
    for module in OFTEN_IMPORTED.split():
        importlib.import_module(module)
    with grading_conditions():
        for make in LEARNERS.values():
            make().fit(np.eye(3), np.arange(3.0))
        work, y = {"": _common_operations}, np.zeros(6)
        derivatives(work, "", y, y)
        for f_hat in (y, 0.5):
            transformed(work, "", y.astype(int), f_hat)
        for arguments in [(y, y), (0.5, 0.5), (y[:1], y[:1])]:
            loss(work, "", *arguments)
        probe = loss_function(probe_loss(square=1))
        for derivative in (jax.grad(probe, 1), jax.grad(jax.grad(probe, 1), 1)):
            for arguments in [(y, y), (y.astype(int), y), (y[:1], y[:1])]:
                jax.make_jaxpr(jax.vmap(derivative))(*arguments)


def _common_operations(y, f):
    x = y - f
    x = jnp.where(x > 0, x, -x) * jnp.where(x <= 0.5, 0.5, 1.5) + jnp.abs(x) / 2 - 1
    x = jnp.sqrt(1 + x**2) + jnp.exp(0.5 * x) * jnp.log1p(x) - y * jnp.log(2.0)
    return jnp.logaddexp(x, f) + jnp.logaddexp(1.0, x) + jnp.maximum(x, f)
