"""The lesson's text and given code, in one language and for one course."""

import ast
import re
from functools import cache
from itertools import count
from typing import Any

from ..model.errors import Refusal
from ..model.words import LANGUAGES, words
from .plan import Plan
from .reference import answers_needed
from .sections import LESSON, Sections
from .templates import render

# A guess at the minutes that each takes, with its reading, for a course that gives no `hours`.
MINUTES = {"exercise": 15, "question": 20, "experiment": 5}


class Prose:
    """The Markdown of each section, with the course's facts filled in, and hints folded."""

    def __init__(self, plan: Plan, language: str) -> None:
        self.sections = Sections.read(LESSON / f"{language}.md", r"<!-- (\w+) -->")
        self.words = words("handout", language)
        self.facts = _facts(plan, language)
        self.dropped = [name for name in answers_needed() if not plan.has[name]]

    def __getitem__(self, name: str) -> str:
        place = f"{self.sections.origin}, {name}"
        text = render(self.sections[name], self.facts, place)
        for exercise in self.dropped:
            # A method's name, such as `fit`, is also an ordinary word of the libraries.
            if "_" in exercise and re.search(rf"`[^`\n]*\b{exercise}\b[^`\n]*`", text):
                raise Refusal(
                    f"{place} speaks of {exercise}, which the course lacks: put it back, or wrap"
                    f" that passage in <% if {exercise} %>...<% endif %>."
                )
        text = re.sub(r"\n{3,}", "\n\n", text).strip()
        if name.startswith("see_"):
            return _folded(self.words["see"], text)
        numbers = count(1)
        return re.sub(
            r"^HINT (.+(?:\n.+)*)",
            lambda hint: _folded(f"{self.words['hint']} {next(numbers)}", hint[1]),
            text,
            flags=re.MULTILINE,
        )


def _facts(plan: Plan, language: str) -> dict[str, Any]:
    course = plan.course
    written = sum(course.written.values())
    bonus = sum(exercise.points for exercise in course.exercises.values() if exercise.bonus)
    percent = words("handout", language)["percent"]
    return plan.has | {
        "course": course,
        "title": course.title[language],
        "deadline": course.deadline.get(language, ""),
        "note": course.note.get(language, "").strip(),
        "hours": _number(hours(plan), language),
        "exercises": len(course.exercises),
        "questions": len(course.written),
        "code_points": points(course.max_points - written, language),
        "written_points": points(written, language),
        "bonus_points": points(bonus, language) if bonus else "",
        "percent": lambda share: _number(100 * share, language) + percent,
    }


def hours(plan: Plan) -> float:
    minutes = (
        MINUTES["exercise"] * len(plan.course.exercises)
        + MINUTES["question"] * len(plan.course.written)
        + MINUTES["experiment"] * len(plan.of_kind("code"))
    )
    return plan.course.hours or max(1, round(minutes / 60))


def model_answer(question: str, language: str) -> str:
    path, heading = LESSON / "marking.md", f"Question {question.removeprefix('q')}"
    section = Sections.read(path, "## (.+)")[heading]
    return Sections(section, "### (.+)", f"{path}, {heading},")[f"Model answer ({language})"]


def points(amount: float, language: str) -> str:
    singular = amount < 2 if language == "fr" else amount == 1
    return f"{_number(amount, language)} {'point' if singular else 'points'}"


def _number(amount: float, language: str) -> str:
    return f"{amount:g}".replace(".", words("handout", language)["decimal"])


def _folded(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


@cache
def translate(code: str, language: str) -> str:
    """Keep one side of each `tr(french, english)`, and one of each `# fr:` and `# en:` comment."""
    calls = [
        node
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "tr"
    ]
    translated = code
    for call in calls:
        chosen = ast.get_source_segment(code, call.args[LANGUAGES.index(language)])
        translated = translated.replace(str(ast.get_source_segment(code, call)), str(chosen))
    translated = translated.replace(f"# {language}: ", "# ")
    return re.sub(f"^ *# ({'|'.join(LANGUAGES)}): .*\n", "", translated, flags=re.MULTILINE)
