"""The text that students were given, which is never their answer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ..model.words import LANGUAGES
from .documents import Cell, Document
from .exports import cells_of_script
from .pieces import Piece, pieces_of

NAMES_CELL = "names"  # the id of the cell in which students type their names

_CHECKER = re.compile(r"""^[^#\n]{0,80}Checker\(.{0,80}language ?= ?["'](\w+)""", re.MULTILINE)


@lru_cache(maxsize=8192)
def gist(line: str) -> str:
    """What is left of a line whatever happens to its markup, spacing and accents."""
    return re.sub("[^a-z0-9]+", "", unicodedata.normalize("NFC", line).lower())


def first_line(text: str) -> str:
    return gist(text.lstrip().partition("\n")[0])


def cells_of(document: Document) -> list[Cell]:
    """A script is cut into its text and its code."""
    return cells_of_script(document.text) if document.form == "script" else document.cells


@dataclass(eq=False)
class Handout:
    """One release of one course, in all its languages and forms. The self-check's is empty."""

    documents: list[Document] = field(default_factory=list)
    course: str = ""
    exercises: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # ids: the second is headed "Question 2"
    digests: list[str] = field(default_factory=list)  # of its files

    def has(self, line: str, after: str = "") -> bool:
        """`after` is the line above, if that is the handout's."""
        words = gist(line)
        in_context = gist(after) + words
        return words in self._lines or (
            bool(words) and len(in_context) > 30 and in_context in self._prose
        )

    def language_of(self, document: Document) -> str:
        for cell in document.cells:
            stated = "Checker(" in cell.text and _CHECKER.search(cell.text)
            if stated and stated[1] in LANGUAGES:
                return stated[1]
        if document.language:
            return document.language
        lines = _gists(document.text)
        shared = {d.language: len(lines & _gists(d.text)) for d in self._notebooks}
        return max(LANGUAGES, key=lambda code: shared.get(code, 0))

    @cached_property
    def texts(self) -> list[str]:
        """Of every file, without the code."""
        return [c.text for d in self.documents for c in cells_of(d) if not c.is_code]

    @cached_property
    def text_cells(self) -> set[str]:
        return {c.text.strip() for d in self._notebooks for c in d.cells if not c.is_code}

    @cached_property
    def code_cells(self) -> list[str]:
        return [c.text for d in self._notebooks for c in d.cells if c.is_code]

    @cached_property
    def headings(self) -> set[str]:
        """As gists."""
        lines = "\n".join(self.texts).split("\n")
        return {gist(line) for line in lines if line.startswith("#")} - {""}

    @cached_property
    def positions(self) -> dict[str, int]:
        """The order of the text cells, by the gist of their first line where that is unique."""
        positions: dict[str, int] = {}
        for notebook in self._notebooks:
            firsts = [first_line(cell.text) for cell in notebook.cells if not cell.is_code]
            counts = Counter(firsts)
            positions |= {line: n for n, line in enumerate(firsts) if counts[line] == 1}
        return positions

    @cached_property
    def name_fields(self) -> dict[str, str]:
        """The lines of the cell for names: the gist of each label, and what follows its colon."""
        lines = "\n".join(self._cells(NAMES_CELL)).split("\n")
        fields = [line.partition(":") for line in lines]
        return {gist(label): rest for label, colon, rest in fields if colon}

    @cached_property
    def name_placeholder(self) -> re.Pattern[str]:
        return _placeholder(self.name_fields.values())

    @cached_property
    def answer_placeholder(self) -> re.Pattern[str]:
        return _placeholder(self._cells(*self.questions))

    @cached_property
    def statements(self) -> set[str]:
        """At the top level, and exact."""
        return {piece.source for piece in self._pieces}

    @cached_property
    def imports(self) -> dict[str, Piece]:
        """By the name that they bind."""
        return {name: p for p in self._pieces if p.is_import for name in p.names.binds}

    @cached_property
    def _pieces(self) -> list[Piece]:
        return [piece for source in self.code_cells for piece in pieces_of(source)]

    @cached_property
    def _lines(self) -> set[str]:
        return _gists("\n".join(cell.text for d in self.documents for cell in cells_of(d)))

    @cached_property
    def _prose(self) -> str:
        """All text in a row, to know a paragraph that an editor wrapped anew."""
        return "".join(map(gist, "\n".join(self.texts).split("\n")))

    @property
    def _notebooks(self) -> list[Document]:
        return [document for document in self.documents if document.form == "notebook"]

    def _cells(self, *ids: str) -> list[str]:
        return [c.text for d in self._notebooks for c in d.cells if not c.ids.isdisjoint(ids)]


def _gists(text: str) -> set[str]:
    return set(map(gist, text.split("\n"))) - {""}


def _placeholder(texts: Iterable[str]) -> re.Pattern[str]:
    """Matches any of these, whatever became of its emphasis and accents."""
    bare = sorted({text.strip("*_. \n") for text in texts} - {""}, reverse=True)
    either = "|".join(re.sub(r"[^\x00-\x7f]", r"\\S{1,2}", re.escape(text)) for text in bare)
    return re.compile(rf"[*_]{{0,3}}(?:{either or '(?!)'})\.?[*_]{{0,3}}", re.IGNORECASE)
