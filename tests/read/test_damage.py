"""Damage the solved notebook at random: what is run and what is marked must not move."""

import copy
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.read import load

from .solved import ANSWERS, COURSE, handout, new_cell, position, solved, strip
from .toy import write

SOLVED, HANDOUT = solved(), handout()
OWN_CELLS = sorted({e.method_of or e.name for e in COURSE.exercises.values()})
NOISE = [
    "!pip install jax\n%matplotlib inline",
    "import absent_module",
    "name = input()",
    "raise SystemExit",
    "while True:\n    pass",
    "model = FunctionalGradientBoosting(squared_loss, None, 10**9).fit(X, y)",
    "best_stage = best_stage(model, X, y)",
    "print(huber_loss(1, 2)",
    "def huber_loss(y, f_hat:\n    return",
    "%%bash\nhessians=1",
    "del squared_loss",
    '"""',
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def duplicate(cells, pick):
    at = pick(range(len(cells)))
    cells.insert(at, copy.deepcopy(cells[at]))


def stub_again(cells, pick):
    stub = HANDOUT["cells"][position(HANDOUT, pick(OWN_CELLS))]
    cells.insert(pick(range(len(cells) + 1)), copy.deepcopy(stub))


def move_code(cells, pick):
    cell = cells.pop(pick([n for n, cell in enumerate(cells) if cell["cell_type"] == "code"]))
    cells.insert(pick(range(len(cells) + 1)), cell)


def add_noise(cells, pick):
    cells.insert(pick(range(len(cells) + 1)), new_cell(pick(NOISE), "code"))


def own_cell(cells, pick):
    return pick([cell for cell in cells if cell.get("id") in OWN_CELLS])


def noise_in_answer(cells, pick):
    cell = own_cell(cells, pick)
    if not cell["source"].startswith(" "):
        cell["source"] += "\n" + pick([noise for noise in NOISE if noise[:2] != "%%"])


def time_cell(cells, pick):
    cell = own_cell(cells, pick)
    cell["source"] = "%%time\n" + cell["source"]


def indent_cell(cells, pick):
    cell = own_cell(cells, pick)
    cell["source"] = textwrap.indent(cell["source"], "  ")


def retype_answer(cells, pick):
    kept = [cell for cell in cells if cell.get("id") in (*OWN_CELLS, *ANSWERS, "setup")]
    pick(kept)["cell_type"] = pick(["raw", "markdown", "code"])


def retype_lesson(cells, pick):
    pick([cell for cell in cells if cell["cell_type"] == "markdown"])["cell_type"] = "code"


def windows_lines(cells, pick):
    for cell in cells:
        cell["source"] = cell["source"].replace("\r", "").replace("\n", "\r\n")


DAMAGES = [
    *(duplicate, stub_again, move_code, add_noise, noise_in_answer, time_cell, indent_cell),
    *(retype_answer, retype_lesson, windows_lines),
]


@pytest.fixture(scope="module")
def work_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    return lambda notebook: load(write(folder, {"tp.ipynb": json.dumps(notebook)}), COURSE)


def graded(work):
    return {e: work.program.code(e) for e in COURSE.exercises}


@pytest.fixture(scope="module")
def undamaged(work_of):
    return graded(work_of(SOLVED))


@seeded
@given(st.lists(st.sampled_from(DAMAGES), min_size=1, max_size=12), st.booleans(), st.data())
def test_damage_moves_nothing(work_of, undamaged, damages, stripped, data):
    notebook = copy.deepcopy(SOLVED)
    for damage in damages:
        damage(notebook["cells"], lambda options: options[data.draw(index_in(options))])
    work = work_of(strip(notebook) if stripped else notebook)
    assert graded(work) == undamaged
    assert work.program.syntax_errors == set()
    for question, text in ANSWERS.items():
        assert text in work.written[question].text or work.written[question].unsure


def index_in(options):
    return st.integers(0, len(options) - 1)


@settings(seeded, max_examples=15)
@given(st.randoms(use_true_random=True))
def test_any_order_of_cells_moves_nothing(work_of, undamaged, random):
    notebook = copy.deepcopy(SOLVED)
    random.shuffle(notebook["cells"])
    work = work_of(notebook)
    assert graded(work) == undamaged
    assert {question: answer.text for question, answer in work.written.items()} == ANSWERS


@settings(seeded, max_examples=30)
@given(st.sampled_from(list(COURSE.exercises)), st.sampled_from([*"([{)'\"$", '"""']), st.data())
def test_a_slip_costs_one_exercise_even_in_a_single_cell(work_of, undamaged, victim, slip, data):
    source = "\n\n".join(c["source"] for c in SOLVED["cells"] if c["cell_type"] == "code")
    lines = source.split("\n")
    start = next(n for n, line in enumerate(lines) if line.lstrip().startswith(f"def {victim}("))
    own = range(start, start + undamaged[victim].count("\n") + 1)
    code = [n for n in own if lines[n].strip() and "#" not in lines[n]]
    lines[data.draw(st.sampled_from(code))] += f" {slip}"
    program = work_of({"cells": [new_cell("\n".join(lines), "code")]}).program
    assert list(program.syntax_errors) == [victim]
    for exercise in COURSE.exercises.keys() - {victim}:
        assert program.code(exercise) == undamaged[exercise]


def test_deleted_imports_are_put_back(work_of, undamaged):
    notebook = copy.deepcopy(SOLVED)
    del notebook["cells"][position(notebook, "setup")]
    work = work_of(notebook)
    assert graded(work) == undamaged
    assert "Put back the handout's `import jax.numpy as jnp`." in work.program.mends


def test_given_code_does_not_overwrite_a_students_helper(work_of):
    notebook = copy.deepcopy(SOLVED)
    helper = "def wave(r):\n    return r * r / 2"
    answer = "def squared_loss(y, f_hat):\n    return wave(y - f_hat)"
    del notebook["cells"][position(notebook, "squared_loss")]
    notebook["cells"].insert(0, new_cell(f"{helper}\n{answer}", "code"))
    assert any("def wave(" in cell["source"] for cell in HANDOUT["cells"])
    assert work_of(notebook).program.code("squared_loss") == f"{helper}\n\n{answer}"
