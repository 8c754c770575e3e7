"""Cells that are not valid Python: magics, and syntax errors that must cost one function only."""

from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .toy import DOUBLE, STUB, TRIPLE, error_of, model, raw_program, right

ALL = {"double", "triple", "fit", "predict"}
DOCUMENTED = 'def triple(x):\n    """\n    Three times.\n    """\n    return 3 * x'

HARMLESS = {
    "line magics": "%matplotlib inline\n!pip install l'un (\n" + DOUBLE + "\ndouble?\n?double",
    "automagic": "pip install jax\nfiles = !ls\n" + DOUBLE,
    "continued shell line": "!pip install \\\n  jax\n" + DOUBLE,
    "time": "%%time\n" + DOUBLE,
    "capture after a comment": "# quiet\n\n%%capture out\n" + DOUBLE,
    "timeit": "%%timeit -n 1\n" + DOUBLE,
    "timed line": "%time K = 2\ndef double(x):\n    return K * x",
    "timed value": "K = %time 1 + 1\ndef double(x):\n    return K * x",
    "magic in a function": "def double(x):\n    !echo hi\n    return 2 * x",
    "modulo": "%pwd\ndef double(x):\n    !ls\n    return (2 * x\n        %max(x, 100))",
    "in a string": '%pwd\nS = """\n!a\n"""\ndef double(x):\n    return len(S) // 2 * x',
    "history": f"get_ipython().run_cell_magic('time', '', {DOUBLE!r})",
    "writefile": "%%writefile mine.py\n" + DOUBLE,
    "written, then imported": f"%%writefile mine.py\n{DOUBLE}\nfrom mine import double",
    "newer f-string": 'def double(x):\n    f"{dict(a=x)["a"]:>3} {x}"\n    return 2 * x',
    "indented cell": indent(DOUBLE, "  "),
    "open bracket above": "print(double(\n" + DOUBLE,
    "open bracket above a constant": "print((1,\nK = 2\ndef double(x):\n    return K * x",
    "open quotes above": '"""\n' + DOUBLE,
    "prose": "Voici l'exercice (1 :\n" + DOUBLE + "\nC'est fini !",
    "python 2": DOUBLE + "\nprint 'done'",
    "misplaced line below": DOUBLE + "\n  print(double(1))",
    "misplaced def below": DOUBLE + "\n    def other(x):\n    return x",
    "stray return below": DOUBLE + "\nreturn 1",
    "await": "await double(1)\n" + DOUBLE,
    "broken block": "if True\n" + indent(DOUBLE, "    "),
    "broken loop": "K = 2\ndef double(x):\n    return K * x\nfor i in range(3)\n    K = 5",
    "broken main": "if __name__ == '__main__':\n    print(1\n" + indent(DOUBLE, "    "),
    "merge conflict": f"<<<<<<< HEAD\n{STUB}\n=======\n{DOUBLE}\n>>>>>>> mine",
    "broken retry": DOUBLE + "\ndef double(x)\n    return x",
    "nul and surrogate": "# \0 \ud800\n" + DOUBLE,
    "form feed": "# a\x0cb\u2028c\n\x0c\n" + DOUBLE,
    "deep brackets": "x = " + "(" * 3000 + ")" * 3000 + "\n" + DOUBLE,
    "long sum": "x = " + "1 + " * 20000 + "1\n" + DOUBLE,
    "long chain": "x = a" + ".b" * 600 + "\n" + DOUBLE,
    "deep minus": "x = " + "-" * 20000 + "1\n" + DOUBLE,
    "many errors": "(\n" * 1000 + DOUBLE,
    "coding line": "# coding: nonsense\n" + DOUBLE,
}


@pytest.mark.parametrize("cell", HARMLESS.values(), ids=HARMLESS)
def test_damage_outside_a_function_costs_nothing(cell):
    loaded = raw_program(STUB, f"{cell}\n\n{DOCUMENTED}\n\n{model()}")
    assert right(loaded) == ALL
    assert loaded.syntax_errors == set()


@pytest.mark.parametrize("magic", ["bash", "html", "script false"])
def test_cells_in_another_language_are_not_run(magic):
    loaded = raw_program(DOUBLE, f"%%{magic}\ndouble = lambda x: 0")
    assert right(loaded) == {"double"}
    assert loaded.repairs == []


BROKEN = {
    "colon": "def NAME(self)\n    return 1",
    "open signature": "def NAME(self:\n    return 1",
    "misspelt def": "df NAME(self):\n    return 1",
    "open bracket": "def NAME(self):\n    x = (1 +\n    return x",
    "open list": "def NAME(self):\n    return [1,",
    "extra bracket": "def NAME(self):\n    return 1)",
    "open string": "def NAME(self):\n    return 'a",
    "open docstring": 'def NAME(self):\n    """Doc.\n    return 1',
    "no body": "def NAME(self):\n    # later",
    "indent": "def NAME(self):\n    x = 1\n      return x",
    "dedent": "def NAME(self):\n    x = 1\n  return x",
    "tab": "def NAME(self):\n    x = 1\n\treturn x",
    "dedented return": "def NAME(self):\n    x = 1\nreturn x",
    "dedented line": "def NAME(self):\n    x = 1\ny = 2\n    return x",
    "dedented body": 'def NAME(self):\n    """Doc."""\nx = 1\nreturn x',
    "typography": "def NAME(self):\n    return 1 − x²",
    "no-break space": "def NAME(self):\n\xa0   return 1",
    "backslash": "def NAME(self):\n    return 1 + \\",
    "same argument twice": "def NAME(self, a, a):\n    return 1",
    "break": "def NAME(self):\n    break",
    "decorated": "@staticmethod\ndef NAME(self):\n    return = 1",
    "inner function": "def NAME(self):\n    def triple(x):\n        return (x\n    return 1",
}


@pytest.mark.parametrize("broken", BROKEN.values(), ids=BROKEN)
def test_an_error_costs_its_function_only(broken):
    loaded = raw_program(f"{model()}\n{broken.replace('NAME', 'double')}\n\n{DOCUMENTED}")
    assert right(loaded) == ALL - {"double"}
    assert list(loaded.syntax_errors) == ["double"]
    assert loaded.started("double")
    assert loaded.code("double").startswith(broken.replace("NAME", "double")[:12])
    assert error_of(loaded, "double(1)")["types"][0] == "SyntaxError"


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("broken", BROKEN.values(), ids=BROKEN)
def test_an_error_costs_its_method_only(broken, last):
    methods = [
        broken.replace("NAME", "fit"),
        'def predict(self):\n    """Doc."""\n    return "predict"',
    ]
    body = indent("\n\n".join(reversed(methods) if last else methods), "    ")
    loaded = raw_program(f"{DOUBLE}\nclass Model:\n{body}\n\n{DOCUMENTED}")
    assert right(loaded) == ALL - {"fit"}
    assert list(loaded.syntax_errors) == ["fit"]
    assert "fit(self" in loaded.code("fit")


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("class Model:", "class Model", set()),
        ("class Model:", "class Model(object:", set()),
        ("class Model:", "Class Model:", set()),
        ("        return 'fit'", "return 'fit'", {"fit"}),
        ("        return 'predict'", "return 'predict'", {"predict"}),
        ("    def fit", "   def fit", set()),
        ("    def fit", "     def fit", set()),
        ("    def fit", "def fit", set()),
        ("    def fit(self):\n        ", "\tdef fit(self):\n\t\t", set()),
        ("    def fit", "print(1)\n    def fit", set()),
        ("return True", "return (True", set()),
        ("self.rate = rate", "self.rate = = rate", {"fit", "predict"}),
    ],
)
def test_damaged_class(old, new, lost):
    assert right(raw_program(f"{model().replace(old, new)}\n{DOUBLE}", TRIPLE)) == ALL - lost


def test_an_earlier_answer_beats_a_broken_method():
    loaded = raw_program(model(predict=None), model(fit="return (").replace("= rate", "= ="))
    assert right(loaded) == {"fit", "predict"}
    assert loaded.syntax_errors == set()


def test_the_error_is_raised_from_the_students_line():
    loaded = raw_program(DOUBLE, "\n" + model(predict="x = 1\n        return x +"))
    assert loaded.repairs == ["Syntax error in predict at cell 2, line 14: invalid syntax."]
    error = error_of(loaded, "Model().predict()")
    assert error["places"][-1] == {"function": "predict", "cell": 2, "line": 14}


def test_the_message_and_the_line_are_pythons_own():
    loaded = raw_program("def double(x):\n    k = 2\n\xa0   y = k * x\n    return y")
    message = "invalid non-printable character U+00A0"
    assert loaded.repairs == [f"Syntax error in double at cell 1, line 3: {message}."]


def test_a_broken_constant_can_be_traced():
    error = error_of(raw_program("\nK = 1e-\ndef double(x):\n    return K * x"), "double(1)")
    assert (error["types"][0], error["places"][-1]["line"]) == ("SyntaxError", 2)


FRAGMENTS = [
    *(
        "def double(x):",
        "def fit(self):",
        "class Model:",
        "class",
        "def",
        "@d",
        "return x",
        "if x:",
    ),
    *("else:", "try:", "import a", "from . import *", "x = 1", "%%time", "%time", "!ls", "del x"),
    *("if __name__ == '__main__':", "global x", "lambda: 0", "match x:", "case _:", "yield"),
    *("\n", "\n", "\n", "\n    ", "\n        ", "\n\t", *"()[]'\"\\#;:é\0\r\x0c ", '"""'),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_text_gives_statements_that_compile_and_spares_other_cells(cell):
    assert "triple" in right(raw_program(cell, TRIPLE))
