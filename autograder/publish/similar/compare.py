"""Which pairs of works share more than chance explains, judged by what is rare in the class.

A pair is listed on either of two grounds, or if it is one work handed in twice:

- One answer is enough if the two share many private shingles: those that nobody else has, but for
  works whose whole answer is like theirs.
- Otherwise each answer moves the odds of a copy. Say that a copy keeps 70% of the answers. One that
  1% of the others also gave multiplies the odds by 0.7 / 0.01 + 0.3, and one that differs, by 0.3.
  The odds from the code, the text or both must end far above the number of pairs in the class.

Every square matrix here has a row and a column for each work, with the model answers last.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...model.course import Course
from .copies import CODE, EVERYTHING, MISTAKE, TEXT, Shared
from .shingles import Shingles
from .works import COMMENTS, Work

Flags = NDArray[np.bool_]
Counts = NDArray[np.int_]
Numbers = NDArray[np.floating]

ALIKE = {TEXT: 0.4, CODE: 0.85}  # the share of their shingles that two like answers have in common
SHORT = {TEXT: 10, CODE: 4}  # an answer with fewer shingles says nothing
ENOUGH = {TEXT: 12, CODE: 30}  # private shingles in common, for one answer to list a pair
# And their share of the shorter answer: in a large class, and in one where all seems rare.
LEAST_SHARE, MOST_SHARE, SMALL_CLASS = 0.3, 0.6, 30
# One exercise lists a pair only where students are seen to differ: so many have no look-alike.
LONERS = 30
COMMON, FEW = 0.15, 3  # what this share of the others wrote says nothing, unless they are so few
KEPT, KEPT_OF_MODEL = 0.7, 0.95  # hints lead to the model's code, so only nearly all of it tells
# Few copies of a text are only just alike, and most chance likenesses are: those weigh a tenth.
CLEARLY_ALIKE, JUST_ALIKE_WEIGHT = 0.6, 0.1
ODDS_MARGIN = 40  # how far the odds must pass the number of pairs: lower lists independent ones
IMAGINED = 10  # works added to every count, so that nothing is rare among a handful
# Limits on log odds. A line with three unusual shingles proves little, however rare it is.
MOST_BY_SHINGLE, MOST_BY_MISTAKE = 0.7, 3.0


@dataclass
class _Item:
    kind: str
    name: str
    alike: Flags  # the pairs for which it is evidence
    enough: Flags  # the pairs that it lists by itself
    others: Counts  # for each work, its look-alikes but one
    log_odds: Numbers


def compare(
    works: list[Work], models: list[Work], course: Course
) -> Iterator[tuple[Work, Work, list[Shared]]]:
    """Each pair in the order of `works`, from the most alike down."""
    everyone, size = [*works, *models], len(works)
    text, code = np.zeros((2, len(everyone), len(everyone)), np.float32)
    enough, evidence = np.zeros(text.shape, bool), []
    for item in _items(everyone, size, course):
        odds = text if item.kind == TEXT else code
        odds += item.log_odds
        enough |= item.enough
        evidence.append((item.kind, item.name, csr_array(item.alike | item.enough), item.others))
    log_odds = np.maximum(text, 0) + np.maximum(code, 0)
    pairs = np.array([size * size / 2] * size + [size] * len(models))
    listed = np.triu(enough | (log_odds > np.log(ODDS_MARGIN * np.maximum(pairs, 50))), 1)
    for a, b in sorted(np.argwhere(listed[:size]), key=lambda pair: -log_odds[*pair]):
        shared = [Shared(k, n, int(others[a])) for k, n, found, others in evidence if found[a, b]]
        yield everyone[a], everyone[b], shared


def _items(everyone: list[Work], size: int, course: Course) -> Iterator[_Item]:
    same, others = _same([work.identity for work in everyone])
    yield _Item(EVERYTHING, "", same, same & _is_rare(others, size), others, np.zeros(1))
    for name in [*course.written, COMMENTS]:
        yield _compared(TEXT, name, [work.text_shingles(name) for work in everyone], size)
    # A habit or a mistake that runs through several exercises is one fact, and counts once.
    met: list[set[str]] = [set() for _ in everyone]
    for name in course.exercises:
        sets = [work.code_shingles(name) for work in everyone]
        code = _compared(CODE, name, sets, size)
        new = np.array([len(own - sets[-1] - seen) for own, seen in zip(sets, met, strict=True)])
        most = (MOST_BY_SHINGLE * new[:size]).astype(np.float32)
        code.log_odds[:size, :size] = code.log_odds[:size, :size].clip(
            max=np.minimum.outer(most, most)
        )
        mistakes = []
        for work, own, seen in zip(everyone, sets, met, strict=True):
            mistake = work.mistakes.get(name)
            mistakes.append(mistake if own and mistake and mistake[0] not in seen else None)
            seen.update(own, mistake[:1] if mistake else ())
        yield code
        yield _same_mistake(name, mistakes, size, code)


def _compared(kind: str, name: str, sets: list[Shingles], size: int) -> _Item:
    """`size` counts the works that come before the models."""
    has = _incidence([own if len(own) >= SHORT[kind] else frozenset() for own in sets])
    lengths = has.sum(axis=1)
    answered = np.outer(lengths > 0, lengths > 0)
    likeness = 2 * (has @ has.T).toarray() / np.maximum(np.add.outer(lengths, lengths), 1)
    alike = likeness >= ALIKE[kind]
    like_model = alike[:, size:].any(axis=1)
    circle = alike[:, :size].sum(axis=1)  # itself included
    others = np.maximum(circle - 2 + like_model, 0)

    # Two works like the model are each compared with it, and not with one another.
    rare = ~like_model & _is_rare(others, size)
    counts = np.outer(rare, rare)
    counts[:, size:] = True
    a, b = np.nonzero(alike & counts)
    if kind == TEXT:  # the share of the class's pairs that are as alike
        close = np.sort(likeness[np.triu(alike, 1)])
        as_alike = len(close) - np.searchsorted(close, likeness[a, b])
        by_chance = (as_alike + 1) / (size * size / 2 + IMAGINED**2)
        by_chance /= np.interp(likeness[a, b], [ALIKE[TEXT], CLEARLY_ALIKE], [JUST_ALIKE_WEIGHT, 1])
    else:  # the share of the others who wrote it too
        by_chance = (np.maximum(others[a], others[b]) + 1) / (size + IMAGINED)
    log_odds = np.zeros(alike.shape, np.float32)
    log_odds[answered & ~alike] = np.log(1 - KEPT)
    log_odds[a, b] = _log_odds(KEPT, by_chance)

    private = _private(has, alike)
    share = np.full(len(sets), LEAST_SHARE, np.float32)
    share[:size] += (MOST_SHARE - LEAST_SHARE) * SMALL_CLASS / (size + SMALL_CLASS)
    least = np.maximum(ENOUGH[kind], share * np.minimum.outer(lengths, lengths))
    enough = counts & ((private @ private.T).toarray() >= least)
    if kind == CODE:
        enough &= np.sum(circle[:size] == 1) >= LONERS
        usual = (circle[-1] + IMAGINED / 2) / (size + IMAGINED)
        by_model = _log_odds(KEPT_OF_MODEL, usual), np.log(1 - KEPT_OF_MODEL)
        log_odds[:, size:] = np.where(alike[:, size:], *by_model) * answered[:, size:]
    return _Item(kind, name, alike & counts, enough, others, log_odds)


def _same_mistake(name: str, made: list[tuple[str, str] | None], size: int, code: _Item) -> _Item:
    """It adds only what the code, which the mistake is a part of, has not already said."""
    same, others = _same([str(mistake or "") for mistake in made])
    same &= _is_rare(others, size)
    odds = np.minimum(_log_odds(KEPT, (others + 1) / (size + IMAGINED)), MOST_BY_MISTAKE)
    added = np.where(same, odds.astype(np.float32) - code.log_odds.clip(min=0), 0).clip(min=0)
    return _Item(MISTAKE, name, same, np.zeros_like(same), others, added)


def _same(facts: list[str]) -> tuple[Flags, Counts]:
    """The pairs whose fact is the same and not empty, and how many others share each work's."""
    has = _incidence([frozenset(filter(None, [fact])) for fact in facts])
    same = (has @ has.T).toarray() > 0
    return same, np.maximum(same.sum(axis=1) - 2, 0)


def _is_rare(others: Counts, size: int) -> Flags:
    return others <= max(COMMON * size, FEW)


def _log_odds(kept: float, by_chance: Numbers) -> Numbers:
    return np.log(kept / by_chance + 1 - kept)


def _incidence(sets: list[Shingles]) -> csr_array:
    """A row for each work and a column for each shingle, with 1 where it has it."""
    columns: dict[str, int] = {}
    found = [columns.setdefault(shingle, len(columns)) for own in sets for shingle in own]
    starts = np.cumsum([0, *map(len, sets)])
    ones = np.ones(len(found), np.float32)
    return csr_array((ones, found, starts), shape=(len(sets), len(columns) + 1))


def _private(has: csr_array, alike: Flags) -> csr_array:
    """Of each work's shingles, those that at most one work unlike it has."""
    inside = (csr_array(alike) @ has).multiply(has).tocsr()
    inside.data = (has.sum(axis=0)[inside.indices] - inside.data <= 1).astype(np.float32)
    return inside
