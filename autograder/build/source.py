"""The instructor's notebook: the lesson with its solutions, model answers and nbgrader metadata."""

from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..model.course import COURSE_VARIABLE, DEFAULT_COURSE, Course, Exercise, load_course
from ..model.words import words
from .plan import IMPORTS, Plan, plan_lesson
from .reference import solution_cell
from .text import Prose, model_answer, points, translate

SETUP = "setup"
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in Jupyter, and in Colab
TEST = """\
check("{name}")  # {advice}
### BEGIN HIDDEN TESTS
{choose_course}from autograder.stock import points
points("{name}")
### END HIDDEN TESTS"""


def source_notebook(language: str, course: Course | None = None) -> NotebookNode:
    plan = plan_lesson(course or load_course())
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "tp": {"language": language, "course": plan.course.id},
    }
    return new_notebook(cells=list(_cells(plan, language)), metadata=metadata)


def question_heading(course: Course, question: str, language: str) -> str:
    worth = points(course.written[question], language)
    return f"Question {course.question_number(question)} ({worth})"


def _cells(plan: Plan, language: str) -> Iterator[NotebookNode]:
    texts, setup = Prose(plan, language), plan.of_kind("setup")
    imports = next(step.code for step in setup if step.name == IMPORTS)
    for step in plan.steps:
        match step.kind:
            case "setup" if step is setup[0]:
                code = "\n\n\n".join(translate(piece.code, language) for piece in setup)
                title = f"# @title {texts['setup_title']}"
                yield new_code_cell(f"{title}\n{code}", id=SETUP, metadata=FOLDED)
            case "code":
                yield new_code_cell(
                    _advised(translate(step.code, language), language), id=step.name
                )
            case "text":
                yield new_markdown_cell(texts[step.name], id=step.name)
            case "exercise":
                solution = solution_cell(plan.course, step.name, given=imports)
                yield from _exercise(plan.course, step.name, solution, texts, language)
            case "question":
                yield from _question(plan.course, step.name, texts[step.name], language)


def _advised(code: str, language: str) -> str:
    """On a fresh kernel, a cell stops at its first statement, and Python shows the line above."""
    return f"# ({words('handout', language)['after_restart']})\n{code}"


def _exercise(
    course: Course, name: str, solution: str, texts: Prose, language: str
) -> Iterator[NotebookNode]:
    """One function, or one class whose methods are an exercise each."""
    said = words("handout", language)
    numbered = enumerate(course.exercises.values(), 1)
    held = {number: e for number, e in numbered if name == (e.method_of or e.name)}
    for number, exercise in held.items():
        title = said["exercise"].format(number=number, name=exercise.name)
        statement = f"### {title} ({_worth(exercise, language)})\n\n{texts[exercise.name]}"
        yield new_markdown_cell(statement, id=f"statement_{exercise.name}")
    yield new_code_cell(_advised(solution, language), **_nbgrader(name, solution=True))
    choose_course = f"import os\nos.environ[{COURSE_VARIABLE!r}] = {course.id!r}\n"
    for exercise in held.values():
        test = TEST.format(
            name=exercise.name,
            advice=f"({said['after_restart']})",
            choose_course="" if course.id == DEFAULT_COURSE else choose_course,
        )
        marks = _nbgrader(f"check_{exercise.name}", grade=True, locked=True, points=exercise.points)
        yield new_code_cell(test, **marks)


def _worth(exercise: Exercise, language: str) -> str:
    said, worth = words("handout", language), points(exercise.points, language)
    if exercise.bonus:
        worth = said["bonus"].format(points=worth)
    return said["full_marks"].format(points=worth) if exercise.full_marks else worth


def _question(course: Course, name: str, prompt: str, language: str) -> Iterator[NotebookNode]:
    heading = f"### {question_heading(course, name, language)}"
    yield new_markdown_cell(f"{heading}\n\n{prompt}", **_nbgrader(f"question_{name}", locked=True))
    marks = _nbgrader(name, grade=True, solution=True, points=course.written[name])
    yield new_markdown_cell(model_answer(name, language), **marks)


def _nbgrader(cell_id: str, **settings: float) -> dict[str, Any]:
    flags = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    nbgrader = {**flags, **settings, "grade_id": cell_id, "schema_version": 3}
    return {"id": cell_id, "metadata": {"nbgrader": nbgrader}}
