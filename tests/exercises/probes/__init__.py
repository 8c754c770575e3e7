"""What runs beside the student's code. It holds no answer, no example and no verdict.

A probe takes the workspace, the exercise's name and plain inputs, and returns plain data.
"""

from .beyond import (
    subsample,
    subsample_by_keyword,
    successive_subsamples,
    value_of_each_leaf,
    value_of_each_leaf_by_keyword,
)
from .boosting import (
    after_own_fit,
    best_stage_by_keyword,
    best_stage_of,
    best_stage_spares_model,
    constructed,
    fitted,
    fitted_by_keyword,
    prediction,
    prediction_after_another,
    prediction_after_fit,
    prediction_by_keyword,
    refitted,
    stages_once_all_produced,
)
from .conditions import accommodating, grading_conditions
from .effort import effort_made
from .functions import (
    call,
    call_by_keyword,
    call_on_many,
    objective,
    objective_by_keyword,
    objective_reused,
    suits_jax,
)
from .losses import derivatives, loss, loss_both_ways, loss_by_keyword, transformed

__all__ = [
    "accommodating",
    "after_own_fit",
    "best_stage_by_keyword",
    "best_stage_of",
    "best_stage_spares_model",
    "call",
    "call_by_keyword",
    "call_on_many",
    "constructed",
    "derivatives",
    "effort_made",
    "fitted",
    "fitted_by_keyword",
    "grading_conditions",
    "loss",
    "loss_both_ways",
    "loss_by_keyword",
    "objective",
    "objective_by_keyword",
    "objective_reused",
    "prediction",
    "prediction_after_another",
    "prediction_after_fit",
    "prediction_by_keyword",
    "refitted",
    "stages_once_all_produced",
    "subsample",
    "subsample_by_keyword",
    "successive_subsamples",
    "suits_jax",
    "transformed",
    "value_of_each_leaf",
    "value_of_each_leaf_by_keyword",
]
