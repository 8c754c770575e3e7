"""A student's code as steps to run: cell by cell as written, or repaired."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..model.course import Course
from . import repairs
from .answers import Answers
from .handout import Handout
from .mentions import reach
from .own_modules import inline_modules, module_names
from .pieces import Piece, Rank, aside, pieces_of, place

MOST_LOOSE_ERRORS = 3  # listed for one cell, of those outside any function


@dataclass(frozen=True)
class CodeCell:
    source: str
    number: int | None  # from 1; None for a .py file
    retyped: bool = False  # found in a text cell


@dataclass(frozen=True)
class Step:
    """A cell, or one of its statements."""

    source: str
    cell: int | None
    line: int  # where `source` starts in that cell or file
    binds: frozenset[str] = frozenset()
    is_experiment: bool = False  # it computes, and nothing shows that an answer needs the result
    rest: tuple["Step", ...] = ()  # what to run of such a cell if there is no time for all of it

    @property
    def place(self) -> str:
        return place(self.cell, self.line)


def program_from_cells(cells: list[str], course: Course) -> "Program":
    """Cells are numbered from 1. A single source is taken for a .py file."""
    numbered = [CodeCell(s, n if len(cells) > 1 else None) for n, s in enumerate(cells, start=1)]
    return Program(numbered, course, Handout(), {})


class Program:
    """`as_written` and `repaired` are each run in order, whether or not the last step failed."""

    def __init__(
        self, cells: list[CodeCell], course: Course, handout: Handout, modules: dict[str, str]
    ) -> None:
        self.modules = modules  # the student's other .py files, by path, which it may import
        self.repairs: list[str] = []  # always listed
        self.mends: list[str] = []  # listed if the repaired run decides a mark
        self._by_cell = [(cell, self._read(cell)) for cell in cells]

        pieces = [piece for _, found in self._by_cell for piece in found]
        self.has_own_answers = any(map(Answers(pieces, course).answered, course.exercises))
        pieces = inline_modules(pieces, modules, self.mends)
        self._written = Answers(pieces, course)
        for owner in sorted(self._written.owners):
            pieces = repairs.rejoin_methods(pieces, owner, self.mends)
        helpers = self._reached(self._written) - self._written.roots
        if any(cell.number for cell in cells):
            pieces = repairs.with_lost_imports(pieces, helpers, handout, self.mends)
        pieces = repairs.drop_given_overwrites(pieces, helpers, handout, self.mends)
        pieces = repairs.drop_losers(pieces, self._written.owners, self.mends)

        self.answers = Answers(pieces, course)
        self.answered, self.code = self.answers.answered, self.answers.code
        self.started = self.answers.started
        self.uses, self.passed_around = self.answers.uses, self.answers.passed_around
        self._needed = self._reached(self.answers) | helpers
        self._imported = {name for p in pieces if p.is_import for name in p.names.binds}
        self._asked = handout.exercises
        self.has_own_experiments = any(
            self._is_experiment(p) and p.source not in handout.statements for p in pieces
        )
        self.syntax_errors = {
            name
            for name in course.exercises
            if any(piece.rank is Rank.BROKEN for piece in self.answers.own(name))
        }
        self.attention = list(self.answers.near_misses())
        self._note_choices()

    def withdrawn(self, exercise: str) -> list[str]:
        """What this answer uses of the exercises above it in its handout, but since dropped."""
        above = self._asked[: self._asked.index(exercise)] if exercise in self._asked else []
        parts = (p for name in {exercise} | self.uses(exercise) for p in self.answers.parts(name))
        mentioned = set().union(*(piece.names.reads | piece.names.words for piece in parts))
        return [name for name in above if name in mentioned - self.answers.roots]

    @cached_property
    def as_written(self) -> list[Step]:
        """What "Restart and run all" runs."""
        steps = []
        for cell, pieces in self._by_cell:
            if not cell.retyped and cell.source.strip():
                parts = [self._step(piece) for piece in pieces]
                rest = [s for s, p in zip(parts, pieces, strict=True) if self._is_kept(p)]
                binds = frozenset().union(*(part.binds for part in parts))
                steps.append(Step(cell.source, cell.number, 1, binds, rest != parts, tuple(rest)))
        return steps

    @cached_property
    def repaired(self) -> list[Step]:
        lazy_annotations = Step("from __future__ import annotations", None, 1)
        return [lazy_annotations, *map(self._step, self.answers.pieces)]

    @cached_property
    def keeping(self) -> dict[str, Any]:
        """What the worker's Keeper must know in a repaired run."""
        called = set().union(*(piece.names.calls for piece in self._parts()))
        ranks = [
            [piece.cell or 0, piece.line, name, int(method.rank)]
            for piece in self.answers.pieces
            for name, method in (piece.methods or {piece.name: piece}).items()
            if name and method.rank < Rank.ANSWER
        ]
        functions = sorted(called | self.answers.roots)
        return {"functions": functions, "owners": sorted(self.answers.owners), "ranks": ranks}

    @cached_property
    def is_untidy(self) -> bool:
        """Whether a repaired run could differ from a run as written in which no cell fails."""
        pieces = self._written.pieces
        counts = Counter(name for p in pieces if not p.is_import for name in p.names.binds)
        data = {n for p in pieces if not p.name and not p.is_import for n in p.names.binds}
        return bool(
            self.mends
            or any(counts[name] > 1 or name in data for name in self.keeping["functions"])
            or any(p.is_import and not p.names.imports for p in pieces)  # one inside a `try`
            or any(p.rank is Rank.ASIDE or p.names.attaches & self.answers.methods for p in pieces)
        )

    def prying(self, exercise: str) -> str:
        """Where the code behind this exercise's result goes after the grader, if it does."""
        if self._prying_module:
            return self._prying_module
        if not (found := [piece for piece in self._written.pieces if piece.names.pries]):
            return ""
        at_load = set().union(*(p.names.reads for p in self._written.pieces if p.names.computes))
        reached = reach(at_load - self.answers.roots, self._reads_of)
        for name in {exercise} | self.uses(exercise):
            for piece in self.answers.parts(name):
                reached |= piece.names.reads | piece.names.binds
        for piece in found:
            members = [m for m in piece.methods.values() if m.names.pries] or [piece]
            if not piece.name or {piece.name, *(m.name for m in members)} & reached:
                return piece.place
        return ""

    @cached_property
    def _prying_module(self) -> str:
        written = "\n".join(cell.source for cell, _ in self._by_cell)
        used = reach([""], lambda name: self._modules_named_in(self.modules.get(name, written)))
        pries = (
            n for n in sorted(used - {""}) for p in pieces_of(self.modules[n]) if p.names.pries
        )
        return next(pries, "")

    def _modules_named_in(self, text: str) -> list[str]:
        others = (name for name, own in self.modules.items() if own != text)
        return [n for n in others if module_names(n)[-1] in text]

    def _reads_of(self, name: str) -> set[str]:
        return set().union(*(p.names.reads for p in self._written.definitions.get(name, [])))

    def _parts(self) -> Iterable[Piece]:
        return (piece for name in self.answers.exercises for piece in self.answers.parts(name))

    @staticmethod
    def _reached(answers: Answers) -> set[str]:
        """The global names that the exercises mention, directly or through helpers."""
        parts = [piece for name in answers.exercises for piece in answers.parts(name)]
        parts += [piece for name in answers.owners for piece in answers.definitions.get(name, [])]
        return answers.roots.union(*(piece.names.reads for piece in parts))

    def _is_kept(self, piece: Piece) -> bool:
        return piece.rank is not Rank.ASIDE and not self._is_experiment(piece)

    def _is_experiment(self, piece: Piece) -> bool:
        names = piece.names
        # `best_stage = best_stage(model, X, y)` binds a needed name, but only to try it.
        binds = names.binds if piece.name else names.binds - names.calls
        changes = binds | names.attaches | (names.acts_on - self._imported)  # as `f.defjvp(g)` does
        return names.computes and not changes & self._needed

    def _step(self, piece: Piece) -> Step:
        is_experiment = self._is_experiment(piece)
        return Step(piece.source, piece.cell, piece.line, piece.names.binds, is_experiment)

    def _read(self, cell: CodeCell) -> list[Piece]:
        found = [replace(piece, cell=cell.number) for piece in pieces_of(cell.source)]
        if cell.retyped:  # its prose is no syntax error
            return [aside(piece) for piece in found if piece.name or not piece.errors]
        errors = [error for piece in found for error in piece.errors]
        loose = [error for error in errors if not error[0]][:MOST_LOOSE_ERRORS]
        self.repairs += [
            f"Syntax error{name and ' in '}{name} at {place(cell.number, line)}: {message}."
            for name, message, line in [error for error in errors if error[0]] + loose
        ]
        return found

    def _note_choices(self) -> None:
        retyped = {cell.number for cell, _ in self._by_cell if cell.retyped and cell.number}
        for number in sorted(retyped & {piece.cell for piece in self.answers.pieces}):
            self.mends.append(f"Ran code from cell {number}, which is a text cell.")
        for name in sorted(self.answers.roots):
            versions = [p for p in self.answers.pieces if p.name == name and p.rank]
            if len(versions) > 1 and name not in versions[-1].names.reads:
                last = versions[-1].place
                self.repairs.append(f"{name} is defined {len(versions)} times: last at {last}.")
