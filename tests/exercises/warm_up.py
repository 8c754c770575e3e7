"""What every worker would repeat, done once.

Compiling a tiny operation takes a thousand times longer than running it. So recording the key
also fills JAX's persistent cache, which workers read and cannot write.
"""

import importlib
import os
import zlib
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import jax
import numpy as np

from . import idioms
from .probes import grading_conditions
from .probes.learners import LEARNERS

OFTEN_IMPORTED = """
    jax.scipy.special scipy.optimize sklearn.metrics
    jaxlib.mlir.dialects.builtin jaxlib.mlir.dialects.mhlo
"""
TRACED_ROUTES = 12


def before_forking() -> None:
    """Tracing only: once JAX has computed anything, a fork of this process would deadlock."""
    _configure()
    for module in OFTEN_IMPORTED.split():
        with suppress(ImportError):  # the last are what JAX imports to compile, and may move
            importlib.import_module(module)
    with grading_conditions():
        for make in LEARNERS.values():
            make().fit(np.eye(3), np.arange(3.0))
        routes = islice(idioms.derivatives(), TRACED_ROUTES)
        for use in chain(idioms.elementwise(), routes, idioms.loss_derivatives()):
            jax.make_jaxpr(use)()


def before_recording() -> None:
    _configure()
    use_cache(os.environ["COMPILED_FOLDER"])
    edition = zlib.crc32(Path(idioms.__file__).read_bytes())  # so that new idioms reach old caches
    done = Path(os.environ["COMPILED_FOLDER"], f"idioms-{jax.__version__}-{edition:x}")
    if not done.exists():
        with grading_conditions():
            for use in idioms.every():
                use()
        with suppress(OSError):  # no cache costs time only
            done.touch()


def use_cache(folder: str) -> None:
    jax.config.update("jax_compilation_cache_dir", folder)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    jax.config.update("jax_persistent_cache_enable_xla_caches", "none")  # or keys hold the folder


def _configure() -> None:
    # Or a cell's endless loop would return at once, and go on running while answers are tried.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if jax.__version_info__ < (0, 11):  # it halves the time to compile, but later ones abort on it
        os.environ["XLA_FLAGS"] += " --xla_cpu_use_fusion_emitters=false"
