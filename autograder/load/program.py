"""A student's code, reduced to the statements that the exercises need."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..course import Course
from .effects import ANY
from .pieces import Piece, Rank, aside, pieces_of, place
from .slicing import Dependencies, reach
from .winners import drop_losers, guard_functions, merge_classes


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
    numbered = enumerate(cells, start=1)
    return Program([CodeCell(s, n if len(cells) > 1 else None) for n, s in numbered], course)


class Program:
    def __init__(self, cells: Iterable[CodeCell], course: Course) -> None:
        self.repairs: list[str] = []
        self._exercises = course.exercises
        roots = {e.method_of or e.name for e in course.exercises.values()}
        pieces = self._read(cells)
        functions = roots.union(*(piece.facts.later.calls for piece in pieces))
        graph = Dependencies(drop_losers(pieces, functions, self.repairs), roots)
        self._pieces = [graph.pieces[index] for index in graph.needed()]

        self._holders: dict[str, Piece] = {}
        for owner in sorted({e.method_of for e in course.exercises.values() if e.method_of}):
            methods = [e.name for e in course.exercises.values() if e.method_of == owner]
            self._pieces, holders = merge_classes(self._pieces, owner, methods, self.repairs)
            self._holders |= holders
        self._binders: dict[str, list[Piece]] = defaultdict(list)
        for piece in self._pieces:
            for name in piece.facts.now.binds | piece.facts.now.changes | piece.facts.now.nudges:
                self._binders[name].append(piece)

        self.statements = [
            Statement(p.source, p.cell, p.line, frozenset(p.facts.now.binds - {ANY}))
            for p in guard_functions(self._pieces, functions)
        ]
        self.syntax_errors = {
            name: SyntaxProblem(message, piece.cell, line)
            for piece in self._pieces
            for name, message, line in piece.errors
            if name and (name == piece.name or self._holders.get(name, piece) is piece)
        }

    def _read(self, cells: Iterable[CodeCell]) -> list[Piece]:
        pieces: list[Piece] = []
        for cell in cells:
            found, magics = pieces_of(cell.source)
            pieces += [replace(aside(p) if cell.retyped else p, cell=cell.number) for p in found]
            if cell.retyped:
                continue
            self.repairs += [f"Did not run the magic at {place(cell.number, n)}." for n in magics]
            self.repairs += [
                f"Syntax error{name and ' in '}{name} at {place(cell.number, line)}: {message}."
                for piece in found
                for name, message, line in piece.errors
            ]
        return pieces

    def started(self, exercise: str) -> bool:
        """False if the answer is missing or is an untouched stub."""
        return any(
            p.methods[exercise].rank if exercise in p.methods else p.rank
            for p in self._definitions(exercise)
        )

    def _definitions(self, exercise: str) -> list[Piece]:
        owner = self._exercises[exercise].method_of
        if not owner:
            return self._binders[exercise]
        return [
            p
            for p in self._pieces
            if exercise in p.methods or p.name == exercise or exercise in p.facts.attached
        ]

    def code(self, exercise: str) -> str:
        """The winning definition, after its helpers."""
        found = self._definitions(exercise)
        if not found:
            return ""
        last = self._holders.get(exercise, found[-1])
        return last.methods[exercise].text if exercise in last.methods else last.text

    def uses(self, exercise: str) -> set[str]:
        """The other exercises that this one may reach, whether or not they were answered."""

        def mentions(name: str) -> set[str]:
            found: set[str] = set()
            for piece in self._pieces:
                if name in piece.methods:
                    found |= piece.methods[name].mentions | {"__init__"}
            for piece in self._binders[name]:
                if piece.kind is not ast.ClassDef:
                    found |= piece.facts.now.reads | piece.facts.later.reads | piece.facts.words
            return found

        return reach([exercise], mentions) & self._exercises.keys() - {exercise}
