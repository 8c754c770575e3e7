"""Choose the statements of a repaired run. Each function here adds what it did to `notes`.

What only running can tell, such as a function overwritten by data, is in sandbox/keeper.py.
"""

import re
from dataclasses import replace

from .handout import Handout
from .mentions import BUILTINS
from .pieces import Piece, Rank, pieces_of

_TAKES_SELF = re.compile(r"^def \w+\(\s*self\b", re.MULTILINE)


def drop_losers(pieces: list[Piece], owners: set[str], notes: list[str]) -> list[Piece]:
    """A stub, a broken definition or code left aside never replaces something better."""
    best: dict[str, Rank] = {}
    for piece in pieces:
        # An import may fail, and a wrapper needs what it wraps.
        rank = min(piece.rank, Rank.ASIDE) if piece.is_import else piece.rank
        for name in piece.names.binds - (set() if piece.name else piece.names.reads):
            best[name] = max(rank, best.get(name, Rank.STUB))
    imported = {n for p in pieces if p.is_import and p.rank is Rank.ANSWER for n in p.names.binds}
    kept = []
    for piece in pieces:
        names = piece.names.binds
        beaten = {name for name in names - owners if piece.rank < best.get(name, Rank.STUB)}
        if piece.rank < Rank.ANSWER and not piece.name:
            beaten |= names & imported
        is_idle_aside = piece.rank is Rank.ASIDE and not names and not piece.names.attaches
        if not is_idle_aside and (not names or names - beaten):
            kept.append(piece)
        elif piece.name:
            what = "untouched stub" if piece.rank is Rank.STUB else "other definition"
            notes.append(f"Ignored the {what} of {piece.name} at {piece.place}.")
        elif names:
            notes.append(f"Ignored {piece.place}, which would replace {min(names)}.")
    return kept


def rejoin_methods(pieces: list[Piece], owner: str, notes: list[str]) -> list[Piece]:
    """A method at the top of a cell, still indented, comes from splitting its class's cell."""
    current = owner if any(piece.name == owner for piece in pieces) else ""
    joined = []
    for piece in pieces:
        joined.append(piece)
        if piece.source.startswith("class"):
            current = piece.name
        elif current == owner and piece.indented and piece.name and _TAKES_SELF.search(piece.text):
            (attach,) = pieces_of(f"{owner}.{piece.name} = {piece.name}")
            joined.append(replace(attach, cell=piece.cell, line=piece.line, text=""))
            notes.append(f"Took {piece.name} at {piece.place} as a method of {owner}.")
    return joined


def with_lost_imports(
    pieces: list[Piece], used: set[str], handout: Handout, notes: list[str]
) -> list[Piece]:
    """A kernel keeps the imports of a deleted cell, so the student saw nothing wrong."""
    unbound = used - BUILTINS.union(*(piece.names.binds for piece in pieces))
    lost = [handout.imports[name] for name in sorted(unbound & handout.imports.keys())]
    notes += [f"Put back the handout's `{piece.source}`." for piece in lost]
    return lost + pieces


def drop_given_overwrites(
    pieces: list[Piece], helpers: set[str], handout: Handout, notes: list[str]
) -> list[Piece]:
    """A student cannot be blamed if the given code reuses the name of their helper."""
    own: set[str] = set()
    kept = []
    for piece in pieces:
        names = piece.names.binds & helpers
        if piece.source not in handout.statements:
            own |= names
        elif names & own and not piece.is_import:
            notes.append(f"Ignored {piece.place}: given code that overwrites {min(names & own)}.")
            continue
        kept.append(piece)
    return kept
