"""All that an author imports to write a graded property."""

from .failures import (
    Mismatch,
    Raised,
    agrees,
    between,
    expect,
    expect_close,
    expect_shape,
    is_close,
    relation,
    symptom_of,
)
from .grading import graded
from .subject import Subject

__all__ = [
    "Mismatch",
    "Raised",
    "Subject",
    "agrees",
    "between",
    "expect",
    "expect_close",
    "expect_shape",
    "graded",
    "is_close",
    "relation",
    "symptom_of",
]
