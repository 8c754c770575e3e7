"""Cut from the reference just what replaces some exercises, and nothing of any later one."""

import ast
import copy
from functools import cache

from ..model.course import SOLUTION, load_course
from ..sandbox import wire


@cache
def stand_in_request(replaced: frozenset[str]) -> bytes:
    exercises = load_course().exercises
    shared, answers = _split_reference()
    order = list(exercises)
    needed = set(replaced)
    for name in reversed(order):  # an answer calls earlier ones only, so one pass finds them all
        if name in needed:
            called = {node.id for node in ast.walk(answers[name]) if isinstance(node, ast.Name)}
            needed |= called & set(order[: order.index(name)])
    source = ast.unparse(ast.Module(shared + [answers[n] for n in order if n in needed], []))
    replaces = [(exercises[name].method_of, name) for name in order if name in replaced]
    return wire.encode(["stand_in", {"source": source, "replaces": replaces, "exercises": order}])


@cache
def _split_reference() -> tuple[list[ast.stmt], dict[str, ast.stmt]]:
    """What the handout gives anyway, and each answer as a plain function."""
    answers: dict[str, ast.stmt] = {}

    def without_answers(body: list[ast.stmt]) -> list[ast.stmt]:
        kept = []
        for node in body:
            if isinstance(node, ast.FunctionDef) and node.name in load_course().exercises:
                answers[node.name] = _CallOwnMethods().visit(node)
                continue
            if isinstance(node, ast.ClassDef):
                node = copy.copy(node)
                node.body = without_answers(node.body)
            kept.append(node)
        return kept

    tree = ast.parse((SOLUTION / "reference.py").read_text(encoding="utf-8"))
    return without_answers(tree.body), answers


class _CallOwnMethods(ast.NodeTransformer):
    """`self.method(x)` becomes `method(self, x)`, so a stand-in never calls the student's."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(ast.Name("self") as this, name) if name in load_course().exercises:
                return ast.Call(ast.Name(name, ast.Load()), [this, *node.args], node.keywords)
        return node
