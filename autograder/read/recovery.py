"""Cut a cell that does not compile into blocks, so that an error costs only its own function."""

import ast
import re
import warnings
from dataclasses import dataclass, field

from .lines import dedent, depth, indentation, is_blank, logical_end, with_portable_strings

MAX_ERRORS = 200  # in one cell; past that, only definitions and imports are looked for
MAX_DECORATOR_LINES = 30
TOO_DEEP = "too deeply nested"

_OPENER = re.compile(r"\s*(?:@|(?:async|def|class|if|for|while|with|try|match)\b)")
_CLAUSE = re.compile(r"\s*(?:else|elif|except|finally)\b")
_FUNCTION = re.compile(r"\s*(?:(?:async\s+)?def\s+(\w+)|[Dd]\w{1,3} (\w+)\(.*:\s*$)")
_METHOD = re.compile(r"\s*def\s+\w+\s*\(\s*(?:self\b|$)")
_CLASS = re.compile(r"\s*[Cc]lass\s+(\w+)")
_RETURN = re.compile(r"\s*(?:return|yield)\b")
_EXIT = re.compile(r"\s*(?:return|raise)\b")
_NEW_STATEMENT = re.compile(r"\s*(?!(?:return|yield|else|elif|except|finally)\b)[\w@%!]")
_WORTH_FINDING = re.compile(r"(?:def|class|import|from) ")
_RELATIVE_LINE = re.compile(r" \(detected at line \d+\)| on line \d+")
_LONE_STRING = re.compile(r'''\s*[rR]?("""|\'\'\')(?:(?!\1).)*\1\s*''', re.DOTALL)
_OPENS_DOCSTRING = re.compile(r"""(?:\)|->.*|class \w+):[ \t]*\n[ \t]+["']{3}\s*\Z""")


@dataclass
class Block:
    """Lines that compile, brought to the margin. Line numbers start at 0."""

    start: int
    lines: list[str]
    original: list[str]
    errors: list[tuple[str, str, int]] = field(default_factory=list)  # name or "", message, line
    indented: bool = False
    function: str = ""


def parse(source: str) -> ast.Module | SyntaxError:
    """The tree, or why Python would refuse to run the source."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            return ast.parse(source)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError(TOO_DEEP)


def recover(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    start = errors = 0
    while start < len(lines):
        if is_blank(lines[start]) or (
            errors > MAX_ERRORS and not _WORTH_FINDING.match(lines[start])
        ):
            start += 1
            continue
        block = _next_block(lines, start)
        block.indented = depth(lines[start]) > 0
        start += len(block.original)
        if block.errors:
            errors += 1
            if _RETURN.match(block.original[0]) and _blame_last_function(blocks, block, lines):
                continue
        blocks.append(block)
    return blocks


def _next_block(lines: list[str], start: int) -> Block:
    head = start
    last = min(len(lines) - 1, start + MAX_DECORATOR_LINES)
    while head < last and (lines[head].lstrip()[:1] == "@" or is_blank(lines[head])):
        head = min(logical_end(lines, head), len(lines) - 1)
    end = _statement_end(lines, start, head)
    if named_class := _CLASS.match(lines[head]):
        end = _class_end(lines, head)
        block = _attempt(lines, start, end)
        return _mend_class(lines, block, head, named_class[1]) if block.errors else block
    block = _attempt(lines, start, end)
    if function := _FUNCTION.match(lines[head]):
        block = _mend_function(lines, block, head) if block.errors else block
        block.function = function[1] or function[2]
        return _raising(block) if block.errors else block
    text = "\n".join(block.original)
    if _LONE_STRING.fullmatch(text):  # an exported text cell, whose LaTeX may be a bad escape
        unclosed = _OPENS_DOCSTRING.search(text[-200:])
        return Block(start, [], block.original[:1] if unclosed else block.original)
    if block.errors:  # give up one line only: an open bracket may have swallowed good ones
        block.lines, block.original = [], block.original[:1]
    return block


def _attempt(lines: list[str], start: int, end: int) -> Block:
    original = lines[start:end]
    code = [*map(with_portable_strings, dedent(original))]
    block = Block(start, code, original)
    error = parse("\n".join(code))
    if isinstance(error, SyntaxError):
        message = _RELATIVE_LINE.sub("", error.msg)
        block.errors = [("", message, min(start + max(error.lineno or 1, 1), end) - 1)]
    return block


def _statement_end(lines: list[str], start: int, head: int) -> int:
    """Where the statement ends if its brackets and quotes are to be believed."""
    margin = depth(lines[start])
    end = number = logical_end(lines, head)
    while _OPENER.match(lines[head]) and number < len(lines):
        line = lines[number]
        if is_blank(line):
            number += 1
        elif depth(line) > margin or (depth(line) == margin and _CLAUSE.match(line)):
            end = number = logical_end(lines, number)
        else:
            break
    return end


def _visible_end(lines: list[str], head: int, margin: int, stop_at_methods: bool) -> int:
    """Where a definition ends to the eye: by indentation alone."""
    end = head + 1
    for number in range(head + 1, len(lines)):
        line = lines[number]
        if depth(line) <= margin and _NEW_STATEMENT.match(line):
            break
        if stop_at_methods and _METHOD.match(line) and "self" in line:
            break
        if not is_blank(line):
            end = number + 1
    return end


def _mend_function(lines: list[str], broken: Block, head: int) -> Block:
    """The function alone, as the error may lie in what was taken for its last lines."""
    end = _visible_end(lines, head, depth(lines[head]), stop_at_methods=True)
    block = _attempt(lines, broken.start, end)
    if not block.errors:
        return block
    # After its last `return`, a line that is out of step, or a `def`, starts something else.
    body = [n for n in range(logical_end(lines, head), end) if not is_blank(lines[n])]
    exits = [n for n in body if _EXIT.match(lines[n]) and depth(lines[n]) == depth(lines[body[0]])]
    cut = logical_end(lines, exits[0]) if exits else end
    rest = next((lines[n] for n in body if n >= cut), "")
    if rest and (depth(rest) < depth(lines[body[0]]) or _FUNCTION.match(rest)):
        shorter = _attempt(lines, broken.start, cut)
        return block if shorter.errors else shorter
    return block


def _raising(block: Block) -> Block:
    """Make the function one that raises its error, from the student's line."""
    _, message, line = block.errors[0]
    name = block.function if not isinstance(parse(f"{block.function} = 0"), SyntaxError) else "_"
    gap = "\n" * (line - block.start)
    block.lines = f"def {name}(*args, **kwargs):{gap} raise SyntaxError({message!r})".split("\n")
    block.errors = [(name, message, line)]
    return block


def _blame_last_function(blocks: list[Block], stray: Block, lines: list[str]) -> bool:
    """A stray `return` belongs to the function above it, if that has none of its own."""
    for index in reversed(range(max(0, len(blocks) - 50), len(blocks))):
        block = blocks[index]
        if block.function:
            if block.errors:
                return True
            if any(re.search(r"^[^#]*\b(?:return|yield)\b", line) for line in block.lines):
                return False
            whole = _attempt(lines, block.start, stray.start + 1)  # for Python's own first error
            block.original, block.errors = whole.original, whole.errors or stray.errors
            blocks[index:] = [_raising(block)]
            return True
    return False


def _class_end(lines: list[str], head: int) -> int:
    """A line that slipped to the margin does not end a class whose methods go on below."""
    margin = depth(lines[head])
    last, inside = head, True
    for number in range(head + 1, len(lines)):
        line = lines[number]
        if _METHOD.match(line) and depth(line) > margin:
            last, inside = number, True
        elif _RETURN.match(line) and inside:
            last = number
        elif depth(line) <= margin and (_OPENER.match(line) or _FUNCTION.match(line)):
            inside = False
            if not _METHOD.match(line):
                break
    believed = _statement_end(lines, head, head)
    seen = _visible_end(lines, last, margin, stop_at_methods=False)
    return believed if believed > seen and not _attempt(lines, head, believed).errors else seen


def _mend_class(lines: list[str], block: Block, head: int, name: str) -> Block:
    end = block.start + len(block.original)
    body = min(logical_end(lines, head), end)
    header = "\n".join(dedent(lines[block.start : body]))
    errors = []
    if isinstance(parse(header + "\n pass"), SyntaxError):
        errors = [("", block.errors[0][1], head)]
        body = head + 1
        bases = re.search(r"\(([\w., ]*)", lines[head])
        header = f"class {name}({bases[1] if bases else ''}):"
        if isinstance(parse(header + " pass"), SyntaxError):
            header = "class _:"
    code = header.split("\n")
    margin = indentation(lines[head])
    inner = [line.removeprefix(margin) for line in lines[body:end]]
    # A class inside a broken class is left out, which bounds the recursion.
    for member in recover(["" if _CLASS.match(line) else line for line in inner]):
        errors += [(who, message, body + line) for who, message, line in member.errors]
        code += [""] * (body + member.start - block.start - len(code))
        code += ["    " + line for line in member.lines]
    if all(map(is_blank, code[header.count("\n") + 1 :])):
        code.append("    pass")
    if isinstance(parse("\n".join(code)), SyntaxError):
        return Block(block.start, [], block.original, block.errors)
    return Block(block.start, code, block.original, errors or block.errors)
