"""Synthetic classes, made of the corpus's answers.

`python -m tests.bench.classes` rewrites the sample class in data/.
"""

import copy
import random
import re
import shutil
from functools import cache

import nbformat

from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, DATA, ROOT, load_course
from tests.corpus import ANSWERS, CLASS, METHODS, submission

LECTURE_STYLE = ROOT / "tests" / "course" / "lecture_style.txt"
WRONG, OWN_WAY = 0.12, 0.44  # shares of answers; the rest follow the hints to the reference's
WRITTEN = {
    "fr": "Réponse synthétique {} à la question {} : le boosting corrige peu à peu ses erreurs.",
    "en": "Synthetic answer {} to question {}: boosting corrects its errors little by little.",
}


@cache
def _handout(language):
    return nbformat.read(ASSIGNMENT / f"{load_course().name}_{language}.ipynb", as_version=4)


@cache
def _solutions():
    cells = [c for c in source_notebook("en").cells if c.id in (*load_course().exercises, CLASS)]
    return {cell.id: re.sub(r"(?m)^ *#.*\n?", "", cell.source) for cell in cells}


def code_cells(number, wrong=WRONG, own_way=OWN_WAY):
    """Student `number`'s code for each solution cell."""
    rng, chosen = random.Random(number), {}
    for name in load_course().exercises:
        luck = rng.random()
        if luck < wrong + own_way:
            usable = [a for a in ANSWERS if a.exercise == name and a.half in ("first", "second")]
            usable = [a for a in usable if a.right == (luck >= wrong) and "calls_later" not in a.id]
            chosen[name] = rng.choice(usable)
    cells = _solutions() | {name: a.code for name, a in chosen.items() if name not in METHODS}
    whole = submission(*(answer for name, answer in chosen.items() if name in METHODS))
    booster = whole.partition("def best_constant")[2].partition("END SOLUTION")[2]
    cells[CLASS] = re.sub(r"(?m)^ *#.*\n", "", booster.partition("def best_stage")[0]).strip()
    return cells


def notebook(number, language="fr", wrong=WRONG, own_way=OWN_WAY, unfinished=()):
    filled = copy.deepcopy(_handout(language))
    answers = code_cells(number, wrong, own_way)
    answers |= {q: WRITTEN[language].format(number, q[1:]) for q in load_course().written}
    for cell in filled.cells:
        if cell.id in answers and cell.id not in unfinished:
            cell.source = answers[cell.id]
    return filled


def script(number, wrong=WRONG):
    imports = (ASSIGNMENT / "tp_boosting.py").read_text(encoding="utf-8")
    imports = imports[imports.index("from collections") : imports.index("\n\n\ndef ")]
    return "\n\n\n".join(["# Synthetic.\n" + imports, *code_cells(number, wrong).values()]) + "\n"


def write_class(folder, size, first=1000, **shares):
    folder.mkdir(parents=True)
    for number in range(first, first + size):
        nbformat.write(notebook(number, **shares), folder / f"synthetic{number}.ipynb")
    return folder


def write_sample_class():
    folder = DATA / "sample_class"
    shutil.rmtree(folder, ignore_errors=True)
    last_part = ("leaf_weight", "split_gain", "make_objective", "prediction_interval", "q4")
    untidy = notebook(5)
    untidy.cells.insert(3, nbformat.v4.new_code_cell("!pip install seaborn\n%who", id="install"))
    files = {
        "synthetic-01-all-right.ipynb": notebook(1, wrong=0),
        "synthetic-02.ipynb": notebook(2),
        "synthetic-03-english.ipynb": notebook(3, "en"),
        "synthetic-04-unfinished.ipynb": notebook(4, unfinished=last_part),
        "synthetic-05-untidy/travail/Copie de tp (1).ipynb": untidy,
        "synthetic-06-struggling.ipynb": notebook(6, wrong=0.5),
        "synthetic-07.py": script(7),
        "synthetic-08.py": script(8, wrong=0.3),
        "synthetic-09-syntax-error.py": re.sub(r"(def hessians.*):", r"\1", script(9, wrong=0)),
        "synthetic-10-lecture-style.py": LECTURE_STYLE.read_text(encoding="utf-8"),
        "synthetic-11-blank.py": (ASSIGNMENT / "tp_boosting.py").read_text(encoding="utf-8"),
        "synthetic-12-truncated.ipynb": nbformat.writes(notebook(12))[:900],
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else nbformat.writes(content)
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_sample_class()
