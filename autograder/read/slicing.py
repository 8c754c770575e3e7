"""Find the statements that the exercises depend on, and an order in which they can run."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from .effects import ANY, BUILTINS
from .pieces import Piece

Node = TypeVar("Node")

_ALWAYS_BIND = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.ClassDef)


def reach(start: Iterable[Node], step: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """`start`, and all that repeated steps lead to."""
    seen = set(start)
    pending = list(seen)
    while pending:
        new = set(step(pending.pop())) - seen
        seen |= new
        pending += new
    return seen


def _changed_slots(pieces: list[Piece]) -> set[tuple[str, int | str]]:
    """The parameters, by function, that it changes itself or through a function that it calls."""
    changed: set[tuple[str, int | str]] = set()
    sources = defaultdict(list)
    for piece in pieces:
        for name in piece.facts.now.binds:
            changed |= {(name, slot) for slot in piece.facts.changed_slots}
            for slot, callee, onward in piece.facts.forwards:
                sources[callee, onward].append((name, slot))
    return reach(changed, sources.__getitem__)


class Dependencies:
    """Who binds and who changes each global name. Statements are known by their position."""

    def __init__(self, pieces: list[Piece], exercises: set[str]) -> None:
        self.pieces, self.exercises = pieces, exercises
        self.binders: dict[str, list[int]] = defaultdict(list)
        self.changers: dict[str, list[int]] = defaultdict(list)
        self.aliases: dict[str, set[str]] = defaultdict(set)
        self.later_calls: dict[str, set[str]] = defaultdict(set)
        self.definitions: dict[str, list[Piece]] = defaultdict(list)
        self.modules = {name for p in pieces if p.is_import for name in p.facts.now.binds}
        self.functions = {piece.name for piece in pieces}
        self.changed_slots = _changed_slots([p for p in pieces if p.name not in exercises])
        for piece in pieces:
            for alias, original in piece.facts.aliases:
                self.aliases[alias].add(original)
            for name in piece.facts.now.binds:
                self.later_calls[name] |= piece.facts.later.calls
                self.definitions[name].append(piece)
        self.writes = [self._writes(piece) for piece in pieces]
        for index, (binds, changes) in enumerate(self.writes):
            for name in binds:
                self.binders[name].append(index)
            for name in changes - binds:
                self.changers[name].append(index)

    def _writes(self, piece: Piece) -> tuple[set[str], set[str]]:
        """What a statement binds and changes, itself or through the helpers that it calls.

        A call to an exercise is an experiment, even if it fills a cache on the way.
        """
        helpers = reach(
            piece.facts.now.calls - self.exercises,
            lambda name: (self.later_calls[name] | self.aliases[name]) - self.exercises,
        )
        run = [piece.facts.now]
        run += [p.facts.later for name in helpers for p in self.definitions[name]]
        binds, changes, nudges, touches = set(), set(), set(), set()
        for effects in run:
            binds |= effects.binds
            changes |= effects.changes
            changes |= {entry[2] for entry in effects.passes if entry[:2] in self.changed_slots}
            nudges |= effects.nudges
            touches |= effects.touches
        nudges = self._originals(nudges) | (self._originals(touches) - self.functions)
        changes = self._originals(changes) | (nudges - self.modules)
        return binds | (changes & {ANY}), changes

    def _originals(self, names: set[str]) -> set[str]:
        return reach(names - {""}, self.aliases.__getitem__) - {""}

    def needed(self) -> list[int]:
        """The statements to run, each after those that bind what it reads."""
        end = len(self.pieces)
        chosen: set[int] = set()
        asked = {(name, end) for name in self.exercises}
        pending = list(asked)
        while pending:
            for index in set(self._providers(*pending.pop())) - chosen:
                chosen.add(index)
                facts = self.pieces[index].facts
                reads = {(name, index) for name in self._reads_now(index)}
                reads |= {(name, end) for name in facts.later.reads}
                if ANY in facts.now.reads | facts.later.reads:
                    reads |= {(name, end) for name in facts.words | self.functions | self.modules}
                pending += reads - asked
                asked |= reads
        return self._ordered(chosen)

    def _reads_now(self, index: int) -> set[str]:
        now = self.pieces[index].facts.now
        called = reach(now.calls, self.later_calls.__getitem__)
        inner = (p.facts.later.reads for name in called for p in self.definitions[name])
        return now.reads.union(*inner)

    def _providers(self, name: str, position: int) -> list[int]:
        """The statements that give `name` the value that it has at `position`."""
        before = [index for index in self.binders[name] if index < position]
        if not before and name not in BUILTINS:
            return self.binders[name] + self.changers[name] + self.binders[ANY]
        last = max((i for i in before if self.pieces[i].kind in _ALWAYS_BIND), default=-1)
        # The last one may fail, so an earlier one runs too unless it is an experiment.
        binders = [i for i in before if i >= last or self._is_cheap(i)]
        # Changes to a value that was since replaced are moot, but a class keeps its methods.
        moot = range(before[0], last) if before and name not in self.exercises else ()
        changers = [i for i in self.changers[name] if i < position and i not in moot]
        return binders + changers + self.binders[ANY]

    def _is_cheap(self, index: int) -> bool:
        piece = self.pieces[index]
        if piece.name or piece.is_import or piece.kind not in _ALWAYS_BIND:
            return bool(piece.name) or piece.is_import
        if piece.facts.now.binds & self.exercises:
            return True
        return not piece.facts.now.invokes & self.exercises and all(
            name in self.modules or name in self.functions or name in BUILTINS
            for name in piece.facts.now.reads
        )

    def _ordered(self, chosen: set[int]) -> list[int]:
        order: list[int] = []
        visited: set[int] = set()
        bound = set(BUILTINS)
        stack = [(index, False) for index in sorted(chosen, reverse=True)]
        while stack:
            index, ready = stack.pop()
            if ready:
                order.append(index)
                bound |= self.writes[index][0]
            elif index not in visited:
                visited.add(index)
                stack.append((index, True))
                first = {i for n in self._reads_now(index) - bound for i in self._first(n, index)}
                stack += [(i, False) for i in sorted(first & chosen, reverse=True)]
        return order

    def _first(self, name: str, reader: int) -> list[int]:
        """What to hoist for a name that is read before it is bound: its cells' work on it."""
        binders = self.binders[name] or (self.binders[ANY] if name != ANY else [])
        if name not in self.pieces[reader].facts.now.reads:
            binders = binders[:1]  # it may well be read only later, so disturb as little as can be
        cells = {self.pieces[index].cell for index in binders} - {self.pieces[reader].cell}
        return binders + [i for i in self.changers[name] if self.pieces[i].cell in cells]
