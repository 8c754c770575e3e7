"""Tell the student's live code from ours and the libraries', whether a cell or a file made it."""

import ast
import inspect
import linecache
import textwrap
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

Names = dict[str, Any]


def is_own(its_globals: Names, names: Names) -> bool:
    """`%run` and `import` give a file's functions other globals than the notebook's."""
    file = Path(its_globals.get("__file__") or "/")
    if ".pyz" in str(file.parent):
        return False
    was_run = its_globals.get("__name__") == "__main__"
    return its_globals is names or was_run or file.parent == Path.cwd()


def own_lines(error: BaseException, names: Names) -> list[tuple[CodeType, int]]:
    """Where the student's code was when `error` was raised, innermost last."""
    return [
        (frame.f_code, line or 1)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_own(frame.f_globals, names)
    ]


def text_of(code: CodeType, line: int) -> str:
    return linecache.getline(code.co_filename, line).strip()


def reached(answers: list[Any], names: Names) -> list[Any]:
    """These, and each global that they mention, directly or through the student's functions."""
    found, seen = list(answers), set(map(id, answers))
    for value in found:
        for part in _parts(value, names):
            if id(part) not in seen:
                seen.add(id(part))
                found.append(part)
    return found


def _parts(value: Any, names: Names) -> Iterator[Any]:
    if isinstance(value, partial):
        yield value.func
    elif isinstance(value, type):
        yield from (member for member in vars(value).values() if callable(member))
        yield from value.__bases__
    elif isinstance(value, FunctionType) and is_own(value.__globals__, names):
        codes = [value.__code__]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            yield from (value.__globals__[n] for n in code.co_names if n in value.__globals__)
    if callable(value) and hasattr(value, "__wrapped__"):  # as by jax.jit
        yield value.__wrapped__


def is_more_than_a_stub(function: Any) -> bool:
    """Whether it has statements beside its docstring and its `raise NotImplementedError`."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, TypeError, ValueError, SyntaxError):
        return False
    if not isinstance(definition, ast.FunctionDef):
        return False
    return len(definition.body) > 1 + bool(ast.get_docstring(definition))
