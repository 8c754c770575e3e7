"""Part 1. Every property runs on every loss."""

import numpy as np
from hypothesis import example, given

from autograder.checks.failures import (
    Mismatch,
    agrees,
    expect_close,
    expect_shape,
    is_close,
)
from autograder.judge.properties import graded

from . import strategies as some
from .loss_checks import Comparison, arguments, on_many, option_of, settings, targets

LOSSES = [
    "squared_loss",
    "absolute_loss",
    "huber_loss",
    "pseudo_huber_loss",
    "log_cosh_loss",
    "logistic_loss",
    "quantile_loss",
    "log_cosh_quantile_loss",
]


def expect_values(student, reference, points, tried):
    values = Comparison(student.exercise, "value")
    for option in tried:
        inputs = arguments(student.exercise, points, option)
        values.add(inputs, on_many(student.loss, inputs), reference.loss(**inputs))
    try:
        values.expect_right()
    except Mismatch as failure:
        if failure.symptom != "overflow" and agrees(
            student.loss(**failure.inputs), failure.expected
        ):
            failure.about, failure.symptom = "element", "wrong_only_in_arrays"
        raise


@graded(*LOSSES, weight=2, draws=1, telling=True)
@given(points=some.points(), options=some.options())
def test_values(student, reference, points, options):
    expect_values(student, reference, points, settings(student.exercise, options))


def expect_one_side(student, reference, points, side):
    """Part marks for a loss that is right on one side, with its option at the default."""
    inputs = arguments(student.exercise, points, settings(student.exercise)[0])
    got, expected = student.loss(**inputs), reference.loss(**inputs)
    expect_shape(got, expected.shape)
    on_side = side * (inputs["y"] - inputs["f_hat"]) > 0
    expect_close(got[on_side], expected[on_side])


@graded(*LOSSES, weight=1.5, draws=1)
@given(points=some.points())
def test_values_for_positive_residuals(student, reference, points):
    expect_one_side(student, reference, points, 1)


@graded(*LOSSES, weight=1.5, draws=1)
@given(points=some.points())
def test_values_for_negative_residuals(student, reference, points):
    expect_one_side(student, reference, points, -1)


@graded(*LOSSES, weight=1, draws=1, mistake="wrong_default")
@given(points=some.points())
def test_signature(student, reference, points):
    inputs = arguments(student.exercise, points[::8], {})
    got, expected = student.loss_by_keyword(**inputs), reference.loss_by_keyword(**inputs)
    student.expect_unchanged_arguments()
    expect_close(got, expected)


@graded(*LOSSES, weight=1, draws=1, mistake="integer_y")
@given(y=some.integer_arrays(some.N, -2, 3), f_hat=some.arrays(some.N), options=some.options())
def test_integer_y(student, reference, y, f_hat, options):
    y = np.concatenate([[0, 1], y[2:]])
    inputs = {"y": targets(student.exercise, y), "f_hat": f_hat}
    inputs |= option_of(student.exercise, options)
    expect_close(student.loss(**inputs), reference.loss(**inputs))


@graded(*LOSSES, weight=1, draws=1, mistake="scalar_inputs")
@example(y=1.0, f_hat=1.0, options={"delta": 1.0, "alpha": 0.5})
@example(y=0, f_hat=4.5, options={"delta": 2.0, "alpha": 0.25})
@example(y=1.0, f_hat=0.25, options={"delta": 2.0, "alpha": 0.25})
@given(y=some.arrays(()).map(float), f_hat=some.arrays(()).map(float), options=some.options())
def test_scalars(student, reference, y, f_hat, options):
    inputs = {"y": targets(student.exercise, y), "f_hat": f_hat}
    inputs |= option_of(student.exercise, options)
    expect_close(student.loss_both_ways(**inputs), reference.loss_both_ways(**inputs))


@graded(*LOSSES, weight=1, draws=1, mistake="array_shapes")
@given(y=some.arrays((2, 3)), f_hat=some.arrays((2, 3)), options=some.options())
def test_shapes(student, reference, y, f_hat, options):
    y, option = targets(student.exercise, y), option_of(student.exercise, options)
    for shaped_y, shaped_f in [
        (y[0], float(f_hat[0, 0])),
        (y[0, :1], f_hat[0, :1]),
        (y, f_hat),
        (y[:, :1], f_hat[:, :1]),
    ]:
        inputs = {"y": shaped_y, "f_hat": shaped_f, **option}
        expect_close(student.loss(**inputs), reference.loss(**inputs))


@graded(*LOSSES, weight=3, draws=1, mistake="extreme_inputs")
@given(points=some.points(far=True))
def test_extreme_values(student, reference, points):
    expect_values(student, reference, points, settings(student.exercise))


@graded(*LOSSES, weight=4, draws=1, mistake="wrong_derivative")
@given(points=some.points(far=True, dense=True))
def test_first_derivative(student, reference, points):
    values, slopes = Comparison(student.exercise, "value"), Comparison(student.exercise, "gradient")
    for option in settings(student.exercise):
        inputs = arguments(student.exercise, points, option)
        got, expected = on_many(student.derivatives, inputs), reference.derivatives(**inputs)
        values.add(inputs, got[0], expected[0])
        expect_shape(got[1], expected[1].shape, "gradient")
        # At a kink, anything between the two one-sided derivatives.
        kink, right = inputs["y"] == inputs["f_hat"], is_close(got[1], expected[1])
        at_kink = inputs["y"][kink]
        ends = [
            reference.derivatives(y=at_kink, f_hat=at_kink + side, **option)[1]
            for side in (-1e-10, 1e-10)
        ]
        right[kink] = is_close(got[1][kink], np.clip(got[1][kink], *ends))
        slopes.add(inputs, got[1], expected[1], right)
    slopes.expect_right()
    values.expect_right()


@graded(*LOSSES, weight=2, draws=1, mistake="wrong_derivative")
@given(points=some.points(far=True, dense=True))
def test_second_derivative(student, reference, points):
    slopes, bends = (
        Comparison(student.exercise, "gradient"),
        Comparison(student.exercise, "hessian"),
    )
    for option in settings(student.exercise):
        inputs = arguments(student.exercise, points, option)
        got, expected = on_many(student.derivatives, inputs), reference.derivatives(**inputs)
        size = np.abs(inputs["y"] - inputs["f_hat"])
        # So close to a junction, rounding decides which side a right answer is on.
        distances = [size, np.abs(inputs["f_hat"]), np.abs(size - option.get("delta", np.inf))]
        free = np.min(distances, axis=0) < 5e-8
        for comparison, order in [(slopes, 1), (bends, 2)]:
            expect_shape(got[order], size.shape, comparison.about)
            right = np.where(free, np.isfinite(got[order]), is_close(got[order], expected[order]))
            comparison.add(inputs, got[order], expected[order], right)
    bends.expect_right()
    slopes.expect_right()


@graded(*LOSSES, weight=2, draws=1, mistake="not_transformable")
@given(f_hat=some.arrays(some.N, 0.1, 3), options=some.options())
def test_forward_and_reverse_on_arrays(student, reference, f_hat, options):
    y = targets(student.exercise, np.array([0, 1, 0, 1, 5, -9000]))
    f_hat = f_hat * [1, -1, -1, 900, 1, 1]
    for score in (f_hat, float(f_hat[0])):
        inputs = {"y": y, "f_hat": score, **option_of(student.exercise, options)}
        got, expected = student.transformed(**inputs), reference.transformed(**inputs)
        for about, yours, theirs in zip(["value", "jvp", "gradient"], got, expected, strict=True):
            expect_close(yours, theirs, about)
