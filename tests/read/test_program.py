"""Untidy code that is valid Python: what runs, in what order, and which definition wins."""

from dataclasses import replace

import pytest

from .toy import DOUBLE, STUB, TRIPLE, model, nursery, program, raw_program, right

USES_K = "def double(x):\n    return K * x"
USES_TABLE = "def double(x):\n    return TABLE[0] * x"
USES_HELPER = "def double(x):\n    return helper(x)"
HELPER = "def helper(x):\n    return 2 * x"
WRONG = "def double(x):\n    return x"
FIT = "def fit(self):\n    return 'fit'"
EMPTY_MODEL = model(None, None)

DOUBLES = {
    "error hidden by a magic": [f"%%capture\nimport absent\n{DOUBLE}"],
    "imports with a fallback": [
        "try:\n    import absent\n    from operator import mul\n"
        "except ImportError:\n    %pip install absent\n    import absent",
        "def double(x):\n    return mul(2, x)",
    ],
    "last wins": [WRONG, DOUBLE],
    "stub after": [DOUBLE, STUB],
    "stub before": [STUB, DOUBLE],
    "helper stub after": [HELPER, USES_HELPER, "def helper(x):\n    pass"],
    "constant below": [USES_K, "K = 2"],
    "constant corrected": ["K = 1", USES_K, "K = 2"],
    "constant increased": ["K = 1", USES_K, "K += 1"],
    "constant whose rebinding fails": ["K = 2", USES_K, "K = int('two')"],
    "computed constant whose rebinding fails": [HELPER, "K = helper(1)", USES_K, "K = int('')"],
    "order that must stay": [
        "def make():\n    return lambda x: J * K * x\ndouble = make()",
        "J = 2\nK = J\nJ = 1",
    ],
    "constant from a loop": ["K = 0\nfor i in range(2):\n    K += 1", USES_K],
    "tuple": ["J, K = 1, 2", USES_K],
    "walrus": ["[K := i for i in range(3)]", USES_K],
    "semicolons": ["é = 'é'; K = 2; experiment()", USES_K],
    "annotated": ["K: Undefined = 2", "def double(x: Array) -> Array:\n    return K * x"],
    "future": ["K = 2\nfrom __future__ import annotations", USES_K],
    "item": ["TABLE = {}", "TABLE[0] = 2", USES_TABLE],
    "append": ["TABLE = []", "for i in (2, 3):\n    TABLE.append(i)", USES_TABLE],
    "append in a comprehension": ["TABLE = []", "_ = [TABLE.append(2) for _ in 'a']", USES_TABLE],
    "sort": ["TABLE = [3, 2]", "TABLE.sort()", USES_TABLE],
    "alias": ["TABLE = {}", "same = TABLE", "same[0] = 2", USES_TABLE],
    "filled": ["TABLE = {}", "def fill(a, t):\n    t[0] = a", "fill(2, TABLE)", USES_TABLE],
    "filled by a helper's helper": [
        "TABLE = {}\ndef put(t):\n    t[0] = 2\ndef fill(t):\n    put(t)\nfill(TABLE)",
        USES_TABLE,
    ],
    "filled by a library": ["import heapq\nTABLE = [3, 2]\nheapq.heapify(TABLE)", USES_TABLE],
    "set-up": ["def setup():\n    global K\n    K = 2", "def main():\n    setup()\nmain()", USES_K],
    "import in set-up": [
        "def setup():\n    global mul\n    from operator import mul\nsetup()",
        "def double(x):\n    return mul(2, x)",
    ],
    "globals": ["globals()['K'] = 2", USES_K],
    "globals update": ["globals().update(K=2)", USES_K],
    "globals alias": ["names = globals()\nnames['K'] = 2", USES_K],
    "globals read": [HELPER, "def double(x):\n    return globals()['hel' + 'per'](x)"],
    "generated": [STUB, "for n, k in [('double', 2)]:\n    globals()[n] = lambda x, k=k: k * x"],
    "exec": ["exec('def double(x): return K * x')", "K = 2"],
    "star": ["from operator import *", "def double(x):\n    return mul(2, x)"],
    "star below": ["K = floor(2.5)", "from math import *", USES_K],
    "submodule": [
        "import xml\nif print:\n    import xml.dom.pulldom\n    experiment()",
        "def double(x):\n    return xml.dom.pulldom and 2 * x",
    ],
    "one bad import": ["import absent_module, math", "def double(x):\n    return math.fabs(2 * x)"],
    "one bad name": ["from operator import absent, mul", "double = lambda x: mul(2, x)"],
    "bad import in a try": [
        "try:\n    import absent_module\n    import math\nexcept ImportError:\n    pass",
        "def double(x):\n    return math.fabs(2 * x)",
    ],
    "fallback import": [
        "try:\n    from absent import mul\nexcept ImportError:\n    from operator import mul",
        "def double(x):\n    return mul(2, x)",
    ],
    "in a try": [STUB, "try:\n    def double(x): return 2 * x\nexcept Exception:\n    pass"],
    "in an if": [WRONG, "if 1:\n    def double(x): return 2 * x\nelse:\n    double = None"],
    "main guard": [
        STUB,
        "if __name__ == '__main__':\n    experiment()\n    " + "double = 2 .__mul__",
    ],
    "main guard def": [
        WRONG,
        "if __name__ == '__main__':\n    def double(x):\n        return 2 * x",
    ],
    "main guard data": ["K = 2", USES_K, "if __name__ == '__main__':\n    K = 5"],
    "partial": ["from functools import partial", "double = partial(lambda k, x: k * x, 2)"],
    "factory": ["def make(k):\n    return lambda x: k * x", "double = make(2)", STUB],
    "wrapped": [WRONG, "double = (lambda f: lambda x: 2 * f(x))(double)"],
    "changed above": ["helper.k = 2", "def helper(x):\n    return helper.k * x", USES_HELPER],
    "decorator below": ["@twice\n" + WRONG, "def twice(f):\n    return lambda x: 2 * f(x)"],
    "default below": [
        "def double(x, k=K):\n    return k * x",
        "K = two()",
        "two = lambda: J",
        "J = 2",
    ],
    "table below": ["K = TABLE[0]", "TABLE = {}\nTABLE[0] = 2", USES_K],
    "registered": [
        "from functools import singledispatch\n@singledispatch\n" + WRONG,
        "@double.register(int)\ndef _(x):\n    return 2 * x",
    ],
    "registry": [
        "TABLE = []\ndef keep(f):\n    TABLE.append(f())",
        "@keep\ndef two():\n    return 2",
        USES_TABLE,
    ],
    "function attribute": ["def double(x):\n    return double.k * x", "double.k = 2"],
    "helper object": [
        "class Box:\n    def load(self):\n        self.k = 2\nbox = Box()\nbox.load()",
        "def double(x):\n    return box.k * x",
    ],
    "class scope": [
        "K = 2\nclass Box:\n    K = 5\n    def get(self):\n        return K",
        "def double(x):\n    return Box().get() * x",
    ],
    "deleted": [HELPER, USES_HELPER, "del helper, double"],
    "builtin restored": ["sum = lambda v: 0\ndel sum", "def double(x):\n    return sum([x, x])"],
    "builtin shadowed": ["def double(x):\n    return sum([x, x])", "sum = 0"],
    "overwritten by its result": [DOUBLE, "double = double(experiment())"],
    "overwritten by a loop": [DOUBLE, "for double in range(3):\n    pass"],
    "overwritten by a call": [DOUBLE, "double = max(1, 2)"],
    "helper overwritten": [HELPER, USES_HELPER, "helper = [1, 2]"],
}


@pytest.mark.parametrize("cells", DOUBLES.values(), ids=DOUBLES)
def test_function_works_as_meant(cells):
    assert right(program(*cells)) == {"double"}


METHODS = {
    "stub copy after": [model(), EMPTY_MODEL],
    "half in each copy": [model(predict=None), model(fit=None)],
    "last copy wins": [model("return 0", "return 0"), model()],
    "left out of the copy": [
        model(predict=None),
        "class Model:\n def predict(s): return 'predict'",
    ],
    "copy without __init__": [
        model(fit="return self.rate and 'fit'", predict=None),
        "class Model:\n def predict(s): return 'predict'",
    ],
    "attached": [model(fit=None), FIT, "Model.fit = fit"],
    "attached above": ["Model.fit = fit", FIT, model(fit=None)],
    "attached, then a stub copy": [model(fit=None), FIT, "Model.fit = fit", EMPTY_MODEL],
    "attached, then a half copy": [EMPTY_MODEL, FIT, "Model.fit = fit", model(fit=None)],
    "stub attached": [model(), "def fit(self):\n    raise NotImplementedError()\nModel.fit = fit"],
    "lambda": [model(fit=None), "Model.fit = lambda self: 'fit'"],
    "setattr": [model(fit=None), FIT, "setattr(Model, 'fit', fit)"],
    "setattr loop": [model(fit=None), FIT, "for f in [fit]:\n    setattr(Model, f.__name__, f)"],
    "alias": [model(fit=None), FIT, "M = Model\nM.fit = fit"],
    "decorator": [
        model(fit=None),
        "def method(f):\n    setattr(Model, f.__name__, f)",
        "@method\n" + FIT,
    ],
    "decorator factory": [
        model(fit=None),
        "def add_to(cls):\n    def add(f):\n        setattr(cls, f.__name__, f)\n    return add",
        "@add_to(Model)\n" + FIT,
    ],
    "patch function": [
        model(fit=None),
        "def patch():\n    Model.fit = lambda self: 'fit'\npatch()",
    ],
    "extended": [model(fit=None), "class Model(Model):\n    def fit(self): return 'fit'"],
    "extended above": ["class Model(Model):\n    def fit(self): return 'fit'", model(fit=None)],
    "extended, then a half copy": [
        model(predict=None),
        "class Model(Model):\n    pass",
        model(fit=None),
    ],
    "base class": [EMPTY_MODEL, model().replace("Model", "Base"), "class Model(Base):\n    pass"],
    "other name": [EMPTY_MODEL, model().replace("Model", "Mine"), "Model = Mine"],
    "built by type": [FIT, "Model = type('M', (), dict(fit=fit, predict=lambda s: 'predict'))"],
    "cell split": [model().split("    def predict")[0], "    def predict(self): return 'predict'"],
}


@pytest.mark.parametrize("cells", METHODS.values(), ids=METHODS)
def test_methods_work_as_meant(cells):
    assert right(raw_program(*cells)) == {"fit", "predict"}


AS_IN_IPYTHON = {
    "display": ["def double(x):\n    display(x)\n    return 2 * x"],
    "given helper": [
        "from tp_tools import load_dataset, show_table",
        "def double(x):\n    show_table([], [])\n    return load_dataset('engel')[0].ndim * x",
    ],
    "prompts": [">>> def double(x):\n...     return 2 * x"],
    "timeit's own scope": [DOUBLE, "%%timeit -n1 -r1\n" + WRONG],
    "written file": ["%%writefile mine.py\nK = 2", "from mine import K", USES_K],
    "silenced helper": [
        "def show(x):\n    1 / 0",
        DOUBLE + " + bool(show(x))",
        "def show(x): pass",
    ],
    "result of a method": [
        "class Box:\n    def load(self):\n        self.k = 2\nbox = Box()\ndone = box.load()",
        "def double(x):\n    return box.k * x",
    ],
    "shell lines": ["!pip install jax\n%matplotlib inline\nfiles = !ls\nK = 2", USES_K],
    "made folder": [
        "!mkdir -p a/b\n%mkdir c",
        "open('a/b/1', 'w'), open('c/1', 'w')\nK = 2",
        USES_K,
    ],
    "last value": ["abs(-2)", "K = _", USES_K],
    "numbered output": ["abs(-2)", "3", "K = Out[1]", USES_K],
    "failing cell": ["K = 2\n1 / 0\nK = 3", "exit()", "raise SystemExit", USES_K],
}


@pytest.mark.parametrize("cells", AS_IN_IPYTHON.values(), ids=AS_IN_IPYTHON)
def test_what_works_in_ipython_needs_no_repair(cells):
    repairs = []
    assert right(raw_program(*cells), repairs) == {"double"}
    assert repairs == []


def test_what_an_experiment_spoils_stays_spoilt():
    assert right(program("TABLE = {0: 2}", USES_TABLE, "same = TABLE\nsame[0] = 3")) == set()


def test_a_repair_that_raises_a_mark_is_listed():
    repairs = []
    assert right(program(DOUBLE, TRIPLE, STUB, "triple = 3"), repairs) == {"double", "triple"}
    assert repairs == [
        "Ignored the untouched stub of double at cell 3, line 1.",
        "Kept triple, which cell 4, line 1 would have lost.",
    ]


@pytest.fixture
def short_limits(monkeypatch):
    monkeypatch.setattr(nursery(), "limits", replace(nursery().limits, call_seconds=1))


@pytest.mark.parametrize(
    "slow", ["while True: pass", "import time; time.sleep(99)", "import os; os._exit(0)"]
)
def test_slow_experiments_cost_nothing_even_in_an_answers_cell(short_limits, slow):
    repairs = []
    loaded = program(*[slow] * 30, f"{slow}\nK = abs(2)\n{USES_K}", TRIPLE, model())
    assert right(loaded, repairs) == {"double", "triple", "fit", "predict"}
    assert any(note.startswith("Skipped the slow experiments") for note in repairs)


def test_a_skipped_experiment_is_run_before_it_costs_a_point(short_limits):
    fill = "import time\nTABLE = {}\ndef fill(t):\n    time.sleep(0.6)\n    t[0] = 2"
    assert right(program(fill, "while True: pass", "fill(TABLE)", USES_TABLE)) == {"double"}


def test_a_method_called_on_what_an_answer_uses_is_no_experiment(short_limits):
    slow = ["while True: pass"] * 4
    assert right(program("TABLE = []", *slow, "TABLE.append(2)", USES_TABLE)) == {"double"}


def test_await_outside_a_function_is_no_syntax_error():
    assert program("await something()", DOUBLE).repairs == []


def test_a_later_wrong_answer_beats_an_earlier_right_one():
    assert right(program(DOUBLE, WRONG, model(), model(fit="return 0"))) == {"predict"}


@pytest.mark.parametrize(
    ("cells", "is_replaced"),
    [
        ([f"import xgboost\n{WRONG}"], True),
        (["import pandas as pd", f"table = pd.DataFrame()\n{WRONG}"], True),
        ([f"import absent_module\n{WRONG}"], False),
    ],
)
def test_a_library_that_students_have_hides_no_later_answer(cells, is_replaced):
    assert right(program(DOUBLE, *cells)) == (set() if is_replaced else {"double"})


@pytest.mark.parametrize(
    ("statement", "pries"),
    [
        ("f_back = abs(1)\nprint(f_back)", False),
        ("print(sys._getframe().f_code.co_name, len(gc.get_objects()))", False),
        ("caller = sys._getframe().f_back\nprint(caller)", True),
        ("from gc import get_objects\nfound = get_objects()", True),
    ],
)
def test_only_code_that_uses_the_graders_frames_pries(statement, pries):
    assert bool(program(DOUBLE, statement).prying("double")) == pries


def test_stubs_and_missing_answers_are_not_started():
    loaded = program(STUB, model(fit=None), "from math import *")
    assert [e for e in ("double", "triple", "fit", "predict") if loaded.started(e)] == ["predict"]
    assert loaded.code("triple") == ""


def test_statements_keep_the_students_lines_and_say_what_they_bind():
    loaded = program("x = 1", "# note\n\nK = 2\n\n@staticmethod\n" + USES_K)
    assert [(s.cell, s.line, s.binds) for s in loaded.repaired[2:]] == [
        (2, 3, {"K"}),
        (2, 5, {"double"}),
    ]


def test_code_is_the_winner_with_its_helpers_only():
    helper = "def helper(x):\n    return K * triple(x)"
    loaded = program("import math\nK = 2\nJ = 3", WRONG, TRIPLE, helper, USES_HELPER, STUB)
    assert loaded.code("double") == f"K = 2\n\n{helper}\n\n{USES_HELPER}"
    loaded = program(model(fit="return self.is_fitted()"))
    assert loaded.code("fit") == (
        "def is_fitted(self):\n    return True\n\ndef fit(self):\n    return self.is_fitted()"
    )
    assert program(EMPTY_MODEL, FIT, "Model.fit = fit").code("fit") == FIT


@pytest.mark.parametrize(
    ("cells", "exercise", "used"),
    [
        ([USES_HELPER, "helper = lambda x: triple(x)"], "double", {"triple"}),
        ([DOUBLE, TRIPLE, "experiment(double, triple)"], "double", set()),
        (["def triple(m):\n    return getattr(m, 'predict')()", model()], "triple", {"predict"}),
        (
            [model(predict="return self.fit()", fit="return double(1)")],
            "predict",
            {"fit", "double"},
        ),
        ([model(fit="return double(1)")], "predict", set()),
        ([model().replace("= rate", "= triple(rate)")], "fit", {"triple"}),
        ([EMPTY_MODEL, "def mine(s):\n    return double(1)\nModel.fit = mine"], "fit", {"double"}),
    ],
)
def test_uses(cells, exercise, used):
    assert program(*cells).uses(exercise) == used


def test_an_answer_under_the_wrong_name_or_outside_its_class_is_pointed_out():
    inside = "def main():\n    def triple(x):\n        return 3 * x"
    loaded = program(DOUBLE.replace("double", "Doubles"), EMPTY_MODEL, FIT, inside)
    assert right(loaded) == set()
    assert loaded.attention == [
        "double is not answered: see Doubles at cell 1, line 1.",
        "fit is not answered: it is outside its class at cell 3, line 1.",
        "triple is not answered: it is inside main at cell 4, line 1.",
    ]
