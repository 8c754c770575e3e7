"""Turn one cell into pieces: top-level statements that compile, each with what is known of it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from .documents import clean
from .effects import Facts, Function, facts_of
from .lines import FOREIGN_MAGICS, PYTHON_MAGICS, dedent, is_blank, without_magic
from .recovery import TOO_DEEP, Block, parse, recover

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_MAIN = re.compile(r"__name__ == '__main__'|'__main__' == __name__")


class Rank(IntEnum):
    """Of several definitions of a name, the last of the highest rank wins."""

    STUB = 0
    BROKEN = 1
    ASIDE = 2  # would not run on import: in a text cell, under %%writefile, ...
    ANSWER = 3


@dataclass(frozen=True)
class Method:
    rank: Rank
    text: str
    mentions: frozenset[str]


@dataclass(frozen=True, eq=False)
class Piece:
    source: str
    line: int
    facts: Facts
    kind: type[ast.stmt]
    text: str  # as the student wrote it
    rank: Rank = Rank.ANSWER
    cell: int | None = None
    name: str = ""  # of a function or class
    methods: dict[str, Method] = field(default_factory=dict)
    errors: tuple[tuple[str, str, int], ...] = ()  # function or "", message, line
    is_data: bool = False  # what it assigns is plainly not a function
    indented: bool = False

    @property
    def is_import(self) -> bool:
        return self.kind in (ast.Import, ast.ImportFrom)

    @property
    def reads(self) -> set[str]:
        return self.facts.now.reads | self.facts.later.reads

    @property
    def place(self) -> str:
        return place(self.cell, self.line)


def place(cell: int | None, line: int) -> str:
    return f"cell {cell}, line {line}" if cell else f"line {line}"


class Parsed(NamedTuple):
    pieces: tuple[Piece, ...]
    magics: tuple[int, ...]  # the lines that hold a magic or a shell command


def is_program(cell: str) -> bool:
    """Whether a cell is Python rather than prose or comments."""
    pieces = pieces_of(cell).pieces
    broken = sum(bool(piece.errors) for piece in pieces)
    return any(p.name or p.is_import for p in pieces) or len(pieces) > 2 * broken


@lru_cache(maxsize=256)  # the given cells are the same for the whole class
def pieces_of(cell: str) -> Parsed:
    # An accent that was not UTF-8 must leave a valid name.
    lines = clean(cell).replace("\ufffd", "ǝ").split("\n")
    tree = parse("\n".join(lines))
    if isinstance(tree, ast.Module):
        return Parsed(tuple(_split(tree.body, lines, 0)), ())
    first = next((n for n, line in enumerate(lines) if not is_blank(line)), 0)
    if magic := _CELL_MAGIC.match(lines[first]):
        if magic[1] in FOREIGN_MAGICS:
            return Parsed((), (first + 1,))
        if magic[1] not in PYTHON_MAGICS:  # such as %%writefile
            inside, _ = pieces_of("\n".join(map(without_magic, lines)))
            return Parsed(tuple(map(aside, inside)), (first + 1,))
    pieces: list[Piece] = []
    magics: list[int] = []
    in_broken_block = False
    for block in recover(lines):
        in_broken_block = in_broken_block and block.indented
        found = _from_block(block)
        pieces += map(aside, found) if in_broken_block else found
        in_broken_block = in_broken_block or bool(block.errors and not block.lines)
        magics += [
            block.start + n + 1
            for n, (code, line) in enumerate(zip(block.lines, block.original, strict=False))
            if code.strip() != line.strip() and code.strip() == without_magic(line).strip()
        ]
    return Parsed(tuple(pieces), tuple(magics))


def aside(piece: Piece) -> Piece:
    methods = {n: replace(m, rank=min(m.rank, Rank.ASIDE)) for n, m in piece.methods.items()}
    return replace(piece, rank=min(piece.rank, Rank.ASIDE), methods=methods)


def generated(source: str, beside: Piece) -> Piece:
    """A statement of ours, which is part of a repair."""
    return Piece(source, beside.line, Facts(), ast.Pass, "", cell=beside.cell)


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
        if member.errors and member.function in methods:
            written = "\n".join(dedent(member.original))
            methods[member.function] = Method(Rank.BROKEN, written, frozenset())
    return [replace(piece, methods=methods)]


def _unrunnable(text: str, line: int, message: str) -> Piece:
    """It still claims the name that it would bind, so that a NameError can be traced to it."""
    facts = Facts()
    if target := re.match(r"def (\w+)|(\w++) ?(?::[^=]*)?=", text):
        facts.now.binds.add(target[1] or target[2])
    source, errors = f"raise SyntaxError({message!r})", (("", message, line),)
    return Piece(source, line, facts, ast.Raise, text, Rank.BROKEN, errors=errors)


def _split(body: list[ast.stmt], lines: list[str], offset: int) -> Iterator[Piece]:
    for node in body:
        start, source = _segment(node, lines)
        line = offset + start + 1
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _imports(node, line)
        elif isinstance(node, ast.If) and not node.orelse and _is_main_guard(node):
            yield from (p if p.name else aside(p) for p in _split(node.body, lines, offset))
        elif inside := _merely_wrapped(node):
            yield from _split(inside, lines, offset)
        elif (code := _exported_magic(node)) is not None:
            for piece in pieces_of(code).pieces:
                errors = tuple((name, message, line) for name, message, _ in piece.errors)
                yield replace(piece, line=line, errors=errors)
        elif not isinstance(node, ast.Pass | ast.Global):
            try:
                yield from _pieces(node, source, line, lines)
            except RecursionError:
                yield _unrunnable(source, line, TOO_DEEP)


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
            if node.module == "__future__":
                return
            single = ast.ImportFrom(node.module, [alias], node.level)
        source = ast.unparse(single)
        yield Piece(source, line, facts_of(single), type(node), source)


def _is_main_guard(node: ast.If) -> bool:
    test = node.test
    sides = [test.left, *test.comparators] if isinstance(test, ast.Compare) else []
    simple = sides and all(isinstance(side, ast.Name | ast.Constant) for side in sides)
    return bool(simple and _MAIN.fullmatch(ast.unparse(test)))


def _merely_wrapped(node: ast.stmt) -> list[ast.stmt]:
    """The body of a block that decides nothing, so that its definitions outlive its experiments."""
    match node:
        case ast.If(ast.Constant(always), body) if always:
            pass
        case ast.With(items, body) if not any(item.optional_vars for item in items):
            pass
        case ast.Try(body, handlers, [], []) if not any(
            isinstance(step, ast.Import | ast.ImportFrom) for step in body
        ) and all(isinstance(step, ast.Expr | ast.Pass) for h in handlers for step in h.body):
            pass
        case _:
            return []
    return body if any(isinstance(step, Function | ast.ClassDef) for step in body) else []


def _exported_magic(node: ast.stmt) -> str | None:
    """The cell or line that nbconvert and IPython's history turn into a call."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr=how), [ast.Constant(str(magic)), *_, last])):
            if isinstance(last, ast.Constant) and how == "run_cell_magic":
                return f"%%{magic}\n{last.value!s}"
            if isinstance(last, ast.Constant) and how == "run_line_magic":
                return f"%{magic} {last.value!s}"
    return None


def _pieces(node: ast.stmt, source: str, line: int, lines: list[str]) -> Iterator[Piece]:
    piece = Piece(source, line, facts_of(node), type(node), source)
    if isinstance(node, Function):
        yield replace(piece, name=node.name, rank=_rank(node))
    elif isinstance(node, ast.ClassDef):
        yield replace(piece, name=node.name, methods=dict(_methods(node, lines)))
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        yield replace(piece, is_data=_is_data(node.value, piece.facts.now.binds))
    else:
        yield from _lift_imports(node, piece)
        if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Constant):
            yield piece


def _lift_imports(node: ast.stmt, piece: Piece) -> Iterator[Piece]:
    """An import in a block neither brings that block's experiment nor fails with its neighbours."""
    if not isinstance(node, ast.Try) and not piece.facts.now.calls:
        return
    imports = [n for n in _statements_in(node) if isinstance(n, ast.Import | ast.ImportFrom)]
    lifted = [p for n in imports for p in _imports(n, piece.line + n.lineno - node.lineno)]
    counts = Counter(name for p in lifted for name in p.facts.now.binds)
    if lifted:
        counts.update(n.id for n in ast.walk(node) if isinstance(n, ast.Name) and _is_stored(n))
        counts.update(n.name for n in ast.walk(node) if isinstance(n, Function | ast.ClassDef))
    for single in lifted:
        if all(counts[name] == 1 for name in single.facts.now.binds):  # it has no fallback
            piece.facts.now.binds -= single.facts.now.binds
            yield single if isinstance(node, ast.Try | ast.With) else aside(single)


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    for part in ("body", "handlers", "orelse", "finalbody"):
        for child in getattr(node, part, []):
            if not isinstance(child, Function | ast.ClassDef):
                yield child
                yield from _statements_in(child)


def _methods(node: ast.ClassDef, lines: list[str]) -> Iterator[tuple[str, Method]]:
    for member in node.body:
        facts = facts_of(member)
        mentions = frozenset(facts.now.reads | facts.later.reads | facts.words)
        rank = _rank(member) if isinstance(member, Function) else Rank.ANSWER
        for name in sorted(facts.now.binds):
            yield name, Method(rank, _segment(member, lines)[1], mentions)


def _rank(function: Function) -> Rank:
    def is_given(statement: ast.stmt) -> bool:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
                return error == "NotImplementedError"
            case ast.Assign([ast.Attribute(attr=attribute)], ast.Name(value)):
                return function.name == "__init__" and attribute == value
        return False

    return Rank.STUB if all(map(is_given, function.body)) else Rank.ANSWER


def _is_data(value: ast.expr | None, targets: set[str]) -> bool:
    if isinstance(value, ast.Call):
        return getattr(value.func, "id", "") in {*targets, "int", "float", "list", "len"}
    plain = ast.Constant | ast.BinOp | ast.UnaryOp | ast.Dict | ast.List | ast.ListComp
    return len(targets) == 1 and isinstance(value, plain)
