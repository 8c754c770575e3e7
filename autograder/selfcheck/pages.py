"""What the self-check shows: a verdict after each exercise, and a table at the end."""

from dataclasses import dataclass
from html import escape

from ..model.course import Course
from ..model.display import as_html
from ..model.results import ExerciseResult

WORDS = {
    "fr": {
        "right": "juste",
        "wrong": "à revoir",
        "waiting": "pas commencé",
        "blocked": "Cette réponse appelle {}, à corriger d’abord : l’échec peut venir de là."
        " À la correction, une erreur ne vous coûtera qu’une fois.",
        "depends": "dépend de {}",
        "total": "Total provisoire",
        "provisional": "Ces points sont provisoires : la correction utilise d’autres exemples, et"
        " les questions écrites ({} points) seront lues par une personne.",
    },
    "en": {
        "right": "right",
        "wrong": "not right yet",
        "waiting": "not started",
        "blocked": "This answer calls {}, which needs fixing first: the failure may come from"
        " there. In grading, one mistake will cost you only once.",
        "depends": "depends on {}",
        "total": "Provisional total",
        "provisional": "These points are provisional: grading uses other examples, and a person"
        " will read the written questions ({} points).",
    },
}
LOOKS = {"right": ("✓", "#2e9e4f"), "wrong": ("✗", "#d9480f"), "waiting": ("…", "#888")}


@dataclass
class Page:
    """Shows as HTML in a notebook, and as text elsewhere."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def verdict_page(name: str, result: ExerciseResult, blockers: list[str], language: str) -> Page:
    words, state = WORDS[language], _state(result)
    sign, colour = LOOKS[state]
    title = f"{name} — {words[state]} ({_score(result.points, result.max, language)})"
    notes = [words["blocked"].format(", ".join(blockers))] if blockers else []
    detailed = state == "wrong" or result.mistake == "missing"
    body = "".join(f"<p><i>{escape(note)}</i></p>" for note in notes)
    return Page(
        "\n".join([title, *notes, *[result.message] * detailed]),
        f'<div style="border-left:4px solid {colour};padding:4px 12px;max-width:46em">'
        f"<b>{sign} {title}</b>{body}{as_html(result, language) * detailed}</div>",
    )


def summary_page(
    results: dict[str, ExerciseResult],
    blockers: dict[str, list[str]],
    course: Course,
    language: str,
) -> Page:
    words = WORDS[language]
    rows = []
    for name, result in results.items():
        remark = words[_state(result)]
        if blockers[name]:
            remark += f" ({words['depends'].format(', '.join(blockers[name]))})"
        rows.append((name, _score(result.points, result.max, language), remark))
    earned = sum(result.points or 0 for result in results.values())
    total = _score(earned, sum(result.max for result in results.values()), language)
    note = words["provisional"].format(f"{sum(course.written.values()):g}")

    text = [f"{name:<24}{score:>10}  {remark}" for name, score, remark in rows]
    left = 'style="text-align:left"'
    html = [
        f"<tr><td {left}><code>{name}</code></td><td>{score}</td><td {left}>"
        f'<b style="color:{colour}">{sign}</b> {remark}</td></tr>'
        for (name, score, remark), result in zip(rows, results.values(), strict=True)
        for sign, colour in [LOOKS[_state(result)]]
    ]
    return Page(
        "\n".join([*text, f"{words['total']:<24}{total:>10}", note]),
        f"<table>{''.join(html)}<tr><th {left}>{words['total']}</th><th>{total}</th><td></td></tr>"
        f"</table><p>{note}</p>",
    )


def _state(result: ExerciseResult) -> str:
    if result.diagnosis is None:
        return "right"
    return "waiting" if result.mistake in ("not_started", "missing") else "wrong"


def _score(points: float | None, most: float, language: str) -> str:
    return f"{points:g}/{most:g}".replace(".", "," if language == "fr" else ".")
