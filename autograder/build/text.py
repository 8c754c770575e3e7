"""The lesson's sources, read in one language."""

import ast
import re
from itertools import count
from pathlib import Path

from ..model.course import SOLUTION, load_course
from ..model.errors import Refusal
from ..model.words import LANGUAGES

LESSON = SOLUTION / "lesson"

WORDS = {
    "fr": {
        "exercise": "Exercice {number}\u00a0: `{name}`",
        "hint": "Indice",
        "decimal": ",",
        "your_code": "VOTRE CODE ICI",
        "your_answer": "*Votre réponse ici.*",
    },
    "en": {
        "exercise": "Exercise {number}: `{name}`",
        "hint": "Hint",
        "decimal": ".",
        "your_code": "YOUR CODE HERE",
        "your_answer": "*Your answer here.*",
    },
}


class Sections(dict[str, str]):
    """A text cut at the lines that match `divider`, whose one group names what follows."""

    def __init__(self, text: str, divider: str, origin: Path | str) -> None:
        self.origin = origin
        _, *pieces = re.split(f"^{divider}$", text, flags=re.MULTILINE)
        for name, body in zip(pieces[::2], pieces[1::2], strict=True):
            if name in self:
                raise Refusal(f"{origin} has two sections {name!r}.")
            self[name] = body.strip()

    @classmethod
    def read(cls, path: Path, divider: str) -> "Sections":
        return cls(path.read_text(encoding="utf-8-sig"), divider, path)

    def __missing__(self, name: str) -> str:
        raise Refusal(f"{self.origin} has no section {name!r}.")


def prose(language: str) -> Sections:
    """The Markdown of each text cell, with the course's figures filled in and its hints folded."""
    course = load_course()
    written = sum(course.written.values())
    facts = {
        "title": course.title[language],
        "exercises": str(len(course.exercises)),
        "code_points": points(course.max_points - written, language),
        "written_points": points(written, language),
    }
    sections = Sections.read(LESSON / f"{language}.md", r"<!-- (\w+) -->")
    for name, text in sections.items():
        for fact, value in facts.items():
            text = text.replace(f"<<{fact}>>", value)
        sections[name] = _fold_hints(text, language)
    return sections


def model_answer(question: str, language: str) -> str:
    path, heading = LESSON / "marking.md", question_heading(question)
    section = Sections.read(path, "## (.+)")[heading]
    return Sections(section, "### (.+)", f"{path}, {heading},")[f"Model answer ({language})"]


def question_heading(question: str) -> str:
    return f"Question {question.removeprefix('q')}"


def points(amount: float, language: str) -> str:
    number = f"{amount:g}".replace(".", WORDS[language]["decimal"])
    singular = amount < 2 if language == "fr" else amount == 1
    return f"{number} point" if singular else f"{number} points"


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


def _fold_hints(text: str, language: str) -> str:
    numbers = count(1)

    def fold(hint: re.Match[str]) -> str:
        summary = f"<summary>{WORDS[language]['hint']} {next(numbers)}</summary>"
        return f"<details>{summary}\n\n{hint[1]}\n\n</details>"

    return re.sub(r"^HINT (.+(?:\n.+)*)", fold, text, flags=re.MULTILINE)
