"""An exercise's verdict as text or HTML: the same in feedback, Gradescope and the self-check."""

import math
from html import escape
from typing import Any

from .results import Diagnosis, ExerciseResult
from .words import words

CODE_FIELDS = ("input", "expected", "got", "before", "after")
EXPECTED_COLOUR, GOT_COLOUR = "#2b7bba", "#d95f02"


def as_text(result: ExerciseResult, language: str) -> str:
    labels, lines = words("verdict", language), []
    for headline, diagnosis in _headlines(result, language):
        fields = _fields(diagnosis, language)
        lines += [headline, *(f"{labels[k]}{labels['colon']} {v}" for k, v in fields.items())]
    return "\n".join(lines)


def as_html(result: ExerciseResult, language: str) -> str:
    labels, parts = words("verdict", language), []
    for headline, diagnosis in _headlines(result, language):
        style = ' style="font-weight:600;margin-top:.9em"' if diagnosis else ""
        parts.append(f"<p{style}>{escape(headline)}</p>")
        for key, text in _fields(diagnosis, language).items():
            body = escape(text)
            if key in CODE_FIELDS:
                body = f'<code style="white-space:pre-wrap;overflow-wrap:anywhere">{body}</code>'
            parts.append(f"<div><b>{labels[key]}{labels['colon']}</b> {body}</div>")
        if diagnosis and diagnosis.picture:
            parts.append(_svg(diagnosis.picture, labels))
    return "\n".join(parts)


def _headlines(result: ExerciseResult, language: str) -> list[tuple[str, Diagnosis | None]]:
    """A line for each mistake, with its cost and its evidence, then the notes on the whole."""
    labels = words("verdict", language)
    lines: list[tuple[str, Diagnosis | None]] = []
    for deduction in result.deductions:
        points = f"{deduction.points:g}".replace(".", labels["decimal"])
        cost = f"−{points}" if deduction.points else points
        cost += f" ({labels[deduction.kind]})" if deduction.kind in labels else ""
        what = deduction.diagnosis.what[language] if deduction.diagnosis else ""
        lines.append((f"{cost}{labels['colon']} {what}", deduction.diagnosis))
    if result.diagnosis and not lines:  # a result of format 1
        lines.append((result.diagnosis.what[language], result.diagnosis))
    if result.held or not lines:
        lines.append((labels["held" if result.held else "right"], None))
    if result.carried:
        lines.append((labels["carried"].format(", ".join(result.carried)), None))
    return lines


def _fields(diagnosis: Diagnosis | None, language: str) -> dict[str, str]:
    if diagnosis is None:
        return {}
    edit = diagnosis.edit
    fields = {
        "where": diagnosis.where.get(language),
        "before": edit and edit.before,
        "after": edit and (edit.after or words("verdict", language)["removed"]),
        "about": diagnosis.about.get(language),
        "input": diagnosis.input,
        "expected": diagnosis.expected,
        "got": diagnosis.got,
        "hint": diagnosis.hint.get(language),
    }
    return {key: text for key, text in fields.items() if text}


def _svg(picture: dict[str, Any], labels: dict[str, str]) -> str:
    """Expected against yours. Drawn here because Matplotlib costs more than grading does."""
    xs = picture["x"]
    ys = [y for y in picture["expected"] + picture["got"] if y is not None]
    left, right, low, high = min(xs), max(xs), min(ys), max(ys)
    if math.isclose(low, high):
        low, high = low - 1, high + 1

    def place(x: float, y: float) -> tuple[float, float]:
        across, up = (x - left) / (right - left or 1), (y - low) / (high - low)
        return round(62 + 280 * across, 1), round(165 - 135 * up, 1)

    def curve(key: str, colour: str, style: str) -> str:
        path, pen, missing = "", "M", ""
        for x, y in zip(xs, picture[key], strict=True):
            if y is None:  # not finite: a gap, and a cross on the axis
                missing += text(place(x, low)[0], 176, "×", "middle", colour)
            else:
                path += "{}{} {}h0".format(pen, *place(x, y))
            pen = "M" if y is None else "L"
        return f'<path d="{path}" fill="none" stroke="{colour}" {style}/>{missing}'

    def text(x: float, y: float, words: str, anchor: str, colour: str = "currentColor") -> str:
        return (
            f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
        )

    return "".join([
        '<svg viewBox="0 0 360 196" role="img" font-size="12" font-family="sans-serif"',
        f' aria-label="{labels["expected"]} / {labels["got"]}" stroke-linecap="round"',
        ' style="display:block;width:100%;max-width:420px">',
        '<path d="M56 24V172H348" fill="none" stroke="#888"/>',
        curve("expected", EXPECTED_COLOUR, 'stroke-width="5" opacity=".5"'),
        curve("got", GOT_COLOUR, 'stroke-width="2"'),
        text(52, 34, f"{high:.4g}", "end"),
        text(52, 169, f"{low:.4g}", "end"),
        text(62, 189, f"{left:.4g}", "start"),
        text(342, 189, f"{right:.4g}", "end"),
        text(202, 189, picture["label"], "middle"),
        text(192, 14, f"━ {labels['expected']}", "end", EXPECTED_COLOUR),
        text(212, 14, f"━ {labels['got']}", "start", GOT_COLOUR),
        "</svg>",
    ])  # fmt: skip
