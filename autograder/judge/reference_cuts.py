"""Cut from the reference just what replaces some exercises, and nothing of any later one."""

import ast
from functools import cache

from ..model.course import SOLUTION, load_course
from ..read.mentions import reach
from ..sandbox import wire


def stand_in_request(replaced: dict[str, list[str]]) -> bytes:
    """`replaced` has, for each exercise, the student's helpers of which it is another name."""
    _, functions, owners = _split_reference()
    source = _cut(frozenset(replaced))
    replaces = [(owners.get(name), name, replaced[name]) for name in functions if name in replaced]
    terms = {"source": source, "replaces": replaces, "exercises": list(load_course().exercises)}
    return wire.encode(["stand_in", terms])


@cache
def _cut(replaced: frozenset[str]) -> str:
    shared, functions, _ = _split_reference()

    def calls(name: str) -> set[str]:
        nodes = ast.walk(functions[name])
        return {node.id for node in nodes if isinstance(node, ast.Name)} & functions.keys()

    needed = reach(replaced, calls)
    return ast.unparse(ast.Module(shared + [f for n, f in functions.items() if n in needed], []))


@cache
def _split_reference() -> tuple[list[ast.stmt], dict[str, ast.stmt], dict[str, str]]:
    """What the handout gives anyway, each function and answered method, and each method's class."""
    owners: dict[str, str] = {}
    functions: dict[str, ast.stmt] = {}
    shared: list[ast.stmt] = []
    text = (SOLUTION / "reference.py").read_text(encoding="utf-8-sig")
    graded = {exercise.method_of for exercise in load_course().exercises.values()}
    for node in ast.parse(text).body:
        if isinstance(node, ast.ClassDef) and node.name in graded:
            answers = [m for m in node.body if "BEGIN SOLUTION" in _lines(text, m)]
            node.body = [member for member in node.body if member not in answers] or [ast.Pass()]
            names = {getattr(method, "name", "") for method in answers}
            functions |= {getattr(m, "name", ""): _CallOwnMethods(names).visit(m) for m in answers}
            owners |= dict.fromkeys(names, node.name)
            shared.append(node)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            functions[node.name] = node
        else:
            shared.append(node)
    return shared, functions, owners


def _lines(text: str, node: ast.stmt) -> str:
    return "\n".join(text.splitlines()[node.lineno : node.end_lineno])


class _CallOwnMethods(ast.NodeTransformer):
    """`self.method(x)` becomes `method(self, x)`, so a stand-in never calls the student's."""

    def __init__(self, methods: set[str]) -> None:
        self.methods = methods

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(ast.Name("self") as this, name) if name in self.methods:
                return ast.Call(ast.Name(name, ast.Load()), [this, *node.args], node.keywords)
        return node
