"""A student's code, reduced to the statements that the exercises need."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from ..model.course import Course
from .effects import ANY, BUILTINS
from .handout import Handout
from .pieces import Piece, aside, pieces_of, place
from .slicing import Dependencies, reach
from .winners import (
    ClassMerger,
    drop_losers,
    drop_overwrites,
    guard_functions,
    rejoin_methods,
)


@dataclass(frozen=True)
class Statement:
    source: str
    cell: int | None  # from 1; None in a .py file
    line: int  # where `source` starts in that cell or file
    binds: frozenset[str] = frozenset()


@dataclass(frozen=True)
class SyntaxProblem:
    message: str
    cell: int | None
    line: int


@dataclass(frozen=True)
class CodeCell:
    source: str
    number: int | None
    retyped: bool = False  # found in a text cell


def program_from_cells(cells: list[str], course: Course) -> "Program":
    """Cells are numbered from 1. A single source is taken for a .py file."""
    numbered = [CodeCell(s, n if len(cells) > 1 else None) for n, s in enumerate(cells, start=1)]
    return Program(numbered, course, Handout())


class Program:
    """`statements` are to be run in order, each on its own, whether or not the last one failed."""

    def __init__(self, cells: list[CodeCell], course: Course, handout: Handout) -> None:
        self.repairs: list[str] = []
        self._exercises = course.exercises
        self._owners = {e.method_of for e in course.exercises.values() if e.method_of}
        self._roots = {e.method_of or e.name for e in course.exercises.values()}

        pieces = self._read(cells)
        for owner in sorted(self._owners):
            pieces = rejoin_methods(pieces, owner, self.repairs)
        used, functions = self._reachable(pieces)
        if any(cell.number for cell in cells):
            pieces = self._lost_imports(pieces, used, handout) + pieces
        pieces = self._without_given_overwrites(pieces, used, handout)
        pieces = drop_overwrites(pieces, functions, self.repairs)
        pieces = drop_losers(pieces, self._owners, self.repairs)
        self._pieces = [pieces[index] for index in Dependencies(pieces, self._roots).needed()]

        self._holders: dict[str, Piece] = {}
        for owner in sorted(self._owners):
            methods = [e.name for e in course.exercises.values() if e.method_of == owner]
            merger = ClassMerger(owner, methods, self.repairs)
            self._pieces = merger.merge(self._pieces)
            self._holders |= merger.holders
        self._writers = _by_name(self._pieces)

        self.statements = [
            Statement(p.source, p.cell, p.line, frozenset(p.facts.now.binds - {ANY}))
            for p in guard_functions(self._pieces, functions)
        ]
        self.syntax_errors = {
            name: SyntaxProblem(message, piece.cell, line)
            for piece in self._pieces
            for name, message, line in piece.errors
            if name and self._holders.get(name, piece) is piece
        }
        self._note_choices(cells)
        self.attention = list(self._near_misses(pieces))

    def answered(self, exercise: str) -> bool:
        """Whether the answer is plainly written here, be it right, wrong or broken."""
        found = [piece for piece in self._definitions(exercise) if not piece.is_import]
        return any(p.methods[exercise].rank if exercise in p.methods else p.rank for p in found)

    def started(self, exercise: str) -> bool:
        """False if the answer is missing or is an untouched stub."""
        found = self._definitions(exercise)
        if self.answered(exercise) or any(piece.is_import for piece in found):
            return True
        # Code that makes names as it runs gets the benefit of the doubt.
        owner = self._exercises[exercise].method_of or ""
        opaque = [p for p in self._writers[ANY] if not p.is_import]
        opaque += [p for p in self._writers[owner] if ANY in p.facts.attached]
        is_made = any(owner in p.facts.now.binds and not p.name for p in self._writers[owner])
        return is_made or any(exercise in p.facts.words or not found for p in opaque)

    def code(self, exercise: str) -> str:
        """The winning definition as the student wrote it, after its helpers. "" if absent."""
        found = self._definitions(exercise)
        if not found:
            return ""
        winner = self._holders.get(exercise) or next(
            (p for p in reversed(found) if p.name == exercise or exercise in p.methods), found[-1]
        )
        method = winner.methods.get(exercise)
        others = self._exercises.keys() - {exercise} | self._owners
        names = reach(
            (method.mentions if method else winner.reads) - others,
            lambda name: self._mentions(name, attributes=False) - others,
        )
        helpers = {self._winner(name) for name in names}
        helpers |= {p for name in names for p in self._writers[name] if p.name != name}
        shown = helpers | (set() if method else {winner, *(p for p in found if p.name != exercise)})
        texts = [p.text for p in self._pieces if p in shown and p.text and not p.is_import]
        if method:
            members = winner.methods.items()
            texts += [m.text for n, m in members if n in names - {exercise} and m.rank]
            texts.append(method.text)
        return "\n\n".join(texts)

    def uses(self, exercise: str) -> set[str]:
        """The other exercises that this one may reach, whether or not they were answered."""
        names = reach([exercise], lambda name: self._mentions(name, attributes=True))
        return (set(self._exercises) if ANY in names else names & self._exercises.keys()) - {
            exercise
        }

    def _mentions(self, name: str, attributes: bool) -> set[str]:
        found: set[str] = set()
        for piece in self._pieces:
            if name in piece.methods:
                found |= piece.methods[name].mentions
                found |= {member for member in piece.methods if member.startswith("__init")}
            if attributes and name in piece.facts.attached and not piece.name:
                found |= piece.reads | piece.facts.words
        for piece in self._writers[name]:
            if piece.name not in self._owners:
                found |= piece.reads | (piece.facts.words if attributes else set())
        return found

    def _winner(self, name: str) -> Piece | None:
        return next((p for p in reversed(self._writers[name]) if p.name == name), None)

    def _definitions(self, exercise: str) -> list[Piece]:
        if not self._exercises[exercise].method_of:
            return self._writers[exercise]
        holder = self._holders.get(exercise)
        # The rest may reach the class in ways that only running shows: a base, a decorator, ...
        return [
            piece
            for piece in self._pieces
            if piece is holder
            or (exercise in piece.methods and piece.name not in self._owners)
            or (exercise in piece.facts.now.binds)
            or (exercise in piece.facts.attached and not piece.facts.now.changes & self._owners)
        ]

    def _read(self, cells: Iterable[CodeCell]) -> list[Piece]:
        pieces: list[Piece] = []
        for cell in cells:
            found, magics = pieces_of(cell.source)
            if cell.retyped:  # its prose is no syntax error
                pieces += [
                    replace(aside(p), cell=cell.number) for p in found if p.name or not p.errors
                ]
                continue
            pieces += [replace(piece, cell=cell.number) for piece in found]
            self.repairs += [
                f"Did not run the magic or shell line at {place(cell.number, n)}." for n in magics
            ]
            errors = [error for piece in found for error in piece.errors]
            loose = [error for error in errors if not error[0]]
            self.repairs += [
                f"Syntax error{name and ' in '}{name} at {place(cell.number, line)}: {message}."
                for name, message, line in [error for error in errors if error[0]] + loose[:3]
            ]
        return pieces

    def _reachable(self, pieces: list[Piece]) -> tuple[set[str], set[str]]:
        """The global names that the exercises read, and those of them that they call."""
        writers = _by_name(pieces)

        def definitions(name: str) -> list[Piece]:
            return [p for p in writers[name] if not p.facts.now.invokes & self._roots]

        used = reach(self._roots, lambda name: set().union(*(p.reads for p in definitions(name))))
        called = (p.facts.later.invokes for name in used for p in definitions(name))
        return used, self._roots.union(*called)

    def _lost_imports(self, pieces: list[Piece], used: set[str], handout: Handout) -> list[Piece]:
        """A kernel keeps the imports of a deleted cell, so the student saw nothing wrong."""
        unbound = used - BUILTINS.union(*(piece.facts.now.binds for piece in pieces))
        lost = [handout.imports[name] for name in sorted(unbound & handout.imports.keys())]
        self.repairs += [f"Put back the handout's `{piece.source}`." for piece in lost]
        return lost

    def _without_given_overwrites(
        self, pieces: list[Piece], used: set[str], handout: Handout
    ) -> list[Piece]:
        """A student cannot be blamed if a given experiment reuses the name of their helper."""
        own: set[str] = set()
        kept = []
        for piece in pieces:
            names = piece.facts.now.binds & used - self._roots
            if piece.source not in handout.statements:
                own |= names
            elif names & own and not piece.is_import:
                name = min(names & own)
                self.repairs.append(f"Ignored {piece.place}: given code that overwrites {name}.")
                continue
            kept.append(piece)
        return kept

    def _note_choices(self, cells: list[CodeCell]) -> None:
        retyped = {cell.number for cell in cells if cell.retyped and cell.number}
        for number in sorted(retyped & {piece.cell for piece in self._pieces}):
            self.repairs.append(f"Ran code from cell {number}, which is a text cell.")
        for name in sorted(self._roots):
            versions = [piece for piece in self._writers[name] if piece.name == name and piece.rank]
            if len(versions) > 1 and name not in versions[-1].facts.now.reads:
                last = versions[-1].place
                self.repairs.append(f"{name} is defined {len(versions)} times: last at {last}.")
        places = [(piece.cell or 0, piece.line) for piece in self._pieces]
        if places != sorted(places):
            self.repairs.append("Ran some statements earlier than written, before their first use.")

    def _near_misses(self, pieces: list[Piece]) -> Iterable[str]:
        """Answers that earn nothing only because of their name or their place."""
        missing = {e.name: e for e in self._exercises.values() if not self.started(e.name)}
        wanted = [*missing, *(owner for owner in self._owners if not self._writers[owner])]
        spellings = {name.lower(): name for name in wanted}
        for piece in pieces if missing else []:
            if not piece.name or not piece.rank:
                continue
            names = re.findall(r"(?m)^[ \t]+def (\w+)", piece.text)
            nested = [name for name in names if name in missing and not missing[name].method_of]
            close = get_close_matches(piece.name.lower(), spellings, n=1, cutoff=0.9)
            if close and piece.name not in self._roots:
                yield f"{spellings[close[0]]} is not answered: see {piece.name} at {piece.place}."
            for name in nested:
                yield f"{name} is not answered: it is inside {piece.name} at {piece.place}."


def _by_name(pieces: list[Piece]) -> dict[str, list[Piece]]:
    """The statements that bind or change each name."""
    writers: dict[str, list[Piece]] = defaultdict(list)
    modules = set().union(*(piece.facts.now.binds for piece in pieces if piece.is_import))
    for piece in pieces:
        now = piece.facts.now
        for name in (now.binds | now.changes | now.nudges - modules) - {""}:
            writers[name].append(piece)
    return writers
