"""What Moodle and Canvas say of a student in the names of their downloads' files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .unpack import WORK_SUFFIXES, suffix

MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL
)
CANVAS_FILE = r"_(?:(?P<attachment>[1-9][0-9]*)_(?=.)|(?=(?:text|link)\.html$))(?P<file>.+)"
CANVAS = re.compile(r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)" + CANVAS_FILE)
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)" + CANVAS_FILE)


@dataclass(frozen=True)
class Label:
    student: str
    name: str
    lms: dict[str, Any]
    file: str  # the rest of the name, which is the student's own; empty for Moodle's folders
    attachment: str | None = None


def read_labels(names: Iterable[str]) -> dict[str, Label]:
    """The labels among a download's top-level names; none if it does not come from an LMS."""
    names = list(names)
    if moodle := {name: label for name in names if (label := moodle_label(name))}:
        return moodle
    canvas = {name: label for name in names if (label := _canvas_label(name))}
    return canvas if 2 * len(canvas) >= len(names) and _fit_canvas(canvas.values()) else {}


def moodle_label(name: str) -> Label | None:
    """The id is a participant's or a team's: only the worksheet can tell which."""
    if not (match := MOODLE.fullmatch(name)):
        return None
    student = f"moodle-{match['id'] or 'default-group'}"
    lms = {"system": "moodle", "id": match["id"]}
    return Label(student, match["name"], lms, match["file"] or "")


def _canvas_label(name: str) -> Label | None:
    if match := CANVAS_ANONYMOUS.fullmatch(name):
        student, shown, key = f"canvas-anon-{match['id']}", f"anon {match['id']}", "anonymous_id"
    elif match := CANVAS.fullmatch(name):
        student, shown, key = f"canvas-{match['id']}", match["name"], "id"
    else:
        return None
    lms = {"system": "canvas", key: match["id"], "late": bool(match["late"])}
    return Label(student, shown, lms, match["file"], match["attachment"])


def _fit_canvas(labels: Iterable[Label]) -> bool:
    """Names like `alice_2026_1_tp.py` only look like Canvas's: their numbers identify nobody."""
    names: dict[str, str] = {}
    files: dict[tuple[str, str | None], str] = {}
    for label in labels:
        file = re.sub(r"-[0-9]+(?=\.\w+$)", "", label.file)  # Canvas's mark of a name collision
        if names.setdefault(label.student, label.name) != label.name:
            return False
        is_work = suffix(file) in WORK_SUFFIXES
        if is_work and files.setdefault((label.student, label.attachment), file) != file:
            return False
    return True
