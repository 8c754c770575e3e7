"""Judge once a right answer that several students wrote alike.

The judge decides from the source alone that two answers are the same program. That is only
possible in a plain notebook: one that adds nothing to the handout but imports, constants, and
functions that keep no state. There, an answer can depend only on the statements that it names,
and on those that they name. Any other notebook is judged in full, and so is any wrong answer.
"""

import ast
import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..read import Program
from ..read.mentions import NAME_MAKERS, reach, without_annotations
from ..read.pieces import Piece

UNTRACEABLE = {*NAME_MAKERS, "setattr", "delattr", "__import__", "__main__", "__dict__"}
LITERAL = ast.Constant | ast.Tuple | ast.UnaryOp | ast.BinOp | ast.unaryop | ast.operator | ast.Load


@dataclass(frozen=True)
class _Statement:
    tree: str  # without layout, comments and docstrings
    mentions: frozenset[str]  # every name, attribute and string: more than it can really reach
    is_definition: bool  # running it only binds a name, to something that holds no state
    decorators: frozenset[str]  # the names in them
    alters: frozenset[str]  # names whose attributes or items it sets


class Repeats:
    """One program's view of the answers that have passed, which are empty files in `folder`."""

    def __init__(self, program: Program, folder: Path) -> None:
        self.folder, self.pieces = folder, program.answers.pieces
        self.is_plain = not (program.is_untidy or program.modules) and self._is_plain(program)

    def has_passed(self, exercise: str) -> bool:
        return self._file(exercise).exists()

    def note_pass(self, exercise: str) -> None:
        self._file(exercise).touch()

    def _file(self, exercise: str) -> Path:
        trees = [_read(piece.source).tree for piece in self._reached({exercise})]
        return self.folder / hashlib.sha256(ascii([exercise, trees]).encode()).hexdigest()

    def _reached(self, start: set[str]) -> list[Piece]:
        """The statements that bind these names, or any name that those mention, in order."""

        def mentioned_by(name: str) -> set[str]:
            binding = (piece for piece in self.pieces if name in piece.names.binds)
            return set().union(*(_read(piece.source).mentions for piece in binding))

        names = reach(start, mentioned_by)
        return [piece for piece in self.pieces if piece.names.binds & names]

    def _is_plain(self, program: Program) -> bool:
        own = [piece for piece in self.pieces if piece.source not in program.handout.statements]
        bound = set().union(*(piece.names.binds for piece in self.pieces))
        ours = {name for piece in self.pieces if not piece.is_import for name in piece.names.binds}
        used = self._reached(set().union(*(piece.names.binds for piece in own)))
        return not any(piece.names.pries for piece in own) and all(
            s.is_definition
            and not (s.mentions & UNTRACEABLE or s.decorators & ours or s.alters & bound)
            for s in (_read(piece.source) for piece in [*own, *used])
        )


@lru_cache(maxsize=512)
def _read(source: str) -> _Statement:
    module = ast.parse(source)
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    nodes = without_annotations(module)
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    words |= {node.name for node in nodes if isinstance(node, ast.alias)} & UNTRACEABLE
    words |= {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    decorators = [d for node in nodes for d in getattr(node, "decorator_list", [])]
    altered = [
        node.value
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    ]
    is_global = any(isinstance(node, ast.Global) for node in nodes)
    return _Statement(
        tree=ast.dump(module),
        mentions=frozenset(words | {node.id for node in nodes if isinstance(node, ast.Name)}),
        is_definition=not is_global and all(map(_only_defines, module.body)),
        decorators=_names_in(decorators),
        alters=_names_in(altered),
    )


def _only_defines(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return aliases[0].name != "*"
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
            return _is_literal(value)
        case ast.FunctionDef(args=ast.arguments(defaults=defaults, kw_defaults=named)):
            return all(_is_literal(default) for default in [*defaults, *named] if default)
        case ast.ClassDef(body=members):
            return all(map(_only_defines, members))
    return False


def _is_literal(value: ast.expr) -> bool:
    return all(isinstance(node, LITERAL) for node in ast.walk(value))


def _names_in(trees: list[ast.expr]) -> frozenset[str]:
    return frozenset(n.id for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Name))
