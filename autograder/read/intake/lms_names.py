"""What Moodle and Canvas say of a student in the names of their downloads' files."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import Any

from .unpack import WORK_SUFFIXES, suffix

MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL
)
CANVAS_FILE = r"_(?:(?P<attachment>[1-9][0-9]*)_(?=.)|(?=(?:text|link)\.html$))(?P<file>.+)"
CANVAS_USER = r"(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)" + CANVAS_FILE
CANVAS = re.compile(r"(?P<name>.*?)" + CANVAS_USER)
# Canvas keeps a number at the end of a name, as in a group's, and closes up any other.
CANVAS_NUMBERED = re.compile(r"(?P<name>(?:(?!_[0-9]+_).)*_[0-9]+)" + CANVAS_USER)
GROUP_WORD = re.compile(r"(?:[eé]quipe|groupe?|team|bin[oô]me|duo|pair)s?$")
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
    canvas = {name: label for name in names if (label := _canvas_label(name, CANVAS))}
    canvas |= _numbered_groups(canvas)
    return canvas if 2 * len(canvas) >= len(names) and _fit_canvas(canvas.values()) else {}


def moodle_label(name: str) -> Label | None:
    """The id is a participant's or a team's: only the worksheet can tell which."""
    if not (match := MOODLE.fullmatch(name)):
        return None
    student = f"moodle-{match['id'] or 'default-group'}"
    lms = {"system": "moodle", "id": match["id"]}
    return Label(student, match["name"], lms, match["file"] or "")


def _canvas_label(name: str, pattern: re.Pattern[str]) -> Label | None:
    if match := CANVAS_ANONYMOUS.fullmatch(name):
        student, shown, key = f"canvas-anon-{match['id']}", f"anon {match['id']}", "anonymous_id"
    elif match := pattern.fullmatch(name):
        student, shown, key = f"canvas-{match['id']}", match["name"], "id"
    else:
        return None
    lms = {"system": "canvas", key: match["id"], "late": bool(match["late"])}
    return Label(student, shown, lms, match["file"], match["attachment"])


def _numbered_groups(labels: dict[str, Label]) -> dict[str, Label]:
    """The names with three numbers in a row whose first belongs to a group's name.

    `equipe_1_345_9001_tp.py` is user 345's. So is `roy_345_9001_2026_tp.py`, whose file starts with
    a number. Failing a word for a group, the ids in the rest of the download tell the two apart.
    """
    readings = {name: _canvas_label(name, CANVAS_NUMBERED) for name in labels}
    groups = {name: group for name, group in readings.items() if group and group != labels[name]}
    plain = [_ids(label) for name, label in labels.items() if name not in groups]
    usual = [median(ids) for ids in zip(*filter(None, plain), strict=True)]
    attachments = Counter(group.attachment for group in groups.values())

    def oddness(label: Label) -> float:
        return sum(abs(math.log(a / b)) for a, b in zip(_ids(label), usual, strict=False))

    def is_group(person: Label, group: Label) -> bool:
        if GROUP_WORD.search(person.name) or not group.attachment:
            return True
        if attachments[group.attachment] > 1:  # no two files have one id
            return False
        if usual:
            return oddness(group) < oddness(person)
        return int(person.lms["id"]) < 100 and int(group.attachment) > int(group.lms["id"])

    return {name: group for name, group in groups.items() if is_group(labels[name], group)}


def _ids(label: Label) -> list[int]:
    """The user's and the file's, or none unless it has both."""
    has_both = "id" in label.lms and label.attachment
    return [int(label.lms["id"]), int(label.attachment or 0)] if has_both else []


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
