"""Students who seem to have worked as a pair, for staff to confirm in adjustments.csv."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

from ..model.results import Result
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


def proposed_pairs(results: Collection[Result], directory: Directory) -> list[Proposal]:
    named = {result.student: list(_others_named(result, directory)) for result in results}
    proposals: dict[frozenset[str], Proposal] = {}
    for student, partners in named.items():
        for partner in partners:
            mutual = student in named.get(partner, ())
            reason = "each names the other" if mutual else "named in the notebook"
            proposal = Proposal(student, partner, reason, mutual)
            proposals.setdefault(frozenset((student, partner)), proposal)
    by_identity = defaultdict(list)
    for result in results:
        by_identity[identity(result)].append(result.student)
    for key, students in by_identity.items():
        for pair in combinations(students, 2) if key and len(students) <= LARGEST_TEAM else ():
            proposals.setdefault(frozenset(pair), Proposal(*pair, "handed in the same work"))
    return list(proposals.values())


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
