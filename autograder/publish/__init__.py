"""What people read, made from the marks: grades.csv, the feedback pages and the report."""

from pathlib import Path

from ..marks import Marks, read_marks
from ..model.course import Course
from ..model.store import file_stem, write_file
from .feedback import feedback_page
from .grades_csv import grades_csv
from .report import relay_page, report_page


def publish(out: Path, course: Course, language: str | None = None) -> dict[str, Marks]:
    """Write every page. Feedback is in `language`, or else in that of each submission."""
    everyone = read_marks(out, course)
    publish_class(out, course, everyone)
    for student, marks in everyone.items():
        page = feedback_page(course, marks, language or marks.result.language)
        write_file(out / "feedback" / f"{file_stem(student)}.html", page)
    return everyone


def publish_class(out: Path, course: Course, everyone: dict[str, Marks]) -> None:
    """The files for staff, which are quick enough to write after each change of a mark."""
    write_file(out / "grades.csv", grades_csv(course, everyone))
    write_file(out / "report.html", report_page(out, course, everyone))
    if not (out / "mark.html").exists():
        publish_address(out, None)


def publish_address(out: Path, address: str | None) -> None:
    """The report's links go through mark.html, so that the report holds no token."""
    write_file(out / "mark.html", relay_page(address))
