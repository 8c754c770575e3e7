"""A student's feedback page. It draws on their result and the TA's work, and on nothing secret."""

from dataclasses import dataclass

from ..marks import questions
from ..marks.answers import proposed
from ..marks.final import Grade
from ..marks.markup import render, render_phrase
from ..marks.outcome import Outcome
from ..marks.rubric import Rubric
from ..model.course import Course
from ..model.display import as_html
from ..model.words import words
from .rendering import TEMPLATES


@dataclass
class Line:
    """A rubric item as a student reads it."""

    state: str  # earned, missed or penalty
    html: str
    points: float | None  # None under a free mark, to which the items do not add up


def feedback_page(course: Course, grade: Grade, language: str) -> str:
    marks = grade.marks
    marked = [name for name in course.exercises if marks.points[name] is not None]
    automatic = {name: exercise for name in marked if (exercise := proposed(marks.result, name))}
    found = {name: marks.answers[name].answer.found for name in course.written}
    asked = dict.fromkeys([*marks.result.numbering, *course.written])  # as their handout had them
    return TEMPLATES.get_template("feedback.html").render(
        course=course,
        grade=grade,
        names=" & ".join(grade.team) or grade.name,
        marks=marks,
        result=marks.result,
        automatic=automatic,
        verdicts={name: as_html(exercise, language) for name, exercise in automatic.items()},
        numbers={name: number for number, name in enumerate(asked, start=1)},
        prompts={name: questions.prompt_html(course, name, language) for name in course.written},
        answers={name: render(v.text, v.pictures) if v else "" for name, v in found.items()},
        lines={q: _lines(marks.answers[q], marks.rubrics[q], language) for q in course.written},
        language=language,
        words=words("feedback", language),
    )


def _lines(outcome: Outcome, rubric: Rubric, language: str) -> list[Line]:
    if outcome.mark is None or outcome.points is None:
        return []
    ticks, share = outcome.mark.value["ticks"], outcome.mark.value["share"]
    if share and not ticks:
        return []
    is_full = round(outcome.points - outcome.extra, 6) >= outcome.answer.out_of
    lines = []
    for name, item in rubric.items.items():
        if name in ticks or (name in rubric.expected and not is_full):
            state = "missed" if name not in ticks else "penalty" if item.share < 0 else "earned"
            points = None if share is not None and ticks else item.share * outcome.answer.out_of
            lines.append(Line(state, render_phrase(getattr(item, language)), points))
    return lines
