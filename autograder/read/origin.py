"""Tell which of the released handouts each of a student's files came from.

The text decides, since ids and metadata do not survive an export. A file is compared with each
handout by its runs of words, which survive rewrapping and tie a heading to the prompt below it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from ..model.course import Course
from .documents import Document
from .handout import Handout
from .labels import label

RUN = 8  # words
BY_CHANCE = 12  # runs that a student's own code may share with one handout and not with another


@dataclass(frozen=True)
class Origin:
    handout: Handout
    is_shown: bool = False  # by the submission; if not, `handout` is only the likeliest
    is_ambiguous: bool = False  # another would do as well, and numbers its questions otherwise


def find_origins(
    documents: list[Document], handouts: list[Handout], course: Course, numbering: Sequence[str]
) -> dict[str, Origin]:
    """By file name. `numbering` is how an earlier run numbered this student's questions."""
    if not handouts:
        return {document.name: Origin(Handout()) for document in documents}
    traits = {d.name: _runs(d.text) | _marks(d.text, _ids([d])) for d in documents}
    everything = set().union(*traits.values())
    overall = {handout: len(everything & _all_traits(handout)) for handout in handouts}

    def origin(document: Document) -> Origin:
        numbers = {label(line)[0] for line in document.text.split("\n")} - {0}
        last = max(numbers, default=0)
        rivals = _best(handouts, lambda h: len(traits[document.name] & _text_traits(h)))
        rivals = _best(rivals, overall.__getitem__, within=BY_CHANCE)
        rivals = _best(rivals, lambda h: h.course == course.id)
        rivals = _best(rivals, lambda h: last <= len(h.questions))
        chosen = max(
            rivals,
            key=lambda h: (
                h.questions == list(numbering),
                len(h.questions) == len(numbers),
                h.questions == list(course.written),
                overall[h],
                h.exercises == list(course.exercises),
            ),
        )
        is_ambiguous = any(
            rival.questions[n - 1 : n] != chosen.questions[n - 1 : n]
            for rival in rivals
            for n in numbers
        )
        return Origin(chosen, overall[chosen] > 10 * BY_CHANCE, is_ambiguous)

    return {document.name: origin(document) for document in documents}


def _best(
    handouts: list[Handout], score: Callable[[Handout], int], within: int = 0
) -> list[Handout]:
    scores = {handout: score(handout) for handout in handouts}
    least = max(scores.values()) - within
    return [handout for handout in handouts if scores[handout] >= least]


@cache
def _text_traits(handout: Handout) -> set[int]:
    text = "\n".join(handout.texts)
    runs = set().union(*map(_runs, handout.texts))
    return runs | _marks(text, _ids(handout.documents))


@cache
def _all_traits(handout: Handout) -> set[int]:
    return _text_traits(handout).union(*(_runs(d.text) for d in handout.documents))


def _runs(text: str) -> set[int]:
    words = re.sub(r"[^a-z0-9\s]+", "", unicodedata.normalize("NFC", text).lower()).split()
    return set(map(hash, zip(*(words[start:] for start in range(RUN)), strict=False)))


def _marks(text: str, ids: Iterable[str]) -> set[int]:
    """Cell ids and whole lines, which show an edit to a short line or to punctuation alone."""
    lines = [line.lstrip("# ").rstrip() for line in text.split("\n")]
    return {hash(line) for line in lines if len(line) > 12} | {hash(("id", i)) for i in ids}


def _ids(documents: list[Document]) -> set[str]:
    return {name for document in documents for cell in document.cells for name in cell.ids}
