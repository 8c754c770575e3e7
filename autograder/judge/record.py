"""Make the key, by running the properties on the reference and on each known mistake."""

import sys
from contextlib import redirect_stdout
from functools import cache
from typing import Any

import hypothesis

from ..checks.subject import Ask, Subject
from ..model.course import Course, Exercise, import_course, load_course
from ..model.errors import Refusal
from ..sandbox.confine import die_with_parent
from ..sandbox.workspace import Workspace
from .key import Key, Property, Sheet, digest
from .properties import graded_tests, read_messages


def record_key(course: Course, seed: int, draws: int = 0) -> Key:
    """`draws` replaces each property's own number of drawn examples."""
    drawn = [
        (module, test, _draw_examples(test, seed, draws or test.grading.draws))
        for module, test in graded_tests()
        if course.exercises.keys() & test.grading.exercises
    ]
    sheets = {name: _record_sheet(exercise, drawn) for name, exercise in course.exercises.items()}
    key = Key(sheets, read_messages())
    for name, sheet in sheets.items():
        named = {p.mistake for p in sheet.properties} | {mistake for mistake, _ in sheet.mistakes}
        if unknown := named - {None} - key.messages["mistakes"].keys():
            raise Refusal(f"solution/mistakes has no message for {unknown}, which {name} names.")
    return key


def in_process(names: dict[str, Any]) -> Ask:
    """For our own code only."""
    return Workspace(import_course("tests.exercises.probes"), names).ask


def _draw_examples(test: Any, seed: int, draws: int) -> list[dict[str, Any]]:
    """The examples that Hypothesis gives `test` from `seed`, without running it."""
    examples = []

    def note(student: None, reference: None, **example: Any) -> None:
        examples.append(example)

    settings = hypothesis.settings(
        max_examples=draws,
        deadline=None,
        database=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
    )
    body, test.hypothesis.inner_test = test.hypothesis.inner_test, note
    hypothesis.seed(seed)(settings(test))(student=None, reference=None)
    test.hypothesis.inner_test = body
    return examples


def _record_sheet(exercise: Exercise, drawn: list[tuple[str, Any, list[dict[str, Any]]]]) -> Sheet:
    names = vars(import_course("solution.reference"))
    ask = cache(in_process(names))
    sheet = Sheet([], {}, [], [], [])
    telling: dict[bytes, Any] = {}
    for module, test, examples in drawn:
        if exercise.name not in (grading := test.grading).exercises:
            continue
        student, calls = Subject(exercise.name, ask), []
        for example in examples:
            reference = Subject(exercise.name, ask)
            test.hypothesis.inner_test(student, reference, **example)
            replies = {digest(request): reply for request, reply in reference.replies.items()}
            calls.append(list(replies))
            sheet.replies |= replies
        settings = grading.weight, grading.mistake, grading.ordinary or grading.telling
        checked = Property(module, test.__name__, *settings, grading.follows, examples, calls)
        sheet.properties.append(checked)
        telling |= student.replies if grading.telling else {}
    if not sheet.properties:
        raise Refusal(f"No property in tests/exercises grades {exercise.name}.")
    sheet.properties[0].ordinary |= not any(checked.ordinary for checked in sheet.properties)

    sheet.telling = [request.decode() for request in telling]
    sheet.right = [reply["value"] for reply in telling.values()]
    for mistake, answer in import_course("solution.mistakes").KNOWN.get(exercise.name, []):
        if owner := exercise.method_of:
            replaced = {owner: type(owner, (names[owner],), {exercise.name: answer})}
        else:
            replaced = {exercise.name: answer}
        mistaken = Subject(exercise.name, in_process(names | replaced))
        sheet.mistakes.append((mistake, [mistaken.value_of(request) for request in telling]))
    return sheet


if __name__ == "__main__":
    die_with_parent()
    with redirect_stdout(sys.stderr):
        warm_up = import_course("tests.exercises.warm_up")
        warm_up.before_recording()
        key = record_key(load_course(), int(input()))
    sys.stdout.buffer.write(key.to_bytes())
