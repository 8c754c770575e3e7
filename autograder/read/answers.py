"""Where each exercise is answered in a student's statements, and what that answer reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from ..model.course import Course
from .mentions import NAME_MAKERS, reach
from .pieces import Piece


class Answers:
    def __init__(self, pieces: list[Piece], course: Course) -> None:
        self.pieces, self.exercises = pieces, course.exercises
        self.owners = {e.method_of for e in course.exercises.values() if e.method_of}
        self.methods = {e.name for e in course.exercises.values() if e.method_of}
        self.roots = self.owners | self.exercises.keys()
        self.definitions: dict[str, list[Piece]] = defaultdict(list)  # by global name
        self.members: dict[str, Piece] = {}  # of the graded classes, whichever copy holds them
        self.inherited: dict[str, Piece] = {}  # of the student's other classes
        for piece in pieces:
            if not piece.source.startswith("del "):
                self._add(piece)

    def _add(self, piece: Piece) -> None:
        # `best_stage = best_stage(model, X, y)` tries an answer, and defines none.
        for name in piece.names.binds - (set() if piece.name else piece.names.calls):
            replaces = piece.name == name and name not in self.owners
            if replaces and not any(p.is_import for p in self.definitions[name][-1:]):
                self.definitions[name].clear()
            self.definitions[name].append(piece)
        members = {n: replace(method, cell=piece.cell) for n, method in piece.methods.items()}
        if piece.name not in self.owners:
            self.inherited |= members
            members = {}
        for name in piece.names.attaches & self.methods:
            functions = [self.winner(read) for read in sorted(piece.names.reads - self.owners)]
            members[name] = next((f for f in functions if f and not f.methods), piece)
        for name, member in members.items():
            if name not in self.members or member.rank >= self.members[name].rank:
                self.members[name] = member

    def winner(self, name: str) -> Piece | None:
        found = self.definitions.get(name, [])
        return next((p for p in reversed(found) if p.name == name), found[-1] if found else None)

    def own(self, exercise: str) -> list[Piece]:
        """The statements that define an exercise. A method may be attached or inherited."""
        if exercise not in self.methods:
            return self.definitions.get(exercise, [])
        member = self.members.get(exercise)
        if member and member.rank:
            return [member]
        others = [self.inherited.get(exercise), self.winner(exercise)]
        return [piece for piece in [*others, member] if piece][:1]

    def answered(self, exercise: str) -> bool:
        """Whether the answer is plainly written here, be it right, wrong or broken."""
        return any(piece.rank and not piece.is_import for piece in self.own(exercise))

    def attempted(self, exercise: str) -> bool:
        """Whether it is more than a stub or a constant: it calls on several names."""
        own = [piece.names for piece in self.own(exercise) if piece.rank]
        return len(set().union(*(names.reads | names.words for names in own))) > 2

    def started(self, exercise: str) -> bool:
        """False if the answer is missing or a stub. Code that makes names gets the benefit."""
        return any(piece.rank for piece in self.own(exercise)) or any(
            piece.names.reads & {*NAME_MAKERS, "setattr", "type"}
            and re.search(rf"\b{exercise}\b", piece.source)
            for piece in self.pieces
            if piece.name not in self.roots
        )

    def parts(self, exercise: str) -> list[Piece]:
        """An answer with its helpers, constants and imports, but not the exercises that it uses."""
        found = dict.fromkeys(self.own(exercise))
        if found and exercise in self.methods and "__init__" in self.members:
            found[self.members["__init__"]] = None
        waiting = list(found)
        while waiting:
            piece = waiting.pop()
            new = [p for n in piece.names.reads - self.roots for p in self.definitions.get(n, [])]
            if exercise in self.methods:
                new += [
                    self.members[w] for w in piece.names.words - self.roots if w in self.members
                ]
            waiting += [p for p in new if p not in found]
            found |= dict.fromkeys(new)
        return sorted(found, key=lambda piece: (piece.cell or 0, piece.line))

    def code(self, exercise: str) -> str:
        """The answer as the student wrote it, with its helpers. "" if absent."""
        return "\n\n".join(piece.text for piece in self.parts(exercise) if piece.is_own_work)

    def uses(self, exercise: str) -> set[str]:
        """The other exercises that this one may reach, whether or not they were answered."""
        return reach([exercise], self._uses_directly) - {exercise}

    def _uses_directly(self, exercise: str) -> set[str]:
        names = set().union(*(p.names.reads | p.names.words for p in self.parts(exercise)))
        if names & NAME_MAKERS:
            return set(self.exercises)
        return {e for e in self.exercises if e in names or names.intersection(self.aliases(e))}

    def passed_around(self, exercise: str) -> bool:
        """Whether other code may reach this answer without its name: as from a table."""
        helpers = {name for p in self.pieces if not p.is_import for name in p.names.binds}
        is_wrapped = any(
            not piece.name or (piece.source.startswith("@") and piece.names.reads & helpers)
            for piece in self.own(exercise)
        )
        loose = (piece.names for piece in self.pieces if not piece.name)
        return is_wrapped or any(exercise in names.reads - names.calls for names in loose)

    def aliases(self, exercise: str) -> list[str]:
        """The helpers of which this exercise is only another name."""
        return [
            piece.alias_of
            for piece in self.own(exercise)
            if piece.alias_of in self.definitions.keys() - self.roots
        ]

    def near_misses(self) -> Iterator[str]:
        """Answers that earn nothing only because of their name or their place."""
        missing = [name for name in self.exercises if not self.started(name)]
        wanted = [*missing, *(owner for owner in self.owners if owner not in self.definitions)]
        spellings = {name.lower(): name for name in wanted}
        for piece in self.pieces:
            if not piece.name or not piece.rank:
                continue
            member = self.members.get(piece.name)
            if piece.name in self.methods and not (member and member.rank) and not self._is_added():
                yield f"{piece.name} is not answered: it is outside its class at {piece.place}."
            close = get_close_matches(piece.name.lower(), spellings, n=1, cutoff=0.9)
            if close and piece.name not in self.roots:
                yield f"{spellings[close[0]]} is not answered: see {piece.name} at {piece.place}."
            for name in re.findall(r"(?m)^[ \t]+def (\w+)", piece.text):
                if name in missing and name not in self.methods:
                    yield f"{name} is not answered: it is inside {piece.name} at {piece.place}."

    def _is_added(self) -> bool:
        """Whether methods may be attached in a way that only running shows."""
        return any(piece.names.reads & {"setattr", "type"} for piece in self.pieces)
