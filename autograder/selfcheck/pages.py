"""What the self-check shows: a verdict after each exercise, and a table at the end."""

from dataclasses import dataclass, field
from html import escape

from ..model.course import Course
from ..model.display import as_html
from ..model.results import ExerciseResult
from ..model.words import words
from .on_disk import Saved

GREEN, RED, GREY = "#2e9e4f", "#d9480f", "#888"
LOOKS = {
    **dict.fromkeys(("right", "answered"), ("✓", GREEN)),
    **dict.fromkeys(("wrong", "endless", "blank"), ("✗", RED)),
    **dict.fromkeys(("waiting", "missing", "interrupted", "fault"), ("…", GREY)),
}


@dataclass
class Outcome:
    """Of one check of one exercise."""

    result: ExerciseResult
    state: str  # a key of LOOKS
    printed: str = ""
    blockers: list[str] = field(default_factory=list)  # earlier, failing exercises that it calls
    files: list[str] = field(default_factory=list)  # the student's other files that it needs


@dataclass
class Page:
    """Shows as HTML in a notebook, and as text elsewhere."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def note_page(text: str) -> Page:
    return Page(text, f"<p>{escape(text)}</p>")


def verdict_page(name: str, outcome: Outcome, course: Course, language: str) -> Page:
    said, result = words("selfcheck", language), outcome.result
    if outcome.state == "fault":
        return note_page(f"{name} — {result.message}")
    sign, colour = LOOKS[outcome.state]
    points = result.held_points if result.points is None else result.points
    title = f"{name} — {said[outcome.state]} ({_score(points or 0, result.max, language)})"
    notes = [said["blocked"].format(", ".join(outcome.blockers))] if outcome.blockers else []
    notes += [said["own_files"].format(", ".join(outcome.files))] if outcome.files else []
    notes += [said["floor"]] * (outcome.state == "wrong")
    notes += [said["full_marks"]] * course.exercises[name].full_marks
    text, html = [title], []
    if outcome.state not in ("right", "waiting"):
        text.append(result.message)
        html.append(as_html(result, language))
    if outcome.printed:
        text += [said["printed"], outcome.printed]
        html.append(f"<p>{said['printed']}</p><pre>{escape(outcome.printed)}</pre>")
    html += [f"<p><i>{escape(note)}</i></p>" for note in notes]
    return Page(
        "\n".join(text + notes),
        f'<div style="border-left:4px solid {colour};padding:4px 12px;max-width:46em">'
        f"<b>{sign} {title}</b>{''.join(html)}</div>",
    )


def summary_page(
    outcomes: dict[str, Outcome], saved: Saved | None, course: Course, language: str
) -> Page:
    """`saved` is None where the student's file cannot be read, as in Colab."""
    said = words("selfcheck", language)
    rows, earned = [], 0.0
    for name, outcome in outcomes.items():
        exercise = course.exercises[name]
        points = exercise.points if exercise.full_marks else outcome.result.points or 0
        earned += points
        asides = [said["depends"].format(", ".join(outcome.blockers))] * bool(outcome.blockers)
        asides += [said["bonus"]] * exercise.bonus
        remark = said[outcome.state] + "".join(f" ({aside})" for aside in asides)
        rows.append((name, _score(points, exercise.points, language), outcome.state, remark))
    for question in course.written if saved else []:
        state = "blank" if saved and question in saved.blank else "answered"
        rows.append((f"Question {course.question_number(question)}", "", state, said[state]))
    total = _score(earned, course.max_points - sum(course.written.values()), language)
    notes = [*_about_the_files(saved, outcomes, course, language), said["provisional"]]

    text = [f"{name:<24}{score:>10}  {remark}" for name, score, _, remark in rows]
    left = 'style="text-align:left"'
    html = [
        f"<tr><td {left}><code>{name}</code></td><td>{score}</td><td {left}>"
        f'<b style="color:{LOOKS[state][1]}">{LOOKS[state][0]}</b> {remark}</td></tr>'
        for name, score, state, remark in rows
    ]
    return Page(
        "\n".join([*text, f"{said['total']:<24}{total:>10}", *notes]),
        f"<table>{''.join(html)}<tr><th {left}>{said['total']}</th><th>{total}</th><td></td></tr>"
        f"</table>{''.join(f'<p>{escape(note)}</p>' for note in notes)}",
    )


def _about_the_files(
    saved: Saved | None, outcomes: dict[str, Outcome], course: Course, language: str
) -> list[str]:
    said, notes = words("selfcheck", language), []

    def worth(questions: list[str]) -> str:
        return f"{_number(sum(course.written[q] for q in questions), language)} points"

    if files := sorted({file for outcome in outcomes.values() for file in outcome.files}):
        notes.append(said["own_files"].format(", ".join(files)))
    right = [name for name, done in outcomes.items() if done.state == "right" and not done.files]
    if saved and (unsaved := [name for name in right if name not in saved.started]):
        notes.append(said["unsaved"].format(file=saved.file, names=", ".join(unsaved)))
    if saved and saved.blank:
        numbers = ", ".join(str(course.question_number(question)) for question in saved.blank)
        points = worth(saved.blank)
        notes.append(said["some_blank"].format(file=saved.file, points=points, numbers=numbers))
    elif course.written:
        note = said["all_answered" if saved else "reminder"]
        notes.append(note.format(points=worth(list(course.written))))
    return notes


def _score(points: float, most: float, language: str) -> str:
    return f"{_number(points, language)}/{_number(most, language)}"


def _number(amount: float, language: str) -> str:
    return f"{amount:g}".replace(".", words("verdict", language)["decimal"])
