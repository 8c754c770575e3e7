"""When two answers are the same answer, so that a mark given to one holds for the other."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..model.results import GRADER_FAULT, OK, SUBMISSION, ExerciseResult, Result

WAS_READ = (OK, GRADER_FAULT)


@dataclass(frozen=True)
class Version:
    text: str
    is_code: bool = False
    file_digest: str = ""  # set when the marker must read the submitted file rather than `text`
    pictures: dict[str, str] = field(default_factory=dict)
    id: str = ""  # `digest`, or that of the same answer as format 1 spelt it
    from_format_1: bool = False
    migrated_with: str = ""  # the fingerprint of the student's files on that day

    @cached_property
    def digest(self) -> str:
        """Saving a file again may change its spacing, which makes no new answer, except in code."""
        text = self.text if self.is_code else self.text.split()
        return digest([text, self.file_digest, sorted(self.pictures.values())])


def digest(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def graded_exercise(result: Result, name: str) -> ExerciseResult | None:
    """None after a fault of the grader in this exercise, which spares the others."""
    exercise = result.exercises.get(name)
    if exercise and result.status in WAS_READ and (exercise.points is not None or exercise.held):
        return exercise
    return None


def code_version(result: Result, name: str) -> Version | None:
    if exercise := graded_exercise(result, name):
        version = Version(exercise.code, is_code=True)
        return replace(version, id=version.digest)
    return None


def written_version(result: Result, name: str, known: list[Version]) -> Version | None:
    answer = result.written.get(name)
    if answer is None or (result.status not in WAS_READ and not answer.text.strip()):
        return None
    files = result.fingerprints.get(SUBMISSION, "")
    version = Version(answer.text, False, files if answer.unsure else "", answer.pictures)
    respelt = [old.id for old in known if old.from_format_1 and _is_respelt(old, version, files)]
    return replace(version, id=respelt[-1] if respelt else version.digest)


def _is_respelt(old: Version, new: Version, files: str) -> bool:
    """Format 1 kept no pictures and read UTF-8 alone, so the same files now give another text."""
    if old.file_digest:
        return old.file_digest == files
    if files and old.migrated_with == files and old.text.split() == new.text.split():
        return True  # such as a blank, which we now know to look for in a photo
    ascii_only = [re.sub(r"[^!-~]", "", version.text) for version in (old, new)]
    return "\ufffd" in old.text and ascii_only[0] == ascii_only[1]
