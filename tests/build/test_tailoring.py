"""A course cut from the lesson: its text, numbers and totals follow, or the build says why not."""

import builtins
import re
import symtable
from zipfile import ZipFile

import pytest

from autograder.build import build, handout
from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, course_names, load_course
from autograder.model.errors import Refusal
from autograder.model.words import LANGUAGES

# The exercises that a later one is built on, and one such later one.
FOUNDATIONS = {
    "log_cosh_loss": "log_cosh_quantile_loss",
    "pseudo_residuals": "fit",
    "hessians": "make_objective",
    "best_constant": "fit",
    "fit": "predict_at_stage",
    "predict_at_stage": "predict",
    "staged_predict": "best_stage",
}


@pytest.fixture
def delete(edit):
    def lines(*names, file="course.toml"):
        for name in names:
            edit(file, f"\n{name} = ", f"\n# {name} = ")

    return lines


def sources(language="en", course=None):
    return {cell.id: cell.source for cell in source_notebook(language, load_course(course)).cells}


def undefined_names(notebook):
    """Read by some function of the notebook, and bound by no cell."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    tables = [symtable.symtable(code, "notebook", "exec")]
    bound = {s.get_name() for s in tables[0].get_symbols() if s.is_assigned() or s.is_imported()}
    for table in tables:
        tables += table.get_children()
    read = {s.get_name() for table in tables for s in table.get_symbols() if s.is_global()}
    return {name for name in read - bound - set(dir(builtins)) if not name.startswith("__")}


@pytest.mark.parametrize("name", course_names())
def test_each_course_is_out_of_100_and_has_no_loose_end(name):
    assert load_course(name).max_points == 100
    assert not undefined_names(source_notebook("fr", load_course(name)))


def test_an_experiment_watches_every_answer_that_it_calls():
    """Or it would draw with a wrong answer, and say nothing."""
    exercises = load_course("graduate").exercises
    functions = [name for name, exercise in exercises.items() if not exercise.method_of]
    for cell, code in {**sources("en", "short"), **sources("en", "graduate")}.items():
        if cell not in exercises and "\n@experiment" in code:
            called = {name for name in functions if re.search(rf"\b{name}[(,]", code)}
            assert {name for name in called if f'"{name}"' not in code} == set(), cell


def test_short_course_is_about_half_the_reading():
    def length(course):
        return sum(len(text.split()) for id, text in sources("en", course).items() if id != "setup")

    assert 0.45 < length("short") / length("course") < 0.6


@pytest.mark.parametrize("name", load_course("graduate").exercises)
def test_dropping_one_exercise_leaves_no_trace_or_is_refused_by_name(delete, name):
    delete(name, file="graduate.toml")
    if name in FOUNDATIONS:
        with pytest.raises(Refusal, match=rf"{FOUNDATIONS[name]} (is built on|needs) {name}\b"):
            sources("en", "graduate")
        return
    course = load_course("graduate")
    for language in LANGUAGES:
        notebook = source_notebook(language, course)
        everything = "\n".join(cell.source for cell in notebook.cells)
        assert not undefined_names(notebook)
        assert not re.search(rf'def {name}\(|"{name}"', everything)
        for heading, count in (("Exerci[cs]e", 23), ("Question", len(course.written))):
            numbers = re.findall(rf"^### {heading} (\d+)", everything, re.MULTILINE)
            assert numbers == [str(number + 1) for number in range(count)]


def test_a_dropped_question_keeps_the_ids_and_renumbers_the_headings(delete):
    delete("q2")
    french = sources("fr")
    assert "q2" not in french and "figure_outliers" in french
    assert french["question_q3"].startswith("### Question 2 (2,5 points)")
    assert "3 questions de réflexion (7,5 points)" in french["introduction"]
    assert "dans la question 3" in french["see_coverage"]


def test_a_part_goes_with_its_last_exercise_and_the_next_takes_its_number(delete):
    part_4 = ("leaf_weight", "split_gain", "make_objective", "prediction_interval")
    delete(*part_4, file="graduate.toml")
    cells = sources("en", "graduate")
    assert cells["part_beyond"].startswith("## Part 4: Beyond")
    assert not {"part_newton", "match_xgboost", "q4", "q5"} & set(cells)
    assert "quantile_boosters" not in cells["setup"]


def test_a_question_whose_experiment_is_gone_is_refused(edit, delete):
    edit("lesson/defaults.toml", ', "best_stage"]', "]")
    delete("best_stage")
    with pytest.raises(Refusal, match="q3 is about figure_rates"):
        sources()


def test_text_that_names_a_dropped_exercise_is_refused(edit, delete):
    edit("lesson/en.md", "## Recap", "## Recap\n\nRemember `split_gain(G, H)`.")
    delete("split_gain")
    with pytest.raises(Refusal, match=r"en\.md, recap speaks of split_gain"):
        sources()


def test_the_instructors_words_and_prices_reach_the_handout(edit):
    added = 'deadline = 2027-03-15\nnote = "Room <<4>>\\nBring {{ x }}"\nprices = { slip = 0.5 }\n'
    edit("course.toml", "\nseed", f"\n{added}seed")
    edit("course.toml", "split_gain = { points = 4", "split_gain = { bonus = true, points = 4")
    edit("course.toml", "hessians = { points = 4", "hessians = { full_marks = true, points = 4")
    cells = sources()
    assert "**Due:** 15 March 2027\n\n> Room <<4>>\n> Bring {{ x }}\n\n" in cells["introduction"]
    assert "(86 points, and a bonus of 4 points)" in cells["introduction"]
    assert "(bonus: 4 points)" in cells["statement_split_gain"]
    assert "(4 points, given to everyone)" in cells["statement_hessians"]
    assert re.search(r"a slip \|.*\| 50% \|", cells["rules"])


def test_another_course_gets_its_own_zip_and_leaves_assignment_alone(edit, tmp_path, monkeypatch):
    edit("short.toml", "\nbest_stage = ", "\n# best_stage = ")
    monkeypatch.setenv("TP_COURSE", "short")
    monkeypatch.setattr(handout, "_kit", lambda extra: b"")
    monkeypatch.setattr(handout, "RELEASED", tmp_path / "released")
    monkeypatch.chdir(tmp_path)
    default = (ASSIGNMENT / "tp_boosting.py").read_bytes()
    assert "Left out q3, whose experiments need best_stage." in build()
    with ZipFile("dist/tp_boosting_short.zip") as archive:
        stubs = archive.read("tp_boosting/tp_boosting.py").decode()
        sheet = archive.read("tp_boosting/answers.md").decode()
    assert "def huber_loss" in stubs and "def hessians" not in stubs
    assert re.findall("^## (.+)", sheet, re.MULTILINE) == [
        "Noms / Names",
        "Question 1 (10 points)",
        "Question 2 (10 points)",
    ]
    assert (ASSIGNMENT / "tp_boosting.py").read_bytes() == default
    assert len(list(tmp_path.glob("released/short-*"))) == 1
