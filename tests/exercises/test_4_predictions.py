"""Part 3: staged predictions, from a booster whose `f0` and `models` are given."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from autograder.checks import Mismatch, agrees, expect, expect_close, expect_shape, graded

from . import strategies as some
from .fit_checks import own_path

METHODS = ("predict_at_stage", "predict", "staged_predict")


def expect_predictions(student, reference, probe, state, X, stages=None):
    """`predict_at_stage` is tried at `stages`: by default, all but the ends."""
    stages = range(1, len(state["models"]["weights"])) if stages is None else stages
    takes_stage = student.exercise == "predict_at_stage"
    for stage in [{"stage": stage} for stage in stages] if takes_stage else [{}]:
        inputs = state | {"X": X} | stage
        expect_close(getattr(student, probe)(**inputs), getattr(reference, probe)(**inputs))


@graded(*METHODS, weight=8, telling=True)
@example(state=some.SIMPLE_STATE, X=some.X_LINE[:2])
@given(state=some.states(), X=some.arrays((3, 2)))
def test_predictions(student, reference, state, X):
    expect_predictions(student, reference, "prediction", state, X)


@graded("predict_at_stage", weight=3, draws=1, mistake="end_stages")
@given(state=some.states(), X=some.arrays((3, 2)))
def test_first_and_last_stage(student, reference, state, X):
    expect_predictions(student, reference, "prediction", state, X, stages=[0, 4])


@graded("staged_predict", weight=3, draws=1, mistake="stages_overwritten")
@given(state=some.states(), X=some.arrays((3, 2)))
def test_stages_stay_as_produced(student, reference, state, X):
    expect_predictions(student, reference, "stages_once_all_produced", state, X)


@graded(*METHODS, draws=1, mistake="zero_iterations")
@given(empty=some.states(stages=0), state=some.states(stages=1), X=some.arrays((3, 2)))
def test_fewest_models(student, reference, empty, state, X):
    expect_predictions(student, reference, "prediction", empty, X, stages=[0])
    expect_predictions(student, reference, "prediction", state, X, stages=[1])


@graded(*METHODS, draws=1, mistake="one_sample")
@given(state=some.states(), X=some.arrays((1, 2)))
def test_one_row(student, reference, state, X):
    expect_predictions(student, reference, "prediction", state, X, stages=[2])


@graded(*METHODS, draws=1, mistake="integer_X")
@given(state=some.states(), X=some.integer_arrays((3, 2)))
def test_integer_features(student, reference, state, X):
    expect_predictions(student, reference, "prediction", state, X, stages=[2])


@graded(*METHODS, draws=1, mistake="extreme_inputs")
@example(state=some.CANCELLING_STATE, X=some.X_LINE[:3])
@given(state=some.states(stages=60, f0=st.just(0.0)), X=some.arrays((some.MANY, 2), -900, 900))
def test_long_and_large(student, reference, state, X):
    last = len(state["models"]["weights"])
    expect_predictions(student, reference, "prediction", state, X, stages=[last - 1])


@graded(*METHODS, weight=2, draws=1, mistake="depends_on_history")
@given(state=some.states(), X=some.arrays((some.N, 2)))
def test_depends_on_state_alone(student, reference, state, X):
    expect_predictions(student, reference, "prediction_after_another", state, X, stages=[3])
    expect_predictions(student, reference, "prediction_after_fit", state, X, stages=[4])


@graded(*METHODS, draws=1)
@given(state=some.states(), X=some.arrays((3, 2)))
def test_prediction_signature(student, reference, state, X):
    expect_predictions(student, reference, "prediction_by_keyword", state, X, stages=[2])
    student.expect_unchanged_arguments()


@graded(*METHODS, draws=1, follows="fit")
@example(X=some.X_LINE, y=some.Y_SKEWED, rate=0.5)
@given(X=st.just(some.X_LINE), y=some.skewed, rate=some.rates)
def test_follows_its_own_fit(student, reference, X, y, rate):
    """A start or a sign that `fit` gets wrong is not charged again to what follows it."""
    X_new = np.round(X[:3] + 1).astype(int)
    run = student.after_own_fit(X=X, y=y, learning_rate=rate, X_new=X_new)
    path = own_path(run, y)
    expected = {"predict": path[-1], "staged_predict": path[1:]}
    expect_close(run["result"], expected.get(student.exercise, path))


def expect_best_stage(student, reference, case):
    got, expected = student.best_stage_of(**case), reference.best_stage_of(**case)
    expect_shape(got, ())
    if not agrees(got, expected):
        raise Mismatch(expected=f"{expected:g}", got=f"{got:g}")


@graded("best_stage", weight=6, draws=6, telling=True)
@example(case=some.validation([0, 1, 2, 3], np.full(some.N, 2.0)))
@given(case=some.validations())
def test_best_stage(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage", weight=2, mistake="end_stages")
@example(case=some.validation([0, 1], np.zeros(some.N)))
@example(case=some.validation([0, 1, 2, 3], np.full(some.N, 9.0)))
@example(case=some.validation([0, 1, 2, 3], np.ones(some.N)))
@given(case=some.level_curves("best at start"))
def test_best_stage_at_the_ends(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage", mistake="stops_at_first_dip")
@example(case=some.validation([9, 2, 3, 1], np.zeros(some.N)))
@given(case=some.level_curves("second dip"))
def test_every_stage_is_looked_at(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage", weight=2, draws=3, mistake="tie_not_first")
@example(case=some.validation([0, 1, 2, 2, 3], np.full(some.N, 2.0)))
@given(case=some.ties())
def test_first_of_a_tie(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage", mistake="near_tie")
@example(case=some.validation([9, 1 + 1e-9, 1, 3], np.zeros(some.N)))
@given(case=some.level_curves("close call"))
def test_only_exact_ties_count(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage", mistake="extreme_inputs")
@example(case=some.validation([0, 1, 2, 1], np.full(some.N, 9000.0), some.STEEP))
@given(case=some.validations())
def test_best_stage_far_off(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage", mistake="integer_y")
@example(case=some.validation([0, 0.75, 1.5, 1.75], np.full(some.N, 2)))
@given(case=some.validations(integers=True))
def test_best_stage_for_integer_y(student, reference, case):
    expect_best_stage(student, reference, case)


@graded("best_stage")
@example(case=some.validation([0, 1, 2, 3], np.ones(some.N)))
@given(case=some.validations())
def test_best_stage_signature(student, reference, case):
    got = student.best_stage_by_keyword(**case)
    student.expect_unchanged_arguments()
    expect(student.best_stage_spares_model(**case), "argument_changed", "model")
    expect_close(got, reference.best_stage_of(**case))
