"""Each student's marks as the gradebook has them. Every output is made from these."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..model.course import Course
from ..model.results import Result
from ..model.store import read_results
from .gradebook import Gradebook, course_maxima, open_gradebook
from .update import update


@dataclass
class Marks:
    result: Result
    points: dict[str, float | None]  # by exercise and question; None when pending or faulty
    comments: dict[str, str]
    written: float | None
    total: float | None  # None while any of `points` is; before any late penalty
    pending: list[str]  # the written questions that nobody has read
    status: str
    by_hand: list[str] = field(default_factory=list)  # a TA's mark or extra credit counts there
    to_review: list[str] = field(default_factory=list)  # overrides of what has since changed
    flagged: bool = False  # by a TA, in formgrader

    @property
    def points_so_far(self) -> float | None:
        """The total without the unread answers. None while an exercise has no mark."""
        return _sum(points for name, points in self.points.items() if name not in self.pending)


def read_marks(out: Path, course: Course) -> dict[str, Marks]:
    """By student, in order. The gradebook first catches up with any run that was cut short."""
    results = read_results(out)
    update(out, course, results)
    with open_gradebook(out) as book:
        return {student: _marks(book, course, results[student]) for student in sorted(results)}


def _marks(book: Gradebook, course: Course, result: Result) -> Marks:
    saved = book.grades(result.student)
    grades = {name: saved[name] for name in course_maxima(course)}
    points = {name: grade.points for name, grade in grades.items()}
    return Marks(
        result=result,
        points=points,
        comments={name: g.comment for name, g in grades.items() if g.comment and g.comment.strip()},
        written=_sum(points[name] for name in course.written),
        total=_sum(points.values()),
        pending=[name for name in course.written if points[name] is None],
        status=result.status,
        by_hand=[name for name, g in grades.items() if g.manual is not None or g.extra],
        to_review=[name for name, grade in grades.items() if grade.to_review],
        flagged=book.is_flagged(result.student),
    )


def _sum(points: Iterable[float | None]) -> float | None:
    total = 0.0
    for value in points:
        if value is None:
            return None
        total += value
    return round(total, 6)
