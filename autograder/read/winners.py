"""Settle rival definitions: the last wins, but a stub or a broken one never beats an answer."""

import ast
import re
from dataclasses import replace

from .effects import ANY, BUILTINS
from .pieces import Piece, Rank, generated, pieces_of

_TAKES_SELF = re.compile(r"^def \w+\(\s*self\b", re.MULTILINE)
_REMEMBER = (
    "_earlier = {{key: value for base in {name}.__mro__[::-1]"
    " if base.__module__ == {name}.__module__ for key, value in vars(base).items()}}"
)
_CARRY = (
    "[setattr({name}, key, value) for key, value in _earlier.items()"
    " if key in {beaten} or getattr({name}, key, None) is getattr(object, key, None)]"
)


def drop_losers(pieces: list[Piece], owners: set[str], repairs: list[str]) -> list[Piece]:
    """Keep the definitions of each name that have its highest rank."""

    def contested(piece: Piece) -> set[str]:
        """Neither a package whose submodule it adds, nor a class: see ClassMerger."""
        is_submodule = re.fullmatch(r"import \w+\.[\w.]+", piece.source)
        return set() if is_submodule else piece.facts.now.binds - owners - {ANY}

    best: dict[str, Rank] = {}
    for piece in pieces:
        # An import may fail, and a wrapper needs what it wraps.
        rank = min(piece.rank, Rank.ASIDE) if piece.is_import else piece.rank
        for name in contested(piece) - piece.facts.now.reads:
            best[name] = max(rank, best.get(name, Rank.STUB))
    imported = {n for p in pieces if p.is_import and p.rank is Rank.ANSWER for n in contested(p)}
    kept = []
    for piece in pieces:
        names = contested(piece)
        beaten = {name for name in names if piece.rank < best.get(name, Rank.STUB)}
        if piece.rank < Rank.ANSWER and not piece.name:
            beaten |= names & imported
        if not names or names - beaten:
            kept.append(piece)
        elif piece.name and piece.rank is Rank.STUB:
            repairs.append(f"Ignored the untouched stub of {piece.name} at {piece.place}.")
    return kept


def drop_overwrites(pieces: list[Piece], functions: set[str], repairs: list[str]) -> list[Piece]:
    """Leave out `del`, and what plainly puts data in the place of one of `functions`."""
    defined = BUILTINS.union(*(p.facts.now.binds for p in pieces if p.name or p.is_import))
    kept = []
    for piece in pieces:
        names = piece.facts.now.binds - {ANY}
        lost = names & functions & defined
        if piece.kind is ast.Delete and names and not names & BUILTINS:
            repairs += [
                f"Ignored the deletion of {name} at {piece.place}." for name in sorted(lost)
            ]
        elif piece.is_data and lost:
            repairs.append(f"Ignored {piece.place}, which overwrites the function {min(lost)}.")
        else:
            kept.append(piece)
    return kept


def guard_functions(pieces: list[Piece], functions: set[str]) -> list[Piece]:
    """Where only running an assignment tells if it overwrites a function with data, undo it."""
    guarded: list[Piece] = []
    defined = set(BUILTINS)
    for piece in pieces:
        names = piece.facts.now.binds & functions
        at_risk = [] if piece.name or piece.is_import else sorted(names & defined)
        guarded += [generated(f"_kept_{name} = {name}", piece) for name in at_risk]
        guarded.append(piece)
        guarded += [generated(f"if not callable({n}): {n} = _kept_{n}", piece) for n in at_risk]
        defined |= names
    return guarded


def rejoin_methods(pieces: list[Piece], owner: str, repairs: list[str]) -> list[Piece]:
    """A method at the top of a cell, still indented, comes from splitting its class's cell."""
    classes = [piece.name for piece in pieces if piece.kind is ast.ClassDef]
    current = owner if owner in classes else ""
    joined = []
    for piece in pieces:
        joined.append(piece)
        if piece.kind is ast.ClassDef:
            current = piece.name
        elif current == owner and piece.indented and piece.name and _TAKES_SELF.search(piece.text):
            (attach,) = pieces_of(f"{owner}.{piece.name} = {piece.name}").pieces
            joined.append(replace(attach, cell=piece.cell, line=piece.line, text=""))
            repairs.append(f"Took {piece.name} at {piece.place} as a method of {owner}.")
    return joined


class ClassMerger:
    """Follows a class through its copies and attached methods, so that no answer is lost."""

    def __init__(self, owner: str, exercises: list[str], repairs: list[str]) -> None:
        self.owner, self.exercises, self.repairs = owner, exercises, repairs
        self.holders: dict[str, Piece] = {}  # the class or function that defines each method
        self.ranks: dict[str, Rank] = {}

    def merge(self, pieces: list[Piece]) -> list[Piece]:
        functions: dict[str, Piece] = {}
        merged: list[Piece] = []
        for piece in pieces:
            if piece.kind is ast.ClassDef and piece.name == self.owner:
                merged += self._define(piece)
            elif self.owner in piece.facts.now.changes:
                merged += self._attach(piece, functions)
            else:
                functions |= dict.fromkeys(piece.facts.now.binds, piece)
                merged.append(piece)
        return merged

    def _define(self, piece: Piece) -> list[Piece]:
        if self._is_untouched_copy(piece):
            self.repairs.append(f"Ignored the untouched copy of {self.owner} at {piece.place}.")
            return []
        own = {name: method.rank for name, method in piece.methods.items()}
        is_news = any(own.get(e, 0) > self.ranks.get(e, 0) for e in self.exercises)
        if piece.rank is Rank.ASIDE and self.holders and not is_news:
            return []
        beaten = [name for name in own if self._beats(name, own[name])]
        extends = self.owner in piece.facts.now.reads
        left_out = [] if extends else [e for e in self.exercises if e not in own]
        carried = beaten + [name for name in left_out if self.ranks.get(name)]
        for name in own.keys() - set(beaten):
            self.holders[name], self.ranks[name] = piece, own[name]
        if not carried:
            return [piece]
        self.repairs.append(
            f"Kept {', '.join(carried)} from before {self.owner} is defined again at {piece.place}."
        )
        return [
            generated(_REMEMBER.format(name=self.owner), piece),
            piece,
            generated(_CARRY.format(name=self.owner, beaten=beaten), piece),
        ]

    def _beats(self, name: str, newcomer: Rank) -> bool:
        if name in self.exercises:
            return self.ranks.get(name, Rank.STUB) > newcomer
        return newcomer is Rank.BROKEN and self.ranks.get(name, Rank.BROKEN) is not Rank.BROKEN

    def _is_untouched_copy(self, piece: Piece) -> bool:
        def brings_nothing(name: str) -> bool:
            earlier = self.holders[name].methods.get(name) if name in self.holders else None
            is_same = name not in self.exercises and earlier == piece.methods[name]
            return is_same or piece.methods[name].rank is Rank.STUB

        has_stubs = any(name in piece.methods for name in self.exercises)
        return bool(self.holders) and has_stubs and all(map(brings_nothing, piece.methods))

    def _attach(self, piece: Piece, functions: dict[str, Piece]) -> list[Piece]:
        sources = {key: functions.get(value, piece) for key, value in piece.facts.attached.items()}
        if sources and all(self._beats(name, source.rank) for name, source in sources.items()):
            self.repairs.append(f"Ignored {piece.place}, which would replace an answered method.")
            return []
        self.holders |= sources
        self.ranks |= {name: source.rank for name, source in sources.items()}
        return [piece]
