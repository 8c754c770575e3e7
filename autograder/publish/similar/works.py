"""What is compared: students' work, earlier years' and the model answers, less the handout."""

import ast
import re
import textwrap
import unicodedata
from dataclasses import dataclass, field
from functools import cache, cached_property

from ...marks.pairs import identity
from ...marks.questions import model_answer
from ...model.course import SOLUTION, Course
from ...model.results import Result
from ...model.words import LANGUAGES
from ...read.released import released_handouts
from . import shingles
from .shingles import MOST_CHARACTERS, Shingles

MODEL = "model answers"
COMMENTS = "comments"  # all those of a work's code, compared as one more written answer


@dataclass
class Work:
    id: str  # a student's, or else where it comes from
    name: str
    written: dict[str, str]
    code: dict[str, str]
    # By exercise: the mistake's id, and the wrong value that it gave.
    mistakes: dict[str, tuple[str, str]] = field(default_factory=dict)
    identity: str = ""

    @classmethod
    def of(cls, result: Result, folder: str = "") -> "Work":
        """`folder` is that of an earlier year."""
        exercises = result.exercises.items()
        return cls(
            f"{folder}: {result.student}" if folder else result.student,
            result.name,
            {q: _kept(answer.text) for q, answer in result.written.items()},
            {name: _kept(exercise.code) for name, exercise in exercises},
            {n: (e.mistake, e.diagnosis.got) for n, e in exercises if e.mistake and e.diagnosis},
            identity(result),
        )

    @cached_property
    def texts(self) -> dict[str, str]:
        comments = (shingles.of_code(code)[1].splitlines() for code in self.code.values())
        lines = dict.fromkeys(line.strip() for some in comments for line in some)
        own = [line for line in lines if shingles.of_text(line) - handout_shingles()]
        return self.written | {COMMENTS: "\n".join(own)}

    def text_shingles(self, item: str) -> Shingles:
        return shingles.of_text(self.texts.get(item, "")) - handout_shingles()

    def code_shingles(self, exercise: str) -> Shingles:
        return shingles.of_code(self.code.get(exercise, ""))[0]


def model_works(course: Course) -> list[Work]:
    """One for each language. They have the same code."""
    source = re.sub(r"(?m)^ *###.*\n", "", (SOLUTION / "reference.py").read_text("utf-8-sig"))
    lines = source.splitlines()
    code = {
        node.name: textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and node.name in course.exercises
    }
    return [
        Work(MODEL, "", {q: model_answer(q, language) for q in course.written}, code)
        for language in LANGUAGES
    ]


@cache
def handout_shingles() -> Shingles:
    """Of the lesson as it is now, and of every handout that was released."""
    texts = [(SOLUTION / "lesson" / f"{code}.md").read_text("utf-8-sig") for code in LANGUAGES]
    texts += [
        cell for handout in released_handouts() for cell in handout.texts + handout.code_cells
    ]
    return frozenset().union(*map(shingles.of_text, set(texts)))


def _kept(text: str) -> str:
    return unicodedata.normalize("NFC", text[:MOST_CHARACTERS])
