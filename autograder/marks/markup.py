"""Markdown, formulas and pasted pictures, as HTML that runs nothing and fetches nothing.

HTML tags and links stay text, so that a marker sees all that a student typed.
"""

import re
from functools import lru_cache
from html import escape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_TEXT, LONGEST_FORMULA = 20_000, 2_000  # characters; a longer one is shown as typed
PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
HTML_PICTURE = re.compile(r"""<img\b[^<>]{0,200}?src=["'](attachment:[^"'<>]+)["'][^<>]{0,200}>""")
CODE_OR_BRACKETS = re.compile(
    r"`[^`]*`|(?<!\\)\\\((.{1,500}?)\\\)|(?<!\\)\\\[(.{1,500}?)\\\]", re.S
)
DEFINES_A_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
MATH_TAGS = "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup mover munder"
MATH_TAGS += " munderover mtable mtr mtd mstyle mpadded menclose"
MATH_ATTRIBUTES = "display displaystyle mathvariant stretchy fence form accent linethickness"
_clean_math = nh3.Cleaner(
    tags=set(MATH_TAGS.split()), attributes={"*": set(MATH_ATTRIBUTES.split())}
).clean


def render(text: str, pictures: dict[str, str] | None = None) -> str:
    """A picture that the text does not place comes after it."""
    safe = {name: uri for name, uri in (pictures or {}).items() if PICTURE.fullmatch(uri)}
    unplaced = dict(safe)
    if len(text) > LONGEST_TEXT:
        html = verbatim(text)
    else:
        text = CODE_OR_BRACKETS.sub(_as_dollars, HTML_PICTURE.sub(r"![](<\1>)", text))
        html = _MARKDOWN.render(text, {"unplaced": unplaced})
    return html + "".join(map(_img, unplaced.values()))


@lru_cache(maxsize=1024)
def render_phrase(text: str) -> str:
    """For a rubric item: no paragraph around it."""
    return _MARKDOWN.renderInline(text, {"unplaced": {}})


def verbatim(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _as_dollars(found: re.Match[str]) -> str:
    """TeX's other delimiters. The plugin made for them drops the rest of their line."""
    return f"${found[1]}$" if found[1] else f"$${found[2]}$$" if found[2] else found[0]


@lru_cache(maxsize=4096)
def _mathml(tex: str, is_block: bool) -> str:
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or DEFINES_A_MACRO.search(tex):
        return as_typed
    try:
        known = tex.replace("{aligned}", "{align*}")
        element = convert_to_element(known, display="block" if is_block else "inline")
        # The library's own `convert` would leave the < of \text{a<b} unescaped.
        mathml = tostring(element, encoding="unicode").replace("&amp;#x", "&#x")
    except Exception:  # the library's errors have no common base
        return as_typed
    return _clean_math(mathml)


def _formula(_: Any, tokens: list, index: int, *__: Any) -> str:
    return _mathml(tokens[index].content.strip(), tokens[index].type != "math_inline")


def _picture(_: Any, tokens: list, index: int, __: Any, env: dict) -> str:
    source = tokens[index].attrs["src"]
    name = source.removeprefix("attachment:")
    uri = env["unplaced"].pop(name, None) or env["unplaced"].pop(unquote(name), source)
    if PICTURE.fullmatch(uri):
        return _img(uri)
    return f"<code>{escape(f'![{tokens[index].content}]({source[:200]})')}</code>"


def _img(uri: str) -> str:
    return f'<img src="{uri}" alt="">'


_MARKDOWN = (
    MarkdownIt("js-default", {"breaks": True})
    .disable(["link", "autolink", "reference"])
    .use(dollarmath_plugin, allow_labels=False, allow_blank_lines=False, double_inline=True)
    .use(amsmath_plugin)
)
_MARKDOWN.add_render_rule("image", _picture)
for _rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    _MARKDOWN.add_render_rule(_rule, _formula)
