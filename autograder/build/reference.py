"""The reference solution, cut into the code of notebook cells."""

import ast
import re
from difflib import get_close_matches
from itertools import takewhile
from textwrap import indent

from ..model.course import SOLUTION, load_course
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

    tree = ast.parse(code)
    for exercise in load_course().exercises.values():
        owner = _definition(tree, exercise.method_of) if exercise.method_of else tree
        function = _definition(owner, exercise.name)
        for statement in function.body[bool(ast.get_docstring(function)) :]:
            if not any(statement.lineno in region for region in regions):
                raise Refusal(f"{path}, line {statement.lineno}: answer outside the markers.")
    return code


def looks_like_marker(line: str) -> bool:
    comment = "".join(line.partition("#")[1:]).upper()
    return bool(get_close_matches(comment, [BEGIN, END], cutoff=0.75))


def split_solutions(code: str) -> tuple[str, str]:
    """The code that students see, and the code that they don't."""
    pieces = re.split(f"{BEGIN}|{END}", code)
    return "".join(pieces[::2]), "".join(pieces[1::2])


def solution_cell(reference: str, name: str, given: str) -> str:
    """A top-level definition. What it needs beyond the `given` code goes inside its markers."""
    tree = ast.parse(reference)
    definition = _definition(tree, name)
    first = min(node.lineno for node in [definition, *definition.decorator_list])
    lines, last = reference.splitlines(), definition.end_lineno
    # The closing marker is a comment, which the syntax tree leaves out.
    closing = takewhile(lambda line: not line or line[0].isspace(), lines[last:])
    code = "\n".join([*lines[first - 1 : last], *closing]).rstrip()

    public = {e.method_of or e.name for e in load_course().exercises.values()}
    public |= {bound for statement in ast.parse(given).body for bound in _binds(statement)}
    wanted = _reads(definition) - public
    private: list[str] = []
    for statement in reversed(tree.body):
        if _binds(statement) & wanted:
            private.insert(0, ast.unparse(statement) + "\n")
            wanted |= _reads(statement) - public
    return re.sub(f"( *){BEGIN}\n", lambda m: m[0] + indent("".join(private), m[1]), code)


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
