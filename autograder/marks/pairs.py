"""Students who seem to have worked as a pair, for staff to confirm in adjustments.csv."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations

from ..model.results import Result
from ..model.table import folded
from .roster import Directory

LEAST_WORDS = 15
LARGEST_TEAM = 3  # more people than this with one file are a matter for similar.csv


@dataclass(frozen=True)
class Proposal:
    student: str
    partner: str  # an id, or the name as typed if that is not known to be one person's
    reason: str
    declared: bool = False  # both handed in work, and each names the other


def identity(result: Result) -> str:
    """The same for one file under any name. Empty if it holds too little to be anyone's own."""
    texts = [answer.text for _, answer in sorted(result.written.items())]
    exercises = [exercise for _, exercise in sorted(result.exercises.items())]
    solved = sum(bool(exercise.points and exercise.code) for exercise in exercises)
    if len(" ".join(texts).split()) < LEAST_WORDS and 2 * solved <= len(exercises):
        return ""
    return hashlib.sha256(json.dumps([texts, [e.code for e in exercises]]).encode()).hexdigest()


def extent(result: Result) -> tuple[float, int]:
    """How much work it holds: its automatic points, then its written answers."""
    points = sum(e.points or e.held_points or 0 for e in result.exercises.values())
    return points, sum(bool(a.text or a.pictures) for a in result.written.values())


def proposed_pairs(results: Collection[Result], directory: Directory) -> list[Proposal]:
    named = {result.student: list(_others_named(result, directory)) for result in results}
    for student, partners in named.items():
        partners[:] = [_spelt_right(name, student, named, directory) for name in partners]
    extents = {result.student: extent(result) for result in results}
    proposals: dict[frozenset[str], Proposal] = {}
    for student, partners in named.items():
        for partner in partners:
            mutual = student in named.get(partner, ())
            reason = "each names the other" if mutual else "named in the notebook"
            is_fuller = extents.get(partner, (0, 0)) > extents[student]
            first, second = (partner, student) if is_fuller else (student, partner)
            proposal = Proposal(first, second, reason, mutual)  # the first's work is to be marked
            proposals.setdefault(frozenset((student, partner)), proposal)
    by_identity = defaultdict(list)
    for result in results:
        by_identity[identity(result)].append(result.student)
    for key, students in by_identity.items():
        for pair in combinations(students, 2) if key and len(students) <= LARGEST_TEAM else ():
            proposals.setdefault(frozenset(pair), Proposal(*pair, "handed in the same work"))
    return list(proposals.values())


def _spelt_right(name: str, student: str, named: dict[str, list[str]], directory: Directory) -> str:
    """A name that is nobody's may be that of someone who names `student` in return."""
    if name in directory.names:
        return name
    in_return = {folded(directory.names[s]): s for s, names in named.items() if student in names}
    return next((in_return[close] for close in get_close_matches(folded(name), in_return, 1)), name)


def _others_named(result: Result, directory: Directory) -> Iterator[str]:
    """A name alone is no pair, whoever's it is. Of several, one is taken to be the student's."""
    found = {name: directory.find(name) for name in result.authors[: LARGEST_TEAM + 1]}
    if len(found) < 2:
        return
    own = [name for name, ids in found.items() if result.student in ids]
    own = own or [name for name, ids in found.items() if len(ids) != 1] or list(found)
    for name, ids in found.items():
        if name != own[0] and ids != [result.student]:
            yield ids[0] if len(ids) == 1 else name
