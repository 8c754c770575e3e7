"""A booster of the student's class whose `f0` and `models` we set, however it keeps them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from autograder.sandbox.workspace import Workspace

from ..probe_loss import Described, probe_loss
from .arguments import Plane, loss_function
from .learners import LEARNERS

BOOSTER = "FunctionalGradientBoosting"
FEW_ROWS = 6
ANY_LEARNER = next(iter(LEARNERS))
SHIFTED = probe_loss(shift=0.23, square=0.5)  # so that a stored mean of y is not taken for f0

# For a student's `fit`, whether running it first makes a difference. It is slow, and it makes
# none if it leaves only the attributes that `planted` sets anyway.
_fit_matters: dict[Any, bool] = {}


def planted(
    work: Workspace,
    X: Any,
    f0: float,
    learning_rate: float,
    models: Described,
    loss_fn: Described = SHIFTED,
    fit_first: bool = False,
    used_before: Callable[[Any], Any] | None = None,
) -> Any:
    """A booster with this state. A faulty `__init__` or `fit` is not the prediction's fault."""
    planes = [Plane(weights) for weights in models["weights"].copy()]
    given = {
        "loss_fn": loss_function(loss_fn),
        "base_learner": LEARNERS[ANY_LEARNER](),
        "n_iterations": len(planes),
        "learning_rate": learning_rate,
    }
    kind = work.names.get(BOOSTER, type(BOOSTER, (), {}))
    booster = object.__new__(kind)
    with suppress(Exception):
        booster.__init__(*given.values())
    losses = [1 + abs(stage - len(planes) // 3) for stage in range(len(planes) + 1)]
    learnt = {"f0": np.float64(f0), "models": planes, "train_losses": losses}
    state = given | learnt
    names = [*dir(kind), *(getattr(booster, "__dict__", {}).keys() - state.keys())]
    keeps_it_otherwise = any(name.strip("_") in ("f0", "models") for name in names)
    if fit_first or keeps_it_otherwise:
        try:
            _fit_somehow(booster, X[:FEW_ROWS] + 1, state, used_before)
            state = _under_other_names(booster, learnt) | state
        except Exception:
            if used_before:  # what that left behind is the fault of `fit`
                return planted(work, X, f0, learning_rate, models, loss_fn, fit_first)
    for name, value in state.items():
        try:
            setattr(booster, name, value)
        except AttributeError:  # a read-only property, which a subclass can hide
            members = {"__slots__": (), name: value}
            booster.__class__ = type(kind.__name__, (type(booster),), members)
    return booster


def _fit_somehow(
    booster: Any, X: Any, state: dict[str, Any], used_before: Callable[[Any], Any] | None
) -> None:
    """A booster that was `used_before` a fit, in another state, must have forgotten that."""
    other_life = {"f0": state["f0"] + 1, "models": [Plane(-p.weights) for p in state["models"]]}
    for y in (np.arange(len(X)) + 0.37, -np.arange(len(X)) - 0.71):
        if used_before:
            with suppress(Exception), _patched(vars(booster), other_life):
                used_before(booster)
            other_life = {}
        try:
            booster.fit(X, y)
        except Exception:  # it may yet set a flag, if its loop is not entered
            booster.n_iterations = 0
            booster.fit(X, y)
        if is_plain := vars(booster).keys() <= state.keys():
            _fit_matters.setdefault(type(booster).fit, False)
        if is_plain or not used_before:
            return


@contextmanager
def _patched(attributes: dict[str, Any], changes: dict[str, Any]) -> Iterator[None]:
    """Only these entries are put back: what an answer adds meanwhile stays."""
    before = {name: attributes[name] for name in changes.keys() & attributes.keys()}
    attributes.update(changes)
    try:
        yield
    finally:
        for name in changes:
            attributes.pop(name, None)
        attributes.update(before)


def _under_other_names(booster: Any, learnt: dict[str, Any]) -> dict[str, Any]:
    """A fitted booster may keep the same thing twice, such as `f0_` behind a property `f0`."""
    return {
        other: value
        for name, value in learnt.items()
        for other, kept in vars(booster).items()
        if kept is not None and np.array_equal(kept, getattr(booster, name, ""))
    }


def on_planted(use: Callable[[Any], Any], work: Workspace, state: dict[str, Any], X: Any) -> Any:
    """An answer may refuse to predict until its own `fit` has run."""
    try:
        return use(planted(work, X, **state))
    except NotImplementedError:
        raise
    except Exception:
        with suppress(Exception):
            if _fit_matters.get(fit := work[BOOSTER].fit, True):
                result = use(planted(work, X, **state, fit_first=True))
                _fit_matters[fit] = True  # even if it keeps its state elsewhere
                return result
        raise
