"""Part 2."""

import numpy as np
from hypothesis import example, given

from autograder.checks import Mismatch, agrees, expect, expect_close, graded, is_close

from . import strategies as some
from .minimum import expect_minimiser
from .probe_loss import probe_loss

BOTH = ("pseudo_residuals", "hessians")


def expect_derivatives(student, reference, **inputs):
    try:
        expect_close(student.call(**inputs), reference.call(**inputs))
    except Mismatch as failure:
        failure.inputs = inputs
        failure.symptom = failure.symptom or symptom_of_derivatives(student, failure, **inputs)
        raise


def symptom_of_derivatives(student, failure, loss_fn, y, f_hat):
    if failure.mistake:
        return None
    wrong = ~is_close(failure.got, failure.expected)
    if agrees(student.call(loss_fn=probe_loss(square=3, wave=1), y=y, f_hat=f_hat), failure.got):
        return "loss_fn_ignored"
    if (y == f_hat)[wrong].all():
        return "wrong_at_zero_residual"
    alone = student.call(loss_fn=loss_fn, y=y[wrong][:1], f_hat=f_hat[wrong][:1])
    return "wrong_only_in_arrays" if agrees(alone, failure.expected[wrong][:1]) else None


@graded(*BOTH, weight=8, draws=3, telling=True)
@example(loss_fn=some.QUADRATIC, y=some.Y_SKEWED, f_hat=some.floats(0, 1, 2, 3, 4, 5))
@example(
    loss_fn=some.LOPSIDED, y=some.floats(0, 0, 1, 1, 2, -1), f_hat=some.floats(0, 1, 0, 1, 0, 2)
)
@given(loss_fn=some.smooth_losses(wave=True), y=some.arrays(some.N), f_hat=some.arrays(some.N))
def test_derivatives(student, reference, loss_fn, y, f_hat):
    expect_derivatives(student, reference, loss_fn=loss_fn, y=y, f_hat=f_hat)


@graded(*BOTH, weight=3, draws=1, mistake="finite_differences")
@given(pair=some.near_kinks())
def test_automatic_differentiation(student, reference, pair):
    loss_fn = probe_loss(square=1, above=3, below=1)
    expect_derivatives(student, reference, loss_fn=loss_fn, y=pair[0], f_hat=pair[1])


@graded(*BOTH, weight=2, draws=1, mistake="extreme_inputs")
@given(loss_fn=some.smooth_losses(), pair=some.large_pairs())
def test_extreme_derivatives(student, reference, loss_fn, pair):
    steep, flat = probe_loss(square=5000, soft=900), probe_loss(above=1, below=2)
    for loss in (loss_fn, probe_loss(soft=2, lean=1), steep, flat, probe_loss(square=2e-5)):
        expect_derivatives(student, reference, loss_fn=loss, y=pair[0], f_hat=pair[1])


@graded(*BOTH, weight=3, draws=1, mistake="integer_y")
@given(loss_fn=some.smooth_losses(), y=some.integer_arrays(some.N), f_hat=some.arrays(some.N))
def test_derivatives_for_integer_y(student, reference, loss_fn, y, f_hat):
    for labels in (y, y % 2):
        expect_derivatives(student, reference, loss_fn=loss_fn, y=labels, f_hat=f_hat)


@graded(*BOTH, weight=2, draws=1, mistake="one_sample")
@given(loss_fn=some.smooth_losses(), y=some.arrays(1, -1, 1), f_hat=some.arrays(1, -1, 1))
def test_derivatives_of_one_sample(student, reference, loss_fn, y, f_hat):
    expect_derivatives(student, reference, loss_fn=loss_fn, y=y, f_hat=f_hat)


def ran_out(got, y):
    """An answer too slow to finish on a long array must at least have looked at all of it."""
    if isinstance(got, dict):
        expect(got["seen"] is None or np.isin(y, got["seen"]).all(), "many_samples", "value")
    return isinstance(got, dict)


@graded(*BOTH, draws=1, mistake="many_samples")
@given(loss_fn=some.smooth_losses(), pairs=some.arrays((2, some.MANY)))
def test_derivatives_of_many_samples(student, reference, loss_fn, pairs):
    inputs = {"loss_fn": loss_fn, "y": pairs[0], "f_hat": pairs[1]}
    expected, got = reference.call(**inputs), student.call_on_many(**inputs)
    if not ran_out(got, pairs[0]):
        expect_close(got, expected)


@graded(*BOTH, weight=2, draws=1)
@given(loss_fn=some.smooth_losses(), y=some.arrays(some.N), f_hat=some.arrays(some.N))
def test_derivatives_signature(student, reference, loss_fn, y, f_hat):
    inputs = {"loss_fn": loss_fn, "y": y, "f_hat": f_hat}
    got = student.call_by_keyword(**inputs)
    student.expect_unchanged_arguments()
    expect_close(got, reference.call_by_keyword(**inputs))


def expect_best_constant(student, reference, loss_fn, y, guess=True):
    known = reference.call(loss_fn=loss_fn, y=y)
    expect_minimiser(student.call(loss_fn=loss_fn, y=y), known, loss_fn, y, guess=guess)


@graded("best_constant", weight=2, draws=1, telling=True)
@given(y=some.skewed)
def test_constant_of_a_parabola(student, reference, y):
    expect_best_constant(student, reference, probe_loss(square=1), y)


@graded("best_constant", weight=3, draws=1, telling=True, mistake="does_not_converge")
@example(loss_fn=some.LOPSIDED, y=some.Y_SKEWED)
@given(loss_fn=some.flat_tailed_losses(), y=some.skewed)
def test_constant_of_a_smooth_loss(student, reference, loss_fn, y):
    expect_best_constant(student, reference, loss_fn, y)


@graded("best_constant", weight=4, draws=1, mistake="needs_smoothness")
@example(loss_fn=probe_loss(above=0.01, below=0.99), y=some.Y_SKEWED)
@example(loss_fn=probe_loss(above=1, below=1), y=some.Y_SKEWED)
@given(loss_fn=some.kinked_losses(), y=some.skewed)
def test_constant_of_a_kinked_loss(student, reference, loss_fn, y):
    expect_best_constant(student, reference, loss_fn, y)


@graded("best_constant", draws=1, mistake="search_too_coarse")
@given(y=some.skewed.map(lambda y: (y / 1000 + 0.0055).round(5)))
def test_constant_of_close_values(student, reference, y):
    expect_best_constant(student, reference, probe_loss(above=3, below=1), y)


@graded("best_constant", draws=1, mistake="repeated_values")
@given(y=some.skewed.map(lambda y: np.sort(y)[[5, 0, 0, 0, 0, 3]]))
def test_constant_of_repeated_values(student, reference, y):
    expect_best_constant(student, reference, probe_loss(square=1), y, guess=False)


@graded("best_constant", weight=4, draws=1, mistake="search_too_narrow")
@example(shift=19.987, y=some.floats(2, 2, 2, 2, 2, 2))
@given(shift=some.decimals(-19.99, -19.5, 3), y=some.arrays(some.N, 0, 0.2))
def test_constant_beyond_the_data(student, reference, shift, y):
    expect_best_constant(student, reference, probe_loss(shift=shift, soft=1), y, guess=False)


@graded("best_constant", weight=3, draws=1, mistake="extreme_inputs")
@example(loss_fn=probe_loss(shift=0.37, square=5e-5), y=some.Y_SKEWED / 10)
@example(loss_fn=probe_loss(above=3, below=0.5), y=some.Y_SKEWED / 100 - 9990)
@given(loss_fn=some.flat_tailed_losses(), y=some.skewed.map(lambda y: 9900 - 150 * y))
def test_constant_at_any_scale(student, reference, loss_fn, y):
    expect_best_constant(student, reference, loss_fn, y)


@graded("best_constant", weight=2, draws=1, mistake="integer_y")
@given(shift=some.decimals(-3.4, -2.6), y=some.labels)
def test_constant_for_labels(student, reference, shift, y):
    expect_best_constant(student, reference, probe_loss(gain=6, shift=shift, soft=1, square=0.1), y)


@graded("best_constant", weight=1, draws=1, mistake="one_sample")
@given(loss_fn=some.flat_tailed_losses(), y=some.arrays(1))
def test_constant_of_one_sample(student, reference, loss_fn, y):
    expect_best_constant(student, reference, loss_fn, y)


@graded("best_constant", draws=1, mistake="many_samples")
@given(y=some.arrays(some.MANY).map(np.sort))
def test_constant_of_many_samples(student, reference, y):
    inputs = {"loss_fn": probe_loss(square=1), "y": y * y * y}
    known, got = reference.call(**inputs), student.call_on_many(**inputs)
    if not ran_out(got, inputs["y"]):
        expect_minimiser(got, known, **inputs, guess=False)


@graded("best_constant", weight=0, draws=1)
@given(y=some.skewed)
def test_constant_suits_jax(student, reference, y):
    """A long double is right, but JAX refuses it: what uses one then gets a stand-in."""
    expect(student.suits_jax(loss_fn=probe_loss(square=1), y=y), "wrong_type", "value")


@graded("best_constant", weight=1, draws=1)
@given(y=some.skewed)
def test_constant_signature(student, reference, y):
    inputs = {"loss_fn": probe_loss(soft=2, lean=1), "y": y[y.argsort()[[2, 5, 0, 3, 1, 4]]]}
    got = student.call_by_keyword(**inputs)
    student.expect_unchanged_arguments()
    expect_minimiser(got, reference.call(**inputs), **inputs)
