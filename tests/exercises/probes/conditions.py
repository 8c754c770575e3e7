"""What the engine asks of the course in a worker."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np


@contextmanager
def grading_conditions() -> Iterator[None]:
    """The contract's, whatever the submission switched on or off."""
    jax.config.update("jax_enable_x64", True)
    with (
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        jax.debug_nans(False),
        jax.debug_infs(False),
        jax.disable_jit(False),
        jax.numpy_dtype_promotion("standard"),
        jax.numpy_rank_promotion("allow"),
    ):
        try:
            yield
        except TypeError as error:
            _tell_one_element_apart(error)
            raise


def _tell_one_element_apart(error: TypeError) -> None:
    """JAX once took `float(x)` for x of shape (1,), and now refuses it as it does a long array."""
    if not str(error).startswith("Only scalar arrays can be converted"):
        return
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    sizes = {value.size for value in frame.f_locals.values() if isinstance(value, jax.Array)}
    if sizes == {1}:
        error.args = (f"{error} (size 1)",)


class _EitherArray(np.ndarray):
    """Can be written to, like NumPy's, and has JAX's `at`."""

    @property
    def at(self) -> Any:
        return jnp.asarray(self).at

    def block_until_ready(self) -> Any:
        return self


class _EitherIterable(list):
    """Can be indexed, and stepped through with `next`."""

    def __next__(self) -> Any:
        if not self:
            raise StopIteration
        return self.pop(0)


def accommodating(stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """The student's later code relies on the kind of result that their own answer gave."""

    def either(result: Any) -> Any:
        if inspect.isgenerator(result):
            return _EitherIterable(result)
        if (
            isinstance(result, jax.Array)
            and not isinstance(result, jax.core.Tracer)
            and result.ndim
        ):
            return np.array(result).view(_EitherArray)
        return np.float64(result) if type(result) is float else result

    return wraps(stand_in)(lambda *args, **kwargs: either(stand_in(*args, **kwargs)))
