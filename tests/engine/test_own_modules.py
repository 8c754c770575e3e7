"""Work that is split between the graded file and the student's own modules."""

from dataclasses import replace

import pytest

from autograder.judge.judge import Judge
from autograder.model.course import load_course
from autograder.read import load
from tests.read.toy import notebook, write

LEAF = "def leaf_weight(G, H, reg_lambda=1.0):\n    return -G / (H + reg_lambda)\n"
GAIN = """
def split_gain(G_left, H_left, G_right, H_right, reg_lambda=1.0, gamma=0.0):
    def score(G, H):
        return -G * leaf_weight(G, H, reg_lambda) / 2
    parent = score(G_left + G_right, H_left + H_right)
    return score(G_left, H_left) + score(G_right, H_right) - parent - gamma
"""
SQUARE = "def squared_loss(y, f_hat):\n    return (y - f_hat) ** 2 / 2\n"
NEGATED = LEAF.replace("-G", "G")
EXERCISES = ("squared_loss", "leaf_weight", "split_gain")
STAR = "from mine import *"

# The notebook's cells, the other files, and what then loses the price of one slip.
CASES = {
    "most answers": ([STAR], {"mine.py": LEAF + GAIN}, None),
    "run": (["%run -i mine.py"], {"mine.py": LEAF + GAIN}, None),
    "mended in the notebook": ([STAR, LEAF], {"mine.py": NEGATED + GAIN}, None),
    "spoilt in the notebook": ([STAR, NEGATED], {"mine.py": LEAF + GAIN}, "leaf_weight"),
    "idle import": ([STAR], {"mine.py": f"import pandas\n{LEAF}{GAIN}"}, None),
    "package": (["from gb.trees import leaf_weight", GAIN], {"gb/trees.py": LEAF}, None),
    "slip": ([STAR], {"mine.py": NEGATED + GAIN}, "leaf_weight"),
    "typo": ([STAR], {"mine.py": LEAF.replace("(H +", "(h +") + GAIN}, "leaf_weight"),
    "named like a library's": (
        ["1 / 0\nfrom os.path import sep", LEAF.replace("-G", "-len(sep) * G"), GAIN],
        {"path.py": "sep = None"},
        None,
    ),
    "wrapper": (
        ["import mine\ndef leaf_weight(*a, **k): return mine.leaf_weight(*a, **k)"],
        {"mine.py": NEGATED + GAIN},
        "leaf_weight",
    ),
    "alias": (
        ["import mine as m\nleaf_weight, split_gain = m.leaf_weight, m.split_gain"],
        {"mine.py": f"import pandas\n{LEAF}{GAIN}"},
        None,
    ),
}


@pytest.mark.parametrize(("cells", "files", "slip"), CASES.values(), ids=CASES)
def test_a_module_is_graded_as_a_part_of_the_notebook(nursery, key, tmp_path, cells, files, slip):
    whole = load_course()
    work = load(write(tmp_path, files | {"tp.ipynb": notebook(SQUARE, *cells)}), whole)
    course = replace(whole, exercises={name: whole.exercises[name] for name in EXERCISES})
    results = Judge(course, key, nursery).judge(work.program, "en").exercises
    assert work.file == "tp.ipynb"
    kinds = {name: [d.kind for d in result.deductions] for name, result in results.items()}
    assert kinds == {name: ["slip"] if name == slip else [] for name in EXERCISES}


def test_a_file_that_only_tries_the_answers_is_not_graded_in_their_place(tmp_path):
    files = {"mine.py": LEAF + GAIN, "trials.ipynb": notebook(STAR, "leaf_weight(1, 2)")}
    assert load(write(tmp_path, files), load_course()).file == "mine.py"
