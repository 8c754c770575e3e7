"""Compare a loss on many points at once, and tell the mistake from where it is wrong."""

import numpy as np

from autograder.checks.failures import Mismatch, Raised, expect_shape, is_close, symptom_of

OPTION = {
    "huber_loss": "delta",
    "pseudo_huber_loss": "delta",
    "quantile_loss": "alpha",
    "log_cosh_quantile_loss": "alpha",
}
DEFAULT = {"delta": 1.0, "alpha": 0.5}
ENDS = {"delta": [0.01, 100.0], "alpha": [0.01, 0.99]}
BELOW_DEFAULT = {"delta": 0.5, "alpha": 0.25}
BY_LABEL = "logistic_loss"


def option_of(exercise, choices):
    """This loss's own entry of `choices`, as keyword arguments."""
    return {name: value for name, value in choices.items() if name == OPTION.get(exercise)}


def settings(exercise, options=None):
    """Its option's default, then the drawn value and another, or else the ends of its range."""
    name = OPTION.get(exercise)
    if name is None:
        return [{}]
    others = [options[name], BELOW_DEFAULT[name]] if options else ENDS[name]
    return [{name: value} for value in [DEFAULT[name], *others]]


def targets(exercise, y):
    """Labels for the loss that needs them, of the same type as `y`."""
    if exercise != BY_LABEL:
        return y
    labels = np.asarray(np.asarray(y) > 0).astype(np.asarray(y).dtype)
    return labels if isinstance(y, np.ndarray) else labels.item()


def arguments(exercise, points, option):
    """The points, and the threshold's own: on it, and just to either side."""
    edges = option.get("delta", 1.0) * np.array([1, -1, 0.999, -0.999, 1.001, -1.001])
    y = np.concatenate([targets(exercise, points[:, 0]), np.zeros(len(edges))])
    return {"y": y, "f_hat": np.concatenate([points[:, 1], -edges]), **option}


def on_many(probe, inputs):
    """The probe's result. An error or a wrong shape is shown on three points, if they suffice."""
    few = {name: value[:3] if np.ndim(value) else value for name, value in inputs.items()}
    try:
        got = probe(**inputs)
        if not isinstance(got, list) and np.shape(got) != inputs["y"].shape:
            expect_shape(probe(**few), (3,))
    except Raised:
        probe(**few)
    return probe(**inputs)


class Comparison:
    """Gathers one quantity over several calls, then fails on the simplest point that is wrong."""

    def __init__(self, exercise, about):
        self.exercise, self.about, self.calls = exercise, about, []

    def add(self, inputs, got, expected, right=None):
        expect_shape(got, expected.shape, self.about)
        right = is_close(got, expected) if right is None else right
        columns = inputs | {"got": got, "expected": expected, "right": right}
        self.calls.append({k: np.broadcast_to(v, got.shape) for k, v in columns.items()})

    def expect_right(self):
        table = {
            name: np.concatenate([call[name] for call in self.calls]) for name in self.calls[0]
        }
        got, expected, wrong = table.pop("got"), table.pop("expected"), ~table.pop("right")
        if wrong.any():
            at = np.argmax(wrong)
            raise Mismatch(
                inputs={name: column[at].item() for name, column in table.items()},
                about=self.about,
                expected=expected[at],
                got=got[at],
                symptom=self._symptom(table, got, expected, wrong),
                picture=_picture(table, got, expected, at),
            )

    def _symptom(self, table, got, expected, wrong):
        y, f_hat = table["y"], table["f_hat"]
        r = y - f_hat
        if not np.isfinite(got).all():
            if self.about != "value":
                return "nan_derivative"
            return "overflow" if np.isfinite(got[np.abs(r) < 8]).all() else "not_finite"
        on_threshold = np.abs(r) == table.get("delta", np.nan)
        regions = {
            "wrong_at_zero_score": f_hat == 0,
            "wrong_at_zero_residual": r == 0,
            "wrong_at_threshold": on_threshold,
            "wrong_at_junctions": (r == 0) | (f_hat == 0) | on_threshold,
        }
        if self.exercise == BY_LABEL:
            wide = {"wrong_for_one_label": y == y[wrong][0]}
        elif self.exercise == "huber_loss":
            inside = np.abs(r) <= table["delta"]
            wide = {"wrong_inner_branch": inside, "wrong_outer_branch": ~inside | on_threshold}
        else:
            wide = {}
        side = f_hat if self.exercise == BY_LABEL else r
        wide["wrong_on_one_side"] = side * side[wrong][0] > 0
        if self.exercise != BY_LABEL:
            wide["not_of_the_residual"] = y != 0
        if name := OPTION.get(self.exercise):
            wide["parameter_misused"] = table[name] != DEFAULT[name]

        for mistake, region in regions.items():
            if region[wrong].all():
                return mistake
        if symptom := symptom_of(got[wrong], expected[wrong]):
            return symptom
        if np.abs(r[wrong]).min() > 4.5:
            return "inaccurate_far"
        if np.abs(r[wrong]).max() < 0.2:
            return "inaccurate_near_zero"
        signs = {mistake: region[wrong].all() for mistake, region in wide.items()}
        if self.about == "value":
            signs["not_zero_at_zero"] = wrong[expected == 0].any()
            signs["negative_loss"] = (got[wrong] < 0).any()
        return next((mistake for mistake, holds in signs.items() if holds), None)


def _picture(table, got, expected, at):
    """Both curves through the failing point, as `f_hat` moves."""
    f_hat = table["f_hat"]
    shown = np.abs(f_hat - table["y"]) <= max(4, 1.5 * abs(f_hat[at] - table["y"][at]))
    for name, column in table.items():
        shown &= (column == column[at]) | (name == "f_hat")
    order = np.flatnonzero(shown)[np.argsort(f_hat[shown], kind="stable")]
    if len(order) < 8:
        return None
    return {"label": "f_hat", "x": f_hat[order], "expected": expected[order], "got": got[order]}
