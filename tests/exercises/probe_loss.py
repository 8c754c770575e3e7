"""The losses given to answers that take a `loss_fn`. None is among the exercises.

They are one family whose terms are data, so that JAX compiles it once for all of them.
"""

from types import ModuleType
from typing import Any

import numpy as np

Described = dict[str, Any]  # plain data, with a `text` that shows it to a student

TERMS = {
    "square": "{r}**2",
    "soft": "jnp.sqrt(0.25 + {r}**2)",
    "lean": "{r}",
    "above": "jnp.maximum({r}, 0)",
    "below": "jnp.maximum(-{r}, 0)",
    "wave": "(1 + jnp.sin{r})",
}


def probe_loss(gain: float = 1, shift: float = 0, **weights: Any) -> Described:
    """A sum of TERMS in r = gain*y + shift - f, with a `text` that a student can paste and run.

    It is convex without `wave`.
    """

    def times(factor: float) -> str:
        return "" if factor == 1 else f"{factor:g}*"

    r = f"({times(gain)}y{f' + {shift:g}' if shift else ''} - f)".replace("+ -", "- ")
    parts = [times(weight) + TERMS[term].format(r=r) for term, weight in weights.items()]
    text = f"lambda y, f: {' + '.join(parts)}"
    terms = [gain, shift, *(weights.get(term, 0) for term in TERMS)]
    return {"text": text, "terms": np.array(terms, dtype=float)}


def evaluate(terms: Any, y: Any, f: Any, xp: ModuleType = np) -> Any:
    gain, shift, square, soft, lean, above, below, wave = terms
    r = gain * y + shift - f
    smooth = square * r * r + soft * xp.sqrt(0.25 + r * r) + lean * r + wave * (1 + xp.sin(r))
    return smooth + above * xp.maximum(r, 0) + below * xp.maximum(-r, 0)


def slopes(terms: Any, y: Any, f: Any) -> list[Any]:
    """Just left and just right of `f`, by a complex step, which is exact to rounding."""
    return [evaluate(terms, y, f + side + 1e-30j).imag * 1e30 for side in (-1e-9, 1e-9)]
