"""What lateness costs."""

import math
from dataclasses import dataclass

from ..model.course import Course

DAY = 24 * 60  # minutes


@dataclass(frozen=True)
class Lateness:
    """Of work that came after the deadline."""

    days: int | None  # begun, after any extension and the grace; None if the delay is not known
    share: float | None  # of the total; None if it depends on that delay


def lateness(course: Course, minutes: float | None, extra_days: float = 0) -> Lateness:
    """`minutes` is the delay, or None for work that is late by an unknown time.

    With 15 minutes of grace, 10 minutes are no day, 24 h 10 is one day, and 26 h are two.
    """
    forgiven = course.late_grace_minutes + extra_days * DAY
    if minutes is not None:
        days = max(math.ceil(round((minutes - forgiven) / DAY, 9)), 0)
        return Lateness(days, _share(course, days))
    least, most = _share(course, 0 if forgiven else 1), _share(course, 1_000_000)
    return Lateness(None, least if least == most else None)


def _share(course: Course, days: int) -> float:
    share = course.late_penalty + course.late_per_day * days if days else 0
    return round(min(share, course.late_most), 9)
