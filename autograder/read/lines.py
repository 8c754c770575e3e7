"""Source that does not parse, as lines: how they are indented, and where statements end."""

import re

# Quantifiers are possessive where a very long line would otherwise take quadratic time.
# On a group they are wrong before Python 3.11.5, so an atomic group stands there instead.
_TOKEN = re.compile(r"""#.*|\"\"\"|\'\'\'|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[][(){}]|\\$""")
_DEFINITION = re.compile(r"\s*(?:def|class) \w")
_F_STRING = re.compile(r"""\bf(["'])((?>(?:(?!\1)[^{]|\{[^{}]{1,200}\}){1,200}))\1""")


def indentation(line: str) -> str:
    """As it looks: a pasted no-break space is an error, but in the block where it seems to be."""
    return line[: len(line) - len(line.lstrip(" \t\xa0\u202f\u2002\u2003\u3000"))]


def depth(line: str) -> int:
    return len(indentation(line).expandtabs())


def is_blank(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def dedent(lines: list[str]) -> list[str]:
    """Bring the first line to the margin. Unlike textwrap, allow lines that are further left."""
    margin = indentation(lines[0])
    return [line.removeprefix(margin) for line in lines]


def logical_end(lines: list[str], start: int) -> int:
    """The line after those that brackets, quotes or backslashes join to lines[start]."""
    brackets, quotes = 0, ""
    for number in range(start, len(lines)):
        line = lines[number]
        if number > start and not quotes and _DEFINITION.match(line):
            return number  # a bracket was left open
        position, continued = 0, False
        while True:
            if quotes:
                position = line.find(quotes, position) + 3
                if position == 2:
                    break
                quotes = ""
            token = _TOKEN.search(line, position)
            if not token:
                break
            position, text = token.end(), token[0]
            quotes = text if text in ('"""', "'''") else ""
            brackets += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
            continued = text == "\\"
        if brackets <= 0 and not quotes and not continued:
            return number + 1
    return len(lines)


def with_portable_strings(line: str) -> str:
    """Colab's Python allows f"{a["b"]}". Python 3.11 does only between triple quotes."""

    def requote(string: re.Match[str]) -> str:
        quote, inside = string.groups()
        return f"f{quote * 3}{inside}{quote * 3}" if quote in inside else string[0]

    return _F_STRING.sub(requote, line)
