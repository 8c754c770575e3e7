"""The reference solution, cut into the code of notebook cells."""

import ast
import re
from difflib import get_close_matches
from functools import cache
from itertools import takewhile
from textwrap import indent

from ..model.course import SOLUTION, Course
from ..model.errors import Refusal

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


def read_reference() -> str:
    """nbgrader ships whatever a faulty marker fails to hide, so the markers are checked first."""
    path = SOLUTION / "reference.py"
    code = path.read_text(encoding="utf-8-sig")
    regions: list[range] = []
    opened = 0
    for number, line in enumerate(map(str.strip, code.splitlines()), 1):
        if line == BEGIN and not opened:
            opened = number
        elif line == END and opened:
            regions.append(range(opened, number))
            opened = 0
        elif line in (BEGIN, END):
            raise Refusal(f"{path}, line {number}: unbalanced marker {line!r}.")
        elif looks_like_marker(line):
            raise Refusal(f"{path}, line {number}: misspelt marker {line!r}.")
    if opened:
        raise Refusal(f"{path}, line {opened}: unbalanced marker, {END!r} never follows.")

    for function in _answers(code).values():
        for statement in function.body[bool(ast.get_docstring(function)) :]:
            if not any(statement.lineno in region for region in regions):
                raise Refusal(f"{path}, line {statement.lineno}: answer outside the markers.")
    return code


def answers_needed() -> dict[str, set[str]]:
    """Each exercise of the lesson, in any course, with the others that its answer calls."""
    code = read_reference()
    answers = _answers(code)
    classes = {node.name for node in ast.parse(code).body if isinstance(node, ast.ClassDef)}
    needs = {}
    for name, function in answers.items():
        # `fit` or `predict` is an exercise only on an instance of the lesson's own class.
        instances = {"self"} | {
            argument.arg
            for argument in function.args.args
            if argument.annotation and ast.unparse(argument.annotation) in classes
        }
        methods = {
            node.attr
            for node in ast.walk(function)
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) in instances
        }
        needs[name] = ((_reads(function) | methods) & answers.keys()) - {name}
    return needs


@cache
def looks_like_marker(line: str) -> bool:
    comment = "".join(line.partition("#")[1:]).upper()
    return bool(get_close_matches(comment, [BEGIN, END], cutoff=0.75))


def split_solutions(code: str) -> tuple[str, str]:
    """The code that students see, and the code that they don't."""
    pieces = re.split(f"{BEGIN}|{END}", code)
    return "".join(pieces[::2]), "".join(pieces[1::2])


def solution_cell(course: Course, name: str, given: str) -> str:
    """A top-level definition. What it needs beyond the `given` code goes inside its markers."""
    reference = read_reference()
    tree, lines, answers = ast.parse(reference), reference.splitlines(), _answers(reference)
    definition = _definition(tree, name)
    kept = list(_lines_of(definition, lines))
    for method, function in answers.items():
        if method not in course.exercises:
            kept = [number for number in kept if number not in _lines_of(function, lines)]
    for exercise in course.exercises.values():
        if name == (exercise.method_of or exercise.name) and exercise.name not in answers:
            raise Refusal(
                f"{SOLUTION / 'reference.py'} has no solution markers in {exercise.name}."
            )
    code = "\n".join(lines[number] for number in kept).rstrip()

    public = {e.method_of or e.name for e in course.exercises.values()}
    public |= {bound for statement in ast.parse(given).body for bound in _binds(statement)}
    wanted = _reads(definition) - public
    private: list[str] = []
    for statement in reversed(tree.body):
        if _binds(statement) & wanted:
            private.insert(0, ast.unparse(statement) + "\n")
            wanted |= _reads(statement) - public
    return re.sub(f"( *){BEGIN}\n", lambda m: m[0] + indent("".join(private), m[1]), code)


@cache
def _answers(code: str) -> dict[str, ast.FunctionDef]:
    """The functions and methods that hold a solution marker."""
    top = ast.parse(code).body
    members = [member for node in top if isinstance(node, ast.ClassDef) for member in node.body]
    lines = code.splitlines()
    return {
        node.name: node
        for node in [*top, *members]
        if isinstance(node, ast.FunctionDef)
        and any(BEGIN in line for line in lines[node.lineno : node.end_lineno])
    }


def _lines_of(definition: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> range:
    """As indices. The closing marker is a comment, which the syntax tree leaves out."""
    first = min(node.lineno for node in [definition, *definition.decorator_list])
    last, inside = definition.end_lineno or first, " " * (definition.col_offset + 1)
    closing = list(takewhile(lambda line: not line or line.startswith(inside), lines[last:]))
    return range(first - 1, last + len(closing))


def _definition(owner: ast.AST, name: str) -> ast.FunctionDef | ast.ClassDef:
    for node in ast.iter_child_nodes(owner):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return node
    raise Refusal(f"{SOLUTION / 'reference.py'} does not define {name}.")


def _reads(statement: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _binds(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
    return set()
