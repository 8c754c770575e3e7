"""The names that students typed in the handout's cell for names."""

import re
from dataclasses import replace

from .documents import Cell
from .handout import NAMES_CELL, Handout, gist
from .labels import item_number, label

MOST_WORDS = 14  # in a line of names, with student numbers

_AS_PROSE = re.compile(r"[*_#>-]*+ ?[*_]*+[A-ZÀ-Ý]")  # unlike the "name: python3" of a kernel
_BETWEEN = re.compile(r"[;&+|]| / | (?:et|and|avec|with) |<br ?/?>", re.IGNORECASE)
_NOBODY = re.compile(
    r"(?:aucune?|personne|non|seule?|solo|pasde.*|jesuisseule?|travail(?:seule?|individuel)"
    r"|sansobjet|so|none|no|nobody|noone|nopartner|alone|na|x+)"
)


def take_names(cells: list[Cell], handout: Handout) -> tuple[list[str], list[Cell]]:
    """The names, and the cells without the lines that hold them."""
    names: list[str] = []
    kept = []
    for cell in cells:
        lines = cell.text.split("\n")
        is_open = NAMES_CELL in cell.ids  # a line without a label may then be a name too
        for number, line in enumerate(lines):
            start, colon, rest = line.partition(":")
            is_labelled = (
                bool(colon and _AS_PROSE.match(line)) and gist(start) in handout.name_fields
            )
            if not line.strip() or not (is_labelled or is_open):
                continue
            typed = rest if colon and (is_labelled or len(start.split()) <= 3) else line
            is_other = line.startswith("#") or label(line)[0] or handout.has(line)
            is_open = len(typed.split()) <= MOST_WORDS and (is_labelled or not is_other)
            if is_open:
                names += _names_in(handout.name_placeholder.sub("", typed))
                lines[number] = ""
        kept.append(replace(cell, text="\n".join(lines)))
    return list(dict.fromkeys(names)), kept


def _names_in(text: str) -> list[str]:
    names = []
    for part in _BETWEEN.split(text[2:] if item_number(text) else text):
        by_comma = part.split(",")  # but "Tremblay, Marie" and "Marie Roy, 20123456" are one name
        is_list = all(len(re.findall(r"[^\W\d_]\S*", name)) > 1 for name in by_comma)
        names += [
            " ".join(n.split()).strip("*_`-–—.,/ ") for n in (by_comma if is_list else [part])
        ]
    return [n for n in names if re.search(r"[^\W\d_]", n) and not _NOBODY.fullmatch(gist(n))]
