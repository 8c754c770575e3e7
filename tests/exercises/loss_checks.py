"""Compare a loss on many points at once, and tell the mistake from where it is wrong."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks import (
    Mismatch,
    Raised,
    between,
    expect_close,
    expect_shape,
    is_close,
    symptom_of,
)


def _labels(y: Any) -> Any:
    return y > 0


@dataclass(frozen=True)
class Domain:
    """What a loss is defined on."""

    option: str | None = None  # its parameter, from OPTIONS
    targets: Callable[[Any], Any] | None = None  # makes any numbers valid targets
    largest_score: float = 1e4  # of |f_hat|


LOSSES = {
    "squared_loss": Domain(),
    "absolute_loss": Domain(),
    "huber_loss": Domain("delta"),
    "pseudo_huber_loss": Domain("delta"),
    "log_cosh_loss": Domain(),
    "logistic_loss": Domain(targets=_labels),
    "quantile_loss": Domain("alpha"),
    "log_cosh_quantile_loss": Domain("alpha"),
}
# The default, a value below it, and the ends of the range.
OPTIONS = {"delta": (1.0, 0.5, 0.01, 100.0), "alpha": (0.5, 0.25, 0.01, 0.99)}
LENGTH = 320  # of every long array, since JAX compiles each operation for each length


def option_of(exercise: str, choices: dict[str, float]) -> dict[str, float]:
    """This loss's own entry of `choices`, as keyword arguments."""
    return {name: value for name, value in choices.items() if name == LOSSES[exercise].option}


def settings(exercise: str, drawn: dict[str, float] | None = None) -> list[dict[str, float]]:
    """Its option's default, then the drawn value and another, or else the ends of its range."""
    if (name := LOSSES[exercise].option) is None:
        return [{}]
    default, below, *ends = OPTIONS[name]
    return [{name: value} for value in [default, *([drawn[name], below] if drawn else ends)]]


def within_domain(exercise: str, y: Any, f_hat: Any) -> dict[str, Any]:
    """The nearest valid arguments, of the same types."""
    domain = LOSSES[exercise]
    targets = np.asarray(domain.targets(y) if domain.targets else y).astype(np.asarray(y).dtype)
    scores = np.clip(f_hat, -domain.largest_score, domain.largest_score)
    return {
        "y": targets if np.ndim(y) else targets.item(),
        "f_hat": scores if np.ndim(f_hat) else float(scores),
    }


def arguments(exercise: str, points: Any, *options: dict[str, float]) -> dict[str, Any]:
    """The points, and each threshold's own: on it, and just to either side."""
    thresholds = [option.get("delta", 1.0) for option in options]
    edges = np.outer(thresholds, [1, -1, 0.999, -0.999, 1.001, -1.001]).ravel()
    rows = np.concatenate([points, np.column_stack([0 * edges, -edges])])
    rows = np.resize(rows, (LENGTH * math.ceil(len(rows) / LENGTH), 2))
    return within_domain(exercise, *rows.T.copy())


def on_many(probe: Callable[..., Any], inputs: dict[str, Any]) -> Any:
    """The probe's result. An error or a wrong shape is shown on three points, if they suffice."""
    few = inputs | {name: inputs[name][:3] for name in ("y", "f_hat") if np.ndim(inputs[name])}
    try:
        got = probe(**inputs)
        if not isinstance(got, list) and np.shape(got) != inputs["y"].shape:
            expect_shape(probe(**few), few["y"].shape)
    except Raised:
        probe(**few)
    return probe(**inputs)


def expect_each_close(inputs: dict[str, Any], got: Any, expected: Any) -> None:
    """Like `expect_close`, but a long array is shown from its first wrong point, and cut short."""
    expect_shape(got, expected.shape)
    shown = slice(first := np.argmin(is_close(got, expected).ravel()), first + 4)
    try:
        expect_close(got[shown], expected[shown])
    except Mismatch as failure:
        failure.inputs = {name: v[shown] if np.ndim(v) else v for name, v in inputs.items()}
        raise


class Comparison:
    """Gathers one quantity over several calls, then fails on the simplest point that shows why."""

    def __init__(self, exercise: str, about: str) -> None:
        self.exercise, self.about = exercise, about
        self.calls: list[dict[str, Any]] = []

    def add(self, inputs: dict[str, Any], got: Any, low: Any, high: Any = None) -> None:
        """Anything from `low` to `high` is right. By default, that is one value."""
        expect_shape(got, low.shape, self.about)
        columns = inputs | {"got": got, "low": low, "high": low if high is None else high}
        self.calls.append({k: np.broadcast_to(v, got.shape) for k, v in columns.items()})

    def expect_right(self) -> None:
        table = {
            name: np.concatenate([call[name] for call in self.calls]) for name in self.calls[0]
        }
        got, low, high = table.pop("got"), table.pop("low"), table.pop("high")
        expected = np.where(np.isfinite(got), np.clip(got, low, high), low)
        wrong = ~is_close(got, expected)
        if wrong.any():
            symptom, showing = self._symptom(table, got, expected, wrong)
            at = np.argmax(wrong & showing)
            is_range = not is_close(low[at], high[at])
            raise Mismatch(
                inputs={name: column[at].item() for name, column in table.items()},
                about=self.about,
                expected=between(low[at], high[at]) if is_range else expected[at],
                got=got[at],
                symptom=symptom,
                picture=_picture(table, got, expected, at),
            )

    def _symptom(
        self, table: dict[str, Any], got: Any, expected: Any, wrong: Any
    ) -> tuple[str | None, Any]:
        """The mistake, and the points that illustrate it."""
        r = table["y"] - table["f_hat"]
        spots, regions = self._regions(table, wrong)
        spot = next((mistake for mistake, at in spots.items() if at[wrong].all()), None)
        if not np.isfinite(got).all():
            is_far = np.isfinite(got[np.abs(r) < 8]).all()
            in_values = "overflow" if is_far else spot or "not_finite"
            return in_values if self.about == "value" else "nan_derivative", ~np.isfinite(got)
        if spot:
            return spot, wrong
        if symptom := symptom_of(got[wrong], expected[wrong]):
            return symptom, wrong
        if np.abs(r[wrong]).min() > 4.5:
            return "inaccurate_far", wrong
        if np.abs(r[wrong]).max() < 0.2:
            return "inaccurate_near_zero", wrong
        signs = {mistake: wrong & region[wrong].all() for mistake, region in regions.items()}
        if self.about == "value":
            signs |= {"not_zero_at_zero": expected == 0, "negative_loss": got < 0}
        return next(((m, at) for m, at in signs.items() if (at & wrong).any()), (None, wrong))

    def _regions(self, table: dict[str, Any], wrong: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Single spots, then wide regions, that name a mistake if they hold all wrong points."""
        y, f_hat, domain = table["y"], table["f_hat"], LOSSES[self.exercise]
        r = y - f_hat
        on_threshold = np.abs(r) == table.get("delta", np.nan)
        spots = {
            "wrong_at_zero_score": f_hat == 0,
            "wrong_at_zero_residual": r == 0,
            "wrong_at_threshold": on_threshold,
            "wrong_at_junctions": (r == 0) | (f_hat == 0) | on_threshold,
        }
        regions = {}
        if domain.targets is _labels:
            regions["wrong_for_one_label"] = y == y[wrong][0]
        elif self.exercise == "huber_loss":
            inside = np.abs(r) <= table["delta"]
            regions = {"wrong_inner_branch": inside, "wrong_outer_branch": ~inside | on_threshold}
        side = f_hat if domain.targets else r
        regions["wrong_on_one_side"] = side * side[wrong][0] > 0
        if not domain.targets:
            regions["not_of_the_residual"] = y != 0
        if domain.option:
            regions["parameter_misused"] = table[domain.option] != OPTIONS[domain.option][0]
        return spots, regions


def _picture(table: dict[str, Any], got: Any, expected: Any, at: Any) -> dict[str, Any] | None:
    """Both curves through the failing point, as `f_hat` moves."""
    f_hat = table["f_hat"]
    shown = np.abs(f_hat - table["y"]) <= max(4, 1.5 * abs(f_hat[at] - table["y"][at]))
    for name, column in table.items():
        shown &= (column == column[at]) | (name == "f_hat")
    order = np.flatnonzero(shown)[np.unique(f_hat[shown], return_index=True)[1]]
    if len(order) < 8:
        return None
    return {"label": "f_hat", "x": f_hat[order], "expected": expected[order], "got": got[order]}
