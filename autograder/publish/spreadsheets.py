"""The CSV files for staff: grades.csv, similar.csv and proposed_pairs.csv."""

import csv
import io
import re
from collections.abc import Iterable

from ..marks.adjustments import COLUMNS
from ..marks.cases import Cases
from ..marks.final import Grade
from ..marks.pairs import Proposal
from ..model.course import Course
from .rendering import number
from .similar.copies import Copy

Cell = str | float | None


def grades_csv(course: Course, grades: dict[str, Grade]) -> bytes:
    """The first column is one that scripts can do without: see `_csv`."""
    headings = ["name", "student", "status", *course.exercises, "written", "total", "pending"]
    headings += [*course.written, "earned", "late_days", "late_penalty", "adjustment", "partners"]
    rows = (_row(course, grade) for grade in grades.values())
    return _csv([*headings, "lms_grade", "lms_maximum"], rows)


def _row(course: Course, grade: Grade) -> list[Cell]:
    marks = grade.marks
    return [
        grade.name,
        grade.student,
        marks.status,
        *map(marks.points.get, course.exercises),
        marks.written,
        grade.total,
        " ".join(marks.pending + ["late_days"] * grade.needs_delay),
        *map(marks.points.get, course.written),
        marks.points_so_far,
        grade.late.days if grade.late else 0,
        grade.penalty,
        grade.adjustment,
        " & ".join(grade.team),
        None if grade.exported is None else str(grade.exported),
        grade.person.maximum if grade.person else None,
    ]


def similar_csv(copies: list[Copy]) -> bytes:
    def row(copy: Copy) -> list[Cell]:
        works = (copy.student, copy.other)
        names = " and ".join(work.name or work.id for work in works)
        ids_say_who = all(work.name in work.id for work in works)
        evidence = copy.evidence if ids_say_who else f"{names}. {copy.evidence}"
        return [copy.student.id, copy.other.id, evidence]

    return _csv(["student", "other", "evidence"], map(row, copies))


def pairs_csv(proposals: list[Proposal], cases: Cases) -> bytes:
    """With the columns of adjustments.csv, so that a row can be copied there."""
    rows = (
        {
            "student": p.student,
            "partner": p.partner,
            "reason": f"{cases.name(p.student)} & {cases.name(p.partner)}: {p.reason}",
        }
        for p in proposals
    )
    return _csv(COLUMNS, (map(row.get, COLUMNS) for row in rows))


def _csv(headings: Iterable[str], rows: Iterable[Iterable[Cell]]) -> bytes:
    """Excel needs a byte order mark to read accents. A script that does not expect the mark finds
    it glued to the first heading."""
    text = io.StringIO()
    csv.writer(text).writerows([headings, *(map(_written, row) for row in rows)])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _written(cell: Cell) -> str:
    """Text is never a formula. A French spreadsheet starts a new cell at any semicolon."""
    if not isinstance(cell, str):
        return number(cell, digits=6)
    return re.sub(r"""(^|[;\t\r\n])(?=[\s"]*[=+@-])""", r"\1'", cell)
