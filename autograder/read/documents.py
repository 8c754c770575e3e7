"""Read one file, whatever it is named, as a notebook, a script or plain text."""

import codecs
import json
import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..model.errors import Unreadable
from ..model.words import LANGUAGES
from .names import FOR_THE_EYE, is_named_as_code, suffix
from .pictures import take_pictures

CELLS = 5000
HEAD = 4000  # bytes that tell what kind of file it is
ENOUGH_TO_TELL = 30_000  # characters that tell code from prose: broken code is slow to parse
TEXT_SUFFIXES = (".md", ".markdown", ".rmd", ".qmd", ".tex")
LOOKS_LIKE_CODE = re.compile(r"\w\(|^[\w., ]++=|^(?:import|from) ", re.MULTILINE)

_NOT_TEXT = re.compile("[\0\ufeff\ud800-\udfff]")
_CONTROL = re.compile("[\0-\b\x0e-\x19]")
_JSON = re.compile(r'\s*\{\s*"')
_CELL_IN_JSON = re.compile(r'"cell_type\\?" ?: ?\\?"(?:code|markdown)')
_SOURCE_IN_JSON = re.compile(r'"source\\?" ?:')
_TYPESET = re.compile(r"\s*(?:<!doctype|<html|<head|<body|<\?xml|<svg|\{\\rtf|%PDF-|%!PS)", re.I)
# By what `surrogateescape` makes of each byte that is not UTF-8.
_WINDOWS_1252 = {0xDC00 + b: bytes([b]).decode("cp1252", "replace") for b in range(128, 256)}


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
    pictures: dict[str, str] = field(default_factory=dict)  # pasted ones, as data URIs by name

    @property
    def size(self) -> int:
        return sum(len(cell.text) for cell in self.cells)

    @property
    def text(self) -> str:
        return "\n".join(cell.text for cell in self.cells)


def read_document(content: bytes, name: str, code_kb: int) -> Document:
    """Raises Unreadable."""
    refuse_unless_text(content[:HEAD], name)
    text = _decoded(content)
    if not text or text.isspace():
        raise Unreadable("empty_file", f"{name} is empty.")
    if _JSON.match(text) and (is_named_as_code(name) or '"cells"' in text):
        document = _notebook(text, name)
    elif _CELL_IN_JSON.search(text) and _SOURCE_IN_JSON.search(text):  # a merge conflict, say
        raise Unreadable("invalid_notebook", f"{name} holds a notebook's cells, but is not JSON.")
    elif suffix(name) == ".ipynb" and not LOOKS_LIKE_CODE.search(text):
        raise Unreadable("invalid_notebook", f"{name} is neither a notebook nor code.")
    else:
        is_code = suffix(name) not in TEXT_SUFFIXES
        document = Document(name, "script" if is_code else "text", [])
        document.cells.append(Cell(take_pictures(text, {}, document.pictures), is_code))
    if document.size > code_kb << 10:
        raise Unreadable("too_large", f"{name} has over {code_kb} kB of code and text.")
    return replace(document, cells=[replace(c, text=clean(c.text)) for c in document.cells])


def refuse_unless_text(head: bytes, name: str) -> None:
    text = _decoded(head)
    if _TYPESET.match(text):
        status = "invalid_notebook" if suffix(name) == ".ipynb" else "not_text"
        raise Unreadable(status, f"{name} is a web page or a typeset document, which is not read.")
    # An editor that crashed may leave a few control characters in a file that is meant as text.
    is_meant_as_text = is_named_as_code(name) or suffix(name) in (".txt", *TEXT_SUFFIXES)
    most_controls = max(len(text) // 25, 2) if is_meant_as_text else 0
    is_binary = len(_CONTROL.findall(text)) > most_controls or text.startswith(("PK\3\4", "Rar!"))
    if is_binary or (suffix(name) in FOR_THE_EYE and not _JSON.match(text)):
        raise Unreadable("not_text", f"{name} is not plain text, so it is not read.")


def clean(text: str) -> str:
    """Text that can be compiled, saved and shown, with Unix line ends."""
    if _NOT_TEXT.search(text):
        text = _NOT_TEXT.sub("", text.translate(_WINDOWS_1252))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(content: bytes) -> str:
    """The self-check has only the standard library to do this with. `clean` finishes the job."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace").rstrip("\0\x1a")
    return content.decode("utf-8-sig", "surrogateescape").rstrip("\0\x1a")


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
    document = Document(name, "notebook", [], language if language in LANGUAGES else "")
    document.cells.extend(_cell(cell, document.pictures) for cell in cells)
    return document


def _cell(cell: Any, pictures: dict[str, str]) -> Cell:
    text = _joined(_get(cell, "source") or _get(cell, "input"))
    attachments = {
        name: _joined(encoded)
        for name, formats in _dict(_get(cell, "attachments")).items()
        for encoded in _dict(formats).values()
    }
    metadata = _get(cell, "metadata")
    ids = _get(cell, "id"), _get(metadata, "id"), _get(metadata, "nbgrader", "grade_id")
    is_code = _get(cell, "cell_type") not in ("markdown", "raw", "heading")
    return Cell(
        take_pictures(text, attachments, pictures),
        is_code,
        frozenset(i for i in ids if isinstance(i, str)),
    )


def _joined(source: Any) -> str:
    """A notebook holds a text as one string or as a list of lines."""
    lines = [line for line in _list(source) or [source] if isinstance(line, str)]
    return ("" if any("\n" in line for line in lines) else "\n").join(lines)


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = _dict(value).get(key)
    return value


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
