"""Synthetic answers to the exercises, each labelled right or wrong. Labels are model-labelled.

The answers were written from the contract without sight of the grader, and `oracle.py`, which
shares no code with it, checks every label: `python -m tests.corpus [part of an id]`.
`first/` is for tuning the grader, `second/` for measuring it on answers that it has not met.
`third/` looks for its errors: right answers as strange, and wrong ones as slight, as can be.
`fourth/` and `fifth/` are labelled on the scale of part marks, and `graduate/` is that course's.

An answer starts at a line `# --- exercise | label | slug | One sentence.` The label is `right`,
`wrong`, or a kind of mistake (two are joined by `+`). It may use
`jax`, `jnp`, `np` and the other exercises, and imports the rest. Its helpers have names that no
answer to another exercise uses. A method is a bare `def`, or sits in a class statement whose
bases and other members come along. Only answers whose slug starts with `calls_later` depend on
a later exercise.
"""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.model.course import load_course

HERE = Path(__file__).parent
REFERENCE = HERE.parents[1] / "solution" / "reference.py"
HALVES = ("first", "second", "third", "fourth", "fifth", "graduate")
CLASS = "FunctionalGradientBoosting"
METHODS = ("fit", "predict_at_stage", "predict", "staged_predict")


@dataclass(frozen=True)
class Answer:
    id: str  # half-exercise-slug
    exercise: str
    right: bool
    half: str
    note: str
    code: str
    kinds: tuple[str, ...] = ()  # of its mistakes, if it is labelled on the scale


def _read(half: str) -> Iterator[Answer]:
    for path in sorted((HERE / half).glob("*.txt")):
        for block in re.split(r"(?m)^# --- ", path.read_text(encoding="utf-8"))[1:]:
            header, code = block.split("\n", 1)
            exercise, label, slug, note = header.split(" | ", 3)
            kinds = () if label in ("right", "wrong") else tuple(label.split("+"))
            name = f"{half}-{exercise}-{slug}"
            if exercise in load_course().exercises:
                yield Answer(name, exercise, label == "right", half, note, code.strip(), kinds)


ANSWERS: list[Answer] = [answer for half in HALVES for answer in _read(half)]


def submission(*answers: Answer) -> str:
    """The source of the reference, with these answers in place of its own."""
    if len({answer.exercise for answer in answers}) < len(answers):
        raise ValueError("A submission takes one answer for each exercise.")
    source = REFERENCE.read_text(encoding="utf-8")
    for answer in answers:
        if answer.exercise in METHODS:
            source = _with_method(source, answer)
        else:
            old = _definitions(ast.parse(source))[answer.exercise]
            source = _replace(source, _span(old), answer.code)
    return source


def _with_method(source: str, answer: Answer) -> str:
    given = _definitions(ast.parse(answer.code))
    own = given.get(CLASS) or given[answer.exercise]
    lines = answer.code.splitlines()
    members = _definitions(own) if CLASS in given else {answer.exercise: own}
    for name, member in members.items():
        text = textwrap.indent(textwrap.dedent("\n".join(lines[_span(member)])), "    ")
        booster = _definitions(ast.parse(source))[CLASS]
        if old := _definitions(booster).get(name):
            source = _replace(source, _span(old), text)
        else:
            source = _replace(source, slice(booster.end_lineno, booster.end_lineno), f"\n{text}")

    row = _definitions(ast.parse(source))[CLASS].lineno - 1
    header = lines[own.lineno - 1] if CLASS in given else source.splitlines()[row]
    helpers = _replace(answer.code, _span(own), "").strip()
    return _replace(source, slice(row, row + 1), f"{helpers}\n\n\n{header}".lstrip())


def _definitions(parent) -> dict:
    kinds = (ast.FunctionDef, ast.ClassDef)
    return {node.name: node for node in parent.body if isinstance(node, kinds)}


def _span(node) -> slice:
    return slice(min(part.lineno for part in (node, *node.decorator_list)) - 1, node.end_lineno)


def _replace(source: str, rows: slice, text: str) -> str:
    lines = source.splitlines()
    lines[rows] = [text]
    return "\n".join(lines) + "\n"
