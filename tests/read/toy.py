"""A small course whose answers run in no time, and the worker's way of running a program."""

import __future__

import contextlib
import json
from textwrap import dedent

from autograder.model.course import Course, Exercise, Limits
from autograder.read import program_from_cells

COURSE = Course(
    name="toy",
    title={},
    seed=0,
    late_penalty=0,
    limits=Limits(1, 1, 1, 1, 1, code_kb=1024),
    exercises={
        "double": Exercise("double", 1, 1),
        "triple": Exercise("triple", 1, 1),
        "fit": Exercise("fit", 1, 1, "Model"),
        "predict": Exercise("predict", 1, 1, "Model"),
    },
    written={},
)
DOUBLE = "def double(x):\n    return 2 * x"
TRIPLE = "def triple(x):\n    return 3 * x"
TODO = '"""Doc."""\n{0}# Your code here\n{0}raise NotImplementedError'
STUB = "def double(x):\n    " + TODO.format(" " * 4)


def model(fit="return 'fit'", predict="return 'predict'"):
    """None leaves a method as a stub."""
    todo = TODO.format(" " * 8)
    return (
        "class Model:\n    def __init__(self, rate=1):\n        self.rate = rate\n\n"
        "    def is_fitted(self):\n        return True\n\n"
        f"    def fit(self):\n        {fit or todo}\n\n"
        f"    def predict(self):\n        {predict or todo}\n"
    )


def program(*cells):
    return program_from_cells([*map(dedent, cells), ""], COURSE)


def raw_program(*cells):
    return program_from_cells([*cells, ""], COURSE)


def run(loaded):
    """The namespace. Its list `ran` records calls to `experiment`."""
    ran = []
    namespace = {"__name__": "submission", "ran": ran, "experiment": lambda *a: ran.append(a)}
    for statement in loaded.statements:
        source = "\n" * (statement.line - 1) + statement.source
        flag = __future__.annotations.compiler_flag
        code = compile(source, f"cell {statement.cell}", "exec", flag)
        with contextlib.suppress(Exception):
            exec(code, namespace)
    return namespace


def right(loaded):
    """The exercises whose answers work, and are known to be started."""
    namespace = run(loaded)
    trials = {
        "double": "double(4) == 8",
        "triple": "triple(4) == 12",
        "fit": "Model().fit() == 'fit'",
        "predict": "Model().predict() == 'predict'",
    }
    passed = set()
    for name, trial in trials.items():
        with contextlib.suppress(Exception):
            if eval(trial, namespace) and loaded.started(name):
                passed.add(name)
    return passed


def notebook(*cells, **metadata):
    """A string is a code cell, and a pair is a cell's type and text."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    cells = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in pairs]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4})


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
