"""Possible copies, for staff to look at. They change no mark, and no student sees them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

from ...model.course import Course
from ...model.results import Result
from . import shingles
from .compare import CODE, EVERYTHING, MISTAKE, TEXT, Shared, compare
from .works import Work, handout_shingles, model_works

Passages = list[tuple[str, bool]]  # a text in pieces, each with whether the other side has it


@dataclass
class Copy:
    student: Work
    other: Work  # a classmate's, an earlier year's, or the model answers
    shared: list[Shared]

    @property
    def evidence(self) -> str:
        def items(kind: str) -> str:
            return ", ".join(one.item for one in self.shared if one.kind == kind)

        mistakes = [
            f"{one.item} ({self.student.mistakes[one.item][0]})"
            for one in self.shared
            if one.kind == MISTAKE
        ]
        facts = {"text of": items(TEXT), "code of": items(CODE), "mistake in": ", ".join(mistakes)}
        parts = [f"{title} {found}" for title, found in facts.items() if found]
        if any(one.kind == EVERYTHING for one in self.shared):
            parts.insert(0, "every answer identical")
        return ". ".join(part[0].upper() + part[1:] for part in parts) + "."

    def side_by_side(self) -> list[tuple[Shared, Passages, Passages]]:
        """Each shared answer once: the student's, then the other's."""
        rows = {}
        for one in self.shared:
            if one.kind == TEXT:
                left, right = self.student.texts[one.item], self.other.texts[one.item]
                rows[one.item] = (one, _words_of(left, right), _words_of(right, left))
            elif one.kind != EVERYTHING and one.item not in rows:
                left, right = self.student.code[one.item], self.other.code[one.item]
                rows[one.item] = (one, [(left, False)], [(right, False)])
        return list(rows.values())


def find_copies(
    results: Iterable[Result],
    course: Course,
    partners: Collection[frozenset[str]] = (),
    earlier: Mapping[str, Iterable[Result]] | None = None,
) -> list[Copy]:
    """The most alike first. `earlier` holds earlier years' results, by the name of their folder."""
    works = [Work.of(result) for result in results]
    past = [Work.of(result, folder) for folder, year in (earlier or {}).items() for result in year]
    students = {work.id for work in works}
    copies: dict[frozenset[str], Copy] = {}
    for student, other, shared in compare(works + past, model_works(course), course):
        if student.id in students and (pair := frozenset((student.id, other.id))) not in partners:
            copies.setdefault(pair, Copy(student, other, shared))  # the model in one language
    return list(copies.values())


def _words_of(text: str, other: str) -> Passages:
    common = shingles.of_text(other) - handout_shingles()
    marked = [False] * len(text)
    for shingle, start, end in shingles.located(text):
        if shingle in common:
            marked[start:end] = [True] * (end - start)
    pieces = groupby(zip(text, marked, strict=True), key=lambda character: character[1])
    return [("".join(character for character, _ in piece), flag) for flag, piece in pieces]
