"""Settle rival definitions: the last wins, but a stub or a broken one never beats an answer."""

import ast
import builtins
from dataclasses import replace

from .effects import ANY
from .pieces import Piece, Rank, generated

_CARRY = """\
for _key, _value in list(vars(_earlier).items()):
    if _key in {beaten} or not hasattr({name}, _key):
        setattr({name}, _key, _value)"""


def drop_losers(pieces: list[Piece], functions: set[str], repairs: list[str]) -> list[Piece]:
    """Leave out what must not bind its name. `functions` are names that have to stay callable."""
    best: dict[str, Rank] = {}
    for piece in pieces:
        for name in piece.facts.now.binds if _competes(piece, functions) else ():
            best[name] = max(piece.rank, best.get(name, Rank.STUB))
    defined = {piece.name for piece in pieces if piece.rank > Rank.STUB}
    defined |= set(vars(builtins)) | {n for p in pieces if p.is_import for n in p.facts.now.binds}
    kept = []
    for piece in pieces:
        names = piece.facts.now.binds - {ANY}
        if piece.kind is ast.Delete and names and not names & set(vars(builtins)):
            continue
        if piece.is_data and (lost := sorted(names & functions & defined)):
            repairs.append(f"Ignored {piece.place}, which overwrites the function {lost[0]}.")
        elif not names or not _competes(piece, functions):
            kept.append(piece)
        elif any(piece.rank == best[name] for name in names):
            kept.append(piece)
    return kept


def _competes(piece: Piece, functions: set[str]) -> bool:
    """A class competes method by method, and data is no rival to a function."""
    if piece.kind is ast.ClassDef and piece.rank is Rank.ANSWER:
        return True
    return not (piece.is_data and piece.facts.now.binds & functions)


def merge_classes(
    pieces: list[Piece], owner: str, exercises: list[str], repairs: list[str]
) -> tuple[list[Piece], dict[str, Piece]]:
    """Keep answered methods across copies of a class. Also gives the piece that holds each."""
    ranks: dict[str, Rank] = {}
    holders: dict[str, Piece] = {}
    functions: dict[str, Piece] = {}
    merged: list[Piece] = []
    for piece in pieces:
        if piece.kind is ast.ClassDef and piece.name == owner:
            own = {name: method.rank for name, method in piece.methods.items()}
            beaten = [m for m in ranks if ranks[m] > own.get(m, Rank.STUB)]
            if holders and not any(own.values()):
                repairs.append(f"Ignored the untouched copy of {owner} at {piece.place}.")
                continue
            for name in own.keys() - set(beaten):
                holders[name] = piece
                if name in exercises or own[name] is not Rank.STUB:
                    ranks[name] = own[name]
            carried = [m for m in beaten if m in exercises or own.get(m) is Rank.BROKEN]
            if carried and (owner not in piece.facts.now.reads or own.keys() & set(carried)):
                repairs.append(
                    f"Kept {', '.join(carried)} from before {owner} is defined again"
                    f" at {piece.place}."
                )
                replaced = [m for m in carried if m in own]
                merged += [generated(f"_earlier = {owner}", piece), piece]
                merged.append(generated(_CARRY.format(name=owner, beaten=replaced), piece))
                continue
        elif piece.name:
            functions[piece.name] = piece
        elif owner in piece.facts.now.changes:
            given = {
                name: functions.get(value, piece)
                for name, value in piece.facts.attached.items()
                if name != ANY
            }
            if given and all(p.rank < ranks.get(name, Rank.STUB) for name, p in given.items()):
                repairs.append(f"Ignored {piece.place}, which replaces an answered method.")
                continue
            holders |= given
            ranks |= {name: holder.rank for name, holder in given.items()}
        merged.append(piece)
    return merged, holders


def guard_functions(pieces: list[Piece], functions: set[str]) -> list[Piece]:
    """Undo an assignment that turns out to put a result in the place of a function."""
    guarded: list[Piece] = []
    defined = functions & set(vars(builtins))
    for piece in pieces:
        names = piece.facts.now.binds & functions
        at_risk = [] if piece.name or piece.is_import else sorted(names & defined)
        guarded += [generated(f"_kept_{name} = {name}", piece) for name in at_risk]
        guarded.append(replace(piece) if at_risk else piece)
        guarded += [generated(f"if not callable({n}): {n} = _kept_{n}", piece) for n in at_risk]
        defined |= names
    return guarded
