"""What people read, made from the marks: grades.csv, the feedback pages and the report."""

from pathlib import Path

from ..marks import read_marks
from ..model.course import Course
from ..model.store import file_stem, write_file
from .feedback import feedback_page
from .staff import StaffFiles, publish_address

__all__ = ["StaffFiles", "publish", "publish_address"]


def publish(out: Path, course: Course, language: str | None = None) -> StaffFiles:
    """Write every page. Feedback is in `language`, or else in that of each submission."""
    everyone = read_marks(out, course)
    files = StaffFiles(out, course, {student: marks.result for student, marks in everyone.items()})
    files.write(everyone)
    files.write_lists()
    pages = {feedback_path(out, student): grade for student, grade in files.grades.items()}
    for former_partner in set((out / "feedback").glob("*.html")) - pages.keys():
        former_partner.unlink()
    for path, grade in pages.items():
        write_file(path, feedback_page(course, grade, language or grade.marks.result.language))
    return files


def feedback_path(out: Path, student: str) -> Path:
    return out / "feedback" / f"{file_stem(student)}.html"
