"""Undo what Colab, VS Code, jupytext and nbconvert do to a notebook that they save as a script."""

import re
from itertools import groupby

from .documents import Cell

PYTHON_MAGICS = ("time", "timeit", "capture", "prun", "memit", "debug")
FOREIGN_MAGICS = (
    *("bash", "sh", "shell", "script", "cmd", "html", "HTML", "javascript", "js"),
    *("latex", "markdown", "svg", "perl", "ruby", "sql", "R"),
)

_CELL_MARK = re.compile(r"# ?(?:%%(?: |$)|In ?\[[\d ]*\]:)")
_COLAB_NOTE = "# Commented out IPython magic"
_CELL_MAGIC = re.compile(r"(?:# )?%%(\w+)")
_COMMENT_SIGN = re.compile(
    r"^#(?:[ \u00a0\u202f]|$)"
)  # a French keyboard slips in a no-break space
_QUOTES = re.compile(r"""[rR]?(\"\"\"|''')""")


def code_of_script(script: str) -> str:
    """The script with its timed cells uncommented and its shell cells blanked, line for line."""
    lines = script.split("\n")
    has_marks = any(map(_CELL_MARK.match, lines))
    state = ""
    for number, line in enumerate(lines):
        magic = _CELL_MAGIC.match(line)
        if _CELL_MARK.match(line) or (state == "commented" and not line.startswith("#")):
            state = ""
        elif magic and magic[1] in PYTHON_MAGICS:
            by_colab = number and lines[number - 1].startswith(_COLAB_NOTE)
            state = "commented" if by_colab else ""
        elif magic and has_marks and line.startswith("%%") and magic[1] in FOREIGN_MAGICS:
            state = "foreign"
        elif state == "commented":
            lines[number] = line[2:]
        elif state == "foreign":
            lines[number] = ""
        if line.startswith("%%"):  # it rules one cell, not the whole file
            lines[number] = line[1:]
        elif line.startswith("# %time "):
            lines[number] = line[2:]
    return "\n".join(lines)


def cells_of_script(script: str) -> list[Cell]:
    """Comments and strings at the margin are text, and the rest is code."""
    marked: list[tuple[int, bool, str]] = []  # cell number, is code, line
    cell, quotes = 0, ""
    for line in script.split("\n"):
        opening = None if quotes else _QUOTES.match(line)
        if opening:
            quotes, line, cell = opening[1], line[opening.end() :], cell + 1
        if quotes:
            text, closed, _ = line.partition(quotes)
            marked.append((cell, False, text))
            quotes = "" if closed else quotes
        elif _CELL_MARK.match(line):
            cell += 1
        elif line.startswith("#"):
            marked.append((cell, False, _COMMENT_SIGN.sub("", line)))
        else:
            marked.append((cell, bool(line.strip()) or bool(marked and marked[-1][1]), line))
    return [
        Cell("\n".join(line for _, _, line in lines), is_code)
        for (_, is_code), lines in groupby(marked, key=lambda entry: entry[:2])
    ]
