"""Prove it by difference: each untidy notebook in a new Jupyter kernel, and in the grader."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from autograder.judge.judge import Judge
from autograder.model.course import load_course
from autograder.read import load

from .trial import in_parallel, report
from .untidy import ANSWERS, untidy_notebook

NOTEBOOKS = 300
# What the kernel makes of each answer, by arithmetic of its own: right, negated, or neither.
RIGHT, NEGATED, NEITHER = 2, 1, 0
LAST_CELL = """
def _verdicts():
    import json, types, numpy
    def booster():
        model = FunctionalGradientBoosting()
        ones = types.SimpleNamespace(predict=lambda X: numpy.ones(len(X)))
        model.f0, model.learning_rate, model.models = 3.0, 0.5, [ones, ones]
        return model
    trials = {
        "leaf_weight": lambda: leaf_weight(6.0, 1.0, 2.0) / -2,
        "split_gain": lambda: split_gain(2.0, 1.0, -2.0, 1.0, 1.0, 0.5) / 1.5,
        "predict": lambda: booster().predict(numpy.ones((2, 2)))[0] / 4,
    }
    found = {}
    for name, trial in trials.items():
        try:
            found[name] = {1: 2, -1: 1}.get(trial(), 0)
        except Exception:
            found[name] = 0
    with open("verdicts.json", "w") as file:
        json.dump(found, file)
_verdicts()
"""


def in_a_kernel(notebook, folder):
    notebook.cells.append(new_code_cell(LAST_CELL))
    place = {"metadata": {"path": folder}}
    client = NotebookClient(notebook, timeout=120, allow_errors=True, resources=place)
    client.extra_arguments = ["--HistoryManager.enabled=False", "--log-level=ERROR"]
    client.execute()
    return json.loads(Path(folder, "verdicts.json").read_bytes())


def both_ways(nursery, keys, number):
    """By exercise, the kernel's verdict and the grader's, and then the grader's repairs."""
    whole, notebook = load_course(), untidy_notebook(number)
    course = replace(whole, exercises={n: e for n, e in whole.exercises.items() if n in ANSWERS})
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, Path(folder, "tp.ipynb"))
        program = load(Path(folder, "tp.ipynb"), whole).program
        kernel = in_a_kernel(notebook, folder)
    judgement = Judge(course, keys[0], nursery, public=True).judge(program, "en")
    graded = {
        name: RIGHT if r.points == r.max else NEGATED if r.mistake == "wrong_sign" else NEITHER
        for name, r in judgement.exercises.items()
    }
    return {name: (kernel[name], graded[name]) for name in ANSWERS}, judgement.repairs


def audit(numbers=range(NOTEBOOKS)):
    outcomes = in_parallel(both_ways, numbers, [load_course().seed])
    marks = [
        (f"notebook {number}, {name}", kernel, graded, repairs)
        for number, (verdicts, repairs) in zip(numbers, outcomes, strict=True)
        for name, (kernel, graded) in verdicts.items()
    ]
    counts = [sum(kernel == kind for _, kernel, _, _ in marks) for kind in (RIGHT, NEGATED)]
    raised = [(what, repairs) for what, kernel, graded, repairs in marks if graded > kernel]
    print(f"In a kernel, {counts[0]} answers are right and {counts[1]} have the wrong sign.")
    lower = report("Marks below the kernel's", [w for w, k, g, _ in marks if g < k], marks)
    return lower + report("Marks above it, with no repair", [w for w, r in raised if not r], raised)
