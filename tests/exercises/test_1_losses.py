"""Part 1. Every property runs on every loss."""

import numpy as np
from hypothesis import example, given

from autograder.checks import (
    Mismatch,
    Raised,
    agrees,
    expect,
    expect_close,
    expect_shape,
    graded,
)

from . import strategies as some
from .loss_checks import (
    LENGTH,
    LOSSES,
    Comparison,
    arguments,
    expect_each_close,
    on_many,
    option_of,
    settings,
    within_domain,
)


def expect_values(student, reference, points, tried):
    values = Comparison(student.exercise, "value")
    for option in tried:
        inputs = arguments(student.exercise, points, option) | option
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
    option = settings(student.exercise)[0]
    inputs = arguments(student.exercise, points, option) | option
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
    inputs = arguments(student.exercise, points, {})
    expected = reference.loss(**inputs)
    try:
        got = on_many(student.loss_by_keyword, inputs)
    except Raised as failure:
        if "TypeError" not in failure.error["types"]:  # jnp.vectorize refuses names otherwise
            expect(not agrees(student.loss(**inputs), expected), "wrong_name", "value")
        raise
    student.expect_unchanged_arguments()
    expect_each_close(inputs, got, expected)


@graded(*LOSSES, weight=1, draws=1, mistake="integer_y")
@given(y=some.integer_arrays(LENGTH, -2, 3), f_hat=some.arrays(LENGTH), options=some.options())
def test_integer_y(student, reference, y, f_hat, options):
    inputs = within_domain(student.exercise, y, f_hat) | option_of(student.exercise, options)
    expect_each_close(inputs, on_many(student.loss, inputs), reference.loss(**inputs))


@graded(*LOSSES, weight=1, draws=1, mistake="scalar_inputs")
@example(y=1.0, f_hat=1.0, options={"delta": 1.0, "alpha": 0.5})
@example(y=0, f_hat=4.5, options={"delta": 2.0, "alpha": 0.25})
@example(y=1.0, f_hat=0.25, options={"delta": 2.0, "alpha": 0.25})
@given(y=some.arrays(()).map(float), f_hat=some.arrays(()).map(float), options=some.options())
def test_scalars(student, reference, y, f_hat, options):
    inputs = within_domain(student.exercise, y, f_hat) | option_of(student.exercise, options)
    expect_close(student.loss_both_ways(**inputs), reference.loss_both_ways(**inputs))


@graded(*LOSSES, weight=1, draws=1, mistake="array_shapes")
@given(y=some.arrays(LENGTH), f_hat=some.arrays(3), options=some.options())
def test_shapes(student, reference, y, f_hat, options):
    option = option_of(student.exercise, options)
    for shaped in [(y, float(f_hat[0])), (y[:1], f_hat[:1]), (y[:3, None], f_hat[:, None])]:
        inputs = within_domain(student.exercise, *shaped) | option
        expect_each_close(inputs, on_many(student.loss, inputs), reference.loss(**inputs))


@graded(*LOSSES, weight=3, draws=1, mistake="extreme_inputs")
@given(points=some.points(far=True))
def test_extreme_values(student, reference, points):
    expect_values(student, reference, points, settings(student.exercise))


def derivatives(student, reference, points):
    """For each value of the option: the inputs, then both sides' value and two derivatives."""
    tried = settings(student.exercise)
    inputs = arguments(student.exercise, points, *tried)
    every = inputs | {name: np.array([option[name] for option in tried]) for name in tried[0]}
    expected, got = reference.derivatives(**every), on_many(student.derivatives, every)
    return zip([inputs | option for option in tried], got, expected, strict=True)


@graded(*LOSSES, weight=2, draws=1, mistake="not_transformable")
@given(points=some.points(far=True, dense=True))
def test_can_be_traced(student, reference, points):
    _, got, expected = next(derivatives(student, reference, points))
    expect_close(np.ravel(got[0])[:6], expected[0][:6])  # the rest has its own properties


@graded(*LOSSES, weight=3, draws=1, mistake="wrong_derivative")
@given(points=some.points(far=True, dense=True))
def test_first_derivative(student, reference, points):
    values, slopes = Comparison(student.exercise, "value"), Comparison(student.exercise, "gradient")
    for inputs, got, expected in derivatives(student, reference, points):
        values.add(inputs, got[0], expected[0])
        slopes.add(inputs, got[1], *one_sided(reference, inputs, expected[1]))
    values.expect_right()
    slopes.expect_right()


def one_sided(reference, inputs, slopes):
    """The derivatives from the left and from the right. At a kink, all between them is right."""
    kink = inputs["y"] == inputs["f_hat"]
    option = {name: np.array([inputs[name]]) for name in inputs.keys() - {"y", "f_hat"}}
    for side in (-1e-10, 1e-10):
        [beside] = reference.derivatives(y=inputs["y"], f_hat=inputs["f_hat"] + side, **option)
        yield np.where(kink, beside[1], slopes)


@graded(*LOSSES, weight=2, draws=1, mistake="wrong_derivative")
@given(points=some.points(far=True, dense=True))
def test_second_derivative(student, reference, points):
    bends = Comparison(student.exercise, "hessian")
    for inputs, got, expected in derivatives(student, reference, points):
        expect_shape(got[2], expected[2].shape, "hessian")
        size = np.abs(inputs["y"] - inputs["f_hat"])
        # So close to a junction, rounding decides which side a right answer is on.
        distances = [size, np.abs(inputs["f_hat"]), np.abs(size - inputs.get("delta", np.inf))]
        is_free = (np.min(distances, axis=0) < 5e-8) & np.isfinite(got[2])
        bends.add(inputs, got[2], np.where(is_free, got[2], expected[2]))
        expect_close(got[0][:6], expected[0][:6])  # or a constant would pass, for a straight loss
    bends.expect_right()


@graded(*LOSSES, weight=2, draws=1, mistake="wrong_derivative")
@given(f_hat=some.arrays(some.N, 0.1, 3), options=some.options())
def test_forward_and_reverse_on_arrays(student, reference, f_hat, options):
    y, f_hat = np.array([0, 1, 0, 1, 5, -9000]), (f_hat + 0.003) * [1, -1, -1, 900, 1, 1]
    inputs = within_domain(student.exercise, y, f_hat) | option_of(student.exercise, options)
    expected, got = reference.transformed(**inputs), student.transformed(**inputs)
    for about, yours, theirs in zip(["value", "jvp", "gradient"], got, expected, strict=True):
        expect_close(yours, theirs, about)
