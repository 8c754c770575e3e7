"""Running traces in NumPy gives what XLA gives."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from tests.exercises.probes import grading_conditions
from tests.exercises.probes.tracing import ELEMENTWISE, WITH_OPTIONS, Unsupported, run_traced

X = np.array([[-800.0, -1.5, 0.0], [0.25, 2.0, 800.0]])


def every_operation(x):
    whole, small = x.astype(int), jnp.clip(x, -3, 3)
    unary = "abs sign exp expm1 log log1p sqrt sin cos cosh sinh tanh square isfinite negative copy"
    unary += " arcsinh"
    return [
        *(getattr(jnp, name)(x) for name in unary.split()),
        *(x + 1, x - 1, x * x, 1 / x, x**3, 2.0**small, lax.div(whole, 3), jax.nn.sigmoid(x)),
        *((x == 0) | (x > 1), (x != 0) & ~(x < 1), x <= 0, x >= 0, x.astype(np.float32) / 3),
        *(jnp.maximum(x, np.nan), jnp.minimum(x, 0), jnp.where(x > 0, x, 7), lax.stop_gradient(x)),
        *(x.T, x[:, ::2], x[1], x.reshape(3, 2), jnp.concatenate([x, x]), jnp.stack([x, x], 1)),
        *(x.sum(0), x.max(1), x.min(), x.argmin(1), x.argmax(0), (x > 0).all(0), (x > 0).any(1)),
        lax.dynamic_slice(x, (whole[1, 2], whole[0, 2]), (1, 2)),
        *(lax.rsqrt(x), *jnp.split(x, [1], 1), *jnp.unstack(x, axis=1), lax.cumsum(x, 1, True)),
        lax.while_loop(lambda v: v.max() < x.max(), lambda v: v * 2 + small, jnp.abs(small)),
        *lax.scan(lambda c, row: (c / 2 + row * small[0], c.sum()), x[0], x, reverse=True),
        lax.broadcasted_iota(int, (2, 3), 1) + jnp.ones((4, 1, 1)),
        jax.grad(lambda f: (jnp.logaddexp(f, -f) * f).sum())(x),
    ]


def test_each_listed_operation_agrees_with_xla():
    with grading_conditions():
        text = str(jax.make_jaxpr(every_operation)(X))
        pairs = zip(run_traced(every_operation, X), jax.jit(every_operation)(X), strict=True)
    assert [name for name in ELEMENTWISE | WITH_OPTIONS if f"= {name}" not in text] == []
    for ours, theirs in pairs:
        precision = 1e-6 if theirs.dtype == np.float32 else 1e-12
        np.testing.assert_allclose(ours, np.asarray(theirs), rtol=precision, strict=True)


def test_any_other_operation_is_left_to_jax():
    with pytest.raises(Unsupported, match="sort"):
        run_traced(jnp.sort, X)
    with pytest.raises(Unsupported, match="while"):
        run_traced(lambda n: lax.while_loop(lambda i: i < n, lambda i: i + 1, 0), 1000)
