"""The ways in which a line says which question it is about."""

import re

_LABEL = re.compile(
    r"[\W_]{0,12}(?:(?:ma |my )?(?:r\S{1,2}ponse|answer)\W{0,3}(?:à la |to )?)?"
    r"(?:question|q|r\S{1,2}ponse|answer)[\W_]{0,3}(?:n[°o] ?)?(\d{1,3})(?!\d)(.*)",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"""[\s#*_(\["']{0,12}R?(\d)(?: ?[-–—:)/\]]|\.)(?!\d)""")


def label(line: str) -> tuple[int, str]:
    """The number in a line that starts with "Question 2", "Q2" or the like, and what follows."""
    match = _LABEL.match(line)
    return (int(match[1]), match[2]) if match else (0, "")


def item_number(line: str) -> int:
    """The number in a line that starts with "2)" or "2.", which may be any list's. Else 0."""
    match = _LIST_ITEM.match(line)
    return int(match[1]) if match else 0
