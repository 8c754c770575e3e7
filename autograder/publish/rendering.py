"""The pages' templates, and how they write a number of points."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def number(points: float | None, language: str = "en", digits: int = 2) -> str:
    if points is None:
        return ""
    text = f"{round(points + 1e-9, digits):.10g}"  # a half goes up, as in the export
    return text.replace(".", ",") if language == "fr" else text


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["number"] = number
