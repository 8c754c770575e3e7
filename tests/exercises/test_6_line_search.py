"""The graduate part: a line search in each leaf."""

import numpy as np
from hypothesis import example, given

from autograder.checks import Mismatch, expect, expect_shape, graded

from . import strategies as some
from .probe_loss import evaluate, probe_loss

LEAVES = np.array([5, 2, 5, 9, 2, 5])  # as a tree numbers them: with gaps, and in no order
F_HAT = some.floats(1, 2, -1, 3, 0, 4)


def is_minimiser(step, known, loss_fn, y, f_hat, slack=1):
    """The loss is convex: if any minimiser is within reach, so is the point nearest `known`."""
    reach = slack * 1e-3 * (1 + np.ptp(y - f_hat))
    nearest, least = (
        evaluate(loss_fn["terms"], y, f_hat + v).mean()
        for v in (np.clip(known, step - reach, step + reach), known)
    )
    return np.isfinite(step) and nearest <= least + 1e-12 * (1 + abs(least))


def expect_leaf_values(student, reference, probe="value_of_each_leaf", **case):
    known = reference.value_of_each_leaf(**case)
    # What the commonest mistakes would give, with no search of our own to give away.
    flat = {"f_hat": np.zeros(len(case["y"]))}
    alternatives = {
        "predictions_ignored": flat,
        "search_on_residuals": flat | {"y": case["y"] - case["f_hat"]},
    }
    others = {m: reference.value_of_each_leaf(**case | c) for m, c in alternatives.items()}
    pooled = reference.value_of_each_leaf(**case | {"leaves": 0 * case["leaves"]})

    got, numbers = getattr(student, probe)(**case), np.unique(case["leaves"])
    if isinstance(got, str) and got != "NoneType":
        expect(False, "not_a_dictionary", "value", "dict", got)
    expect(not isinstance(got, dict), "wrong_leaves", "leaves", numbers, got)
    expect_shape(got, known.shape, "leaf_values")

    def fits(steps, best, slack=1, **changes):
        y, f_hat = ((case | changes)[name] for name in ("y", "f_hat"))
        return all(
            is_minimiser(step, v, case["loss_fn"], y[rows], f_hat[rows], slack)
            for step, v, rows in zip(steps, best, case["leaves"] == numbers[:, None], strict=True)
        )

    if fits(got, known):
        return
    shown = {
        "not_finite": not np.isfinite(got).all(),
        "leaf_search_too_coarse": fits(got, known, slack=30),
        "step_reversed": fits(-got, known),
        **{m: fits(got, others[m], **changes) for m, changes in alternatives.items()},
        "leaves_pooled": len(got) > 1 and np.allclose(got, pooled, atol=0.05),
    }
    symptom = next((mistake for mistake, holds in shown.items() if holds), None)
    raise Mismatch(about="leaf_values", expected=known.round(4) + 0, got=got, symptom=symptom)


def on(loss_fn, y, f_hat, leaves=LEAVES):
    return {"loss_fn": loss_fn, "y": y, "f_hat": f_hat, "leaves": leaves}


@graded("leaf_values", weight=2, draws=1, telling=True)
@example(y=some.Y_SKEWED, f_hat=F_HAT)
@given(y=some.skewed, f_hat=some.arrays(some.N))
def test_leaves_of_a_parabola(student, reference, y, f_hat):
    expect_leaf_values(student, reference, **on(some.QUADRATIC, y, f_hat))


@graded("leaf_values", weight=4, draws=1, telling=True)
@example(loss_fn=some.LOPSIDED, y=some.Y_SKEWED, f_hat=F_HAT)
@given(loss_fn=some.flat_tailed_losses(), y=some.skewed, f_hat=some.arrays(some.N))
def test_leaves_of_a_smooth_loss(student, reference, loss_fn, y, f_hat):
    expect_leaf_values(student, reference, **on(loss_fn, y, f_hat))


@graded("leaf_values", weight=3, draws=1, mistake="needs_smoothness")
@example(loss_fn=probe_loss(above=1, below=1), y=some.Y_SKEWED, f_hat=F_HAT)
@given(loss_fn=some.kinked_losses(), y=some.skewed, f_hat=some.arrays(some.N))
def test_leaves_of_a_kinked_loss(student, reference, loss_fn, y, f_hat):
    expect_leaf_values(student, reference, **on(loss_fn, y, f_hat))


@graded("leaf_values", weight=3, draws=1, mistake="search_on_residuals")
@given(y=some.arrays(some.N, -2, 2), f_hat=some.arrays(some.N, 1, 4))
def test_leaves_of_a_loss_that_is_not_of_the_residual(student, reference, y, f_hat):
    expect_leaf_values(student, reference, **on(probe_loss(gain=2, square=1), y, f_hat))


@graded("leaf_values", weight=2, draws=1, mistake="leaf_search_too_narrow")
@example(shift=19.9, y=some.Y_SKEWED / 100, f_hat=F_HAT / 100)
@given(
    shift=some.decimals(-19.9, -19.5),
    y=some.arrays(some.N, 0, 0.2),
    f_hat=some.arrays(some.N, 30, 30.2),
)
def test_leaves_beyond_the_residuals(student, reference, shift, y, f_hat):
    expect_leaf_values(student, reference, **on(probe_loss(shift=shift, soft=1), y, f_hat))


@graded("leaf_values", draws=1, mistake="extreme_inputs")
@given(y=some.skewed.map(lambda y: 9900 - 150 * y), f_hat=some.arrays(some.N, -900, 900))
def test_leaves_at_any_scale(student, reference, y, f_hat):
    expect_leaf_values(student, reference, **on(some.LOPSIDED, y, f_hat))


@graded("leaf_values", draws=1, mistake="integer_y")
@given(y=some.integer_arrays(some.N), f_hat=some.arrays(some.N))
def test_leaves_for_integer_y(student, reference, y, f_hat):
    expect_leaf_values(student, reference, **on(some.LOPSIDED, y, f_hat))


@graded("leaf_values", draws=1, mistake="root_leaf")
@given(y=some.skewed, f_hat=some.arrays(some.N))
def test_a_tree_that_is_one_leaf(student, reference, y, f_hat):
    expect_leaf_values(student, reference, **on(some.LOPSIDED, y, f_hat, 0 * LEAVES))


@graded("leaf_values", draws=1)
@given(y=some.skewed, f_hat=some.arrays(some.N))
def test_leaf_values_signature(student, reference, y, f_hat):
    case = on(some.LOPSIDED, y, f_hat)
    expect_leaf_values(student, reference, "value_of_each_leaf_by_keyword", **case)
    student.expect_unchanged_arguments()
