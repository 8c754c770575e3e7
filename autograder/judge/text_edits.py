"""The small edits that need no syntax tree: indents, brackets and stray signs."""

import re
from collections.abc import Iterator

Change = tuple[int, int, str]  # a span of the text in UTF-8 bytes, and what replaces it
Edits = Iterator[tuple[int, list[Change]]]  # each with its tier: lower ones are tried first

_TOKEN = re.compile(rb"\w+|\S|\xc2\xa0")


def syntax_edits(source: bytes, error_line: int) -> Edits:
    """For code that does not parse: near its error, and wherever a sign was pasted from a page."""
    yield 0, [(*space.span(), " ") for space in re.finditer(rb"\xc2\xa0", source)]
    for line in _lines(source):
        if abs(source.count(b"\n", 0, line.start()) + 1 - error_line) <= 1:
            yield from _indents(line)
            for token in _TOKEN.finditer(source, *line.span(2)):
                yield from ((2, [(token.end(), token.end(), sign)]) for sign in ":)](,*=")
                yield from ((2, [(*token.span(), new)]) for new in ("", *")](", "return", "def"))
    for sign, meant in {"−": "-", "×": "*", "²": "**2", "\t": "    "}.items():
        if found := list(re.finditer(sign.encode(), source)):
            yield 0, [(*match.span(), meant) for match in found]


def layout_edits(source: bytes) -> Edits:
    """For code that parses: a line in another block, or a bracket closed elsewhere."""
    for line in _lines(source):
        yield from (edit for edit in _indents(line) if len(edit[1][0][2]) % 4 == 0)
        yield from _moved_brackets(source, line)


def _lines(source: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(rb"(?m)^( *)([^\n#]*[^\s#])", source)


def _indents(line: re.Match[bytes]) -> Edits:
    for width in range(max(len(line[1]) - 4, 0), len(line[1]) + 5):
        yield 1, [(*line.span(1), " " * width)]


def _moved_brackets(source: bytes, line: re.Match[bytes]) -> Edits:
    start, end = line.span(2)
    gaps = [token.end() for token in re.finditer(rb"[\w.]+|[])]", source[:end])]
    for bracket in re.finditer(rb"\)", source[:end]):
        near = sorted((g for g in gaps if g > start), key=lambda g: abs(g - bracket.start()))
        for gap in near[:6] if bracket.start() >= start else []:
            yield 3, [(*bracket.span(), ""), (gap, gap, ")")]
