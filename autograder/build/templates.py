"""The lesson's text and conditions are Jinja, with delimiters that LaTeX does not use."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, StrictUndefined, TemplateError

from ..model.errors import Refusal


def _printable(value: Any) -> Any:
    if value is False:
        raise TemplateError("it gives the number of a part or a question that the course lacks")
    return value


_JINJA = Environment(
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    undefined=StrictUndefined,
    finalize=_printable,
)
_compiled = cache(_JINJA.from_string)


def render(template: str, facts: Mapping[str, Any], place: str) -> str:
    try:
        return _compiled(template).render(facts)
    except TemplateError as error:
        raise Refusal(f"{place}: {error}.") from None


def holds(condition: str, facts: Mapping[str, Any], place: str) -> bool:
    return bool(render(f"<% if {condition} %>yes<% endif %>", facts, place))
