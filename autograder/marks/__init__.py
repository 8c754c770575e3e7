"""People's decisions on students' answers, and the marks that follow from them.

decisions, store, format_1   who decided what, and where that is kept
answers, rubric, questions   what there is to mark, and by which guide
outcome, totals              what each answer earns
versions, update, moves      what a regrade does to that
late, cases, pairs, final    lateness, adjustments.csv and partners, and so the final grade
page/, server, team          the marking page, served or as one file for each marker
markup, submitted            students' text and files, made safe to show
"""

from .totals import Marks, read_marks
from .update import sync

__all__ = ["Marks", "read_marks", "sync"]
