"""The text that students were given, which is never their answer."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from ..model.errors import Unreadable
from ..model.words import LANGUAGES
from .documents import Document, read_document
from .exports import cells_of_script
from .pieces import Piece, pieces_of

_CHECKER = re.compile(r"""^[^#\n]{0,80}Checker\(.{0,80}language ?= ?["'](\w+)""", re.MULTILINE)


@lru_cache(maxsize=8192)
def gist(line: str) -> str:
    """What is left of a line whatever happens to its markup, spacing and accents."""
    return re.sub("[^a-z0-9]+", "", unicodedata.normalize("NFC", line).lower())


@dataclass
class Handout:
    lines: set[str] = field(default_factory=set)  # gists, as are all the strings here
    headings: set[str] = field(default_factory=set)
    text_cells: set[str] = field(default_factory=set)  # but these are whole and exact
    prose: str = ""  # all text in a row, to know a paragraph that an editor wrapped anew
    positions: dict[str, int] = field(default_factory=dict)  # of text cells, by first line
    by_language: dict[str, set[str]] = field(default_factory=dict)

    statements: set[str] = field(default_factory=set)  # top-level, exact
    imports: dict[str, Piece] = field(default_factory=dict)  # by the name that they bind

    def has(self, line: str, after: str = "") -> bool:
        """`after` is the line above, if that is the handout's."""
        words = gist(line)
        in_context = gist(after) + words
        return words in self.lines or (
            bool(words) and len(in_context) > 30 and in_context in self.prose
        )

    def language_of(self, document: Document) -> str:
        for cell in document.cells:
            stated = "Checker(" in cell.text and _CHECKER.search(cell.text)
            if stated and stated[1] in LANGUAGES:
                return stated[1]
        if document.language:
            return document.language
        lines = {gist(line) for cell in document.cells for line in cell.text.split("\n")}
        return max(LANGUAGES, key=lambda code: len(lines & self.by_language.get(code, set())))


@cache
def read_handout(folder: Path) -> Handout:
    """Empty if there is no such folder, as in the self-check."""
    handout = Handout()
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".ipynb", ".py", ".md", ".txt", "") and path.is_file():
            with suppress(Unreadable):
                _add(handout, read_document(path, path.name, code_kb=1 << 20))
    handout.lines.discard("")
    handout.headings.discard("")
    return handout


def _add(handout: Handout, document: Document) -> None:
    cells = cells_of_script(document.cells[0].text) if document.form == "script" else document.cells
    own = {gist(line) for cell in cells for line in cell.text.split("\n")}
    handout.lines |= own
    texts = [cell.text for cell in cells if not cell.is_code]
    for text in texts:
        handout.prose += "".join(map(gist, text.split("\n")))
        handout.headings |= {gist(line) for line in text.split("\n") if line.startswith("#")}
    if document.form == "notebook":
        handout.by_language[document.language] = own
        handout.text_cells |= {text.strip() for text in texts}
        for piece in (p for cell in cells if cell.is_code for p in pieces_of(cell.text).pieces):
            handout.statements.add(piece.source)
            if piece.is_import:
                handout.imports |= dict.fromkeys(piece.facts.now.binds, piece)
        firsts = [first_line(text) for text in texts]
        counts = Counter(firsts)
        handout.positions |= {line: n for n, line in enumerate(firsts) if counts[line] == 1}


def first_line(text: str) -> str:
    return gist(text.lstrip().partition("\n")[0])
