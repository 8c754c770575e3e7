"""No edit to the course after its release may move or change an answer."""

import json
import textwrap
from dataclasses import replace

import jupytext
import nbformat
import pytest

from autograder.model.course import ASSIGNMENT, Exercise
from autograder.model.errors import Refusal
from autograder.model.results import WrittenAnswer
from autograder.read import load
from autograder.read.released import RELEASED, record_handout, released_handouts

from .samples import PHOTO, RIGHT, STUB
from .solved import COURSE, as_colab_script, new_cell, strip
from .toy import write

PLACEHOLDER = "*Votre réponse ici.*"
NAMES = "**Nom et prénom\u00a0:** *à compléter*\n\n**Binôme (s’il y en a un)\u00a0:** *à compléter*"
PROMPTS = {
    "q1": "Expliquez pourquoi une somme de droites ne peut pas suivre la courbe de la figure.",
    "q2": "De combien une prédiction peut-elle bouger au plus en une seule étape de la descente ?",
    "q3": "Choisissez un taux d’apprentissage pour ces données, et justifiez-le par les figures.",
    "q4": "Trouvez la part des points qui sont situés sous la meilleure constante sans le facteur.",
}
ANSWERS = {question: f"Ce que je pense de {question}, en peu de mots." for question in PROMPTS}
EDITS = {
    "a word": PROMPTS | {"q3": PROMPTS["q3"].replace("Choisissez", "Proposez")},
    "a shorter prompt": PROMPTS | {"q3": PROMPTS["q3"].partition(",")[0]},
    "a hint": PROMPTS | {"q1": f"{PROMPTS['q1']}\n\nPensez à la forme du modèle final."},
    "question 2 removed": {q: PROMPTS[q] for q in ("q1", "q3", "q4")},
    "question 4 removed": {q: PROMPTS[q] for q in ("q1", "q2", "q3")},
    "another order": {q: PROMPTS[q] for q in ("q1", "q3", "q2", "q4")},
}


def notebook(prompts, answers=None, names=NAMES, code=STUB, placeholder=PLACEHOLDER):
    cells = [new_cell(names) | {"id": "names"}, new_cell(code, "code") | {"id": "leaf_weight"}]
    for number, (question, prompt) in enumerate(prompts.items(), start=1):
        heading = f"### Question {number} (2,5 points)"
        cells.append(new_cell(f"{heading}\n\n{prompt}") | {"id": f"question_{question}"})
        cells.append(new_cell((answers or {}).get(question, placeholder)) | {"id": question})
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def sheet(content):
    texts = [cell["source"] for cell in content["cells"] if cell["cell_type"] == "markdown"]
    return "\n\n".join(["## Noms / Names", *texts]).replace("### ", "## ")


def wrapped(text):
    return "\n".join(textwrap.fill(line, 60) for line in text.split("\n"))


FORMS = {
    "notebook": lambda n: {"tp.ipynb": json.dumps(n)},
    "stripped": lambda n: {"tp.ipynb": json.dumps(strip(n))},
    "colab": lambda n: {"tp.py": as_colab_script(n)},
    "jupytext": lambda n: {"tp.py": jupytext.writes(nbformat.from_dict(n), "py:percent")},
    "sheet": lambda n: {"tp.py": RIGHT, "answers.md": sheet(n)},
    "sheet rewrapped": lambda n: {"tp.py": RIGHT, "answers.md": wrapped(sheet(n))},
}


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Records a handout in a folder of this test's, and returns its course."""
    folder = tmp_path / "released"
    monkeypatch.setattr("autograder.read.released_handouts", lambda: released_handouts(folder))

    def build(prompts, files=None, name="course", **options):
        course = replace(COURSE, id=name, written=dict.fromkeys(prompts, 2.5))
        content = notebook(prompts, **options)
        given = {"tp.ipynb": json.dumps(content).encode(), "answers.md": sheet(content).encode()}
        record_handout(given | (files or {}), course, folder)
        return course

    return build


def found(questions):
    return {question: WrittenAnswer(ANSWERS[question]) for question in questions}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("edited", EDITS.values(), ids=EDITS)
def test_each_student_is_read_against_the_handout_that_they_had(tmp_path, release, edited, form):
    release(PROMPTS)
    course = release(edited)
    for when, prompts in {"before": PROMPTS, "after": edited}.items():
        work = load(write(tmp_path / when, form(notebook(prompts, ANSWERS, code=RIGHT))), course)
        assert (work.written, work.attention) == (found(edited), [])
        blank = load(write(tmp_path / when, form(notebook(prompts))), course)
        assert blank.written == dict.fromkeys(edited, WrittenAnswer(""))
        assert blank.attention == blank.authors == []


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_edit_that_was_never_built_moves_nothing(tmp_path, release, form):
    course = replace(release(PROMPTS), written={"q1": 5, "q3": 5})
    work = load(write(tmp_path / "ada", form(notebook(PROMPTS, ANSWERS))), course)
    assert work.written == found(["q1", "q3"])


def test_a_new_placeholder_leaves_the_old_one_a_placeholder(tmp_path, release):
    release(PROMPTS)
    course = release(PROMPTS, placeholder="*Répondez dans cette cellule.*")
    work = load(write(tmp_path / "ada", FORMS["stripped"](notebook(PROMPTS))), course)
    assert work.written == dict.fromkeys(PROMPTS, WrittenAnswer(""))


def test_two_files_may_come_from_two_handouts(tmp_path, release):
    release(PROMPTS)
    course = release(cut := EDITS["question 2 removed"])
    files = FORMS["stripped"](notebook(PROMPTS, {"q3": ANSWERS["q3"]}, code=RIGHT))
    files["answers.md"] = sheet(notebook(cut, {"q4": ANSWERS["q4"]}))
    written = load(write(tmp_path / "ada", files), course).written
    assert written == {"q1": WrittenAnswer(""), **found(["q3", "q4"])}


def own_sheet(folder, *answers):
    text = "".join(f"Q{number}\n{answer}\n" for number, answer in enumerate(answers, start=1))
    return write(folder / "ada", {"tp.py": RIGHT, "notes.txt": text})


def test_a_students_own_numbers_follow_the_handout_that_has_as_many(tmp_path, release):
    release(PROMPTS)
    course = release(EDITS["question 2 removed"])
    work = load(own_sheet(tmp_path, *ANSWERS.values()), course)
    assert (work.written, work.attention) == (found(course.written), [])


def test_numbers_that_fit_two_handouts_stay_where_they_were_and_a_person_is_told(tmp_path, release):
    folder = own_sheet(tmp_path, ANSWERS["q1"], ANSWERS["q2"], ANSWERS["q3"])
    first = load(folder, release(PROMPTS))
    again = load(folder, release(EDITS["question 2 removed"]), numbering=first.numbering)
    assert again.written["q3"] == first.written["q3"] == WrittenAnswer(ANSWERS["q3"])
    assert again.numbering == list(PROMPTS)
    assert "which handout" in again.attention[0]


def test_another_cohorts_handout_raises_no_doubt(tmp_path, release):
    release(PROMPTS)
    short = release(EDITS["question 2 removed"], name="short")
    work = load(own_sheet(tmp_path, ANSWERS["q1"], ANSWERS["q3"], ANSWERS["q4"]), short)
    assert (work.written, work.attention) == (found(short.written), [])


def test_a_question_added_since_gets_no_zero():
    work = load(ASSIGNMENT / "tp_boosting_fr.ipynb", replace(COURSE, written={"q1": 1, "q9": 1}))
    assert work.written == {"q1": WrittenAnswer(""), "q9": WrittenAnswer("", unsure=True)}
    assert "did not ask for q9" in work.attention[0]


def test_an_exercise_added_since_is_held_unless_it_is_a_bonus():
    added = {name: Exercise(name, 1, 1, bonus=name == "extra") for name in ("new", "extra")}
    grown = replace(COURSE, exercises=COURSE.exercises | added)
    assert load(ASSIGNMENT / "tp_boosting_fr.ipynb", grown).held.keys() == {"new"}


def test_a_cell_that_installs_a_library_is_no_written_answer(tmp_path):
    handout = nbformat.read(ASSIGNMENT / "tp_boosting_fr.ipynb", as_version=4)
    installs = 'if "google.colab" in sys.modules:\n    !pip install -q xgboost'
    handout.cells.insert(3, nbformat.v4.new_code_cell(installs))
    nbformat.write(handout, tmp_path / "tp.ipynb")
    assert load(tmp_path / "tp.ipynb", COURSE).attention == []


def test_a_picture_of_an_earlier_handout_is_still_the_handouts_own(tmp_path, release):
    release(PROMPTS, {"figure.webp": PHOTO})
    files = FORMS["notebook"](notebook(PROMPTS)) | {"renamed.webp": PHOTO}
    assert load(write(tmp_path / "ada", files), release(PROMPTS)).attention == []


def test_building_again_changes_nothing(tmp_path, release):
    release(PROMPTS, {"selfcheck.pyz": b"PK one"})
    [record] = (tmp_path / "released").iterdir()
    written = record.stat().st_mtime_ns
    release(PROMPTS, {"selfcheck.pyz": b"PK another"})
    assert list(record.parent.iterdir()) == [record] and record.stat().st_mtime_ns == written


def test_a_damaged_record_stops_the_run(tmp_path):
    with pytest.raises(Refusal, match="restore"):
        released_handouts(write(tmp_path, {"course-0.json.gz": "<<<<<<<"}))


def test_the_first_release_and_the_committed_handout_have_their_records(tmp_path):
    files = {
        file.relative_to(ASSIGNMENT).as_posix(): file.read_bytes()
        for file in ASSIGNMENT.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert (RELEASED / record_handout(files, COURSE, tmp_path).name).exists()
    assert (RELEASED / "course-2020f8fe3c64e0cd.json.gz").exists()


def typed(first, second="*à compléter*"):
    return NAMES.replace("*à compléter*", "{}").format(first, second)


TYPED_NAMES = [
    (typed("Ada Roy"), ["Ada Roy"]),
    (typed("*Ada Roy*", "*Éloi N’Diaye-Côté*"), ["Ada Roy", "Éloi N’Diaye-Côté"]),
    (typed("*à compléter* Roy, Ada", "aucun"), ["Roy, Ada"]),
    (typed("Ada Roy (20123456)", "N/A"), ["Ada Roy (20123456)"]),
    (typed("Ada Roy et Bo Li", "-"), ["Ada Roy", "Bo Li"]),
    (typed("Ada Roy, Bo Li", "Bo Li"), ["Ada Roy", "Bo Li"]),
    (typed("\nAda Roy", "\n\n- Bo Li"), ["Ada Roy", "Bo Li"]),
]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(("text", "names"), TYPED_NAMES)
def test_names_are_read_and_are_no_stray_answer(tmp_path, release, form, text, names):
    work = load(write(tmp_path / "a", form(notebook(PROMPTS, names=text))), release(PROMPTS))
    assert (work.authors, work.attention) == (names, [])


def test_names_typed_over_the_whole_cell(tmp_path, release):
    files = FORMS["notebook"](notebook(PROMPTS, names="Ada Roy & Bo Li"))
    assert load(write(tmp_path / "a", files), release(PROMPTS)).authors == ["Ada Roy", "Bo Li"]


def test_a_kernels_name_is_nobodys(tmp_path, release):
    content = notebook(PROMPTS, names="**Name:** *to fill in*")
    content["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    course = release(PROMPTS, names="**Name:** *to fill in*")
    assert load(write(tmp_path / "a", FORMS["jupytext"](content)), course).authors == []
