"""What a top-level statement reads, binds and changes, by Python's rules of scope."""

import ast
import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

Function = ast.FunctionDef | ast.AsyncFunctionDef
BUILTINS = frozenset(vars(builtins))
ANY = "*"  # stands for names that only running the code would tell

_NAMESPACES = {"globals", "vars", "locals"}
# Other methods count as changing their object only when their result is thrown away.
_CHANGING = re.compile(r"append|extend|insert|add$|update|pop|set|register|def|fit|__set")
# A call to a library counts only if it sets up the student's own objects.
_LIBRARY_SET_UP = re.compile(r"register|update_wrapper")


@dataclass
class Effects:
    """What some code does to global names when it runs."""

    reads: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)  # `x()`, `x.a()`, `x[k]()`
    invokes: set[str] = field(default_factory=set)  # `x()` alone
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # `x.a = 1`, `x[k] = 1`, setattr
    nudges: set[str] = field(default_factory=set)  # `x.append(1)`, which spares a module
    touches: set[str] = field(default_factory=set)  # `shuffle(x)`, which spares a function too
    passes: set[tuple[str, int | str, str]] = field(default_factory=set)  # callee, slot, name


@dataclass
class Facts:
    now: Effects = field(default_factory=Effects)
    later: Effects = field(default_factory=Effects)  # when the functions in it are called
    changed_slots: set[int | str] = field(default_factory=set)  # parameters that those change
    # A parameter, and the function and slot to which it is passed on.
    forwards: set[tuple[int | str, str, int | str]] = field(default_factory=set)
    aliases: set[tuple[str, str]] = field(default_factory=set)
    words: set[str] = field(default_factory=set)  # attributes, and identifiers in strings
    attached: dict[str, str] = field(default_factory=dict)  # `x.key = value`, if value is a name


def facts_of(statement: ast.stmt) -> Facts:
    visitor = _Visitor()
    visitor.visit(statement)
    return visitor.facts


def _root(node: ast.expr) -> str:
    """The name that `a.b[c].d` starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "modules":
            return ANY
        node = node.value
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in _NAMESPACES:
        return _root(node.args[0]) if node.args else ANY
    return node.id if isinstance(node, ast.Name) else ""


@dataclass
class _Scope:
    """A function's names are sorted into local and global once all of it has been seen."""

    effects: Effects
    is_function: bool = False
    is_class: bool = False
    bound: set[str] = field(default_factory=set)  # so far, on every path
    declared_global: set[str] = field(default_factory=set)


class _Visitor(ast.NodeVisitor):
    def __init__(self) -> None:
        self.facts = Facts()
        self.scope = _Scope(self.facts.now)
        self.deferred = self.facts.later

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node)

    def branch(self, *nodes: ast.AST | None) -> None:
        bound = set(self.scope.bound)
        self.visit_all(nodes)
        self.scope.bound = bound

    def bind(self, name: str) -> None:
        self.scope.effects.binds.add(name)
        self.scope.bound.add(name)

    def change(self, target: ast.expr) -> None:
        root = _root(target)
        (self.scope.effects.binds if root == ANY else self.scope.effects.changes).add(root)

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.bind(node.id)
        elif self.scope.is_function or node.id not in self.scope.bound:
            self.scope.effects.reads.add(node.id)

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str):
            self.facts.words.update(re.findall(r"\w+", node.value))

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.facts.words.add(node.attr)
        if not isinstance(node.ctx, ast.Load):
            self.change(node.value)
            self.facts.attached.setdefault(node.attr, "")
        self.visit(node.value)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.change(node.value)
        elif _root(node) == ANY:
            self.scope.effects.reads.add(ANY)
        self.visit_all([node.value, node.slice])

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
            self.scope.effects.nudges.add(_root(node.value.func))
            self.scope.effects.touches |= {*map(_root, node.value.args[:1])} - {ANY}
        if not isinstance(node.value, ast.Constant):  # a docstring names nothing
            self.visit(node.value)

    def visit_Call(self, node: ast.Call) -> None:
        effects, callee = self.scope.effects, _root(node.func)
        name = getattr(node.func, "attr", callee)
        effects.calls.add(callee)
        if isinstance(node.func, ast.Name):
            effects.invokes.add(callee)
        if name in ("exec", "eval") or callee == ANY:
            effects.reads.add(ANY)
        if name == "exec":
            effects.binds.add(ANY)
        elif name == "setattr" and len(node.args) == 3:
            self.change(node.args[0])
            key, value = node.args[1:]
            self.facts.attached[str(getattr(key, "value", ANY))] = getattr(value, "id", "")
        elif isinstance(node.func, ast.Attribute) and _CHANGING.match(name):
            (effects.binds if callee == ANY else effects.nudges).add(callee)
        if _LIBRARY_SET_UP.match(name) and node.args:
            self.change(node.args[0])
        slots: list[tuple[int | str, ast.expr]] = [*enumerate(node.args)]
        for slot, value in slots + [(k.arg or "", k.value) for k in node.keywords]:
            if isinstance(value, ast.Name):
                effects.passes.add((callee, slot, value.id))
        self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit_all([node.value, *node.targets])
        for target in node.targets:
            if isinstance(target, ast.Name) and isinstance(node.value, ast.Name | ast.Call):
                self.facts.aliases.add((target.id, _root(node.value)))
            elif isinstance(target, ast.Attribute) and isinstance(node.value, ast.Name):
                self.facts.attached[target.attr] = node.value.id

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.visit_all([node.value, node.target])
        if self.scope.is_class:  # a dataclass looks for ClassVar and InitVar
            self.visit(node.annotation)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.visit(ast.Name(node.target.id, ast.Load()))
        self.visit_all([node.value, node.target])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self.visit_all([node.value, node.target])

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            self.bind(alias.asname or alias.name.partition(".")[0])

    visit_ImportFrom = visit_Import

    def visit_Global(self, node: ast.Global) -> None:
        self.scope.declared_global.update(node.names)

    def visit_If(self, node: ast.If | ast.While) -> None:
        self.visit(node.test)
        self.branch(*node.body)
        self.branch(*node.orelse)

    visit_While = visit_If

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        for element in getattr(node.iter, "elts", []):
            self.facts.aliases.add((_root(node.target), _root(element)))
        self.branch(node.target, *node.body)
        self.branch(*node.orelse)

    def visit_Try(self, node: ast.Try) -> None:
        self.branch(*node.body, *node.orelse)
        for handler in node.handlers:
            self.branch(handler)
        self.visit_all(node.finalbody)

    def visit_MatchAs(self, node: ast.MatchAs | ast.MatchStar | ast.ExceptHandler) -> None:
        if node.name:
            self.bind(node.name)
        self.generic_visit(node)

    visit_MatchStar = visit_ExceptHandler = visit_MatchAs

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> None:
        self.comprehension(node.generators, node.elt)

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> None:
        self.comprehension(node.generators, node.key, node.value)

    def comprehension(self, loops: list[ast.comprehension], *results: ast.expr) -> None:
        self.visit(loops[0].iter)
        outer, inner = self.scope, _Scope(Effects(), is_function=True)
        self.scope = inner
        self.visit_all(loop.target for loop in loops)
        own = set(inner.effects.binds)
        self.visit_all([*(loop.iter for loop in loops[1:]), *results])
        self.visit_all(test for loop in loops for test in loop.ifs)
        self.scope = outer
        inner.effects.reads -= set() if outer.is_function else outer.bound
        _merge(inner.effects, outer.effects, own)

    def visit_FunctionDef(self, node: Function) -> None:
        self.decorate(node)
        self.function(node.args, node.body)
        self.bind(node.name)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self.function(node.args, [node.body])

    def function(self, signature: ast.arguments, body: Iterable[ast.AST]) -> None:
        self.visit_all([*signature.defaults, *signature.kw_defaults])
        parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
        names = [p.arg for p in [*parameters, signature.vararg, signature.kwarg] if p]
        outer, deferred = self.scope, self.deferred
        inner = self.scope = _Scope(Effects(), is_function=True)
        nested = self.deferred = Effects()
        self.visit_all(body)
        self.scope, self.deferred = outer, deferred
        local = (inner.effects.binds | set(names)) - inner.declared_global - {ANY}
        for effects in (inner.effects, nested):
            for slot, name in enumerate(names):
                if name in effects.changes or name in effects.nudges:
                    self.facts.changed_slots |= {slot, name}
                onward = [entry[:2] for entry in effects.passes if entry[2] == name]
                self.facts.forwards |= {(key, *to) for key in (slot, name) for to in onward}
            _merge(effects, deferred, local)
        deferred.binds |= nested.binds

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self.decorate(node)
        self.visit_all([*node.bases, *node.keywords])
        outer, inner = self.scope, _Scope(Effects(), is_class=True)
        self.scope = inner
        self.visit_all(node.body)
        self.scope = outer
        outer.effects.reads |= inner.effects.reads
        _merge(inner.effects, outer.effects, inner.effects.binds)
        self.bind(node.name)

    def decorate(self, node: Function | ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            self.visit(decorator)
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            self.scope.effects.calls.add(_root(callee))
            if isinstance(callee, ast.Attribute):
                self.scope.effects.nudges.add(_root(callee))


def _merge(inner: Effects, outer: Effects, local: set[str]) -> None:
    outer.reads |= inner.reads - local
    outer.calls |= inner.calls - local
    outer.invokes |= inner.invokes - local
    outer.binds |= inner.binds - local
    outer.changes |= inner.changes - local
    outer.nudges |= inner.nudges - local
    outer.touches |= inner.touches - local
    outer.passes |= {entry for entry in inner.passes if entry[2] not in local}
