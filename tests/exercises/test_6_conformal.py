"""The graduate part: an interval's coverage, and its conformal correction."""

import numpy as np
from hypothesis import example, given

from autograder.checks import expect, expect_close, expect_shape, graded

from . import strategies as some


def intervals(below, inside, above):
    """With that many targets on each side, none of them on an end."""

    def draw(rng):
        side = rng.permutation(np.repeat([-1, 0, 1], [below, inside, above]))
        centre, half, beyond = rng.uniform([-5, 0.5, 0.2], [5, 2, 4], (len(side), 3)).round(2).T
        y = centre + np.where(side, side * (half + beyond), (beyond - 2) * half / 3)
        ends = {"lower": (centre - half).round(2), "upper": (centre + half).round(2)}
        return {"y": y.round(3), **ends}

    return some.generators.map(draw)


FIVE = {"y": some.floats(-1, 1, 2, 5, 7), "lower": np.zeros(5), "upper": np.full(5, 3.0)}


def expect_coverage(student, reference, *cases):
    for case in cases:
        expect_close(student.call(**case), reference.call(**case))


@graded("interval_coverage", weight=5, draws=1, telling=True)
@example(few=FIVE, most=FIVE | {"y": some.floats(-1, 1, 2, 0.5, 2.5)})
@given(few=intervals(3, 2, 2), most=intervals(1, 8, 2))
def test_coverage(student, reference, few, most):
    expect_coverage(student, reference, few, most)


@graded("interval_coverage", weight=2, draws=1, mistake="ends_excluded")
@given(case=intervals(2, 3, 2))
def test_ends_are_included(student, reference, case):
    on_an_end = [case | {"y": case[end]} for end in ("lower", "upper")]
    expect_coverage(student, reference, case, *on_an_end)


@graded("interval_coverage", draws=1, mistake="odd_intervals")
@given(case=intervals(2, 3, 2))
def test_empty_and_infinite_intervals(student, reference, case):
    crossed = case | {"lower": case["upper"], "upper": case["lower"]}
    endless = case | {"lower": np.full(7, -np.inf), "upper": np.full(7, np.inf)}
    expect_coverage(student, reference, case, crossed, endless, case | {"upper": endless["upper"]})


@graded("interval_coverage", draws=1, mistake="one_sample")
@given(inside=intervals(0, 1, 0), outside=intervals(0, 0, 1))
def test_coverage_of_one_sample(student, reference, inside, outside):
    expect_coverage(student, reference, inside, outside)


@graded("interval_coverage", draws=1)
@given(case=intervals(2, 3, 2))
def test_coverage_signature(student, reference, case):
    expect_close(student.call_by_keyword(**case), reference.call(**case))
    student.expect_unchanged_arguments()


def calibrating(case):
    given = {f"{name}_cal": values for name, values in case.items()}
    return given | {"lower": some.floats(0, 10, -3), "upper": some.floats(1, 14, -2.5)}


def expect_corrected(student, reference, case, **coverage):
    inputs = calibrating(case) | coverage
    expect_close(student.call(**inputs), reference.call(**inputs), "interval")


# Its scores are 1, 2, 4, 7, 11, 16, 22 and 29.
EIGHT = {
    "y": some.floats(-1, 3, -4, 8, -11, 17, -22, 30),
    "lower": np.zeros(8),
    "upper": np.ones(8),
}


# No product of a coverage and n + 1 lies so near a whole number that rounding could matter.
@graded("conformal_interval", weight=6, draws=3, telling=True)
@example(case=EIGHT)
@given(case=intervals(5, 2, 5))
def test_margin(student, reference, case):
    for coverage in (0.6, 0.73):
        expect_corrected(student, reference, case, coverage=coverage)


@graded("conformal_interval", weight=2, draws=1, mistake="margin_floored")
@given(case=intervals(0, 11, 1))
def test_a_negative_margin_narrows(student, reference, case):
    expect_corrected(student, reference, case, coverage=0.6)


@graded("conformal_interval", draws=1, mistake="rank_at_the_edge")
@given(case=intervals(4, 0, 3))
def test_whole_first_and_last_ranks(student, reference, case):
    for coverage in (0.75, 0.875, 0.01):
        expect_corrected(student, reference, case, coverage=coverage)


@graded("conformal_interval", weight=2, draws=1, mistake="too_few_samples")
@given(case=intervals(2, 1, 2))
def test_too_few_samples_give_an_infinite_interval(student, reference, case):
    expect_corrected(student, reference, case, coverage=0.6)
    inputs = calibrating(case) | {"coverage": 0.9}
    got, expected = student.call(**inputs), reference.call(**inputs)
    expect_shape(got, expected.shape, "interval")
    expect((got == expected).all(), "too_few_samples", "interval", expected, got)


@graded("conformal_interval", draws=1, mistake="integer_y")
@given(case=intervals(5, 2, 5))
def test_margin_for_integer_y(student, reference, case):
    expect_corrected(student, reference, case | {"y": case["y"].astype(int)}, coverage=0.73)


@graded("conformal_interval", weight=2, draws=1, mistake="wrong_default")
@given(case=intervals(20, 4, 20))
def test_conformal_signature(student, reference, case):
    inputs = calibrating(case) | {"coverage": 0.73}
    expect_close(student.call_by_keyword(**inputs), reference.call(**inputs), "interval")
    student.expect_unchanged_arguments()
    expect_corrected(student, reference, case)
