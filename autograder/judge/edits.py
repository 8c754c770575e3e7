"""The small edits of a piece of code, from the likeliest slips to the least likely.

They draw on the student's own names and on a list of common words, never on the reference.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import numpy as np

from ..read.answers import Answers
from ..read.mentions import BUILTINS, without_annotations
from ..read.recovery import parse
from .text_edits import Change, Edits, layout_edits, syntax_edits

Order = tuple[bool, int]  # whether it is away from the suspect lines, then its tier

MOST_NAMES = 40  # that may replace one another
OPERATORS = ["+ -", "* / **", "+ *", "- /", "- *", "+ /", "// /", "^ **", "% /", "@ *", "& |"]
OPERATORS += ["< <= > >= == !=", "and or", "= += -= *="]
ENDINGS = [" + 1", " - 1", " ** 2", " / 2", " * 2"]
KEYWORDS = ("return", "yield")
_OPERATOR = re.compile(rb"[-+*/^%@&|<>=!]+|\band\b|\bor\b")
_COLUMN = re.compile(rb"\[:, *(?:None|np.newaxis)\]|\.reshape\(\(?-1, *1\)?\)|(?<=\)), *1(?=\))")


@dataclass
class Vocabulary:
    names: list[str]  # that the student's code binds, and Python's own
    attributes: list[str]  # that it mentions, and NumPy's
    kin: list[str]  # this and the rest are the course's: see solution/mistakes/edits.toml
    modules: list[str]
    on_functions: list[str]
    on_values: list[str]

    @classmethod
    def of(cls, answers: Answers, course: dict[str, Any]) -> "Vocabulary":
        given = course["words"] | course["templates"]
        words = set().union(*(piece.names.words for piece in answers.pieces))
        words |= {*answers.members, *" ".join(given["kin"]).split(), *dir(np), *dir(np.ndarray)}
        return cls(sorted({*answers.definitions, *BUILTINS}), sorted(words), **given)


def edits_of(
    text: str, vocabulary: Vocabulary, suspects: set[int], last_tier: float
) -> Iterator[tuple[Order, str]]:
    """Each different text in order: first the edits of the `suspects`, lines counted from 0."""
    tree, source, seen = parse(text), text.encode(), {text}
    if isinstance(tree, SyntaxError):
        edits = syntax_edits(source, tree.lineno or 1)
    else:
        edits = _Editor(source, tree, vocabulary).edits()
    ordered = [
        ((source.count(b"\n", 0, changes[0][0]) not in suspects, tier), changes)
        for tier, changes in edits
        if changes and tier <= last_tier
    ]
    for order, changes in sorted(ordered, key=lambda edit: edit[0]):
        edited = source
        for start, end, new in sorted(changes, reverse=True):
            edited = edited[:start] + new.encode() + edited[end:]
        result = edited.decode(errors="replace")
        if result not in seen and result.count("\n") == text.count("\n"):
            seen.add(result)
            yield order, result


def _kin(word: str, families: list[str]) -> list[str]:
    return [other for family in map(str.split, families) if word in family for other in family]


class _Editor:
    def __init__(self, source: bytes, tree: ast.Module, vocabulary: Vocabulary) -> None:
        self.source, self.vocabulary = source, vocabulary
        self.starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
        self.nodes = every = without_annotations(tree)
        self.arguments = [n.arg for n in every if isinstance(n, ast.arg) and n.arg != "self"]
        stored = [n.id for n in every if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
        stored += [node.name for node in every[2:] if isinstance(node, ast.FunctionDef)]
        self.locals = list(dict.fromkeys(self.arguments + stored))[:MOST_NAMES]
        own = [
            n.attr for n in every if isinstance(n, ast.Attribute) and self.text(n.value) == "self"
        ]
        self.fields = list(dict.fromkeys(own))[:MOST_NAMES]
        # What a call or a dot applies to is no operand.
        self.heads = {id(n.func) for n in every if isinstance(n, ast.Call)}
        self.heads |= {id(n.value) for n in every if isinstance(n, ast.Attribute)}

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        end = self.starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        return self.starts[node.lineno - 1] + node.col_offset, end

    def text(self, node: ast.expr | ast.stmt) -> str:
        return self.source[slice(*self.span(node))].decode()

    def replacing(self, tier: int, node: ast.expr | ast.stmt, texts: list[str]) -> Edits:
        return ((tier, [(*self.span(node), text)]) for text in texts)

    def edits(self) -> Edits:
        for node in self.nodes:
            yield from self._words(node)
            yield from self._structure(node)
            yield from self._statement(node)
            is_value = isinstance(
                node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp
            )
            if is_value and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                assert isinstance(node, ast.expr)
                yield from self._additions(node)
        yield from self._everywhere()
        yield from layout_edits(self.source)

    def _words(self, node: ast.AST) -> Edits:
        """Another name, attribute, keyword or number."""
        match node:
            case ast.Name(name):
                close = get_close_matches(name, self.locals + self.vocabulary.names, 4, 0.7)
                kin = _kin(name, self.vocabulary.kin)
                is_known = name in self.locals or name in self.vocabulary.names
                yield from self.replacing(2 * is_known, node, close + kin)
                if name not in self.locals:
                    homed = [f"{m}.{w}" for m in self.vocabulary.modules for w in kin or [name]]
                    yield from self.replacing(3 * is_known, node, [f"self.{name}", *homed])
                if name in self.locals or not is_known:
                    yield from self.replacing(2, node, self.locals)
                    yield from self.replacing(4, node, [f"self.{field}" for field in self.fields])
            case ast.Attribute(owner, name):
                others = get_close_matches(name, self.vocabulary.attributes, 3)
                others += _kin(name, self.vocabulary.kin)
                others += self.fields if self.text(owner) == "self" else []
                yield from self.replacing(1, node, [f"{self.text(owner)}.{o}" for o in others])
                yield from self.replacing(4, node, [name, self.text(owner)])
                yield from self.replacing(4, node, self.locals * (self.text(owner) == "self"))
            case ast.keyword(str(name)):
                start = self.span(node)[0]
                for other in get_close_matches(name, [f"{name}s", name[:-1], *self.locals]):
                    yield 3, [(start, start + len(name.encode()), other)]
            case ast.Constant(bool(value)):
                yield from self.replacing(1, node, [str(not value)])
            case ast.Constant(int(value) | float(value)):
                near = [value + 1, value - 1, value * 10, value / 10, float(value), 0, 1, 2, 0.5]
                yield from self.replacing(1, node, [*map(repr, near), "None"])
                yield from self.replacing(4, node, self.locals)

    def _structure(self, node: ast.AST) -> Edits:
        """Another operator, a term too many, things in the wrong order, brackets."""
        match node:
            case (
                ast.BinOp(left, _, right)
                | ast.Compare(left, _, [right])
                | ast.BoolOp(values=[left, right])
            ):
                yield from self._operator(left, right)
                yield 2, self._swapped(left, right)
                yield from self.replacing(2, node, [self.text(left), self.text(right)])
                if isinstance(left, ast.BinOp):  # a * b + c, for a * (b + c)
                    yield 2, self._bracketed(left.right, node)
                if isinstance(right, ast.BinOp):  # a + b * c, for (a + b) * c
                    yield 2, self._bracketed(node, right.left)
            case ast.Assign([left], right) | ast.AugAssign(left, _, right):
                yield from self._operator(left, right)
            case ast.Subscript(operand, index):
                yield from self.replacing(1, node, [self.text(operand)])
                yield from self.replacing(2, index, [f":{self.text(index)}"])
            case ast.UnaryOp(_, operand):
                yield from self.replacing(1, node, [self.text(operand)])
            case ast.Slice(lower, upper, None) if bound := lower or upper:
                text = self.text(bound)
                yield from self.replacing(1, node, [f":{text}", f"{text}:", text])
            case ast.Call(args=items) | ast.Tuple(items):
                for first, second in pairwise(items):
                    yield 1, self._swapped(first, second)
                    yield 3, [(self.span(first)[0], self.span(second)[0], "")]
                    yield 3, [(self.span(first)[1], self.span(second)[1], "")]
        if isinstance(node, ast.Call):
            yield from self.replacing(3, node, [*map(self.text, [node.func, *node.args[:1]])])
            wraps = self.vocabulary.on_functions * isinstance(node.func, ast.Call | ast.Name)
            yield from self.replacing(2, node.func, [w.format(self.text(node.func)) for w in wraps])
            bracket = self.span(node.func)[1]
            yield 2, [(bracket, bracket, " * ")]  # a(b), as one writes a product on paper
            if node.keywords:  # by position
                yield 2, [(self.span(k)[0], self.span(k.value)[0], "") for k in node.keywords]
            if node.args:  # an argument is missing
                end = self.span(node.args[-1])[1]
                yield from ((4, [(end, end, f", {more}")]) for more in ["1", *self.arguments])

    def _statement(self, node: ast.AST) -> Edits:
        match node:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr(ast.Yield(ast.expr() as value)) | ast.Return(ast.expr() as value):
                yield from self.replacing(1, node, [f"{w} {self.text(value)}" for w in KEYWORDS])
            case ast.Expr(value):
                targets = [f"{name} = " for name in self.locals]
                yield from self.replacing(1, node, [f"return {self.text(value)}"])
                yield from self.replacing(3, node, [t + self.text(value) for t in targets])
            case ast.Assign(value=value):
                yield from self.replacing(3, node, [f"return {self.text(value)}"])
        if isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.Raise | ast.Break):
            yield from self.replacing(2, node, ["pass"])

    def _additions(self, node: ast.expr) -> Edits:
        """A missing sign, call, term or factor."""
        if id(node) in self.heads:
            return
        text = f"({self.text(node)})" if isinstance(node, ast.BinOp) else self.text(node)
        yield from self.replacing(2, node, [f"-{text}"])
        yield from self.replacing(3, node, [text + ending for ending in ENDINGS])
        for name in self.arguments[:MOST_NAMES]:
            for wrap in self.vocabulary.on_values:
                tier = 5 if "{argument}" in wrap else 4
                yield from self.replacing(tier, node, [wrap.format(self.text(node), argument=name)])
            yield from self.replacing(6, node, [f"({text} {sign} {name})" for sign in "*+-/"])

    def _everywhere(self) -> Edits:
        """One decision that shows on several lines."""
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        for name in {node.id: None for node in names if id(node) in self.heads}:
            uses = [node for node in names if node.id == name]
            if name in self.locals:  # a variable hides the function that it is computed from
                variable = [node for node in uses if id(node) not in self.heads]
                yield 0, [(*self.span(node), f"{name}_") for node in variable]
            yield from (
                (2, [(*self.span(n), other) for n in uses])
                for other in _kin(name, self.vocabulary.kin)
            )
        for field in self.fields:
            found = list(re.finditer(rb"(?<=self\.)%s\b" % field.encode(), self.source))
            for other in get_close_matches(field, self.vocabulary.attributes, 3):
                yield 1, [(*match.span(), other) for match in found]
        yield 1, [(*match.span(), "") for match in _COLUMN.finditer(self.source)]

    def _operator(self, left: ast.expr, right: ast.expr) -> Edits:
        if sign := _OPERATOR.search(self.source, self.span(left)[1], self.span(right)[0]):
            yield from ((1, [(*sign.span(), o)]) for o in _kin(sign[0].decode(), OPERATORS))

    def _swapped(self, first: ast.expr, second: ast.expr) -> list[Change]:
        return [(*self.span(first), self.text(second)), (*self.span(second), self.text(first))]

    def _bracketed(self, first: ast.expr, last: ast.expr) -> list[Change]:
        start, end = self.span(first)[0], self.span(last)[1]
        return [(start, start, "("), (end, end, ")")]
