"""The instructor's notebook: the lesson with its solutions, model answers and nbgrader metadata."""

from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..model.course import load_course
from ..model.errors import Refusal
from .reference import looks_like_marker, read_reference, solution_cell
from .text import LESSON, WORDS, Sections, model_answer, points, prose, question_heading, translate

IMPORTS = "imports"  # the given cell that answers may rely on, and the top of the stubs' .py
TEST = """\
check("{name}")
### BEGIN HIDDEN TESTS
from autograder.stock import points
points("{name}")
### END HIDDEN TESTS"""


def source_notebook(language: str) -> NotebookNode:
    course = load_course()
    cells = list(_cells(language))
    graded = {cell.id for cell in cells if cell.metadata.get("nbgrader", {}).get("grade")}
    missing = [name for name in course.exercises if f"check_{name}" not in graded]
    missing += [question for question in course.written if question not in graded]
    if missing:
        raise Refusal(f"{LESSON / 'cells.py'} has no place for {', '.join(missing)}.")
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "tp": {"language": language},
    }
    return new_notebook(cells=cells, metadata=metadata)


def _cells(language: str) -> Iterator[NotebookNode]:
    plan = Sections.read(LESSON / "cells.py", "# %% (.+)")
    texts, reference = prose(language), read_reference()
    for divider, code in plan.items():
        if any(map(looks_like_marker, code.splitlines())):
            raise Refusal(f"{plan.origin}, {divider}: solution markers belong in reference.py.")
        match divider.split():
            case ["code", name]:
                yield new_code_cell(translate(code, language), id=name)
            case ["text", name] if not code:
                yield new_markdown_cell(texts[name], id=name)
            case ["exercise", name] if not code:
                solution = solution_cell(reference, name, given=plan[f"code {IMPORTS}"])
                yield from _exercise(name, solution, texts, language)
            case ["question", name] if not code and name in load_course().written:
                yield from _question(name, texts[name], language)
            case _:
                raise Refusal(f"{plan.origin}: cannot make a cell of '# %% {divider}'.")


def _exercise(name: str, solution: str, texts: Sections, language: str) -> Iterator[NotebookNode]:
    """One function, or one class whose methods are an exercise each."""
    exercises = load_course().exercises.values()
    held = {n: e for n, e in enumerate(exercises, 1) if name == (e.method_of or e.name)}
    if not held:
        raise Refusal(f"The lesson has an exercise {name} that course.toml gives no points for.")
    for number, exercise in held.items():
        title = WORDS[language]["exercise"].format(number=number, name=exercise.name)
        statement = f"### {title} ({points(exercise.points, language)})\n\n{texts[exercise.name]}"
        yield new_markdown_cell(statement, id=f"statement_{exercise.name}")
    yield new_code_cell(solution, **_nbgrader(name, solution=True))
    for exercise in held.values():
        marks = _nbgrader(f"check_{exercise.name}", grade=True, locked=True, points=exercise.points)
        yield new_code_cell(TEST.format(name=exercise.name), **marks)


def _question(name: str, prompt: str, language: str) -> Iterator[NotebookNode]:
    worth = load_course().written[name]
    heading = f"### {question_heading(name)} ({points(worth, language)})"
    yield new_markdown_cell(f"{heading}\n\n{prompt}", **_nbgrader(f"question_{name}", locked=True))
    marks = _nbgrader(name, grade=True, solution=True, points=worth)
    yield new_markdown_cell(model_answer(name, language), **marks)


def _nbgrader(cell_id: str, **settings: float) -> dict[str, Any]:
    flags = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    nbgrader = {**flags, **settings, "grade_id": cell_id, "schema_version": 3}
    return {"id": cell_id, "metadata": {"nbgrader": nbgrader}}
