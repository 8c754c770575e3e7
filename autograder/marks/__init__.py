"""Marks, automatic and manual. They live in an nbgrader course folder inside the output folder."""

from .totals import Marks, read_marks
from .update import sync

__all__ = ["Marks", "read_marks", "sync"]
