"""Text and code as sets of shingles: short runs of words or of syntax, which survive a disguise."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache

Shingles = frozenset[str]
MOST_CHARACTERS = 20_000  # of one answer; the rest is not compared
WORD = re.compile(r"[^\W\d_]{3,}|[0-9]+")  # shorter words are the first that a rewording changes
STEM = 5  # letters kept of a word, so that its endings do not count
WORDS_IN_A_RUN, NODES_IN_A_RUN = 2, 4
Function = ast.FunctionDef | ast.AsyncFunctionDef


def of_text(text: str) -> Shingles:
    return frozenset(shingle for shingle, _, _ in located(text))


def located(text: str) -> Iterator[tuple[str, int, int]]:
    """Each shingle of a text, with where it starts and ends."""
    words = list(WORD.finditer(text))
    for at, shingle in enumerate(_runs([_stem(word[0]) for word in words], WORDS_IN_A_RUN)):
        yield shingle, words[at].start(), words[at + WORDS_IN_A_RUN - 1].end()


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c))[:STEM]


@lru_cache(maxsize=1 << 14)
def of_code(code: str) -> tuple[Shingles, str]:
    """The shingles of its functions' bodies, and its comments and docstrings as a text.

    Layout, annotations and every name that the author was free to choose are left out.
    """
    comments = re.findall(r"#(.*)", code)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"if True:\n{code}" if code[:1].isspace() else code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        tokens = re.findall(r"\w+|\S", re.sub(r"#.*", "", code))
        return frozenset(_runs(tokens, NODES_IN_A_RUN)), "\n".join(comments)
    nodes = list(ast.walk(tree))
    functions = [node for node in nodes if isinstance(node, Function)]
    comments += filter(None, map(ast.get_docstring, functions))
    called = {n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)} | {f.name for f in functions}
    statements = [s for f in functions for s in f.body] or tree.body  # as for `loss = lambda ...`
    runs = (_runs(list(_labels(s, called - own)), NODES_IN_A_RUN) for s in statements)
    return frozenset(shingle for run in runs for shingle in run), "\n".join(comments)


def _labels(statement: ast.AST, borrowed: set[str]) -> Iterator[str]:
    """A word for each node, parents first. Only `borrowed` names, of others' functions, count."""
    pending = [statement]
    while pending:
        match node := pending.pop():
            case ast.Expr(ast.Constant()) | ast.expr_context() | ast.arguments():
                continue
            case ast.FunctionDef() | ast.Import() | ast.ImportFrom():
                continue  # a nested function's body is taken on its own
            case ast.Name(name):
                yield name if name in borrowed else "x"
            case ast.Attribute(attr=name):
                yield "._" if name.startswith("_") else f".{name}"
            case ast.Constant(int(value) | float(value)) if abs(value) < 1e99:
                yield f"{value:g}"
            case _:
                yield type(node).__name__
        pending += reversed(list(ast.iter_child_nodes(node)))


def _runs(words: Sequence[str], length: int) -> list[str]:
    return [" ".join(words[at : at + length]) for at in range(len(words) - length + 1)]
