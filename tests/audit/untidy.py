"""Synthetic untidy notebooks. Each answer is right or has the wrong sign, as its setting says.

The setting is made, read and changed in many ways, so only running a notebook tells which.
"""

import random
import textwrap

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

# How a setting {n} is made with the value {v}, how it is read, and ways to change it.
SETTINGS = [
    ("{n} = {v}", "{n}", [
        "{n} = {v}", "{n} *= -1", "for {n} in (0, {v}):\n    pass", "globals()['{n}'] = {v}",
        "def change():\n    global {n}\n    {n} = {v}\nprint(change())", "exec('{n} = {v}')",
        "%time {n} = {v}", "%timeit -n1 -r1 {n} = {v}", "[{n} := {v} for _ in 'a']", "del {n}",
        "if __name__ == '__main__':\n    {n} = {v}", "%xdel {n}",
    ]),
    ("{n} = {{'a': [{v}]}}", "{n}['a'][0]", [
        "same = {n}['a']\nsame[0] = {v}", "out = {n}.update(a=[{v}])", "{n}['a'].insert(0, {v})",
        "def put(t):\n    t['a'] = [{v}]\n_ = list(map(put, [{n}]))",
        "%timeit -n1 -r1 {n}['a'][0] = {v}", "copy = dict({n})\ncopy['a'] = [{v}]",
    ]),
    ("class Box{n}:\n    def set(self, k):\n        self.k = k\n        return self\n"
     "{n} = Box{n}().set({v})", "{n}.k", [
        "done = {n}.set({v})", "setattr({n}, 'k', {v})", "other = Box{n}().set({v})",
    ]),
    ("def {n}():\n    return {v}", "{n}()", [
        "{n} = lambda: {v}", "def {n}():\n    return {v}", "{n} = {n}()", "def {n}():\n    pass",
    ]),
    ("%%writefile {n}.py\nK = {v}", "__import__('{n}').K", [
        "%%writefile {n}.py\nK = {v} ", "import {n}\n{n}.K = {v}",
        "%%writefile -a {n}.py\n\nK = {v}",
    ]),
]  # fmt: skip
ANSWERS = {
    "leaf_weight": "def leaf_weight(G, H, reg_lambda=1.0):\n    {body}",
    "split_gain": "def split_gain(G_left, H_left, G_right, H_right, reg_lambda=1.0, gamma=0.0):\n"
    "    s = lambda G, H: G * G / (H + reg_lambda) / 2\n    {body}",
    "predict": "class FunctionalGradientBoosting:\n    def predict(self, X):\n        {body}",
}
BODIES = {
    "leaf_weight": "return {sign} * -G / (H + reg_lambda)",
    "split_gain": "return {sign} * (s(G_left, H_left) + s(G_right, H_right)"
    " - s(G_left + G_right, H_left + H_right) - gamma)",
    "predict": "return {sign} * (self.f0 + self.learning_rate"
    " * sum((m.predict(X) for m in self.models), 0.0 * X[:, 0]))",
}
ASIDES = ["", "", "", "display(1); ", "print(1); ", "get_ipython(); "]
NOISE = [
    *("1 / 0", "import absent_module", "!echo hello", "files = !echo a", "%pwd", "%who", "len?"),
    *("print((1,", "%%bash\necho 1", "%%html\n<b>1</b>", "%no_such_magic", "x = input()"),
    *(
        "leaf_weight(1.0, 2.0)",
        "leaf_weight = leaf_weight(1.0, 2.0)",
        "raise SystemExit",
        "sum = 0",
    ),
]
DRESSES = [
    *[lambda code: code] * 8,
    lambda code: f"%%time\n{code}",
    lambda code: f"%%capture\n{code}",
    lambda code: f"%%timeit -n1 -r1\n{code}",
    lambda code: f"\n\n{code}",
    lambda code: textwrap.indent(code, "   "),
    lambda code: "\n".join(("... " if s[:1] == " " else ">>> ") + s for s in code.split("\n")),
    lambda code: f"try:\n{textwrap.indent(code, '  ')}\nexcept Exception:\n  pass",
    lambda code: f"if False:\n{textwrap.indent(code, '  ')}",
]


def untidy_notebook(number):
    rng, cells = random.Random(number), []

    def add(code, where=None):
        """Most cells are plain, and in their place."""
        if not code.startswith("%%"):
            noise = rng.choice(NOISE)
            code = rng.choice([code] * 8 + [f"{noise}\n{code}", f"{code}\n{noise}"])
            code = rng.choice(DRESSES)(code) if "%%" not in code else code
        kind = rng.choice([new_code_cell] * 22 + [new_markdown_cell, new_raw_cell])
        is_moved = where == "anywhere" or rng.random() < 0.06
        cells.insert(rng.randint(0, len(cells)) if is_moved else len(cells), kind(code))

    for index, (name, answer) in enumerate(ANSWERS.items()):
        make, read, changes = rng.choice(SETTINGS)
        setting = f"setting{index}"
        add(make.format(n=setting, v=rng.choice([1, 1, -1])))
        body = rng.choice(ASIDES) + BODIES[name].format(sign=read.format(n=setting))
        add(answer.format(body=body))
        for _ in range(rng.choice([0, 1, 1, 2])):
            add(rng.choice(changes).format(n=setting, v=rng.choice([1, 1, -1])))
        if rng.random() < 0.15:
            add(answer.format(body="raise NotImplementedError"), "anywhere")
        add(rng.choice(NOISE), "anywhere")
    return new_notebook(cells=cells)
