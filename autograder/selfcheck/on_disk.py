"""What the student has saved, which is all that grading will see."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..model.errors import Unreadable
from ..read import Work, load
from ..read.documents import Document, read_document
from ..read.handout import Handout
from ..read.origin import Origin
from ..read.written import read_written
from .contents import COURSE, EXERCISES, KIT


@dataclass
class Saved:
    file: str
    started: list[str]  # exercises
    blank: list[str]  # questions


def saved_notebook(names: dict[str, Any]) -> Saved | None:
    """The running notebook's file. Jupyter and VS Code name it; Colab keeps it out of reach."""
    told = [os.environ.get("JPY_SESSION_NAME"), names.get("__vsc_ipynb_file__")]
    with suppress(Exception):  # the summary then reminds, as it does on Colab
        named = [path for name in told if name and (path := Path(Path(name).name)).is_file()]
        ours = (path for path in Path().glob("*.ipynb") if b"Checker(" in path.read_bytes())
        if found := named or sorted(ours, key=lambda path: -path.stat().st_mtime):
            return saved_file(found[0], load(found[0], COURSE))
    return None


def saved_file(path: Path, work: Work) -> Saved:
    """Its written answers may also be in the handout's sheet for them, beside it."""
    sheets = [path.with_name(d.name) for d in _handout().documents if d.form == "text"]
    documents = [_read(path, path.name)]
    for sheet in sheets:
        with suppress(OSError, Unreadable):
            documents.append(_read(sheet, sheet.name))
    origins = dict.fromkeys((document.name for document in documents), Origin(_handout()))
    answers = read_written(documents, origins, list(COURSE.written), []).answers
    started = [name for name in EXERCISES if work.program.started(name)]
    return Saved(path.name, started, [name for name, answer in answers.items() if not answer.text])


@cache
def _handout() -> Handout:
    """The blank files, which tell the student's words from ours."""
    documents = [_read(file, file.name) for file in (KIT / "handout").iterdir()]
    return Handout(documents, COURSE.id, EXERCISES, list(COURSE.written))


def _read(file: Any, name: str) -> Document:
    return read_document(file.read_bytes(), name, COURSE.limits.code_kb)
