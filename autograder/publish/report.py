"""The class report: who needs a person, how the class did, and what to teach again."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import quote

from ..marks import Marks
from ..marks.gradebook import course_maxima
from ..model.course import Course
from ..model.results import OK
from ..model.store import file_stem
from .rendering import TEMPLATES

BINS = 10


@dataclass
class Success:
    """How many students got all, part or none of an item's points."""

    full: int
    part: int
    zero: int
    mean: float | None
    maximum: float


@dataclass
class Mistake:
    exercise: str
    name: str
    example: str
    students: list[str]


def report_page(course: Course, everyone: dict[str, Marks]) -> str:
    totals = [total for m in everyone.values() if (total := m.points_so_far) is not None]
    attention = {student: _reasons(course, marks) for student, marks in everyone.items()}
    blank_first = sorted(everyone, key=lambda s: everyone[s].points_so_far is not None)
    return TEMPLATES.get_template("report.html").render(
        course=course,
        language="en",
        everyone=everyone,
        links={student: f"feedback/{quote(file_stem(student))}.html" for student in everyone},
        attention={student: attention[student] for student in blank_first if attention[student]},
        unread={student: marks.pending for student, marks in everyone.items() if marks.pending},
        late=[student for student, marks in everyone.items() if marks.result.lms.get("late")],
        totals=totals,
        median=statistics.median(totals) if totals else None,
        histogram=_histogram(totals, course.max_points),
        maxima=course_maxima(course),
        success={
            name: _success([marks.points[name] for marks in everyone.values()], maximum)
            for name, maximum in course_maxima(course).items()
            # Until all are read, a question's only marks would be the zeros of empty answers.
            if not any(name in marks.pending for marks in everyone.values())
        },
        mistakes=_mistakes(everyone),
        repairs={s: m.result.repairs for s, m in everyone.items() if m.result.repairs},
    )


def _reasons(course: Course, marks: Marks) -> list[str]:
    result = marks.result
    reasons = [f"{result.status}: {result.detail}"] if result.status != OK else []
    blank = [name for name in course.exercises if marks.points[name] is None]
    unsure = [q for q in marks.pending if q in result.written and result.written[q].unsure]
    for reason, items in [
        ("No automatic mark", blank if result.status == OK else []),
        ("Look for the answer in the submitted file", unsure),
        ("Changed since you overrode its mark", marks.to_review),
    ]:
        if items:
            reasons.append(f"{reason}: {', '.join(items)}.")
    if marks.flagged:
        reasons.append("Flagged in formgrader.")
    return reasons + result.attention


def _histogram(totals: list[float], maximum: float) -> list[tuple[float, int]]:
    """Each bin's lower bound and count. The last bin also takes full marks and extra credit."""
    counts = Counter(min(int(total * BINS / (maximum or 1)), BINS - 1) for total in totals)
    return [(maximum * index / BINS, counts[index]) for index in range(BINS)]


def _success(points: list[float | None], maximum: float) -> Success:
    given = [value for value in points if value is not None]
    full = sum(value >= maximum for value in given)
    part = sum(0 < value < maximum for value in given)
    mean = statistics.fmean(given) if given else None
    return Success(full, part, len(given) - full - part, mean, maximum)


def _mistakes(everyone: dict[str, Marks]) -> list[Mistake]:
    """The named mistakes, commonest first, each with its commonest wording."""
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for student, marks in everyone.items():
        for name, exercise in marks.result.exercises.items():
            if exercise.mistake not in (None, "not_started") and name in marks.points:
                what = exercise.diagnosis.what["en"] if exercise.diagnosis else ""
                found[name, exercise.mistake][student] = what
    mistakes = [
        Mistake(exercise, name, statistics.mode(wordings.values()), list(wordings))
        for (exercise, name), wordings in found.items()
    ]
    return sorted(mistakes, key=lambda mistake: -len(mistake.students))
