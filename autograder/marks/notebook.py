"""The notebook that formgrader shows for a student: written answers first, then the code.

It is built from the result, is never run, and does not depend on the submitted file's layout.
"""

import json
from html import escape
from typing import Any

from ..model.course import Course
from ..model.display import as_html
from ..model.results import OK, Result
from ..model.words import LANGUAGES
from .history import History, Version
from .questions import marking_guides, prompts

Cell = dict[str, Any]


class NotebookWriter:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.prompts = {language: prompts(course, language) for language in LANGUAGES}
        self.guides = marking_guides()

    def render(self, result: Result, history: History) -> str:
        cells = [_html(_summary(result))]
        for name in self.course.written:
            cells += self._question(result, name, history[name])
        for name in self.course.exercises:
            cells += self._exercise(result, name, history[name])
        metadata = {"language_info": {"name": "python", "pygments_lexer": "python3"}}
        notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
        return json.dumps(notebook, ensure_ascii=False)

    def _question(self, result: Result, name: str, versions: list[Version]) -> list[Cell]:
        answer = result.written.get(name)
        text = _verbatim(answer.text) if answer and answer.text.strip() else "<i>No answer.</i>"
        if answer is None or answer.unsure:
            text = _warning("Look for this answer in the submitted file.") + text
        prompt = self.prompts[result.language][name]
        if name in self.guides:
            prompt += f'\n\n<div class="well well-sm">\n\n{self.guides[name]}\n\n</div>'
        cell = _graded(_html(text + _earlier(versions)), name, self.course.written[name])
        return [_markdown(prompt), cell]

    def _exercise(self, result: Result, name: str, versions: list[Version]) -> list[Cell]:
        exercise = result.exercises.get(name)
        if exercise and versions[-1].auto_share is not None:
            verdict = as_html(exercise, result.language)
        else:
            verdict = _warning("No automatic mark: grade again, or mark it by hand.")
        code: Cell = {
            "cell_type": "code",
            "source": exercise.code if exercise else "",
            "execution_count": None,
            "outputs": [],
        }
        return [
            _html(f"<h3><code>{escape(name)}</code></h3>{verdict}{_earlier(versions)}"),
            _graded(code, name, self.course.exercises[name].points),
        ]


def _summary(result: Result) -> str:
    problems = [f"{result.status}: {result.detail}"] if result.status != OK else []
    facts = [f"Graded file: {result.file}"] if result.file else []
    lines = [f"<p>{escape(line)}</p>" for line in facts + result.repairs]
    return "".join([*map(_warning, problems + result.attention), *lines])


def _earlier(versions: list[Version]) -> str:
    parts = []
    for version in versions[:-1]:
        mark = "no mark" if version.manual is None else f"{version.manual:g} / {version.out_of:g}"
        if version.extra:
            mark += f" + {version.extra:g}"
        comment = f", with the comment “{version.comment}”" if version.comment else ""
        parts.append(_warning(f"An earlier submission got {mark}{comment}."))
        if version.text:
            earlier = f"<summary>▸ The earlier answer</summary>{_verbatim(version.text)}"
            parts.append(f"<details>{earlier}</details>")
    return "".join(parts)


def _warning(text: str) -> str:
    return f'<div class="alert alert-warning">{escape(text)}</div>'


def _verbatim(text: str) -> str:
    style = "white-space:pre-wrap;word-break:normal;margin:0;border:0;font:inherit"
    return f'<pre style="{style}">{escape(text)}</pre>'


def _html(html: str) -> Cell:
    """On a single line and closed to MathJax, so that nothing in it is read as Markdown or TeX."""
    return _markdown(f'<div class="tex2jax_ignore">{"&#10;".join(html.splitlines())}</div>')


def _markdown(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _graded(cell: Cell, name: str, points: float) -> Cell:
    kind = {"grade": True, "solution": True, "locked": False, "task": False, "schema_version": 3}
    return {**cell, "metadata": {"nbgrader": {**kind, "grade_id": name, "points": points}}}
