"""What people read, made from the gradebook: grades.csv, the feedback pages and the report."""

from pathlib import Path

from ..marks import Marks, read_marks
from ..model.course import Course
from ..model.store import file_stem, write_file
from .feedback import feedback_page
from .grades_csv import grades_csv
from .report import report_page


def publish(out: Path, course: Course, language: str | None = None) -> dict[str, Marks]:
    """Write every page. Feedback is in `language`, or else in that of each submission."""
    everyone = read_marks(out, course)
    write_file(out / "grades.csv", grades_csv(course, everyone))
    for student, marks in everyone.items():
        page = feedback_page(course, marks, language or marks.result.language)
        write_file(out / "feedback" / f"{file_stem(student)}.html", page)
    write_file(out / "report.html", report_page(course, everyone))
    return everyone
