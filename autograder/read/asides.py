"""Tell whether the comments and strings of some code may hold written answers.

Most only explain the code, and must trouble nobody. So it takes fewer words to raise a doubt the
further they stand from any code.
"""

import re
from collections import deque
from collections.abc import Callable

from .labels import item_number

# How many words of prose raise a doubt, by where they stand.
AFTER_ALL_CODE = NUMBERED = 6
ON_THEIR_OWN = 8  # a comment with a blank line below it, or a string outside any function
BESIDE_CODE = 25  # a comment above all code, right above a statement, or on its line
AS_THE_DOCSTRING = 60  # of the whole file

LINK = re.compile(r"https?://|\bwww\.\w|\b\w{1,60}\.(?:com|org|ca|ms|io|ly)/\w", re.IGNORECASE)
_ASIDE = re.compile(
    r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|"(?>(?:\\.|[^"\\\n])*)"?|'(?>(?:\\.|[^'\\\n])*)'?'''
    r"|#[^\n]*+(?>(?:\n[ \t]*+#[^\n]*+)*)",
    re.DOTALL,
)
_DEFINITION = re.compile(r"^(?:def|class) .*+(?>(?:\n++[ \t)].*+)*)", re.MULTILINE)
_CODE_BELOW = re.compile(r"\n[ \t]*+\S")
_WORD = re.compile(r"""[*_("'«]*+[^\W\d_]++(?>(?:['’-][^\W\d_]++)*)[*_)"'».,;:!?…]*+""")
_ANNOUNCES_ANSWERS = re.compile(
    r"^(?:#[#\s=*-]*+|def )?(?:mes |my |written )?(?:r.ponses|answers|question_?\d|questions)",
    re.IGNORECASE,
)


def may_hold_answers(code: str, is_new: Callable[[str], bool]) -> bool:
    """`is_new` says that a line is neither the handout's nor part of an answer already found."""
    # The code alone, with everything at the same offset.
    bare = _ASIDE.sub(lambda aside: re.sub(r"[^\n]", " ", aside[0]), code)
    first, last = len(bare) - len(bare.lstrip()), len(bare.rstrip())
    definitions = deque(found.span() for found in _DEFINITION.finditer(bare))
    for aside in _ASIDE.finditer(code):
        start, end = aside.span()
        while definitions and definitions[0][1] <= start:
            definitions.popleft()
        is_comment, at_margin = aside[0][0] == "#", code[start - 1 : start] in ("", "\n")
        is_inside = not at_margin and bool(definitions) and definitions[0][0] < start
        if is_inside and (start < last or not is_comment):
            continue  # it explains a function
        is_last = at_margin and start >= last
        is_beside_code = is_comment and (not at_margin or _CODE_BELOW.match(bare, end))
        if is_last:
            enough = AFTER_ALL_CODE
        elif start < first:
            enough = BESIDE_CODE if is_comment else AS_THE_DOCSTRING
        else:
            enough = BESIDE_CODE if is_beside_code else ON_THEIR_OWN
        lines = [line for line in aside[0].split("\n") if is_new(line.strip("\"'"))]
        numbered = [line for line in lines if item_number(line)]
        if (
            sum(map(_prose_words, lines)) >= enough
            or any(_prose_words(line) >= NUMBERED for line in numbered)
            or (is_last and (numbered or any(map(LINK.search, lines))))
        ):
            return True
    return any(_ANNOUNCES_ANSWERS.match(line) and is_new(line) for line in code.split("\n"))


def _prose_words(line: str) -> int:
    """0 for a line that is mostly something else, such as code that was commented out."""
    tokens = line.lstrip("# \t").split()
    words = sum(bool(_WORD.fullmatch(token)) for token in tokens)
    return words if 2 * words > len(tokens) > 1 else 0
