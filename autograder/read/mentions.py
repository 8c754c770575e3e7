"""The names that a statement mentions. This guides repairs and credit, but skips no code."""

import ast
import builtins
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef
BUILTINS = frozenset(dir(builtins))
NAME_MAKERS = frozenset({"globals", "vars", "exec", "eval"})  # they reach any global name

_SCOPES = Function | ast.ClassDef | ast.Lambda
_PRYING = {
    *("f_back", "f_globals", "f_locals", "tb_frame", "_getframe", "_current_frames"),
    *("__globals__", "__closure__", "__subclasses__", "getclosurevars", "getouterframes"),
    *("get_objects", "get_referrers", "get_referents"),
}
_GRADERS_MODULE = re.compile(r"(tests|autograder|solution|probes)(\.\w+)*")


@dataclass(frozen=True)
class Names:
    binds: frozenset[str]  # global names, "*" for `import *`
    reads: frozenset[str]  # global names
    calls: frozenset[str]  # those of `reads` that it calls
    acts_on: frozenset[str]  # the name whose method it calls, if it does nothing else
    words: frozenset[str]  # attributes and strings, which may name a method
    attaches: frozenset[str]  # attributes that it sets when it runs
    imports: frozenset[str]  # top-level packages, but for those inside a `try`
    computes: bool  # it calls or loops when it runs, so it may be slow
    pries: bool  # it looks into frames or closures, or seeks the grader in `sys.modules`


def names_in(statement: ast.stmt) -> Names:
    nodes, now = without_annotations(statement), list(_run_now(statement))
    local = set() if not isinstance(statement, _SCOPES) else _bound(nodes[1:])
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    # `f = f(x)` in a function fails, but it was meant to call the global `f`.
    calls = {n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    loaded = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    reads = loaded - (local - shared - calls)
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    words |= {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    attaches = {n.attr for n in now if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store}
    tried = {id(step) for node in nodes if isinstance(node, ast.Try) for step in node.body}
    return Names(
        binds=frozenset(_bound(now)),
        reads=frozenset(reads),
        calls=frozenset(calls),
        acts_on=frozenset(_acted_on(statement)),
        words=frozenset(filter(str.isidentifier, words)),
        attaches=frozenset(attaches | (words | reads if _sets_by_name(now) else set())),
        imports=frozenset(name for n in nodes if id(n) not in tried for name in _packages(n)),
        computes=any(
            isinstance(n, ast.Call | ast.While | ast.For | ast.comprehension) for n in now
        ),
        pries=_pries(nodes, words, calls),
    )


def reach(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def without_annotations(tree: ast.AST) -> list[ast.AST]:
    """Its nodes, from the root down."""
    nodes = [tree]
    for node in nodes:
        hints = getattr(node, "annotation", None), getattr(node, "returns", None)
        nodes += [child for child in ast.iter_child_nodes(node) if child not in hints]
    return nodes


def _pries(nodes: list[ast.AST], words: set[str], calls: set[str]) -> bool:
    """What is only printed, as in `print(sys._getframe().f_code.co_name)`, is not used."""
    if "modules" in words and any(map(_GRADERS_MODULE.fullmatch, words)):
        return True
    if not (words | calls) & _PRYING:
        return False
    prints = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "print"]
    printed = {part for call in prints for part in ast.walk(call)}
    spelt = (getattr(n, "attr", getattr(n, "value", None)) for n in nodes if n not in printed)
    return bool(calls & _PRYING) or any(word in _PRYING for word in spelt)


def _run_now(statement: ast.AST) -> Iterator[ast.AST]:
    """Its nodes, without the bodies of the functions and classes that it defines."""
    waiting = [statement]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, _SCOPES):
            waiting += getattr(node, "decorator_list", [])
        else:
            waiting += ast.iter_child_nodes(node)


def _bound(nodes: list[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, Function | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def _acted_on(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return [name]
    return []


def _sets_by_name(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "setattr" for node in nodes)


def _packages(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(aliases):
            return [alias.name.partition(".")[0] for alias in aliases]
        case ast.ImportFrom(str(module), level=0):
            return [module.partition(".")[0]]
    return []
