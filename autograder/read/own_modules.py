"""Put the student's own modules in the place of their imports, so that repairs reach them too."""

import ast
import re
from dataclasses import replace

from .pieces import Piece, pieces_of
from .recovery import parse

MOST_LINES = 3000  # a longer module is only imported
_KEEP_NAMES = "_module_{} = __import__('types').SimpleNamespace(**globals())"  # for `import mine`
_RUN = re.compile(r"get_ipython\(\)\.run_line_magic\('run', '.*?(\w+)\.py")


def module_names(path: str) -> list[str]:
    """`src/gb/losses.py` is `src.gb.losses`, `gb.losses` or `losses`, as `sys.path` decides."""
    parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]


def inline_modules(pieces: list[Piece], modules: dict[str, str], mends: list[str]) -> list[Piece]:
    """The modules' statements come first, so a definition in the graded file wins over theirs."""
    short = [path for path, text in modules.items() if text.count("\n") <= MOST_LINES]
    by_name = {name: path for path in reversed(short) for name in module_names(path)}
    first: list[Piece] = []
    seen: set[str] = set()

    def without_imports(statements: list[Piece]) -> list[Piece]:
        kept = []
        for piece in statements:
            name, instead = _imported(piece)
            if name not in by_name:
                kept.append(piece)
                continue
            if (path := by_name[name]) not in seen:
                seen.add(path)
                mends.append(f"Ran {path} as a part of the graded file.")
                first.extend(without_imports([*pieces_of(modules[path])]))
                first.extend(pieces_of(_KEEP_NAMES.format(name.rpartition(".")[2])))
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
            last = dotted.rpartition(".")[2]
            return dotted, f"{other or last} = _module_{last}"
        case ast.Module([ast.ImportFrom(str(dotted), aliases)]):
            renames = [f"{alias.asname} = {alias.name}" for alias in aliases if alias.asname]
            return dotted, "\n".join(renames)
    return "", ""
