"""The record of each handout that was built, in solution/released/.

A submission is read against the handout that it came from, so no later edit to the course can
change what is taken for the student's. A record is named after its content and never rewritten.
"""

import gzip
import json
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..model.course import SOLUTION, Course
from ..model.errors import Refusal, Unreadable
from .documents import Cell, Document, read_document
from .files import KIT_SUFFIX, digest, is_table_of_numbers
from .handout import Handout

RELEASED = SOLUTION / "released"
FORMAT = 1


def record_handout(files: dict[str, bytes], course: Course, folder: Path = RELEASED) -> Path:
    """Record the handout made of these files, unless it is already. Returns the record's path."""
    kept = {name: files[name] for name in sorted(files) if not name.endswith(KIT_SUFFIX)}
    documents = []
    for name, content in kept.items():
        with suppress(Unreadable):  # a picture, say, which its digest is enough to recognise
            if not is_table_of_numbers(content):
                documents.append(_as_data(read_document(content, name, course.limits.code_kb)))
    record = {
        "format": FORMAT,
        "course": course.id,
        "exercises": list(course.exercises),
        "questions": list(course.written),
        "digests": [digest(content) for content in kept.values()],
        "documents": documents,
    }
    text = json.dumps(record, ensure_ascii=False, indent=1).encode()
    path = folder / f"{course.id}-{digest(text)}.json.gz"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{path.name}"
        draft.write_bytes(gzip.compress(text, mtime=0))
        draft.replace(path)
    return path


def released_handouts(folder: Path = RELEASED) -> list[Handout]:
    """None in the self-check, which has no such folder."""
    return [_read_record(path) for path in sorted(folder.glob("[!.]*.json.gz"))]


@cache
def _read_record(path: Path) -> Handout:
    try:
        record = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        raise Refusal(f"{path} is damaged: restore it from version control.") from None
    if record["format"] > FORMAT:
        raise Refusal(f"{path} was written by a later version of the autograder: upgrade it.")
    return Handout(
        [*map(_from_data, record["documents"])],
        record["course"],
        record["exercises"],
        record["questions"],
        record["digests"],
    )


def _as_data(document: Document) -> dict[str, Any]:
    cells = [[cell.text, cell.is_code, sorted(cell.ids)] for cell in document.cells]
    about = {"name": document.name, "form": document.form, "language": document.language}
    return about | {"cells": cells}


def _from_data(data: dict[str, Any]) -> Document:
    cells = [Cell(text, is_code, frozenset(ids)) for text, is_code, ids in data["cells"]]
    return Document(data["name"], data["form"], cells, data["language"])
