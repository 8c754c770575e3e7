"""Each student's marks and total. Every output is made from these."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..model.course import Course
from ..model.results import Result
from ..model.store import read_results
from .answers import answers_of, warnings
from .decisions import STUDENT, Standing
from .outcome import Outcome, outcome_of
from .rubric import Rubric, rubrics
from .store import Store


@dataclass
class Marks:
    result: Result
    points: dict[str, float | None]  # by exercise and question; None while it waits for a person
    comments: dict[str, str]
    written: float | None
    total: float | None  # None while any of `points` is; before any late penalty
    pending: list[str]  # the written questions that have no mark
    status: str
    by_hand: list[str] = field(default_factory=list)  # a TA's mark or extra credit counts there
    to_review: list[str] = field(default_factory=list)  # overrides of what has since changed
    flagged: bool = False  # the submission, or any of its answers
    warnings: list[str] = field(default_factory=list)  # those that nobody has dismissed
    answers: dict[str, Outcome] = field(default_factory=dict)  # the detail of `points`
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # the same for everyone

    @property
    def points_so_far(self) -> float | None:
        """The total without the unread answers. None while an exercise has no mark."""
        return _sum(points for name, points in self.points.items() if name not in self.pending)


def read_marks(out: Path, course: Course) -> dict[str, Marks]:
    """By student, in order."""
    return class_marks(course, read_results(out), Store.read(out))


def class_marks(course: Course, results: dict[str, Result], store: Store) -> dict[str, Marks]:
    standing = Standing(store.decisions)
    guides = rubrics(course, standing)
    return {s: _marks(results[s], course, store, standing, guides) for s in sorted(results)}


def _marks(
    result: Result, course: Course, store: Store, standing: Standing, guides: dict[str, Rubric]
) -> Marks:
    outcomes = {
        answer.item: outcome_of(answer, standing, guides.get(answer.item))
        for answer in answers_of(result, course, store)
    }
    points = {name: outcome.points for name, outcome in outcomes.items()}
    lines, notice = warnings(result)
    return Marks(
        result=result,
        points=points,
        comments={name: o.comment for name, o in outcomes.items() if o.comment},
        written=_sum(points[name] for name in course.written),
        total=_sum(points.values()),
        pending=[name for name in course.written if points[name] is None],
        status=result.status,
        by_hand=[name for name, o in outcomes.items() if o.mark or o.extra],
        to_review=[name for name, outcome in outcomes.items() if outcome.to_review],
        flagged=any(standing.on(result.student, item, "flag") for item in [STUDENT, *outcomes]),
        warnings=[] if standing.on(result.student, STUDENT, "seen", notice) else lines,
        answers=outcomes,
        rubrics=guides,
    )


def _sum(points: Iterable[float | None]) -> float | None:
    total = 0.0
    for value in points:
        if value is None:
            return None
        total += value
    return round(total, 6)
