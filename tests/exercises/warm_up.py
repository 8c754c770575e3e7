"""What every worker would repeat, done once.

Compiling a tiny operation takes a thousand times longer than running it. So recording the key
fills JAX's persistent cache, which workers read and cannot write.
"""

import importlib
import os

import jax
import numpy as np

from . import probes
from .probe_loss import probe_loss
from .probes.arguments import loss_function
from .probes.learners import LEARNERS

OFTEN_IMPORTED = "jax.scipy.special scipy.optimize sklearn.metrics"


def before_forking() -> None:
    """Tracing only, which fills JAX's caches: a fork after it has computed would deadlock."""
    _use_cache(least_seconds=float("inf"))
    for module in OFTEN_IMPORTED.split():
        importlib.import_module(module)
    with probes.grading_conditions():
        for make in LEARNERS.values():
            make().fit(np.eye(3), np.arange(3.0))
        y = np.zeros(6)
        probe = loss_function(probe_loss(square=1))
        for derivative in (jax.grad(probe, 1), jax.grad(jax.grad(probe, 1), 1)):
            for arguments in [(y, y), (y.astype(int), y), (y[:1], y[:1])]:
                jax.make_jaxpr(jax.vmap(derivative))(*arguments)


def before_recording() -> None:
    _use_cache(least_seconds=0)


def _use_cache(least_seconds: float) -> None:
    """What takes longer than that to compile is written to it."""
    if jax.__version_info__ < (0, 11):  # it halves the time to compile, but later ones abort on it
        os.environ["XLA_FLAGS"] += " --xla_cpu_use_fusion_emitters=false"
    jax.config.update("jax_compilation_cache_dir", os.environ["COMPILED_FOLDER"])
    jax.config.update("jax_persistent_cache_min_compile_time_secs", least_seconds)
