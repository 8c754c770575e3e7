"""The examples. Boundary points are written out, simplest first, so no verdict rests on luck.

Compiling dominates grading, so arrays come in few lengths. This module never ships to students.
"""

import numpy as np
from hypothesis import strategies as st

from .probe_loss import probe_loss

N, MANY = 6, 131
RIDGE = "Ridge(alpha=0.5)"
TREE = "DecisionTreeRegressor(max_depth=2, random_state=7)"
NEIGHBOURS = "KNeighborsRegressor(n_neighbors=2)"
PIPELINE = "make_pipeline(StandardScaler(), Ridge(alpha=2))"

# Hypothesis starts from the simplest example, which would be the same under every seed.
generators = (
    st.binary(min_size=8, max_size=8)
    .filter(lambda raw: len(set(raw)) > 5)
    .map(lambda raw: np.random.default_rng(list(raw)))
)


def decimals(low, high, places=2):
    return st.integers(round(low * 10**places), round(high * 10**places)).map(
        lambda count: count / 10**places
    )


def arrays(shape, low=-5.0, high=5.0, places=2):
    return generators.map(lambda rng: rng.uniform(low, high, shape).round(places))


def integer_arrays(shape, low=-9, high=9):
    return generators.map(lambda rng: rng.integers(low, high + 1, shape))


def floats(*values):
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
def points(draw, far=False, dense=False):
    """Rows of (y, f_hat): a ladder of residuals at y = 0 and y = 1, corners, then drawn ones."""
    rng = draw(generators)
    ladder = NEAR + FAR * far
    rows = [(y, y - r) for size in ladder for r in dict.fromkeys([size, -size]) for y in (1, 0)]
    rows += CORNERS + FAR_CORNERS * far
    rows += [(0, sign * size) for size in DENSE * dense for sign in (1, -1)]
    rows += list(rng.uniform(-3, 3, (24, 2)).round(3))
    if far:
        rows += list((rng.choice([-1, 1], (24, 2)) * 10 ** rng.uniform(0, 4, (24, 2))).round(2))
    return np.array(rows, dtype=float)


@st.composite
def options(draw):
    """A `delta` and an `alpha` that no default or symmetry makes special."""
    delta, alpha = draw(arrays(2, [1.2, 0.6], [3, 0.95])) + 0.00137
    return {"delta": round(float(delta), 5), "alpha": round(float(alpha), 5)}


# Losses as arguments

QUADRATIC = probe_loss(square=1)
LOPSIDED = probe_loss(soft=2, lean=1)
STEEP = probe_loss(square=5000)


@st.composite
def smooth_losses(draw, wave=False):
    rng = draw(generators)
    square, soft, lean, gain, shift = rng.uniform(
        [0.1, 1, 0.2, 1.1, -1], [0.4, 2, 0.8, 1.5, 1]
    ).round(2)
    waves = {"wave": 3} if wave else {}
    return probe_loss(gain, shift, square=square, soft=soft, lean=lean, **waves)


@st.composite
def flat_tailed_losses(draw):
    return probe_loss(soft=1, lean=draw(decimals(0.3, 0.6)))


@st.composite
def kinked_losses(draw):
    weight = draw(decimals(2.2, 4.8))
    above, below = draw(st.permutations([weight, 1]))
    return probe_loss(above=above, below=below)


@st.composite
def near_kinks(draw):
    """Residuals far smaller than any finite difference's step."""
    y = draw(arrays(N))
    y[:4] = 0
    return y, np.concatenate([[1e-11, -1e-11, 1e-7, -1e-7], draw(arrays(N - 4))])


@st.composite
def large_pairs(draw):
    y, f_hat = draw(arrays((2, N), -9000, 9000))
    f_hat[:2] = (y[:2] + draw(arrays(2, -1, 1))).round(2)
    y[2:4], f_hat[2:4] = [1e4, -1e4], [-1e4, 1e4]
    return y, f_hat


skewed = generators.map(
    lambda rng: rng.permutation(rng.uniform(0, 1, N) + floats(1, 2, 3, 5, 9, 60)).round(2)
)

labels = generators.map(lambda rng: rng.permutation([0, 1, 1, 1, 0, 1]))

# Boosting

X_LINE = floats(0, 1, 2, 3, 4, 5)[:, None]
Y_SKEWED = floats(1, 3, 2, 9, 4, 20)
rates = arrays((), 0.15, 0.9, 3).map(float)


def problem(loss_fn, base_learner, n_iterations, learning_rate, X, y):
    return {
        "loss_fn": loss_fn,
        "base_learner": base_learner,
        "n_iterations": n_iterations,
        "learning_rate": learning_rate,
        "X": X,
        "y": y,
    }


def problems(loss_fn=None, learner=TREE, n_iterations=3, rate=rates, X=None, y=skewed):
    X = arrays((N, 2)) if X is None else X
    losses = smooth_losses() if loss_fn is None else loss_fn
    return st.builds(problem, losses, st.just(learner), st.just(n_iterations), rate, X, y)


SIMPLE_PROBLEM = problem(LOPSIDED, RIDGE, 3, 0.5, X_LINE, Y_SKEWED)
# Full steps on a steep loss overshoot, so the training loss goes up as well as down.
OVERSHOOTING = problem(probe_loss(above=30, below=10), TREE, 6, 1.0, X_LINE, Y_SKEWED)
DISTANT_START = problem(probe_loss(shift=-19.613, soft=1), RIDGE, 1, 0.5, X_LINE, Y_SKEWED / 100)
LARGE_PROBLEM = problem(QUADRATIC, NEIGHBOURS, 2, 0.25, X_LINE**2, Y_SKEWED * 401.37)


def state(f0, learning_rate, weights):
    """A fitted booster whose models are planes, each a row of slopes and then an intercept."""

    def formula(row):
        terms = [f"{slope:g}*x{i}" for i, slope in enumerate(row[:-1]) if slope]
        return " + ".join([*terms, f"{row[-1]:.10g}"]).replace("+ -", "- ")

    models = {"text": f"[{', '.join(map(formula, weights))}]", "weights": np.array(weights, float)}
    return {"f0": f0, "learning_rate": learning_rate, "models": models}


def states(stages=4, features=2, f0=None):
    starts = decimals(0.51, 4.99) if f0 is None else f0
    return st.builds(state, starts, rates, arrays((stages, features + 1), -2, 2, 1))


SIMPLE_STATE = state(10.5, 0.5, [[1, 0], [0, 4], [-3, 1]])
# A model that changes nothing, then large terms that cancel, which single precision cannot do.
CANCELLING_STATE = state(9876.543, 1.0, [[0, 0], [1, -9876.5], [0.001, 0], [0, 0.001]])


def validation(levels, y_val, loss_fn=QUADRATIC):
    """A booster whose stages, from 0, predict these constants."""
    steps = [[0, 2 * step] for step in np.diff(levels)]
    return state(float(levels[0]), 0.5, steps) | {
        "loss_fn": loss_fn,
        "X_val": X_LINE,
        "y_val": y_val,
    }


@st.composite
def validations(draw, stages=9, integers=False):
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
def ties(draw):
    """The best level is reached twice. Halves and quarters keep the tie exact."""
    rng = draw(generators)
    levels = rng.permutation(np.arange(2, 14)) / 4
    first = rng.integers(2, 9)
    levels[[first, rng.integers(first + 1, 12)]] = 0.25
    return validation(levels, np.zeros(N))


@st.composite
def level_curves(draw, kind):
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


def node(*values):
    names = ["G_left", "H_left", "G_right", "H_right", "reg_lambda", "gamma"]
    return dict(zip(names, values, strict=True))


def nodes(shape=(), scale=1):
    def sums(low, high):
        return arrays(shape, low * scale, high * scale).map(lambda a: a if shape else float(a))

    children = [sums(-20, 20), sums(0.1, 20)] * 2
    return st.builds(node, *children, decimals(0.1, 5), decimals(0.1, 5))


def objective(loss_fn, min_hessian, y_true, y_pred):
    return {"loss_fn": loss_fn, "min_hessian": min_hessian, "y_true": y_true, "y_pred": y_pred}


def objectives(size=N, y_true=None):
    """The loss waves, so its second derivative falls on both sides of the floor, and below 0."""
    y_true = arrays(size) if y_true is None else y_true
    return st.builds(objective, smooth_losses(wave=True), decimals(0.2, 0.9), y_true, arrays(size))


def quantile_models(slope):
    leaning = f" + {slope:g}*(alpha - 0.5)*(x0 - mean(X[:, 0]))" if slope else ""
    return {"text": f"alpha -> quantile(y, alpha){leaning}", "slope": slope}


@st.composite
def intervals(draw, slope=0.0, rows=4, integers=False):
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
