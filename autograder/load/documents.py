"""Read one file, whatever it is named, as a list of cells."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..course import LANGUAGES

FILE_MB = 256  # with outputs


class Unreadable(Exception):
    """The submission cannot be graded. `status` names the cause, `detail` tells the TA."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return self.detail


@dataclass(frozen=True)
class Cell:
    text: str
    is_code: bool
    ids: frozenset[str] = frozenset()


@dataclass
class Document:
    name: str
    cells: list[Cell]
    is_notebook: bool = False
    language: str = ""  # from the notebook's metadata
    repairs: list[str] = field(default_factory=list)


def read_document(path: Path, name: str, code_kb: int) -> Document:
    try:
        if path.stat().st_size > FILE_MB << 20:
            raise Unreadable("too_large", f"{name} is larger than {FILE_MB} MB.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Unreadable("unreadable_file", f"{name} cannot be opened: {error.strerror}.") from None
    if not text.strip("\0 \t\n"):
        raise Unreadable("empty_file", f"{name} is empty.")
    if re.match(r'\s*\{\s*"', text):
        document = _notebook(text, name)
    else:
        document = Document(name, [Cell(text, is_code=path.suffix != ".md")])
    if sum(len(cell.text) + 1 for cell in document.cells) > code_kb << 10:
        raise Unreadable("too_large", f"{name} has over {code_kb} kB of code and text.")
    return document


def _notebook(text: str, name: str) -> Document:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable("invalid_notebook", f"{name} is not a valid notebook: {error}.") from None
    sheets = [notebook, *_list(notebook.get("worksheets"))]  # nbformat 3 has worksheets
    cells = [_cell(cell) for sheet in sheets for cell in _list(_get(sheet, "cells"))]
    if not cells:
        raise Unreadable("invalid_notebook", f"{name} has no cells.")
    language = _get(notebook, "metadata", "tp", "language")
    return Document(name, cells, True, language if language in LANGUAGES else "")


def _cell(cell: Any) -> Cell:
    source = _get(cell, "source") or _get(cell, "input")
    text = "".join(line for line in _list(source) or [source] if isinstance(line, str))
    ids = (
        _get(cell, "id"),
        _get(cell, "metadata", "id"),
        _get(cell, "metadata", "nbgrader", "grade_id"),
    )
    is_code = _get(cell, "cell_type") not in ("markdown", "raw", "heading")
    return Cell(text, is_code, frozenset(i for i in ids if isinstance(i, str)))


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
