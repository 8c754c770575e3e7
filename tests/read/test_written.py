"""Written answers, wherever students type them in the real handout."""

import json
import re
import shutil
import textwrap

import jupytext
import nbformat
import pytest
from nbconvert import PythonExporter

from autograder.model.course import ASSIGNMENT
from autograder.model.results import WrittenAnswer
from autograder.model.words import LANGUAGES
from autograder.read import load

from .solved import ANSWERS, COURSE, as_colab_script, handout, new_cell, position, solved, strip
from .toy import write

TEXT = "Un petit pas demande plus d'arbres, mais généralise mieux."
FOUND = {question: WrittenAnswer(text) for question, text in ANSWERS.items()}
BLANK = dict.fromkeys(ANSWERS, WrittenAnswer(""))
UNSURE = dict.fromkeys(ANSWERS, WrittenAnswer("", unsure=True))


def work_of(folder, notebook):
    return load(write(folder, {"tp.ipynb": json.dumps(notebook)}), COURSE)


def sheet(answers=ANSWERS):
    text = (ASSIGNMENT / "answers.md").read_text(encoding="utf-8")
    head, *sections = text.split("## Question")
    filled = [
        section.rstrip().rpartition("\n")[0] + f"\n{answers[q]}\n\n" if q in answers else section
        for q, section in zip(ANSWERS, sections, strict=True)
    ]
    return "## Question".join([head, *filled])


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_solved_notebook_needs_no_repair(tmp_path, language, stripped):
    work = work_of(tmp_path, strip(solved(language)) if stripped else solved(language))
    assert (work.written, work.language) == (FOUND, language)
    assert work.repairs == work.attention == []
    assert all(map(work.program.started, COURSE.exercises))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_language_is_told_from_the_text_alone(tmp_path, language):
    notebook = strip(solved(language))
    notebook["cells"] = [cell for cell in notebook["cells"] if "Checker(" not in cell["source"]]
    assert work_of(tmp_path, notebook).language == language


def test_the_untouched_handout_has_no_answer_and_raises_no_doubt(tmp_path):
    work = load(shutil.copytree(ASSIGNMENT, tmp_path / "tp"), COURSE)
    assert work.written == BLANK
    assert work.repairs == work.attention == []
    assert not any(map(work.program.started, COURSE.exercises))


def test_a_solved_notebook_in_the_handouts_folder(tmp_path):
    work = work_of(shutil.copytree(ASSIGNMENT, tmp_path / "tp"), solved("en"))
    assert (work.file, work.written, work.attention) == ("tp.ipynb", FOUND, [])


def insert(offset, *cells):
    def edit(all_cells, at):
        all_cells[at + offset : at + offset] = cells

    return edit


def append(offset, text):
    def edit(cells, at):
        cells[at + offset]["source"] += text

    return edit


def retype(kind):
    def edit(cells, at):
        cells[at].update(cell_type=kind, source=TEXT)

    return edit


PLACES = {
    "new cell below": insert(1, new_cell(TEXT)),
    "new cell above": insert(0, new_cell(TEXT)),
    "after an experiment": insert(1, new_cell("print(1)", "code"), new_cell(TEXT)),
    "after a moved cell": insert(1, new_cell("import jax", "code"), new_cell(TEXT)),
    "new code cell": insert(1, new_cell(TEXT, "code")),
    "twice": insert(1, new_cell(TEXT), new_cell(TEXT)),
    "in the prompt": append(-1, f"\n\n{TEXT}"),
    "beside the placeholder": append(0, f" {TEXT}"),
    "below the placeholder": append(0, f"\n{TEXT}"),
    "as code": retype("code"),
    "as raw": retype("raw"),
}


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("edit", PLACES.values(), ids=PLACES)
def test_an_answer_near_its_question_is_found(tmp_path, edit, stripped):
    notebook = solved(answers={})
    edit(notebook["cells"], position(notebook, "q3"))
    work = work_of(tmp_path, strip(notebook) if stripped else notebook)
    assert work.written == BLANK | {"q3": WrittenAnswer(TEXT)}


DOUBTS = {
    "far away": insert(4, new_cell(TEXT)),
    "far away, in a code cell": insert(4, new_cell(TEXT, "code")),
    "in the next text": append(1, f"\n\n{TEXT}"),
    "printed": insert(1, new_cell(f'print("{TEXT}")', "code")),
    "an image": append(0, "![](attachment:photo.png)"),
    "cell deleted": lambda cells, at: cells.pop(at),
}


@pytest.mark.parametrize("edit", DOUBTS.values(), ids=DOUBTS)
def test_a_person_is_asked_where_an_answer_may_hide(tmp_path, edit):
    notebook = solved(answers={q: text for q, text in ANSWERS.items() if q != "q1"})
    edit(notebook["cells"], position(notebook, "q1"))
    work = work_of(tmp_path, notebook)
    assert [q for q, answer in work.written.items() if answer.unsure] == ["q1"]
    assert "q1" in work.attention[0]


def test_a_name_at_the_top_raises_no_doubt(tmp_path):
    notebook = solved(answers={})
    notebook["cells"].insert(0, new_cell("Nom : Étudiante Synthétique"))
    assert work_of(tmp_path, notebook).written == BLANK


def test_all_answers_in_the_first_cell(tmp_path):
    written = work_of(tmp_path, solved(answers={"q1": f"{TEXT}\n\nQ2 : oui."})).written
    assert written["q1"].text.endswith("Q2 : oui.")
    assert written["q2"].unsure


def test_shuffled_cells_without_ids_are_doubted(tmp_path):
    notebook = strip(solved())
    notebook["cells"].reverse()
    assert all(answer.unsure for answer in work_of(tmp_path, notebook).written.values())


def node(notebook):
    return nbformat.from_dict(notebook)


EXPORTS = {
    "colab": as_colab_script,
    "jupytext": lambda notebook: jupytext.writes(node(notebook), "py:percent"),
    "nbconvert": lambda notebook: PythonExporter().from_notebook_node(node(notebook))[0],
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_exported_scripts(tmp_path, export):
    work = load(write(tmp_path, {"tp.py": export(solved("en"))}), COURSE)
    assert (work.written, work.language) == (FOUND, "en")
    assert work.repairs == work.attention == []
    assert all(map(work.program.started, COURSE.exercises))
    assert load(write(tmp_path, {"tp.py": export(handout())}), COURSE).written == BLANK


SCRIPT = "def squared_loss(y, f_hat):\n    return (y - f_hat) ** 2 / 2\n"


@pytest.mark.parametrize("name", ["answers.md", "mes réponses.txt", "doc/README"])
def test_the_answer_sheet(tmp_path, name):
    files = {"tp.py": SCRIPT, name: "\ufeff" + sheet().replace("\n", "\r\n")}
    assert load(write(tmp_path, files), COURSE).written == FOUND


@pytest.mark.parametrize("save", ["wrapped", "cp1252"])
def test_a_blank_sheet_stays_blank_however_it_is_saved(tmp_path, save):
    wrapped = "\n".join(textwrap.fill(line, 60) for line in sheet({}).split("\n"))
    content = wrapped if save == "wrapped" else sheet({}).encode("cp1252", "replace")
    assert load(write(tmp_path, {"tp.py": SCRIPT, "answers.md": content}), COURSE).written == BLANK


@pytest.mark.parametrize("label", ["Q{}.", "**Question {}**", "Réponse {} :", "# question {}"])
def test_the_students_own_labels(tmp_path, label):
    text = "".join(f"{label.format(n)}\n{TEXT}{n}\n\n" for n in (2, 1))
    written = load(write(tmp_path, {"tp.py": SCRIPT, "a.txt": text}), COURSE).written
    assert written == UNSURE | {f"q{n}": WrittenAnswer(f"{TEXT}{n}") for n in (1, 2)}


def test_an_answer_whose_heading_was_deleted_is_doubted(tmp_path):
    text = re.sub("## Question 2.*", "", sheet())
    assert load(write(tmp_path, {"tp.py": SCRIPT, "a.md": text}), COURSE).written["q2"].unsure


def test_answers_in_a_scripts_comments(tmp_path):
    script = f'# Question 1\n#\u00a0{TEXT}\n{SCRIPT}# Fin\n"""\nQ2\n{TEXT}\n"""'
    written = load(write(tmp_path, {"tp.py": script}), COURSE).written
    assert written == UNSURE | dict.fromkeys(["q1", "q2"], WrittenAnswer(TEXT))


@pytest.mark.parametrize(
    "other",
    [{"a.pdf": "%PDF"}, {"a.txt": f"1) {TEXT}"}, {"answers.md": TEXT.encode("utf-16")}],
)
def test_a_file_that_may_hold_the_answers_raises_doubt(tmp_path, other):
    written = load(write(tmp_path, {"tp.py": SCRIPT, **other}), COURSE).written
    assert written == UNSURE


def test_two_files_that_differ_are_both_shown(tmp_path):
    work = work_of(write(tmp_path, {"answers.md": sheet({"q1": TEXT, "q2": "Oui."})}), solved())
    assert work.written["q1"].text == f"[tp.ipynb]\n\n{ANSWERS['q1']}\n\n[answers.md]\n\n{TEXT}"
    assert work.written["q2"] == FOUND["q2"]
