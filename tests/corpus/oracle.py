"""A checker of the contract that shares no code with the grader.

It runs the source in this process, with no sandbox and no time limit: give it only trusted code.
"""

import contextlib
import io
import warnings
from collections.abc import Iterable
from types import ModuleType

import jax

from . import (
    ANSWERS,
    Answer,
    oracle_boosting,
    oracle_derivatives,
    oracle_losses,
    oracle_second_order,
    submission,
)
from .oracle_tools import Violation

CHECKS = {
    **oracle_losses.CHECKS,
    **oracle_derivatives.CHECKS,
    **oracle_boosting.CHECKS,
    **oracle_second_order.CHECKS,
}


def violation(exercise: str, source: str) -> str | None:
    """The first breach of the contract found in that exercise of a submission, if any."""
    check = CHECKS[exercise]
    student = ModuleType("student")
    with (
        jax.enable_x64(True),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            exec(compile(source, "<submission>", "exec"), vars(student))
            check(student)
        except Violation as breach:
            return str(breach)
        except Exception as error:
            first_line = str(error).strip().partition("\n")[0]
            return f"raises {type(error).__name__}: {first_line:.120}"
    return None


def disagreements(answers: Iterable[Answer] = ANSWERS) -> dict[str, str]:
    """What the oracle found, by id, for each answer whose label it does not bear out."""
    verdicts = ((answer, violation(answer.exercise, submission(answer))) for answer in answers)
    return {
        answer.id: found or "no violation"
        for answer, found in verdicts
        if answer.right != (found is None)
    }
