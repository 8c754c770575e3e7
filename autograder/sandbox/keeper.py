"""In a repaired run, undo what a statement has just done to harm an answer."""

import builtins
import inspect
from typing import Any

from ..read.pieces import Rank
from .shell import origin

ABSENT = -1  # below every Rank


class Keeper:
    """`ranks` has a row (cell, line, name, rank) for each definition that is not a plain answer."""

    def __init__(self, functions: list[str], owners: list[str], ranks: list[list[Any]]) -> None:
        self.functions = {name: getattr(builtins, name, None) for name in functions}
        self.members: dict[str, dict[str, Any]] = {owner: {} for owner in owners}
        self.ranks = {(cell, line, name): rank for cell, line, name, rank in ranks}
        self.restored: list[str] = []

    def keep(self, names: dict[str, Any]) -> None:
        for name, before in self.functions.items():
            now = names.get(name, getattr(builtins, name, None))
            if callable(now):
                self.functions[name] = now
            elif before is not None:  # as after `best_stage = best_stage(...)` or `del helper`
                names[name] = before
                self.restored.append(name)
        for owner, members in self.members.items():
            if isinstance(names.get(owner), type):
                self._keep_members(names[owner], members, names["__name__"])

    def _keep_members(self, owner: type, kept: dict[str, Any], module: str) -> None:
        """A later copy of the class gets the methods that it omits or leaves as stubs."""
        family = [c for c in reversed(owner.__mro__) if c.__module__ == module]
        members = {name: member for c in family for name, member in vars(c).items()}
        for name, before in kept.items():
            if self._rank(members.get(name)) < self._rank(before):
                members[name] = before
                setattr(owner, name, before)
                self.restored.append(name)
        kept |= {name: member for name, member in members.items() if callable(member)}

    def _rank(self, member: Any) -> int:
        if not inspect.isfunction(member):
            return ABSENT if member is None else Rank.ANSWER
        return self.ranks.get((*origin(member.__code__), member.__name__), Rank.ANSWER)
