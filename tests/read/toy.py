"""A small course whose answers run in no time, and real workers to run a program in."""

import atexit
import json
from functools import cache
from textwrap import dedent

from autograder.judge.runs import Runs
from autograder.model.course import Course, Exercise, Limits, load_course
from autograder.read import program_from_cells
from autograder.sandbox.wire import run_request
from autograder.sandbox.workers import Nursery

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


TRIALS = {
    "double": "double(4) == 8",
    "triple": "triple(4) == 12",
    "fit": "Model().fit() == 'fit'",
    "predict": "Model().predict() == 'predict'",
}


@cache
def nursery():
    started = Nursery(load_course(), unconfined=True)
    atexit.register(started.__exit__)
    return started


def error_of(loaded, source):
    """What `source` raises after a repaired run."""
    with Runs(loaded, nursery()) as runs:
        return runs.runner(runs.repaired).asker(10)(run_request(source)).get("error")


def right(loaded, repairs=None):
    """The exercises whose answers work in one of the runs that the judge would try."""

    def works(name, run):
        reply = runs.runner(run).asker(10)(run_request(f"assert {TRIALS[name]}"))
        if reply.keys() <= {"restored"}:
            runs.deciding[name] = run
        return name in runs.deciding

    with Runs(loaded, nursery()) as runs:
        for name in TRIALS:
            _ = works(name, runs.as_written) or any(works(name, run) for run in runs.others(name))
    if repairs is not None:
        repairs += runs.repairs()
    return set(runs.deciding)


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
