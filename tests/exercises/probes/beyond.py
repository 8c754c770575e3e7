"""Probes of the graduate part's answers that return a dictionary or a fitted model."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from autograder.sandbox.workspace import Workspace

from .arguments import invoke, numbers
from .learners import LEARNERS


def value_of_each_leaf(
    work: Workspace, exercise: str, by_keyword: bool = False, **inputs: Any
) -> Any:
    """In the order of the leaves' numbers. If the keys are not those, it gives the keys."""
    leaves = sorted(set(inputs["leaves"].tolist()))
    values = invoke(work[exercise], inputs, by_keyword)
    if not isinstance(values, Mapping):
        return type(values).__name__
    if set(values) != set(leaves):
        return {"text": f"[{', '.join(map(str, values))}]"[:200]}
    return numbers([values[leaf] for leaf in leaves])


def subsample(work: Workspace, exercise: str, by_keyword: bool = False, **inputs: Any) -> Any:
    """What one call returned, and what its model was fitted to."""
    learner = LEARNERS[inputs["base_learner"]]()
    given = {"base_learner": learner, "rng": np.random.default_rng(inputs["rng"]["seed"])}
    pair = invoke(work[exercise], inputs | given, by_keyword)
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        return type(pair).__name__
    model, rows = pair
    return {
        "swapped": hasattr(rows, "predict"),
        "rows": numbers(rows),
        "are_indices": not isinstance(numbers(rows), str) and np.asarray(rows).dtype.kind in "iu",
        "seen": getattr(model, "seen_", None),
        "is_copy": type(model) is type(learner) and repr(model) == repr(learner),
        "learner_fitted": hasattr(learner, "seen_"),
    }


def successive_subsamples(
    work: Workspace, exercise: str, calls: int, rng: dict[str, Any], **inputs: Any
) -> Any:
    """The sorted rows of several calls on one generator, then of one call on its twin."""
    first, twin = (np.random.default_rng(rng["seed"]) for _ in range(2))
    drawn = []
    for generator in [*[first] * calls, twin]:
        given = {"base_learner": LEARNERS[inputs["base_learner"]](), "rng": generator}
        drawn.append(np.sort(invoke(work[exercise], inputs | given)[1]))
    return numbers(drawn)


value_of_each_leaf_by_keyword = partial(value_of_each_leaf, by_keyword=True)
subsample_by_keyword = partial(subsample, by_keyword=True)
