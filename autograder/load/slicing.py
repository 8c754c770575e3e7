"""Find the statements that the exercises depend on, and an order in which they can run."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable

from .effects import ANY
from .pieces import Piece

_ALWAYS_BIND = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.ClassDef)


def reach(start: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    """`start`, and all that repeated steps lead to."""
    seen = set(start)
    pending = list(seen)
    while pending:
        new = set(step(pending.pop())) - seen
        seen |= new
        pending += new
    return seen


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
        for piece in pieces:
            for alias, original in piece.facts.aliases:
                self.aliases[alias].add(original)
            for name in piece.facts.now.binds:
                self.later_calls[name] |= piece.facts.later.calls
                self.definitions[name].append(piece)
        for index, piece in enumerate(pieces):
            binds, changes = self._writes(piece)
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
        binds, changes = set(), set()
        for effects in run:
            binds |= effects.binds
            changes |= effects.changes | (effects.nudges - self.modules)
            for callee, slot, name in effects.passes:
                if callee not in self.exercises and any(
                    slot in p.facts.changed_slots for p in self.definitions[callee]
                ):
                    changes.add(name)
        changes = reach(changes - {""}, self.aliases.__getitem__) - {""}
        return binds | (changes & {ANY}), changes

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
                    defined = {piece.name for piece in self.pieces} | self.modules
                    reads |= {(name, end) for name in facts.words | defined}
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
        if not before and not hasattr(builtins, name):
            return self.binders[name] + self.changers[name] + self.binders[ANY]
        last = max((i for i in before if self.pieces[i].kind in _ALWAYS_BIND), default=-1)
        # The last one may fail, so an earlier one runs too unless it is an experiment.
        binders = [i for i in before if i >= last or self._is_cheap(self.pieces[i])]
        first = -1 if name in self.exercises else last
        changers = [index for index in self.changers[name] if first < index < position]
        return binders + changers + self.binders[ANY]

    def _is_cheap(self, piece: Piece) -> bool:
        plain = piece.kind in _ALWAYS_BIND and piece.facts.now.reads <= self.modules
        return plain or piece.is_import or bool(piece.name)

    def _ordered(self, chosen: set[int]) -> list[int]:
        order: list[int] = []
        visited: set[int] = set()
        bound = set(vars(builtins))
        stack = [(index, False) for index in sorted(chosen, reverse=True)]
        while stack:
            index, ready = stack.pop()
            if ready:
                order.append(index)
                bound |= self.pieces[index].facts.now.binds
            elif index not in visited:
                visited.add(index)
                stack.append((index, True))
                first = {i for n in self._reads_now(index) - bound for i in self._first(n, index)}
                stack += [(i, False) for i in sorted(first & chosen, reverse=True)]
        return order

    def _first(self, name: str, reader: int) -> list[int]:
        """What to hoist for a name that is read before it is bound: its cells' work on it."""
        binders = self.binders[name] or (self.binders[ANY] if name != ANY else [])
        cells = {self.pieces[index].cell for index in binders} - {self.pieces[reader].cell}
        return binders + [i for i in self.changers[name] if self.pieces[i].cell in cells]
