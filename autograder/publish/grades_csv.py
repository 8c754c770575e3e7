"""grades.csv: one row a student."""

import csv
import io
import re

from ..marks import Marks
from ..model.course import Course
from .rendering import number


def grades_csv(course: Course, everyone: dict[str, Marks]) -> bytes:
    """Excel needs a byte order mark to read accents. A script that does not expect the mark finds
    it glued to the first heading, so the first column is one that scripts can do without."""
    text = io.StringIO()
    table = csv.writer(text)
    headings = ["name", "student", "status", *course.exercises, "written", "total", "pending"]
    table.writerow([*headings, *course.written])
    for student, marks in everyone.items():
        words = [marks.result.name or student, student, marks.status]
        points = [*map(marks.points.get, course.exercises), marks.written, marks.points_so_far]
        numbers = [number(value, digits=6) for value in points]
        written = [number(marks.points[question], digits=6) for question in course.written]
        table.writerow([*map(_not_a_formula, words), *numbers, " ".join(marks.pending), *written])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _not_a_formula(text: str) -> str:
    """A French spreadsheet starts a new cell at a semicolon, wherever the quotes are."""
    return re.sub(r"""(^|[;\t\r\n])(?=[\s"]*[=+@-])""", r"\1'", text)
