"""The pairs that were found: kept in the output folder, told in words, and set side by side."""

import json
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

from ...model.store import write_file
from . import shingles
from .works import Work

FILE = "similar.json"
TEXT, CODE, MISTAKE, EVERYTHING = "text", "code", "mistake", "everything"
Passages = list[tuple[str, bool]]  # a text in pieces, each with whether the other side has it


@dataclass(frozen=True)
class Shared:
    """One thing that a pair has in common."""

    kind: str
    item: str  # a question, an exercise, or COMMENTS
    others: int  # how many other works have it too


@dataclass
class Copy:
    student: Work
    other: Work  # a classmate's, an earlier year's, or the model answers
    shared: list[Shared]

    @property
    def same_mistakes(self) -> list[str]:
        return [one.item for one in self.shared if one.kind == MISTAKE]

    @property
    def evidence(self) -> str:
        def items(kind: str) -> str:
            return ", ".join(one.item for one in self.shared if one.kind == kind)

        mistakes = [f"{name} ({self.student.mistakes[name][0]})" for name in self.same_mistakes]
        facts = {"text of": items(TEXT), "code of": items(CODE), "mistake in": ", ".join(mistakes)}
        parts = [f"{title} {found}" for title, found in facts.items() if found]
        if any(one.kind == EVERYTHING for one in self.shared):
            parts.insert(0, "every answer identical")
        return ". ".join(part[0].upper() + part[1:] for part in parts) + "."

    def side_by_side(self) -> list[tuple[Shared, Passages, Passages]]:
        """Each shared answer once, from both sides: the text, then the rarest code."""
        rows = {}
        for one in sorted(self.shared, key=lambda one: (one.kind != TEXT, one.others)):
            if one.kind == TEXT:
                left, right = self.student.texts[one.item], self.other.texts[one.item]
                rows[one.item] = (one, _words_of(left, right), _words_of(right, left))
            elif one.kind != EVERYTHING and one.item not in rows:
                left, right = self.student.code[one.item], self.other.code[one.item]
                rows[one.item] = (one, [(left, False)], [(right, False)])
        return list(rows.values())


def save_copies(out: Path, copies: list[Copy]) -> None:
    """With the works themselves, as an earlier year's folder may be gone when they are shown."""
    works = {id(work): work for copy in copies for work in (copy.student, copy.other)}
    places = {key: place for place, key in enumerate(works)}
    pairs = [
        [places[id(c.student)], places[id(c.other)], list(map(asdict, c.shared))] for c in copies
    ]
    write_file(out / FILE, json.dumps({"works": list(map(asdict, works.values())), "pairs": pairs}))


def read_copies(out: Path) -> list[Copy]:
    if not (out / FILE).exists():
        return []
    record = json.loads((out / FILE).read_bytes())
    works = [Work(**work) for work in record["works"]]
    return [Copy(works[a], works[b], [Shared(**s) for s in some]) for a, b, some in record["pairs"]]


def _words_of(text: str, other: str) -> Passages:
    common = shingles.of_text(other)
    marked = [False] * len(text)
    for shingle, start, end in shingles.located(text):
        if shingle in common:
            marked[start:end] = [True] * (end - start)
    pieces = groupby(zip(text, marked, strict=True), key=lambda character: character[1])
    return [("".join(character for character, _ in piece), flag) for flag, piece in pieces]
