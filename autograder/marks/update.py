"""Bring the gradebook and formgrader's notebooks up to date with the results."""

import hashlib
import json
from pathlib import Path

from ..model.course import Course
from ..model.results import Result
from ..model.store import write_file
from . import history
from .gradebook import Gradebook, course_maxima, notebook_path, open_gradebook
from .notebook import NotebookWriter


def sync(out: Path, course: Course, results: dict[str, Result]) -> list[str]:
    """Update the course folder, and return the notes that the TA has not yet been given."""
    update(out, course, results)
    with open_gradebook(out) as book:
        return book.take_notes()


def update(out: Path, course: Course, results: dict[str, Result]) -> None:
    """A student's digest is saved last, so the next call finishes whatever a crash cut short."""
    writer = NotebookWriter(course)
    shared = _digest([course.name, course_maxima(course), writer.prompts, writer.guides])
    digests = {student: _digest([shared, result]) for student, result in results.items()}
    with open_gradebook(out) as book:
        saved = book.digests()
        stale = [
            student
            for student, digest in digests.items()
            if saved.get(student) != digest or not notebook_path(out, course, student).exists()
        ]
        if not stale:
            return
        _update_marks(book, course, {student: results[student] for student in stale})
    with open_gradebook(out) as book:
        for student in stale:
            notebook = writer.render(results[student], history.from_json(book.history(student)))
            write_file(notebook_path(out, course, student), notebook)
            book.set_digest(student, digests[student])


def _update_marks(book: Gradebook, course: Course, results: dict[str, Result]) -> None:
    before, maxima = book.maxima(), course_maxima(course)
    # New points concern everybody in the gradebook, even a student whose result was deleted.
    students = {*results, *(book.digests() if before != maxima else ())}
    marked_by_hand = set()
    for student in sorted(students):
        past = history.from_json(book.history(student))
        history.record_manual_work(past, book.grades(student))
        marked_by_hand |= {name for name in past if past[name][-1].is_marked}
        if student in results:
            book.add_submission(results[student])
            for note in history.record_result(past, course, results[student]):
                book.add_note(f"{student}: {note}.")
        book.set_history(student, history.to_json(past))
        grades = {
            name: history.current_grade(past[name], maxima[name]) for name in maxima if name in past
        }
        book.set_grades(student, grades)
    book.set_course(course)
    for name in sorted(marked_by_hand & before.keys()):
        if name not in maxima:
            book.add_note(f"{name} was removed: its manual marks come back if it does.")
        elif maxima[name] != before[name]:
            change = f"from {before[name]:g} to {maxima[name]:g} points"
            book.add_note(f"{name} went {change}: its manual marks keep their share.")


def _digest(value: object) -> str:
    text = json.dumps(value, default=vars, ensure_ascii=False)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
