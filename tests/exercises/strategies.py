"""The examples. Boundary points are written out, simplest first, so no verdict rests on luck.

Compiling dominates grading, so arrays come in few lengths. For marks, every number comes from
`generators`. Under the thorough profile Hypothesis draws numbers itself, so that they shrink.
"""

from __future__ import annotations  # the self-check imports this without Hypothesis

from typing import Any

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from .probe_loss import Described, probe_loss

N, MANY = 6, 131
RIDGE = "Ridge(alpha=0.5)"
TREE = "DecisionTreeRegressor(max_depth=2, random_state=7)"
NEIGHBOURS = "KNeighborsRegressor(n_neighbors=2)"
PIPELINE = "make_pipeline(StandardScaler(), Ridge(alpha=2))"
SHRINKABLE = settings.get_current_profile_name() == "thorough"

Shape = int | tuple[int, ...]
Case = dict[str, Any]

# Seeded by coin flips, since Hypothesis mixes the constants of local modules into the numbers
# that it draws, which would differ between installs. Its first example is all zeros: not that.
generators = (
    st.lists(st.booleans(), min_size=48, max_size=48)
    .filter(lambda flips: sum(flips) > 8)
    .map(lambda flips: np.random.default_rng([*map(int, flips)]))
)


def integer_arrays(shape: Shape, low: int = -9, high: int = 9) -> st.SearchStrategy[Any]:
    size = int(np.prod(shape))
    if SHRINKABLE and size <= 4 * N:
        values = st.lists(st.integers(low, high), min_size=size, max_size=size)
        return values.map(lambda values: np.array(values, int).reshape(shape))
    return generators.map(lambda rng: rng.integers(low, high + 1, shape))


def arrays(
    shape: Shape, low: float = -5.0, high: float = 5.0, places: int = 2
) -> st.SearchStrategy[Any]:
    scale = 10**places
    counts = integer_arrays(shape, round(low * scale), round(high * scale))
    return counts.map(lambda counts: counts / scale)


def decimals(low: float, high: float, places: int = 2) -> st.SearchStrategy[float]:
    return arrays((), low, high, places).map(float)


def floats(*values: Any) -> Any:
    return np.array(values, dtype=float)


# Losses

NEAR = [1, 2, 0.5, 0, 3, 4, 1.5, 2.5, 3.5, 0.25, 0.75, 1.25, 1.75, 0.1, 0.9, 1.1, 0.01, 1e-3]
NEAR += [1e-4, 1e-5, 1e-6, 1e-7, 1e-9]
FAR = [5, 5.5, 6.1, 7, 8, 10, 12, 15, 17, 20, 25, 30, 35, 40, 50, 60, 90, 100, 200, 360, 400, 500]
FAR += [600, 700, 720, 800, 1000, 2000, 5000, 9999]
# Where code may switch to an approximation: that is at its worst just beside the switch.
SWITCHES = [*range(1, 21), 25, 30, 35, 40, 50, 100, 500, 700, 709, 710, 1000]
SWITCHES += [digit * 10.0**power for power in range(-6, 0) for digit in (1, 2, 5)]
DENSE = [float(f"{size:.3g}") for size in np.geomspace(1e-4, 9000, 60)]
DENSE += [float(f"{size * side:.6g}") for size in SWITCHES for side in (0.9999, 1.0001)]
CORNERS = [(2.5, 2.5), (-3, 0), (3, 0), (-1, -1), (-1, 1), (0.5, 0)]
FAR_CORNERS = [(1e4, -1e4), (-1e4, 1e4), (1e4, 1e4), (-1e4, 0), (1e4, 9999.3), (-9999.37, -1e4)]


@st.composite
def points(draw: st.DrawFn, far: bool = False, dense: bool = False) -> Any:
    """Rows of (y, f_hat): a ladder of residuals at y = 0 and y = 1, corners, then drawn ones."""
    rng = draw(generators)
    ladder = NEAR + FAR * far
    rows: list[Any] = [
        (y, y - r) for size in ladder for r in dict.fromkeys([size, -size]) for y in (1, 0)
    ]
    rows += CORNERS + FAR_CORNERS * far
    rows += [(0, sign * size) for size in DENSE * dense for sign in (1, -1)]
    rows += list(rng.uniform(-3, 3, (24, 2)).round(3))
    if far:
        rows += list((rng.choice([-1, 1], (24, 2)) * 10 ** rng.uniform(0, 4, (24, 2))).round(2))
    return np.array(rows, dtype=float)


@st.composite
def options(draw: st.DrawFn) -> dict[str, float]:
    """A `delta` and an `alpha` that no default or symmetry makes special."""
    delta, alpha = draw(decimals(1.2, 3)), draw(decimals(0.6, 0.95))
    return {"delta": round(delta + 0.00137, 5), "alpha": round(alpha + 0.00137, 5)}


# Losses as arguments

QUADRATIC = probe_loss(square=1)
LOPSIDED = probe_loss(soft=2, lean=1)
STEEP = probe_loss(square=5000)


@st.composite
def smooth_losses(draw: st.DrawFn, wave: bool = False) -> Described:
    rng = draw(generators)
    square, soft, lean, gain, shift = rng.uniform(
        [0.1, 1, 0.2, 1.1, -1], [0.4, 2, 0.8, 1.5, 1]
    ).round(2)
    waves = {"wave": 3} if wave else {}
    return probe_loss(gain, shift, square=square, soft=soft, lean=lean, **waves)


@st.composite
def flat_tailed_losses(draw: st.DrawFn) -> Described:
    return probe_loss(soft=1, lean=draw(decimals(0.3, 0.6)))


@st.composite
def kinked_losses(draw: st.DrawFn) -> Described:
    weight = draw(decimals(2.2, 4.8))
    above, below = draw(generators).permutation([weight, 1])
    return probe_loss(above=above, below=below)


def off_kinks(scores: Any) -> Any:
    """Never equal to a target of two decimals: at a kink, several derivatives would be right."""
    return (scores + 0.005).round(3)


@st.composite
def near_kinks(draw: st.DrawFn) -> tuple[Any, Any]:
    """Residuals far smaller than any finite difference's step."""
    y = draw(arrays(N))
    y[:4] = 0
    return y, np.concatenate([[1e-11, -1e-11, 1e-7, -1e-7], off_kinks(draw(arrays(N - 4)))])


@st.composite
def large_pairs(draw: st.DrawFn) -> tuple[Any, Any]:
    y, f_hat = draw(arrays((2, N), -9000, 9000))
    f_hat[:2] = y[:2] + draw(arrays(2, -1, 1))
    f_hat = off_kinks(f_hat)
    y[2:4], f_hat[2:4] = [1e4, -1e4], [-1e4, 1e4]
    return y, f_hat


skewed = generators.map(
    lambda rng: rng.permutation(rng.uniform(0, 1, N) + floats(1, 2, 3, 5, 9, 60)).round(2)
)

labels = generators.map(lambda rng: rng.permutation([0, 1, 1, 1, 0, 1]))

# Boosting

X_LINE = floats(0, 1, 2, 3, 4, 5)[:, None]
Y_SKEWED = floats(1, 3, 2, 9, 4, 20)
rates = decimals(0.15, 0.9, 3)


def problem(
    loss_fn: Described, base_learner: str, n_iterations: int, learning_rate: float, X: Any, y: Any
) -> Case:
    return {
        "loss_fn": loss_fn,
        "base_learner": base_learner,
        "n_iterations": n_iterations,
        "learning_rate": learning_rate,
        "X": X,
        "y": y,
    }


def problems(
    loss_fn: Any = None,
    learner: Any = TREE,
    n_iterations: int = 3,
    rate: Any = rates,
    X: Any = None,
    y: Any = skewed,
) -> st.SearchStrategy[Any]:
    X = arrays((N, 2)) if X is None else X
    losses = smooth_losses() if loss_fn is None else loss_fn
    return st.builds(problem, losses, st.just(learner), st.just(n_iterations), rate, X, y)


SIMPLE_PROBLEM = problem(LOPSIDED, RIDGE, 3, 0.5, X_LINE, Y_SKEWED)
# Full steps on a steep loss overshoot, so the training loss goes up as well as down.
OVERSHOOTING = problem(probe_loss(above=30, below=10), TREE, 6, 1.0, X_LINE, Y_SKEWED)
DISTANT_START = problem(probe_loss(shift=-19.613, soft=1), RIDGE, 1, 0.5, X_LINE, Y_SKEWED / 100)
LARGE_PROBLEM = problem(QUADRATIC, NEIGHBOURS, 2, 0.25, X_LINE**2, Y_SKEWED * 401.37)


def state(f0: float, learning_rate: float, weights: Any) -> Case:
    """A fitted booster whose models are planes, each a row of slopes and then an intercept."""

    def formula(row: Any) -> str:
        terms = [f"{slope:g}*x{i}" for i, slope in enumerate(row[:-1]) if slope]
        return " + ".join([*terms, f"{row[-1]:.10g}"]).replace("+ -", "- ")

    models = {"text": f"[{', '.join(map(formula, weights))}]", "weights": np.array(weights, float)}
    return {"f0": f0, "learning_rate": learning_rate, "models": models}


def states(stages: int = 4, features: int = 2, f0: Any = None) -> st.SearchStrategy[Any]:
    starts = decimals(0.51, 4.99) if f0 is None else f0
    return st.builds(state, starts, rates, arrays((stages, features + 1), -2, 2, 1))


SIMPLE_STATE = state(10.5, 0.5, [[1, 0], [0, 4], [-3, 1]])
# A model that changes nothing, then large terms that cancel, which single precision cannot do.
CANCELLING_STATE = state(9876.543, 1.0, [[0, 0], [1, -9876.5], [0.001, 0], [0, 0.001]])


def validation(levels: Any, y_val: Any, loss_fn: Described = QUADRATIC) -> Case:
    """A booster whose stages, from 0, predict these constants."""
    steps = [[0, 2 * step] for step in np.diff(levels)]
    return state(float(levels[0]), 0.5, steps) | {
        "loss_fn": loss_fn,
        "X_val": X_LINE,
        "y_val": y_val,
    }


@st.composite
def validations(draw: st.DrawFn, stages: int = 9, integers: bool = False) -> Case:
    """The best stage lies inside, and the loss is lopsided, so that only `loss_fn` finds it."""
    rng = draw(generators)
    weights = rng.uniform([-0.1, -0.1, 0.8], [0.1, 0.1, 1.2], (stages, 3)).round(1)
    y_val = rng.uniform(2, stages - 3) / 2 + rng.permutation(floats(-1, -0.7, -0.3, 0, 0.4, 1.6))
    y_val = y_val.round().astype(int) if integers else y_val.round(2)
    X_val = rng.uniform(-2, 2, (N, 2)).round(1)
    return state(0.13, 0.5, weights) | {
        "loss_fn": draw(kinked_losses()),
        "X_val": X_val,
        "y_val": y_val,
    }


@st.composite
def ties(draw: st.DrawFn) -> Case:
    """The best level is reached twice. Halves and quarters keep the tie exact."""
    rng = draw(generators)
    levels = rng.permutation(np.arange(2, 14)) / 4
    first = rng.integers(2, 9)
    levels[[first, rng.integers(first + 1, 12)]] = 0.25
    return validation(levels, np.zeros(N))


@st.composite
def level_curves(draw: st.DrawFn, kind: str) -> Case:
    """Validation curves that a shortcut gets wrong."""
    rng = draw(generators)
    stages = 64 if kind == "second dip" else 16
    levels = rng.uniform(3, 4, stages).round(2)
    best = rng.integers(stages - 7, stages - 1)
    levels[best] = 1
    if kind == "second dip":
        levels[1:best] = np.linspace(1.5, 4, best - 1).round(2)
    elif kind == "best at start":
        levels = np.concatenate([[0], 1 + np.abs(np.arange(1, stages) - best) * levels[0]]).round(2)
    elif kind == "close call":
        levels[best - 3] = 1 + 1e-9
    return validation(levels, np.zeros(N))


# Second order


def node(*values: Any) -> Case:
    names = ["G_left", "H_left", "G_right", "H_right", "reg_lambda", "gamma"]
    return dict(zip(names, values, strict=True))


def nodes(shape: Shape = (), scale: float = 1) -> st.SearchStrategy[Any]:
    def sums(low: float, high: float) -> st.SearchStrategy[Any]:
        return arrays(shape, low * scale, high * scale).map(lambda a: a if shape else float(a))

    children = [sums(-20, 20), sums(0.1, 20)] * 2
    return st.builds(node, *children, decimals(0.1, 5), decimals(0.1, 5))


def objective(loss_fn: Described, min_hessian: float, y_true: Any, y_pred: Any) -> Case:
    return {"loss_fn": loss_fn, "min_hessian": min_hessian, "y_true": y_true, "y_pred": y_pred}


def objectives(size: int = N, y_true: Any = None) -> st.SearchStrategy[Any]:
    """The loss waves, so its second derivative falls on both sides of the floor, and below 0."""
    y_true = arrays(size) if y_true is None else y_true
    y_pred = arrays(size).map(off_kinks)
    return st.builds(objective, smooth_losses(wave=True), decimals(0.2, 0.9), y_true, y_pred)


# Its second derivative, 1.5 sin(f - y) + 0.2, is below 0, between 0 and the floor, and above.
AROUND_THE_FLOOR = objective(
    probe_loss(square=0.1, wave=1.5), 0.5, np.zeros(N), floats(1, 0.1, -1, 0.3, -0.1, 2)
)


def quantile_models(slope: float) -> Case:
    leaning = f" + {slope:g}*(alpha - 0.5)*(x0 - mean(X[:, 0]))" if slope else ""
    return {"text": f"alpha -> quantile(y, alpha){leaning}", "slope": slope}


@st.composite
def intervals(draw: st.DrawFn, slope: float = 0.0, rows: int = 4, integers: bool = False) -> Case:
    y = draw(integer_arrays(N, -50, 50) if integers else skewed)
    X_new = np.sort(draw(arrays((rows, 2), 1, 9)), axis=0)[::-1] * np.resize([1, -1], rows)[:, None]
    return {
        "make_model": quantile_models(slope),
        "X": draw(arrays((N, 2), -1, 1)),
        "y": y,
        "X_new": X_new,
    }


SIMPLE_INTERVAL = {
    "make_model": quantile_models(0.0),
    "X": X_LINE,
    "y": floats(0, 20, 40, 60, 80, 100),
    "X_new": X_LINE[:3],
}
