"""Judging a repeated answer once changes no student's result."""

import nbformat
import pytest

from autograder.judge.judge import Judge
from autograder.judge.repeats import Repeats
from autograder.model.course import load_course
from autograder.read import load, program_from_cells
from tests.audit.trial import judge_source
from tests.bench.classes import notebook
from tests.synthetic import lost

COURSE = load_course()
IMPORTS = "import numpy as np\nfrom numpy import negative as flip\n"
HELPERS = "ONE = 1.0\ndef ratio(a, b): return ONE * a / b\n"
ANSWER = "def leaf_weight(G, H, reg_lambda=1.0): return flip(ratio(G, np.add(H, reg_lambda)))\n"
RIGHT = IMPORTS + HELPERS + ANSWER


@pytest.fixture
def after_another(nursery, key, tmp_path):
    """Grades as one of a class."""
    return lambda source, *names: judge_source(nursery, key, source, names, passed=tmp_path)


def test_the_same_code_is_not_tried_again_and_gets_the_same_result(
    after_another, judge, monkeypatch
):
    other = RIGHT.replace("1.0): return", '1.):\n  "Mine."\n  # at last\n  return')
    other += "def split_gain(*_): return 0\n"
    alone = judge(other, "leaf_weight")
    after_another(RIGHT, "leaf_weight")
    monkeypatch.delattr("autograder.judge.judge.judge_exercise")
    assert after_another(other, "leaf_weight") == alone
    assert lost(alone) == {}


@pytest.mark.parametrize(
    "other",
    [
        RIGHT.replace("ONE = 1.0", "ONE = 2.0"),
        RIGHT.replace("a / b", "a * b"),
        RIGHT.replace("negative", "positive"),
        RIGHT.replace("=1.0)", "=0.0)"),
        RIGHT + "def ratio(a, b): return a\n",
        RIGHT + "ONE += 1\n",
        RIGHT + "np.add = np.subtract\n",
        RIGHT + "vars(np).update(add=np.subtract)\n",
        RIGHT + "leaf_weight.__defaults__ = (0.0,)\n",
        RIGHT + "class Unused:\n    np.add = np.subtract\n",
        RIGHT + "def unused(_=setattr(np, 'add', np.subtract)): pass\n",
        RIGHT + "def spoil(_):\n    global ONE\n    ONE = 2\n@spoil\ndef unused(): pass\n",
        RIGHT.replace("import numpy as np", "import numpy as np\nfrom cmath import pi as np"),
        "import absent\n" + RIGHT.replace("ONE = 1.0", "ONE = 1.0 / 0"),
    ],
)
def test_the_same_function_among_other_statements_is_judged_for_itself(after_another, judge, other):
    assert lost(after_another(RIGHT, "leaf_weight")) == {}
    assert after_another(other, "leaf_weight") == (alone := judge(other, "leaf_weight"))
    assert lost(alone)


@pytest.mark.parametrize(
    "state",
    [
        "def helper():\n    global seen\n    seen = 1",
        "def helper(): helper.calls = 1",
        "def helper(seen=[]): pass",
        "SEEN = {}",
        "class Helper:\n    seen = []",
        "from numpy import *",
        "print(leaf_weight(1, 2))",
    ],
)
def test_a_notebook_that_could_keep_state_is_judged_in_full(state, tmp_path):
    assert Repeats(program_from_cells([RIGHT], COURSE), tmp_path).is_plain
    assert not Repeats(program_from_cells([RIGHT + state], COURSE), tmp_path).is_plain


def test_only_what_passes_unaided_and_alone_is_noted(nursery, key, tmp_path):
    filled = notebook(1, wrong=0, own_way=0)
    (cell,) = (cell for cell in filled.cells if cell.id == "hessians")
    cell.source = "def hessians(loss_fn, y, f_hat): return y"
    nbformat.write(filled, tmp_path / "tp.ipynb")
    program = load(tmp_path / "tp.ipynb", COURSE).program
    results = Judge(COURSE, key, nursery, passed=tmp_path).judge(program, "fr").exercises
    assert lost(results).keys() == {"hessians"}
    tried_again = {n for n in COURSE.exercises if not Repeats(program, tmp_path).has_passed(n)}
    of_the_booster = {"fit", "predict", "predict_at_stage", "staged_predict", "best_stage"}
    assert tried_again == {"hessians", "make_objective", *of_the_booster}
