"""Part 2."""

import numpy as np

from .oracle_tools import (
    DEAD_ZONE,
    LOG_COSH,
    LOGISTIC,
    WEIGHTED,
    call,
    expect,
    expect_minimiser,
    huber,
    pinball,
    samples,
    squared,
)


def pseudo_residuals(student):
    for probe, y, f_hat in [*samples(), (pinball(0.9), np.arange(12), np.full(12, 3.0))]:
        got = call(student.pseudo_residuals, probe.loss, y, f_hat)
        expect(probe.name, got, *probe.residual_bounds(y, f_hat), at=(y, f_hat))
    call(student.pseudo_residuals, loss_fn=probe.loss, y=y, f_hat=f_hat)


def hessians(student):
    for probe, y, f_hat in samples():
        got = call(student.hessians, probe.loss, y, f_hat)
        expect(probe.name, got, probe.curvature(y, f_hat), at=(y, f_hat))
    call(student.hessians, loss_fn=probe.loss, y=y, f_hat=f_hat)


def best_constant(student):
    skewed = np.random.default_rng(0).exponential(3, 12) - 1
    cases = [
        (squared(), skewed),
        (pinball(0.5), skewed),
        (pinball(0.9), skewed),
        (LOG_COSH, skewed),
        (WEIGHTED, np.rint(skewed).astype(int)),
        (LOGISTIC, np.arange(12) // 11),
        (LOGISTIC, 1.0 * (np.arange(12) > 0)),
        (LOGISTIC, np.arange(12) % 2),
        (squared(), np.array([2.5])),
        (squared(), np.arange(150.0)),
        (huber(1.0), np.full(12, -7)),
        (DEAD_ZONE, skewed / 10),
        (huber(0.01), 600 * skewed),
        (pinball(0.99), 600 * skewed),
        (pinball(0.01), 9970 + skewed / 100),
        (LOG_COSH, skewed - 9970),
        (squared(scale=1e-4), skewed),
        (squared(shift=20.0), np.array([9979.3])),
        (pinball(0.01, shift=-20.0), skewed / 1000),
        (pinball(0.99, shift=20.0), np.array([3])),
    ]
    for probe, y in cases:
        expect_minimiser(probe, y, call(student.best_constant, probe.loss, y))
    call(student.best_constant, loss_fn=squared().loss, y=skewed)


CHECKS = {check.__name__: check for check in (pseudo_residuals, hessians, best_constant)}
