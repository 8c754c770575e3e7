"""Put the student's own modules in the place of their imports, so that repairs reach them too."""

import ast
import re
from dataclasses import replace
from pathlib import PurePosixPath

from .pieces import Piece, pieces_of
from .recovery import parse

_KEEP_NAMES = "_module_{} = __import__('types').SimpleNamespace(**globals())"  # for `import mine`
_RUN = re.compile(r"get_ipython\(\)\.run_line_magic\('run', '.*?(\w+)\.py")


def inline_modules(pieces: list[Piece], modules: dict[str, str], mends: list[str]) -> list[Piece]:
    """The modules' statements come first, so a definition in the graded file wins over theirs."""
    paths = sorted(map(PurePosixPath, modules), key=lambda path: -len(path.parts))
    by_name = {p.parent.name if p.stem == "__init__" else p.stem: str(p) for p in paths}
    first: list[Piece] = []
    seen: set[str] = set()

    def without_imports(statements: list[Piece]) -> list[Piece]:
        kept = []
        for piece in statements:
            name, instead = _imported(piece)
            if name not in by_name:
                kept.append(piece)
                continue
            if name not in seen:
                seen.add(name)
                mends.append(f"Ran {by_name[name]} as a part of the graded file.")
                first.extend(without_imports([*pieces_of(modules[by_name[name]])]))
                first.extend(pieces_of(_KEEP_NAMES.format(name)))
            kept += [replace(p, cell=piece.cell, line=piece.line) for p in pieces_of(instead)]
        return kept

    rest = without_imports(pieces) if modules else pieces
    return first + rest


def _imported(piece: Piece) -> tuple[str, str]:
    """The module that a statement loads, and code that binds the same names once it is inlined."""
    if run := _RUN.match(piece.source):
        return run[1], ""
    match piece.is_import and parse(piece.source):
        case ast.Module([ast.Import([ast.alias(dotted, other)])]):
            name = dotted.split(".")[-1]
            return name, f"{other or name} = _module_{name}"
        case ast.Module([ast.ImportFrom(str(dotted), aliases)]):
            renames = [f"{alias.asname} = {alias.name}" for alias in aliases if alias.asname]
            return dotted.split(".")[-1], "\n".join(renames)
    return "", ""
