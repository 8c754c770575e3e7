"""Part 3. A fit is checked one step at a time, from what each of its models was shown."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from .oracle_tools import (
    LOG_COSH,
    LOGISTIC,
    call,
    expect,
    expect_minimiser,
    huber,
    pinball,
    require,
    squared,
)


class Recording:
    def fit(self, X, y, **options):
        self.shown_ = [*getattr(self, "shown_", []), (np.array(X), np.array(y))]
        return super().fit(X, y, **options)


class RecordingRidge(Recording, Ridge):
    pass


class RecordingTree(Recording, DecisionTreeRegressor):
    pass


class Line(RegressorMixin, BaseEstimator):
    """A model that is already fitted."""

    def __init__(self, offset=0.0, slope=0.0):
        self.offset = offset
        self.slope = slope

    def predict(self, X):
        return self.offset + self.slope * np.asarray(X, dtype=float)[:, 0]


def last_step(learner):
    return learner[-1] if hasattr(learner, "steps") else learner


def check_fit(booster, probe, learner, count, rate, X, y):
    settings = repr(learner)
    require(call(booster.fit, X, y) is booster, "fit does not return self")
    kept = booster.loss_fn, booster.base_learner, booster.n_iterations, booster.learning_rate
    require(kept == (probe.loss, learner, count, rate), "the constructor's arguments are not kept")
    require(not hasattr(last_step(learner), "shown_"), "base_learner itself is fitted")
    require(repr(learner) == settings, "base_learner's parameters are changed")
    require(len(booster.models) == count, f"{len(booster.models)} models, not {count}")
    expect_minimiser(probe, y, booster.f0)
    current = np.full(len(y), float(booster.f0))
    losses = [probe.mean(y, current)]
    for stage, model in enumerate(booster.models, 1):
        require(repr(model) == settings, f"model {stage} is not a copy of base_learner")
        shown = getattr(last_step(model), "shown_", [])
        require(len(shown) == 1, f"model {stage} was fitted {len(shown)} times")
        bounds = probe.residual_bounds(y, current, margin=1e-9)
        expect(f"targets of model {stage} for {probe.name}", shown[0][1], *bounds)
        again = clone(learner).fit(X, shown[0][1])
        expect(f"inputs of model {stage}", shown[0][0], last_step(again).shown_[0][0])
        expect(f"predictions of model {stage}", model.predict(X), again.predict(X))
        current = current + rate * model.predict(X)
        losses.append(probe.mean(y, current))
    expect(f"train_losses for {probe.name}", booster.train_losses, np.array(losses))


def fit(student):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12, 2))
    y = 2 * X[:, 0] + rng.exponential(2, 12)
    ridge = RecordingRidge(alpha=0.3)
    stump = RecordingTree(max_depth=1, random_state=0)
    cases = [
        (squared(), ridge, 3, 0.3, X, y),
        (pinball(0.9), stump, 4, 1.0, X, y),
        (LOGISTIC, stump, 3, 0.5, X, np.arange(12) % 4 // 3),
        (huber(1.0), make_pipeline(StandardScaler(), ridge), 3, 0.7, X, y),
        (LOG_COSH, ridge, 0, 0.1, X, y),
        (squared(), ridge, 2, 0.01, np.rint(3 * X).astype(int), np.rint(y).astype(int)),
        (squared(), ridge, 2, 0.5, X[:1, :1], y[:1]),
        (LOG_COSH, ridge, 2, 0.5, X[:, :1], 9900 + y),
        (squared(), RecordingTree(random_state=0), 4, 1.0, X, y),  # perfect after one step
        (squared(), ridge, 2, 0.5, X, 500 * y),
        (squared(scale=10.0), ridge, 3, 1.0, X, y),  # the loss goes up
    ]
    for probe, learner, count, rate, inputs, targets in cases:
        booster = student.FunctionalGradientBoosting(probe.loss, learner, count, rate)
        check_fit(booster, probe, learner, count, rate, inputs, targets)

    probe = squared()
    first, second = (
        student.FunctionalGradientBoosting(loss_fn=probe.loss, base_learner=ridge),
        student.FunctionalGradientBoosting(probe.loss, ridge, n_iterations=2, learning_rate=0.5),
    )
    check_fit(first, probe, ridge, 50, 0.1, X, y)
    check_fit(second, probe, ridge, 2, 0.5, X, y)
    check_fit(second, probe, ridge, 2, 0.5, X[::-1], 5 - 3 * y)
    require(len(first.models) == 50, "two boosters share their models")
    call(second.fit, X=X, y=y)


def assembled(student, loss, rate, f0, models):
    booster = student.FunctionalGradientBoosting(loss, Ridge(), len(models), rate)
    booster.f0, booster.models = f0, list(models)
    booster.train_losses = list(range(len(models) + 1))  # the loss may well go up
    return booster


def ensembles(student):
    """(booster, X, its predictions at stages 0 to M). Each booster is asked again and again."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5, 2))
    for count, rate, size in [(4, 0.3, 1), (1, 1.0, 1), (0, 0.1, 1), (60, 0.01, 1), (5, 0.7, 3e3)]:
        booster = assembled(student, squared().loss, rate, 0.0, [Line()] * count)
        for f0 in (1.7 * size, -0.4):  # as after a second fit
            models = [Line(*rng.normal(0, size, 2)) for _ in range(count)]
            booster.f0, booster.models = f0, list(models)
            cancelling = X / 1e4 - (f0 + rate * sum(m.offset for m in models)) / (
                rate * sum(m.slope for m in models) or 1
            )
            for inputs in (X, X + 1, X[:1], X[:, :1], np.rint(3 * X).astype(int), cancelling):
                steps = [np.full(len(inputs), f0), *(rate * m.predict(inputs) for m in models)]
                yield booster, inputs, np.cumsum(steps, axis=0)
                state = booster.models, booster.n_iterations, booster.learning_rate
                kept = np.array_equal(booster.f0, f0) and state == (models, count, rate)
                require(kept, "predicting changes the booster")


def predict_at_stage(student):
    for booster, X, stages in ensembles(student):
        last = len(stages) - 1
        for stage in (last // 2, last, 0, min(1, last), max(last - 1, 0)):
            got = call(booster.predict_at_stage, X, stage)
            expect(f"stage {stage} of {last}", got, stages[stage])
    call(booster.predict_at_stage, X=X, stage=np.int64(1))


def predict(student):
    for booster, X, stages in ensembles(student):
        expect(f"after {len(stages) - 1} models", call(booster.predict, X), stages[-1])
    call(booster.predict, X=X)
    booster.loss_fn = student.logistic_loss
    expect("with the submission's logistic loss", call(booster.predict, X), stages[-1])


def staged_predict(student):
    for booster, X, stages in ensembles(student):
        got = call(lambda X, booster=booster: list(booster.staged_predict(X=X)), X)
        require(len(got) == len(stages) - 1, f"{len(got)} stages, not {len(stages) - 1}")
        for stage, prediction in enumerate(got, 1):
            expect(f"stage {stage} of {len(got)}, once all are out", prediction, stages[stage])
    abreast = zip(booster.staged_predict(X), booster.staged_predict(X + 1), strict=True)
    expect("beside another iteration", [first for first, _ in abreast], stages[1:])


def best_stage(student):
    skewed = np.array([0, 0, 0, 1, 9])
    # The constant predictions at stages 0 to M. Binary fractions keep a tie exact.
    cases = [
        (squared(), skewed, [8, 6, 4, 2, 1]),
        (squared(), skewed, [8, 2, 4, 6]),
        (squared(), skewed, [8, 6, 4, 2]),
        (squared(), skewed, [2, 3, 4]),
        (squared(), skewed, [8, 5]),
        (squared(), skewed, [8, 3, *range(4, 30), 2, 5]),
        (squared(), skewed, [8, 4, 2, 2, 3, 2, 5]),
        (squared(), skewed, [8, 2 + 2**-16, 2, 3]),
        (squared(), skewed[:1], [8, 1, 0, 0, 1]),
        (squared(), skewed, [9000, 8000, 6000, 7000]),
        (pinball(0.9), 1.0 * skewed, [4, 0, 2, 9, 12]),
        (pinball(0.5), skewed, [4, 2, 1, 0, -1]),
        (LOGISTIC, skewed.clip(0, 1), [3, 1, 0.5, -0.5, -2]),
    ]
    for probe, y, path in cases:
        models = [Line(2.0 * step) for step in np.diff(path)]
        booster = assembled(student, probe.loss, 0.5, float(path[0]), models)
        got = call(student.best_stage, booster, np.ones((len(y), 2)), y)
        truth = 1 + np.argmin([probe.mean(y, float(c)) for c in path[1:]])
        expect(f"{probe.name} along {path}", got, truth, tolerance=0)
        state = booster.models, booster.n_iterations
        require(state == (models, len(models)), "changes the model")

    X = np.arange(5.0)[:, None]
    booster = assembled(student, squared().loss, 1.0, 0.0, [Line(0, 1), Line(4, -2), Line(-2, 1)])
    got = call(student.best_stage, model=booster, X_val=X, y_val=4 - X[:, 0])
    expect("predictions that vary by row", got, 2, tolerance=0)


CHECKS = {
    check.__name__: check for check in (fit, predict_at_stage, predict, staged_predict, best_stage)
}
