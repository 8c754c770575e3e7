"""Part 4."""

from contextlib import suppress

import numpy as np
from hypothesis import example, given

from autograder.checks import Mismatch, Raised, agrees, expect, expect_close, expect_shape, graded

from . import strategies as some
from .probe_loss import probe_loss

BOTH = ("leaf_weight", "split_gain")


def arguments(student, node):
    """`node` holds a split's arguments. A leaf takes those of its left child."""
    if student.exercise == "split_gain":
        return node
    leaf = {"G_left": "G", "H_left": "H", "reg_lambda": "reg_lambda"}
    return {leaf[name]: value for name, value in node.items() if name in leaf}


def expect_formula(student, reference, node):
    inputs = arguments(student, node)
    try:
        expect_close(student.call(**inputs), reference.call(**inputs))
    except Mismatch as failure:
        with suppress(Raised):
            if agrees(student.call_by_keyword(**inputs), failure.expected):
                failure.mistake = "wrong_signature"
        raise


@graded(*BOTH, weight=5, draws=12, telling=True)
@example(node=some.node(2.0, 1.0, -4.0, 3.0, 2.0, 0.5))
@example(node=some.node(-3.0, 4.0, -3.0, 4.0, 2.0, 1.5))
@given(node=some.nodes())
def test_formula(student, reference, node):
    expect_formula(student, reference, node)


@graded(*BOTH, weight=4, draws=3, mistake="edge_sums")
@given(node=some.nodes())
def test_formula_without_penalties(student, reference, node):
    expect_formula(student, reference, node | {"reg_lambda": 0.0, "gamma": 0.0})


@graded(*BOTH, weight=2, mistake="edge_sums")
@example(node=some.node(2.0, 4.0, -1.0, 2.0, 0.0, 0.0))
@example(node=some.node(0.0, 1.0, 3.0, 1.0, 1.0, 0.0))
@example(node=some.node(2.0, 0.0, 1.0, 0.0, 1.0, 0.0))
@example(node=some.node(2.0, -1.0, 1.0, -0.5, 3.0, 0.0))
@example(node=some.node(1e-4, 1e-8, -3e-4, 2e-8, 0.0, 0.0))
@example(node=some.node(9876.543, 1.5, 9876.5, 1.5, 0.0, 2.0))
@given(node=some.nodes(scale=500))
def test_edge_sums(student, reference, node):
    expect_formula(student, reference, node)


@graded(*BOTH, weight=3, draws=1, mistake="array_shapes")
@given(node=some.nodes(shape=4), table=some.nodes(shape=(2, 3)))
def test_element_by_element(student, reference, node, table):
    single = {name: value[:1] if np.ndim(value) else value for name, value in node.items()}
    for tried in (node, single, table):
        expect_formula(student, reference, tried)
        student.expect_unchanged_arguments()


@graded(*BOTH, weight=2, mistake="wrong_default")
@given(node=some.nodes())
def test_formula_signature(student, reference, node):
    for left_out in [(), ("gamma",), ("gamma", "reg_lambda")]:
        inputs = {k: v for k, v in arguments(student, node).items() if k not in left_out}
        expect_close(student.call_by_keyword(**inputs), reference.call_by_keyword(**inputs))


def expect_objective(student, reference, probe, tolerance=1e-6, symptoms=(None, None), **inputs):
    got, expected = getattr(student, probe)(**inputs), getattr(reference, probe)(**inputs)
    expect_shape(got, expected.shape, "pair")
    for about, yours, theirs, symptom in zip(
        ("grad", "hess"), got, expected, symptoms, strict=True
    ):
        expect_close(yours, theirs, about, tolerance, symptom)


@graded("make_objective", weight=5, telling=True)
@example(case=some.objective(some.QUADRATIC, 0.5, some.Y_SKEWED, some.X_LINE[:, 0]))
@example(case=some.AROUND_THE_FLOOR)
@given(case=some.objectives())
def test_objective(student, reference, case):
    symptoms = ("wrong_gradient", "wrong_hessian")
    expect_objective(student, reference, "objective", symptoms=symptoms, **case)


@graded("make_objective", weight=4, draws=1)
@given(case=some.objectives(), loss_fn=some.smooth_losses())
def test_objective_above_the_floor(student, reference, case, loss_fn):
    inputs = case | {"loss_fn": loss_fn, "min_hessian": 0.01}
    expect_objective(student, reference, "objective", **inputs)


@graded("make_objective", draws=1, mistake="zero_floor")
@given(case=some.objectives())
def test_objective_with_a_floor_of_zero(student, reference, case):
    inputs = case | {"loss_fn": probe_loss(above=2, below=1), "min_hessian": 0.0}
    expect_objective(student, reference, "objective", **inputs)


@graded("make_objective", weight=2, draws=1, mistake="float32_inputs")
@given(case=some.objectives())
def test_objective_in_single_precision(student, reference, case):
    single = {name: case[name].astype(np.float32) for name in ("y_true", "y_pred")}
    expect_objective(student, reference, "objective", tolerance=1e-4, **case | single)


@graded("make_objective", draws=1, mistake="integer_y")
@given(case=some.objectives(y_true=some.integer_arrays(some.N)))
def test_objective_for_integer_y(student, reference, case):
    expect_objective(student, reference, "objective", **case)


@graded("make_objective", draws=1, mistake="one_sample")
@given(case=some.objectives(size=1))
def test_objective_of_one_sample(student, reference, case):
    expect_objective(student, reference, "objective", **case)


@graded("make_objective", draws=1, mistake="extreme_inputs")
@given(pair=some.large_pairs(), kinks=some.near_kinks())
def test_objective_at_extremes(student, reference, pair, kinks):
    loss_fn = probe_loss(square=40, soft=900, above=3, below=1)
    for y_true, y_pred in (pair, kinks):
        case = {"loss_fn": loss_fn, "min_hessian": 0.0, "y_true": y_true, "y_pred": y_pred}
        expect_objective(student, reference, "objective", **case)


@graded("make_objective", draws=1, mistake="depends_on_history")
@given(case=some.objectives())
def test_objective_is_reusable(student, reference, case):
    expect_objective(student, reference, "objective_reused", **case)


@graded("make_objective", weight=2, draws=1)
@given(case=some.objectives())
def test_objective_signature(student, reference, case):
    expect_objective(student, reference, "objective_by_keyword", **case)
    student.expect_unchanged_arguments()
    # The default floor is as small as the usual tolerance, so it is compared in proportion.
    flat = {
        "loss_fn": probe_loss(above=2, below=1),
        "y_true": case["y_true"],
        "y_pred": case["y_pred"],
    }
    got, expected = student.objective(**flat), reference.objective(**flat)
    expect_shape(got, expected.shape, "pair")
    expect(
        np.allclose(got[1], expected[1], rtol=1e-3, atol=0),
        "wrong_default",
        "hess",
        expected[1],
        got[1],
    )


def expect_interval(student, reference, probe, **inputs):
    expect_close(getattr(student, probe)(**inputs), getattr(reference, probe)(**inputs), "interval")


@graded("prediction_interval", weight=6, draws=3, telling=True)
@example(case=some.SIMPLE_INTERVAL, coverage=0.8)
@given(case=some.intervals(slope=1.0), coverage=some.decimals(0.6, 0.9, 1))
def test_interval(student, reference, case, coverage):
    expect_interval(student, reference, "call", **case, coverage=coverage)


@graded("prediction_interval", weight=4, telling=True, mistake="crossing_mishandled")
@given(case=some.intervals(slope=60.0), one=some.intervals(slope=-60.0, rows=1))
def test_crossing_bounds_are_swapped(student, reference, case, one):
    for tried in (case, one):
        expect_interval(student, reference, "call", **tried, coverage=0.8)


@graded("prediction_interval", weight=2, draws=1, mistake="any_coverage")
@given(case=some.intervals(slope=1.0))
def test_any_coverage(student, reference, case):
    for coverage in (0.5, 0.2, 0.95, 0.001, 0.98765, 0.99999):
        expect_interval(student, reference, "call", **case, coverage=coverage)


@graded("prediction_interval", draws=1, mistake="integer_y")
@given(case=some.intervals(slope=1.0, rows=some.N, integers=True))
def test_interval_for_integer_y(student, reference, case):
    expect_interval(student, reference, "call", **case, coverage=0.7)


@graded("prediction_interval", weight=2, draws=1, mistake="wrong_default")
@given(case=some.intervals(slope=1.0))
def test_interval_signature(student, reference, case):
    expect_interval(student, reference, "call_by_keyword", **case, coverage=0.6)
    student.expect_unchanged_arguments()
    expect_interval(student, reference, "call", **case)
