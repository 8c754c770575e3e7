"""Part 3: the boosting loop."""

from hypothesis import example, given
from hypothesis import strategies as st

from autograder.checks import Mismatch, agrees, expect, expect_shape, graded

from . import strategies as some
from .fit_checks import expect_models, expect_start, expect_steps, expect_train_losses
from .minimum import is_minimiser


@graded("fit", weight=8, draws=1, ordinary=True)
@example(problem=some.SIMPLE_PROBLEM)
@example(problem=some.OVERSHOOTING)
@example(problem=some.LARGE_PROBLEM)
@given(problem=some.problems())
def test_steps(student, reference, problem):
    expect_steps(student.fitted(**problem), problem)


@graded("fit", weight=5, draws=1, mistake="start_not_minimiser")
@example(problem=some.SIMPLE_PROBLEM)
@example(problem=some.OVERSHOOTING)
@example(problem=some.DISTANT_START)
@given(problem=some.problems())
def test_start(student, reference, problem):
    expect_start(student.fitted(**problem), reference.fitted(**problem)["f0"], problem)


@graded("fit", weight=5, draws=1, mistake="wrong_train_losses")
@example(problem=some.SIMPLE_PROBLEM)
@example(problem=some.OVERSHOOTING)
@example(problem=some.LARGE_PROBLEM)
@given(problem=some.problems())
def test_train_losses(student, reference, problem):
    expect_train_losses(student.fitted(**problem), problem)


@graded("fit", weight=3, draws=1, mistake="any_learner")
@given(problem=some.problems(learner=some.PIPELINE), tree=st.just(some.OVERSHOOTING))
def test_fresh_copies(student, reference, problem, tree):
    for tried in (tree, problem):
        fit = student.fitted(**tried)
        models = expect_models(fit, tried)
        expect(fit["distinct"], "shared_learner", "models")
        expect(fit["learner_untouched"], "learner_modified", "models")
        expect(all(model["copy"] for model in models), "not_a_copy", "models")
    expect_steps(student.fitted(**problem), problem)


@graded("fit", weight=2, draws=1)
@given(problem=some.problems())
def test_returns_self_and_keeps_arguments(student, reference, problem):
    fit = student.fitted(**problem)
    student.expect_unchanged_arguments()
    expect(not fit["models_by_key"], "models_in_a_dict", "models")
    expect(fit["returns_self"], "does_not_return_self", "value")
    expect(not fit["absent"], "arguments_not_kept", "attributes", ", ".join(fit["absent"]))
    expect(fit["keeps_learner"], "arguments_not_kept", "attributes", "base_learner")
    for name in ("n_iterations", "learning_rate"):
        kept = agrees(fit[name], problem[name])
        expect(kept, "arguments_not_kept", "attributes", f"{name} = {problem[name]}", fit[name])
    expect_steps(fit, problem)


@graded("fit", weight=2, draws=1)
@given(problem=some.problems(n_iterations=1))
def test_names_and_defaults(student, reference, problem):
    expect_steps(student.fitted_by_keyword(**problem), problem)
    settings = student.constructed(loss_fn=problem["loss_fn"], base_learner=problem["base_learner"])
    for name, default in {"n_iterations": 50, "learning_rate": 0.1}.items():
        right = name not in settings or agrees(settings[name], default)
        expect(right, "wrong_default", "attributes", f"{name} = {default}", settings.get(name))


@graded("fit", weight=3, draws=1, mistake="state_kept")
@given(problem=some.problems())
def test_second_fit_starts_afresh(student, reference, problem):
    first, second = student.fitted(**problem), student.refitted(**problem)
    expect_steps(first, problem)
    try:
        expect_steps(second, problem)
        known = reference.fitted(**problem)["f0"]
        right = is_minimiser(second["f0"], known, problem["loss_fn"], problem["y"])
        expect(
            right or agrees(second["f0"], first["f0"]),
            "state_kept",
            "f0",
            first["f0"],
            second["f0"],
        )
        if not isinstance(first["train_losses"], str):
            expect_shape(second["train_losses"], first["train_losses"].shape, "train_losses")
            if not agrees(second["train_losses"], first["train_losses"]):
                expect_train_losses(second, problem)
    except Mismatch as failure:
        failure.mistake = "state_kept"
        raise


@graded("fit", weight=1, draws=1, mistake="zero_iterations")
@given(problem=some.problems(n_iterations=0), usual=st.just(some.SIMPLE_PROBLEM))
def test_zero_iterations(student, reference, problem, usual):
    expect_like_usual(student, reference, problem, usual, "zero_iterations")


@graded("fit", weight=2, draws=1, mistake="integer_y")
@given(
    problem=some.problems(X=some.integer_arrays((some.N, 2)), y=some.labels),
    usual=st.just(some.SIMPLE_PROBLEM),
)
def test_integer_data(student, reference, problem, usual):
    expect_like_usual(student, reference, problem, usual, "integer_y")


@graded("fit", weight=1, draws=1, mistake="one_sample")
@given(
    problem=some.problems(
        st.just(some.QUADRATIC), n_iterations=14, X=some.arrays((1, 2)), y=some.arrays(1)
    ),
    usual=st.just(some.SIMPLE_PROBLEM),
)
def test_one_sample(student, reference, problem, usual):
    """There is nothing left to learn after the start, so any early stop shows too."""
    expect_like_usual(student, reference, problem, usual, "one_sample")


def expect_like_usual(student, reference, problem, usual, mistake):
    """A special case loses nothing for a start or a loss curve that is wrong in usual ones too."""
    expect_steps(student.fitted(**usual), usual)
    known = {id(tried): reference.fitted(**tried)["f0"] for tried in (problem, usual)}

    def start(fit, tried):
        expect_start(fit, known[id(tried)], tried)

    for check in (expect_steps, start, expect_train_losses):
        try:
            check(student.fitted(**problem), problem)
        except Mismatch as failure:
            try:
                check(student.fitted(**usual), usual)
            except Mismatch:
                continue
            failure.inputs = problem
            failure.mistake = (
                "stops_early" if failure.about == "count" and problem["n_iterations"] else mistake
            )
            raise failure from None
