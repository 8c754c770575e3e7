"""The final grade: the marks, less lateness, plus adjustments, on the LMS's scale.

grades.csv, the feedback page, the report and the export all show this one computation.
"""

from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from ..model.course import Course
from .cases import Cases, Team
from .late import DAY, Lateness, lateness
from .pairs import identity
from .roster import Person
from .totals import Marks


@dataclass
class Grade:
    student: str
    name: str
    marks: Marks  # of the work that counts, which may be a partner's
    out_of: float
    team: list[str] = field(default_factory=list)  # all the partners' names, if there are any
    late: Lateness | None = None
    extra_days: float = 0
    adjustment: float = 0
    reasons: list[str] = field(default_factory=list)  # for the adjustment, as the student sees them
    person: Person | None = None  # their row in the worksheet, once one has been exported
    rivals: list[str] = field(default_factory=list)  # copies of the work, marked differently

    @property
    def needs_delay(self) -> bool:
        """Staff must say how late the work was."""
        return self.late is not None and self.late.share is None

    @property
    def penalty(self) -> float | None:
        """In points. None while it, or what it is a share of, is not known."""
        earned, share = self.marks.points_so_far, self.late.share if self.late else 0
        if not share or earned is None:
            return 0 if share == 0 else None
        return max(round(earned - float(cents(earned * (1 - share))), 6), 0)

    @property
    def total(self) -> float | None:
        """Without the unread answers."""
        earned, penalty = self.marks.points_so_far, self.penalty
        if earned is None or penalty is None:
            return None
        return max(round(earned - penalty + self.adjustment, 6), 0)

    @property
    def scaled(self) -> Decimal | None:
        """On the LMS's scale. None until the grade is complete."""
        if self.person is None or self.marks.total is None or self.total is None or self.rivals:
            return None
        return cents(self.total / self.out_of * self.person.maximum)

    @property
    def exported(self) -> Decimal | None:
        if (scaled := self.scaled) is None or not self.person or self.person.takes_extra_credit:
            return scaled
        return min(scaled, cents(self.person.maximum))


def cents(value: float) -> Decimal:
    return Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)


def final_grades(course: Course, everyone: dict[str, Marks], cases: Cases) -> dict[str, Grade]:
    """For each submission, and for each partner who has none."""
    partners = [member for team in cases.teams for member in team.members if cases.work_of(member)]
    return {s: _grade(s, course, everyone, cases) for s in sorted({*everyone, *partners})}


def works_to_mark(grades: dict[str, Grade]) -> dict[str, Marks]:
    """Each submission that counts, once."""
    return {grade.marks.result.student: grade.marks for grade in grades.values()}


def _grade(student: str, course: Course, everyone: dict[str, Marks], cases: Cases) -> Grade:
    team, work = cases.team(student), cases.work_of(student)
    assert work is not None
    others = [m for m in team.members if m in everyone and m != work.student]
    twins = [m for m in others if identity(work) and identity(cases.results[m]) == identity(work)]
    copies = [copy for person in cases.people(work.student) for copy in person.copies]
    marks, rivals = _most_marked([everyone[s] for s in [work.student, *twins, *copies]])
    extra_days = max(team.amounts("extra_days"), default=0)
    is_late, minutes = _delay(team, [work.student, *twins], course, cases)
    # An extension's reason is often a private matter, and a partner reads the same page.
    reasons = [row.reason for _, row in team.rows if row.points and not row.extra_days]
    return Grade(
        student,
        cases.name(student),
        marks,
        course.max_points,
        team=[cases.name(member) for member in team.members if len(team.members) > 1],
        late=lateness(course, minutes, extra_days) if is_late else None,
        extra_days=extra_days,
        adjustment=max(team.amounts("points"), default=0),
        reasons=list(dict.fromkeys(filter(None, reasons))),
        person=next((person for person in cases.people(student) if person.is_open), None),
        rivals=rivals,
    )


def _most_marked(copies: list[Marks]) -> tuple[Marks, list[str]]:
    """One work under several ids needs marking once. The student's own copy comes first.

    Also gives the copies between which a person must choose, if there are any.
    """
    complete = [marks for marks in copies if marks.total is not None]
    most = max((len(marks.by_hand) for marks in complete), default=0)
    usable = [marks for marks in complete if len(marks.by_hand) == most] or copies[:1]
    if usable[0] is copies[0] or len({marks.total for marks in usable}) == 1:
        return usable[0], []
    return copies[0], list(dict.fromkeys(marks.result.student for marks in usable))


def _delay(team: Team, ids: list[str], course: Course, cases: Cases) -> tuple[bool, float | None]:
    """Whether the work was late when it first came in, and by how many minutes if that is known."""
    if stated := team.late_days:
        return stated[0] > 0, stated[0] * DAY
    files = {student: bool(cases.results[student].lms.get("late")) for student in ids}
    # A late file may have come since the worksheet was read.
    said = [(files[s] or p.late, p.minutes_late) for s in ids for p in cases.people(s)]
    said = said or [(is_late, None) for is_late in files.values()]
    if all(late is None for late, _ in said):
        return course.late_per_day > 0, None
    known = [minutes for _, minutes in said if minutes is not None]
    return all(late is not False for late, _ in said), min(known, default=None)
