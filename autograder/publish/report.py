"""The class report: who needs a person, how the class did, and what to teach again."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlencode

from ..marks import Marks
from ..marks.answers import maxima
from ..marks.cases import Cases
from ..marks.decisions import STUDENT
from ..marks.final import Grade, works_to_mark
from ..marks.outcome import LOOK, NO_MARK, UNREAD
from ..marks.pairs import Proposal
from ..marks.submitted import folder_of
from ..model.course import Course
from ..model.store import file_stem
from .rendering import TEMPLATES
from .similar.copies import Copy

BINS = 10
COPIES_SHOWN = 100  # side by side; similar.csv has them all
ASK_DELAY = "How late was it? Write the days, or 0, under late_days in adjustments.csv."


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


@dataclass
class Marker:
    """How one person marked one question."""

    name: str
    answers: int
    mean: float
    ticked: list[float]  # by rubric item, the share of their answers that got it


def report_page(
    out: Path,
    course: Course,
    grades: dict[str, Grade],
    cases: Cases,
    proposals: list[Proposal],
    copies_html: str,
) -> str:
    everyone = works_to_mark(grades)
    totals = [grade.total for grade in grades.values() if grade.total is not None]
    attention = {student: _reasons(marks) for student, marks in everyone.items()}
    for student in (student for student in everyone if grades[student].needs_delay):
        attention[student].append((STUDENT, ASK_DELAY))
    blank_first = sorted(everyone, key=lambda s: everyone[s].points_so_far is not None)
    return TEMPLATES.get_template("report.html").render(
        course=course,
        language="en",
        everyone=everyone,
        grades=grades,
        cases=cases,
        proposals=proposals,
        copies_html=copies_html,
        stems={student: _stem(student) for student in grades},
        has_files={student for student in grades if folder_of(out, student).is_dir()},
        place=lambda student, item: f"mark.html#{urlencode({'student': student, 'item': item})}",
        offered=[o.answer for m in everyone.values() for o in m.answers.values() if o.is_offered],
        markers={q: found for q in course.written if len(found := _markers(q, everyone)) > 1},
        attention={student: attention[student] for student in blank_first if attention[student]},
        unread={student: marks.pending for student, marks in everyone.items() if marks.pending},
        special=[g for g in grades.values() if g.late or g.adjustment or g.team or g.extra_days],
        totals=totals,
        median=statistics.median(totals) if totals else None,
        histogram=_histogram(totals, course.max_points),
        maxima=maxima(course),
        success={
            name: _success([marks.points[name] for marks in everyone.values()], maximum)
            for name, maximum in maxima(course).items()
            # Until all are read, a question's only marks would be the zeros of empty answers.
            if not any(name in marks.pending for marks in everyone.values())
        },
        mistakes=_mistakes(everyone),
        repairs={s: m.result.repairs for s, m in everyone.items() if m.result.repairs},
    )


def copies_section(copies: list[Copy], students: Collection[str]) -> str:
    if not copies:
        return ""
    section = TEMPLATES.get_template("copies.html")
    return section.render(copies=copies, students=students, stem=_stem, shown=COPIES_SHOWN)


def _stem(student: str) -> str:
    return quote(file_stem(student))


def relay_page(address: str | None) -> str:
    return TEMPLATES.get_template("relay.html").render(language="en", address=address)


def _reasons(marks: Marks) -> list[tuple[str, str]]:
    """Why a person is needed, each with the item that it concerns."""
    reasons = [(STUDENT, line) for line in marks.warnings]
    outcomes = marks.answers
    if not any(outcome.answer.found for outcome in outcomes.values()) and marks.total is None:
        reasons.append((STUDENT, "Blank until it is graded again, or marked by hand."))
        expected = [UNREAD, NO_MARK, LOOK]
    else:
        expected = [UNREAD]
    for item, outcome in outcomes.items():
        if outcome.waits and outcome.waits not in expected:
            reasons.append((item, outcome.waits))
        if outcome.to_review:
            reasons.append((item, "changed since its mark was overridden"))
        if outcome.flagged:
            reasons.append((item, "flagged"))
    if marks.flagged and not any(outcome.flagged for outcome in outcomes.values()):
        reasons.append((STUDENT, "Flagged."))
    return reasons


def _markers(question: str, everyone: dict[str, Marks]) -> list[Marker]:
    given: dict[str, list[tuple[float, list[str]]]] = defaultdict(list)
    items: list[str] = []
    for marks in everyone.values():
        outcome, items = marks.answers[question], list(marks.rubrics[question].items)
        if outcome.mark and outcome.points is not None:
            ticks = outcome.mark.value["ticks"]
            given[outcome.mark.who].append((outcome.points - outcome.extra, ticks))
    return [
        Marker(
            name,
            len(found),
            statistics.fmean(points for points, _ in found),
            [statistics.fmean(item in ticks for _, ticks in found) for item in items],
        )
        for name, found in sorted(given.items())
    ]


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
