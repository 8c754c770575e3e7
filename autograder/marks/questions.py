"""The written questions' prompts and model answers, from the course's files."""

import json
import re
from functools import cache

from ..model.course import ASSIGNMENT, DEFAULT_COURSE, SOLUTION, Course
from ..read.released import released_handouts
from .markup import render

GUIDE = SOLUTION / "lesson" / "marking.md"


def prompt_html(course: Course, question: str, language: str) -> str:
    return _prompt_html(course.id, course.name, question, language)


def model_answer(question: str, language: str) -> str:
    section = _section(_guide(), f"## Question {question.removeprefix('q')}")
    return _section(section, f"### Model answer ({language})")


def advice() -> str:
    """What the guide says of all questions, under its title."""
    return _guide().partition("\n## ")[0].partition("\n")[2].strip()


@cache
def _prompt_html(course: str, stem: str, question: str, language: str) -> str:
    """From assignment/, which holds the default course, or else from a released handout."""
    built, cell_id = ASSIGNMENT / f"{stem}_{language}.ipynb", f"question_{question}"
    cells = json.loads(built.read_bytes())["cells"] if built.exists() else []
    texts = ["".join(cell["source"]) for cell in cells if cell.get("id") == cell_id]
    if course != DEFAULT_COURSE or not texts:
        texts[:0] = [
            cell.text
            for handout in released_handouts()
            for document in handout.documents
            if (handout.course, document.language) == (course, language)
            for cell in document.cells
            if cell_id in cell.ids
        ]
    # The heading goes, as its points may have changed since the handout was built.
    return render(re.sub(r"\A#.*", "", texts[0])) if texts else ""


def _guide() -> str:
    return GUIDE.read_text(encoding="utf-8-sig") if GUIDE.exists() else ""


def _section(text: str, heading: str) -> str:
    level = heading.partition(" ")[0]
    pattern = rf"^{re.escape(heading)}(?!\d)[^\n]*\n(.*?)(?=^{level} |\Z)"
    found = re.search(pattern, text, re.MULTILINE | re.DOTALL)
    return found[1].strip() if found else ""
