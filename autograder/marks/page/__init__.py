"""The marking page: one HTML file with its style, its scripts and all that it shows.

rules.js    what the decisions mean        saving.js   where they are kept
view.js     what is on screen              actions.js  what the keys and buttons do
"""

import base64
import hashlib
from collections.abc import Iterable
from importlib import resources
from typing import Any

from jinja2 import Template

from ...model.course import Course
from ...model.display import as_html
from ...model.results import Result
from ...model.words import LANGUAGES
from .. import questions
from ..answers import Answer, maxima, proposed, warnings
from ..decisions import STUDENT
from ..markup import render, render_phrase, verbatim
from ..rubric import course_rubrics
from ..store import Store
from ..versions import Version

SCRIPTS = ("rules.js", "saving.js", "view.js", "actions.js")

Data = dict[str, Any]


def page_html(data: Data) -> str:
    def source(name: str) -> str:
        return (resources.files(__name__) / name).read_text(encoding="utf-8")

    script = "\n".join(map(source, SCRIPTS))
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(source("page.html"), autoescape=True).render(
        data=data, style=source("page.css"), script=script, allowed=allowed
    )


def page_data(course: Course, store: Store, cards: list[Data], students: list[Data]) -> Data:
    """A card is an answer, or the warnings on a whole submission."""
    shown = {card["item"] for card in cards}
    items = [_item(course, name, most) for name, most in maxima(course).items() if name in shown]
    return {
        "class": store.settings["class"],
        "title": course.title["en"],
        "mostExtra": course.max_points,
        "advice": render(" ".join(questions.advice().split())),
        "items": items,
        "students": students,
        "cards": cards,
    }


def student_data(result: Result, files: Iterable[tuple[str, str]]) -> Data:
    """`files` are names with their addresses."""
    return {"id": result.student, "name": result.name or result.student, "files": list(files)}


def warnings_card(result: Result) -> Data:
    lines, notice = warnings(result)
    card = {"student": result.student, "item": STUDENT, "version": "", "auto": None}
    return card | {"warnings": lines, "notice": notice, "repairs": result.repairs}


def answer_card(answer: Answer, result: Result, store: Store) -> Data:
    """It leaves out the grader's traceback, which may quote the reference."""
    card = vars(answer) | {"found": bool(answer.found), "notice": answer.notice}
    known = store.versions.get((answer.student, answer.item), [])
    card["versions"] = {v.id: _html(v) for v in known if not answer.found or v.id != answer.version}
    if answer.found:
        card["html"] = _html(answer.found)
        card["typed"] = answer.found.text if answer.is_written else ""
    elif answer.item in result.exercises:
        card["html"] = verbatim(result.exercises[answer.item].code)
    if exercise := proposed(result, answer.item):
        card["verdict"] = as_html(exercise, "en")
    return card


def _html(version: Version) -> str:
    return verbatim(version.text) if version.is_code else render(version.text, version.pictures)


def _item(course: Course, name: str, out_of: float) -> Data:
    if name not in course.written:
        return {"name": name, "title": name, "out_of": out_of}
    rubric = []
    for key, item in course_rubrics().get(name, {}).items():
        html = {language: render_phrase(getattr(item, language)) for language in LANGUAGES}
        rubric.append({"id": key, "value": item.model_dump(), "html": html})
    return {
        "name": name,
        "title": f"Question {course.question_number(name)}",
        "out_of": out_of,
        "prompt": {lang: questions.prompt_html(course, name, lang) for lang in LANGUAGES},
        "model": {lang: render(questions.model_answer(name, lang)) for lang in LANGUAGES},
        "rubric": rubric,
    }
