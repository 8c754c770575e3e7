"""Turn one cell into pieces: top-level statements that compile, each with what is known of it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache

from .documents import clean
from .lines import dedent
from .mentions import Function, Names, names_in
from .recovery import TOO_DEEP, Block, parse, recover

RUNS_ITS_BODY = ("time", "capture", "prun", "debug")  # the cell magics whose definitions last
MOST_TRANSLATION = 2_000_000  # IPython reads a cell again for each magic: characters × magics

_MAIN_GUARD = re.compile(r"if +(?:__name__ *== *.__main__.|.__main__. *== *__name__) *:")
_IPYTHON_SIGN = re.compile(r"^\s*+(?:[%!?]|>>>|In \[)|= *[%!]|\?$", re.MULTILINE)


class Rank(IntEnum):
    """When repairing, the last definition of the highest rank wins."""

    STUB = 0
    BROKEN = 1
    ASIDE = 2  # "Run all" would not keep it: in a text cell, under %%writefile, ...
    ANSWER = 3


@dataclass(frozen=True, eq=False)
class Piece:
    source: str  # what to run
    line: int
    names: Names
    text: str  # as the student wrote it
    rank: Rank = Rank.ANSWER
    cell: int | None = None
    name: str = ""  # of a function or class
    methods: dict[str, "Piece"] = field(default_factory=dict)
    errors: tuple[tuple[str, str, int], ...] = ()  # function or "", message, line
    is_import: bool = False
    indented: bool = False
    alias_of: str = ""  # the function that it merely gives another name

    @property
    def place(self) -> str:
        return place(self.cell, self.line)

    @property
    def is_own_work(self) -> bool:
        """Neither an import nor the given `__init__`."""
        is_given = self.name == "__init__" and self.rank is Rank.ASIDE
        return bool(self.text) and not (self.is_import or is_given)


def place(cell: int | None, line: int) -> str:
    return f"cell {cell}, line {line}" if cell else f"line {line}"


def is_program(cell: str) -> bool:
    """Whether a cell is Python rather than prose or comments."""
    pieces = [p for p in pieces_of(cell) if not p.source.startswith("get_ipython(")]
    broken = sum(bool(piece.errors) for piece in pieces)
    return any(p.name or p.is_import for p in pieces) or len(pieces) > 2 * broken


@lru_cache(maxsize=512)  # the given cells are the same for the whole class
def pieces_of(cell: str) -> tuple[Piece, ...]:
    # An accent that was not UTF-8 must leave a valid name.
    source = clean(cell).replace("\ufffd", "ǝ")
    tree = parse(source)
    if isinstance(tree, SyntaxError) and _IPYTHON_SIGN.search(source):
        tree = parse(source := _as_python(source))
    if isinstance(tree, ast.Module):
        return tuple(_split(tree.body, source.split("\n"), 0))
    pieces: list[Piece] = []
    in_broken_block = False
    for block in recover(source.split("\n")):
        in_broken_block = in_broken_block and block.indented
        found = _from_block(block)
        pieces += map(aside, found) if in_broken_block else found
        in_broken_block = in_broken_block or bool(block.errors and not block.lines)
    return tuple(pieces)


def aside(piece: Piece) -> Piece:
    methods = {name: aside(method) for name, method in piece.methods.items()}
    return replace(piece, rank=min(piece.rank, Rank.ASIDE), methods=methods)


def _as_python(source: str) -> str:
    """Magics and prompts as IPython translates them, on the same lines."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    if len(_IPYTHON_SIGN.findall(source)) * len(source) <= MOST_TRANSLATION:
        dropped = source.count("\n", 0, len(source) - len(source.lstrip()))
        with suppress(Exception):  # it is not made for damaged cells
            return "\n" * dropped + TransformerManager().transform_cell(source)
    return source


def _from_block(block: Block) -> list[Piece]:
    errors = tuple((name, message, line + 1) for name, message, line in block.errors)
    text = "\n".join(dedent(block.original))
    if errors and not block.lines:
        return [_unrunnable(text, block.start + 1, errors[0][1])]
    tree = parse("\n".join(block.lines))
    if isinstance(tree, SyntaxError):
        return [_unrunnable(text, block.start + 1, tree.msg)]
    pieces = [
        replace(p, indented=block.indented) for p in _split(tree.body, block.lines, block.start)
    ]
    if not errors or not pieces:
        return pieces
    piece = replace(pieces[0], errors=errors, text=text)
    if block.function:
        return [replace(piece, rank=Rank.BROKEN)]
    methods = dict(piece.methods)
    for member in recover(block.original[1:]):
        if member.errors and (method := methods.get(member.function)):
            written = "\n".join(dedent(member.original))
            methods[member.function] = replace(method, rank=Rank.BROKEN, text=written)
    return [replace(piece, methods=methods)]


def _unrunnable(text: str, line: int, message: str) -> Piece:
    """It still claims the name that it would bind, so that a NameError can be traced to it."""
    source = f"raise SyntaxError({message!r})"
    names = names_in(ast.Pass())
    if target := re.match(r"def (\w+)|(\w++) ?(?::[^=]*)?=", text):
        names = replace(names, binds=frozenset([target[1] or target[2]]))
    return Piece(source, line, names, text, Rank.BROKEN, errors=(("", message, line),))


def _split(body: list[ast.stmt], lines: list[str], offset: int) -> Iterator[Piece]:
    for node in body:
        start, source = _segment(node, lines)
        line = offset + start + 1
        match node:
            case ast.Import() | ast.ImportFrom():
                yield from _imports(node, line)
            case ast.If(orelse=[]) if _MAIN_GUARD.match(source):
                yield from (p if p.name else aside(p) for p in _split(node.body, lines, offset))
            case ast.Try():
                yield from _tried(node, lines, offset)
            case ast.Pass() | ast.Global() | ast.Expr(ast.Constant()):
                pass
            case _:
                yield from _with_magic(node, _whole(node, lines, offset))


def _tried(node: ast.Try, lines: list[str], offset: int) -> Iterator[Piece]:
    """Its imports one by one, so that a missing library costs no other, then any fallback."""
    imports = [step for step in node.body if isinstance(step, ast.Import | ast.ImportFrom)]
    for piece in _split([*imports], lines, offset):
        yield replace(piece, names=replace(piece.names, imports=frozenset()))  # it is optional
    handling = [step for handler in node.handlers for step in handler.body]
    only_tells = all(isinstance(step, ast.Pass | ast.Expr) for step in handling)
    if imports != node.body or node.orelse or node.finalbody or not only_tells:
        yield _whole(node, lines, offset)


def _whole(node: ast.stmt, lines: list[str], offset: int) -> Piece:
    try:
        return _piece(node, lines, offset)
    except RecursionError:
        start, source = _segment(node, lines)
        return _unrunnable(source, offset + start + 1, TOO_DEEP)


def _segment(node: ast.stmt, lines: list[str]) -> tuple[int, str]:
    start = node.lineno - 1
    if decorators := getattr(node, "decorator_list", None):
        start = decorators[0].lineno - 1
        while start and not lines[start].lstrip().startswith("@"):
            start -= 1
    own = lines[start : node.end_lineno]
    if hasattr(node, "body") or isinstance(node, ast.Match):
        return start, "\n".join(dedent(own))
    own[-1] = own[-1].encode()[: node.end_col_offset].decode()
    own[0] = own[0].encode()[node.col_offset :].decode()
    return start, "\n".join(own)


def _imports(node: ast.Import | ast.ImportFrom, line: int) -> Iterator[Piece]:
    """One statement a name, so that one that fails does not cost the others."""
    for alias in node.names:
        single: ast.stmt = ast.Import([alias])
        if isinstance(node, ast.ImportFrom):
            single = ast.ImportFrom(node.module, [alias], node.level)
        source = ast.unparse(single)
        yield Piece(source, line, names_in(single), source, is_import=True)


def _with_magic(node: ast.stmt, piece: Piece) -> Iterator[Piece]:
    """The piece, or the code that it hands to a magic, as IPython and nbconvert write one."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr=how), [ast.Constant(str(magic)), *_, last])) if (
            how in ("run_cell_magic", "run_line_magic")
            and isinstance(last, ast.Constant)
            and len(last_text := str(last.value)) < len(piece.source)
        ):
            above = piece.line if how == "run_cell_magic" else piece.line - 1
            # Only the innermost of a pile of magics holds code.
            inside = [_lowered(p, above) for p in pieces_of(_without_cell_magics(last_text))]
            if magic in RUNS_ITS_BODY:
                yield from inside
            else:
                yield piece
                yield from (aside(p) for p in inside if not p.errors)
        case _:
            yield piece


def _without_cell_magics(cell: str) -> str:
    return re.sub(r"(?m)^[ \t]*%%.*", "", cell)


def _lowered(piece: Piece, lines: int) -> Piece:
    return replace(
        piece,
        line=piece.line + lines,
        errors=tuple((name, message, line + lines) for name, message, line in piece.errors),
        methods={name: _lowered(method, lines) for name, method in piece.methods.items()},
    )


def _piece(node: ast.stmt, lines: list[str], offset: int) -> Piece:
    start, source = _segment(node, lines)
    piece = Piece(source, offset + start + 1, names_in(node), source, alias_of=_alias_of(node))
    if isinstance(node, Function):
        return replace(piece, name=node.name, rank=_rank(node))
    if isinstance(node, ast.ClassDef):
        members = [_piece(member, lines, offset) for member in node.body]
        methods = {name: member for member in members for name in sorted(member.names.binds)}
        return replace(piece, name=node.name, methods=methods)
    return piece


def _alias_of(node: ast.stmt) -> str:
    match node:
        case ast.Assign([ast.Name()], ast.Name(other) | ast.Call(_, [ast.Name(other)])):
            return other
        case ast.FunctionDef(body=[*doc, ast.Return(ast.Call(ast.Name(other), given, []))]):
            same = [*map(ast.unparse, given)] == [argument.arg for argument in node.args.args]
            return other if same and len(doc) == bool(ast.get_docstring(node)) else ""
    return ""


def _rank(function: Function) -> Rank:
    """The given `__init__` works, so it beats a broken one, but not the student's own."""

    def is_stub(statement: ast.stmt) -> bool:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
                return error == "NotImplementedError"
        return False

    def keeps_argument(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign([ast.Attribute(attr=attribute)], ast.Name(value)):
                return attribute == value
        return False

    if function.name == "__init__" and all(map(keeps_argument, function.body)):
        return Rank.ASIDE
    return Rank.STUB if all(map(is_stub, function.body)) else Rank.ANSWER
