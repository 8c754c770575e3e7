"""The graduate part: row subsampling. Any uniform draw is right, so no reference is needed."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from autograder.checks import Mismatch, agrees, expect, expect_shape, graded

from . import strategies as some


def sample(targets, seed=0):
    """Each row is known by its first column."""
    X = np.column_stack([np.arange(len(targets)), np.arange(len(targets)) % 3]).astype(float)
    return {"X": X, "targets": targets, "seed": int(seed)}


def samples(size):
    return st.builds(sample, some.arrays(size), some.integer_arrays((), 1, 9999))


def arguments(case, fraction, learner=some.RIDGE):
    rng = {"text": f"np.random.default_rng({case['seed']})", "seed": case["seed"]}
    data = {"X": case["X"], "targets": case["targets"]}
    return {"base_learner": learner, **data, "fraction": fraction, "rng": rng}


def expect_subsample(student, case, fraction, count, learner=some.RIDGE, probe="subsample"):
    """`count` rows, all different, and a model of those alone."""
    got = getattr(student, probe)(**arguments(case, fraction, learner))
    if isinstance(got, str):
        expect(False, "returns_nothing" if got == "NoneType" else "not_a_pair", "value", got=got)
    expect(not got["swapped"], "rows_before_model", "value")
    rows, seen, n = got["rows"], got["seen"], len(case["X"])
    expect(got["are_indices"] and np.ndim(rows) == 1, "rows_not_indices", "rows", got=rows)
    expect(((rows >= 0) & (rows < n)).all(), "rows_not_indices", "rows", got=rows)
    expect(seen, "subsample_not_fitted", "value")
    expect_shape(seen["target"], (len(seen["X"]),), "fitted_targets")
    if len(rows) != count:
        is_whole, is_near = len(rows) == n > count + 1, abs(len(rows) - count) == 1
        mistake = "all_rows" if is_whole else "count_rounded" if is_near else "wrong_count"
        raise Mismatch(mistake, about="row_count", expected=count, got=len(rows))
    expect(len(set(rows)) == count, "with_replacement", "rows", got=rows.astype(int))

    drawn, order = np.sort(rows).astype(int), np.argsort(seen["X"][:, 0])
    mistake = "all_rows" if len(order) == n > count else "other_rows_fitted"
    fitted = seen["X"][order]
    if not agrees(fitted, case["X"][drawn]):
        raise Mismatch(mistake, about="fitted_rows", expected=drawn, got=fitted[:, 0].astype(int))
    targets = case["targets"][drawn], seen["target"][order]
    expect(agrees(*reversed(targets)), "targets_misaligned", "fitted_targets", *targets)
    return got


def successive(student, case, calls):
    expect_subsample(student, case, 0.5, len(case["X"]) // 2)
    *drawn, twin = student.successive_subsamples(**arguments(case, 0.5), calls=calls)
    return np.array(drawn, int), np.array(twin, int)


@graded("fit_subsample", weight=6, ordinary=True)
@example(case=sample(np.arange(8) * 10.0))
@given(case=samples(24))
def test_subsample(student, reference, case):
    expect_subsample(student, case, 0.5, len(case["X"]) // 2)
    expect_subsample(student, case, 0.75, 3 * len(case["X"]) // 4, some.TREE)


@graded("fit_subsample", weight=3, draws=1, mistake="same_draw")
@given(case=samples(24))
def test_each_call_draws_anew_from_rng(student, reference, case):
    drawn, twin = successive(student, case, calls=3)
    is_first_rows = (drawn == np.arange(12)).all() or (drawn == np.arange(12, 24)).all()
    expect(not is_first_rows, "not_random", "rows", got=drawn[0])
    expect((drawn != drawn[0]).any(), "same_draw", "rows", got=drawn[0])
    expect((twin == drawn[0]).all(), "rng_ignored", "rows", drawn[0], twin)


@graded("fit_subsample", weight=2, draws=1, mistake="not_uniform")
@given(case=samples(5))
def test_every_subset_is_drawn(student, reference, case):
    """A uniform draw misses one of the ten pairs once in 700,000 runs."""
    drawn, _ = successive(student, case, calls=150)
    pairs = len(np.unique(drawn, axis=0))
    # One pair alone is what the property above reports.
    expect(pairs in (1, 10), "not_uniform", "pairs", 10, pairs)


@graded("fit_subsample", weight=2, draws=1, mistake="count_rounded")
@given(case=samples(10))
def test_number_of_rows(student, reference, case):
    for fraction, count in [(0.58, 5), (0.32, 3), (1.0, 10), (0.01, 1)]:
        expect_subsample(student, case, fraction, count)


@graded("fit_subsample", weight=2, draws=1, mistake="subsample_not_a_copy")
@given(case=samples(8))
def test_a_fresh_copy_is_fitted(student, reference, case):
    for learner in (some.RIDGE, some.PIPELINE):
        got = expect_subsample(student, case, 0.5, 4, learner)
        expect(not got["learner_fitted"], "subsample_fits_original", "value")
        expect(got["is_copy"], "subsample_not_a_copy", "value")


@graded("fit_subsample", draws=1)
@given(case=samples(8))
def test_subsample_signature(student, reference, case):
    expect_subsample(student, case, 0.5, 4, probe="subsample_by_keyword")
    student.expect_unchanged_arguments()
