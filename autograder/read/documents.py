"""Read one file, whatever it is named, as a notebook, a script or plain text."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..model.errors import Unreadable
from ..model.words import LANGUAGES

FILE_MB = 256  # with outputs
CELLS = 5000
TEXT_SUFFIXES = (".md", ".markdown", ".rmd", ".qmd", ".tex")

_PASTED_IMAGE = re.compile(r"(?<=data:image/)[\w+]+;base64,[\w+/=]+")
_NOT_TEXT = re.compile("[\0\ufeff\ud800-\udfff]")


@dataclass(frozen=True)
class Cell:
    text: str
    is_code: bool
    ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Document:
    name: str
    form: Literal["notebook", "script", "text"]
    cells: list[Cell]  # a single one, unless it is a notebook
    language: str = ""  # from a notebook's metadata

    @property
    def size(self) -> int:
        return sum(len(cell.text) for cell in self.cells)


def read_document(path: Path, name: str, code_kb: int) -> Document:
    try:
        if path.stat().st_size > FILE_MB << 20:
            raise Unreadable("too_large", f"{name} is larger than {FILE_MB} MB.")
        text = path.read_text(encoding="utf-8-sig", errors="replace").rstrip("\0\x1a")
    except OSError as error:
        raise Unreadable("unreadable_file", f"{name} cannot be opened: {error.strerror}.") from None
    if not text or text.isspace():
        raise Unreadable("empty_file", f"{name} is empty.")
    if text.count("\0", 0, 4000) + text.count("\ufffd", 0, 4000) > len(text[:4000]) / 5:
        raise Unreadable("not_text", f"{name} is not UTF-8 text: it is binary, or UTF-16.")
    if re.match(r'\s*\{\s*"', text):
        document = _notebook(text, name)
    elif path.suffix.lower() in TEXT_SUFFIXES:
        document = Document(name, "text", [Cell(clean(text), is_code=False)])
    else:
        document = Document(name, "script", [Cell(clean(text), is_code=True)])
    if document.size > code_kb << 10:
        raise Unreadable("too_large", f"{name} has over {code_kb} kB of code and text.")
    return document


def clean(text: str) -> str:
    """Text that can be compiled, saved and shown, with Unix line ends and no pasted image."""
    text = _PASTED_IMAGE.sub("", text) if "base64," in text else text
    return _NOT_TEXT.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def _notebook(text: str, name: str) -> Document:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        detail = f"{name} is cut short or damaged, and Jupyter cannot open it either ({error})."
        raise Unreadable("invalid_notebook", detail) from None
    sheets = [notebook, *_list(notebook.get("worksheets"))]  # nbformat 3 has worksheets
    cells = [cell for sheet in sheets for cell in _list(_get(sheet, "cells"))]
    if not cells and notebook.get("cells") != []:
        raise Unreadable("invalid_notebook", f"{name} is JSON, but has no list of cells.")
    if len(cells) > CELLS:
        raise Unreadable("too_large", f"{name} has over {CELLS} cells.")
    language = _get(notebook, "metadata", "tp", "language")
    return Document(
        name, "notebook", [*map(_cell, cells)], language if language in LANGUAGES else ""
    )


def _cell(cell: Any) -> Cell:
    source = _get(cell, "source") or _get(cell, "input")
    lines = [line for line in _list(source) or [source] if isinstance(line, str)]
    text = ("" if any("\n" in line for line in lines) else "\n").join(lines)
    metadata = _get(cell, "metadata")
    ids = _get(cell, "id"), _get(metadata, "id"), _get(metadata, "nbgrader", "grade_id")
    is_code = _get(cell, "cell_type") not in ("markdown", "raw", "heading")
    return Cell(clean(text), is_code, frozenset(i for i in ids if isinstance(i, str)))


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
