"""Make the key, by running the properties on the reference and on each known mistake."""

import sys
import tomllib
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ..checks.subject import Ask, Subject
from ..model.course import SOLUTION, Course, Exercise, import_course, load_course
from ..model.errors import Refusal
from ..sandbox import wire
from ..sandbox.confine import die_with_parent
from ..sandbox.workspace import Workspace
from .key import Key, Property, Sheet, digest
from .properties import body_of, draw_examples, graded_tests


def record_key(course: Course, seed: int) -> Key:
    drawn = [(module, test, draw_examples(test, seed)) for module, test in graded_tests()]
    sheets = {name: _record_sheet(exercise, drawn) for name, exercise in course.exercises.items()}
    messages: dict[str, Any] = {}
    for path in (SOLUTION / "mistakes/messages.toml", Path(__file__).with_name("messages.toml")):
        for section, entries in tomllib.loads(path.read_text(encoding="utf-8")).items():
            messages.setdefault(section, {}).update(entries)
    return Key(sheets, messages)


def in_process(names: dict[str, Any]) -> Ask:
    """For our own code only."""
    workspace = Workspace(import_course("tests.exercises.probes"), names)
    return lambda request: wire.decode(workspace.reply(request))


def _record_sheet(exercise: Exercise, drawn: list[tuple[str, Any, list[dict[str, Any]]]]) -> Sheet:
    names = vars(import_course("solution.reference"))
    reference = Subject(exercise.name, in_process(names))
    properties = []
    telling: dict[bytes, Any] = {}
    for module, test, examples in drawn:
        if exercise.name in test.grading.exercises:
            checked = Property(
                module, test.__name__, test.grading.weight, test.grading.mistake, examples
            )
            student = Subject(exercise.name, lambda request: _shared(reference, request))
            for example in examples:
                body_of(checked)(student, reference, **example)
            properties.append(checked)
            telling |= student.replies if test.grading.telling else {}
    if not properties:
        raise Refusal(f"No property in tests/exercises grades {exercise.name}.")

    mistakes = []
    for mistake, answer in import_course("solution.mistakes").KNOWN.get(exercise.name, []):
        if owner := exercise.method_of:
            replaced = {owner: type(owner, (names[owner],), {exercise.name: answer})}
        else:
            replaced = {exercise.name: answer}
        mistaken = Subject(exercise.name, in_process(names | replaced))
        mistakes.append((mistake, [mistaken.value_of(request) for request in telling]))
    replies = {digest(request): reply for request, reply in reference.replies.items()}
    return Sheet(properties, replies, [request.decode() for request in telling], mistakes)


def _shared(reference: Subject, request: bytes) -> dict[str, Any]:
    reference.value_of(request)
    return reference.replies[request]


if __name__ == "__main__":
    die_with_parent()
    with redirect_stdout(sys.stderr):
        key = record_key(load_course(), int(input()))
    sys.stdout.buffer.write(key.to_bytes())
