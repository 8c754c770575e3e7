"""The losses given to answers that take a `loss_fn`. None is among the exercises.

They are one family whose terms are data, so that JAX compiles it once for all of them.
"""

import numpy as np

TERMS = {
    "square": "{}*r**2",
    "soft": "{}*sqrt(0.25 + r**2)",
    "lean": "{}*r",
    "above": "{}*max(r, 0)",
    "below": "{}*max(-r, 0)",
    "wave": "{}*(1 + sin(r))",
}


def probe_loss(gain=1, shift=0, **weights):
    """A sum of TERMS in r = gain*y + shift - f. Convex without `wave`."""
    formula = " + ".join(TERMS[term].format(f"{weight:g}") for term, weight in weights.items())
    target = ("y" if gain == 1 else f"{gain:g}*y") + (f" + {shift:g}" if shift else "")
    text = f"{formula}, r = {target} - f_hat".replace("+ -", "- ")
    terms = [gain, shift, *(weights.get(term, 0) for term in TERMS)]
    return {"text": text, "terms": np.array(terms, dtype=float)}


def evaluate(terms, y, f, xp=np):
    gain, shift, square, soft, lean, above, below, wave = terms
    r = gain * y + shift - f
    smooth = square * r * r + soft * xp.sqrt(0.25 + r * r) + lean * r + wave * (1 + xp.sin(r))
    return smooth + above * xp.maximum(r, 0) + below * xp.maximum(-r, 0)


def slopes(terms, y, f):
    """Just left and just right of `f`, by a complex step, which is exact to rounding."""
    return [evaluate(terms, y, f + side + 1e-30j).imag * 1e30 for side in (-1e-9, 1e-9)]
