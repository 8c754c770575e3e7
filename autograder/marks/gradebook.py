"""nbgrader's gradebook, through SQL: its ORM takes seconds to import and commits row by row.

Each exercise and written question is an item: one nbgrader cell, with a grade and a comment.
"""

import hashlib
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..model.course import Course
from ..model.errors import Refusal
from ..model.results import Result
from ..model.store import file_stem, write_file

FORMAT = 1
DATABASE_URL = "sqlite:///gradebook.db"  # relative, as a URL cannot hold every path
CONFIG = f'c = get_config()\nc.CourseDirectory.db_url = "{DATABASE_URL}"\n'


@dataclass
class Grade:
    """What formgrader shows and edits for one item of one student."""

    out_of: float
    auto: float | None
    manual: float | None
    extra: float | None
    comment: str | None
    to_review: bool  # a manual mark beside formgrader's Resolve button

    @property
    def points(self) -> float | None:
        mark = self.auto if self.manual is None else self.manual
        return None if mark is None else mark + (self.extra or 0)


def course_folder(out: Path) -> Path:
    return out / "nbgrader"


def notebook_path(out: Path, course: Course, student: str) -> Path:
    folder = course_folder(out) / "autograded" / nbgrader_id(student) / course.name
    return folder / f"{course.name}.ipynb"


def nbgrader_id(student: str) -> str:
    """The student's id, unchanged unless it would break nbgrader's paths, pages or export."""
    safe = _harmless(file_stem(student))
    return safe if safe == student else f"{safe}-{submission_id(student)[:8]}"


def submission_id(student: str) -> str:
    return hashlib.sha256(student.encode()).hexdigest()[:32]


def _harmless(text: str) -> str:
    """nbgrader puts ids and names in HTML and in CSV as they are."""
    return re.sub(r'[\x00-\x1f,;"<>&\\]|^[\s=+@-]|\s$', "_", text)


@contextmanager
def open_gradebook(out: Path) -> Iterator["Gradebook"]:
    """One transaction: all of it is kept, or none."""
    path = course_folder(out) / "gradebook.db"
    config = path.with_name("nbgrader_config.py")
    if not config.exists():
        write_file(config, CONFIG)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
                db.executescript(f"BEGIN; {schema} COMMIT;")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise Refusal(f"{path} comes from a later version of the autograder: upgrade it.")
            db.execute("BEGIN IMMEDIATE")
            yield Gradebook(db)
            db.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        raise Refusal(f"Cannot use the gradebook {path}: {error}.") from error


class Gradebook:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def maxima(self) -> dict[str, float]:
        query = "SELECT name, max_score FROM base_cell JOIN grade_cells USING (id)"
        return dict(self.db.execute(query))

    def grades(self, student: str) -> dict[str, Grade]:
        rows = self.db.execute(
            """SELECT name, max_score, auto_score, manual_score, extra_credit, manual_comment,
                      needs_manual_grade AND manual_score IS NOT NULL
               FROM grade JOIN base_cell ON base_cell.id = grade.cell_id
               JOIN grade_cells ON grade_cells.id = grade.cell_id
               LEFT JOIN comment ON comment.id = grade.id
               WHERE grade.notebook_id = ?""",
            [submission_id(student)],
        )
        return {name: Grade(*values) for name, *values in rows}

    def is_flagged(self, student: str) -> bool:
        query = "SELECT 1 FROM submitted_notebook WHERE id = ? AND flagged"
        return bool(self.db.execute(query, [submission_id(student)]).fetchone())

    def digests(self) -> dict[str, str | None]:
        return dict(self.db.execute("SELECT student, digest FROM autograder_student"))

    def history(self, student: str) -> str:
        query = "SELECT history FROM autograder_student WHERE student = ?"
        row = self.db.execute(query, [student]).fetchone()
        return row[0] if row else "{}"

    def set_course(self, course: Course) -> None:
        self._put("assignment", id="assignment", name=course.name, course_id="default_course")
        self._put("notebook", id="notebook", name=course.name, assignment_id="assignment")
        for table in ("grade_cells", "solution_cells", "base_cell"):
            self.db.execute(f"DELETE FROM {table}")
        for name, points in course_maxima(course).items():
            graded, answer = f"grade-{name}", f"solution-{name}"
            kind = "markdown" if name in course.written else "code"
            self._put("base_cell", id=graded, name=name, notebook_id="notebook", type="GradeCell")
            self._put("grade_cells", id=graded, max_score=points, cell_type=kind)
            self._put(
                "base_cell", id=answer, name=name, notebook_id="notebook", type="SolutionCell"
            )
            self._put("solution_cells", id=answer)

    def add_submission(self, result: Result) -> None:
        student, submission = nbgrader_id(result.student), submission_id(result.student)
        self._put("student", id=student, last_name=_harmless(result.name) or None)
        self._put(
            "submitted_assignment", id=submission, assignment_id="assignment", student_id=student
        )
        self.db.execute(
            """INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
               VALUES (?, ?, 'notebook', 0)""",
            [submission, submission],
        )

    def set_grades(self, student: str, grades: dict[str, Grade]) -> None:
        submission = submission_id(student)
        for table in ("grade", "comment"):
            self.db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", [submission])
        for name, grade in grades.items():
            key, needs_a_person = f"{submission}-{name}", grade.points is None or grade.to_review
            marks = (grade.auto, grade.manual, grade.extra, needs_a_person)
            self.db.execute(
                "INSERT INTO grade VALUES (?, ?, ?, ?, ?, ?, ?)",
                [key, submission, f"grade-{name}", *marks],
            )
            self.db.execute(
                "INSERT INTO comment VALUES (?, ?, ?, NULL, ?)",
                [key, submission, f"solution-{name}", grade.comment],
            )

    def set_history(self, student: str, history: str) -> None:
        self._put("autograder_student", student=student, digest=None, history=history)

    def set_digest(self, student: str, digest: str) -> None:
        query = "UPDATE autograder_student SET digest = ? WHERE student = ?"
        self.db.execute(query, [digest, student])

    def add_note(self, note: str) -> None:
        self._put("autograder_note", note=note)

    def take_notes(self) -> list[str]:
        notes = self.db.execute("SELECT note FROM autograder_note ORDER BY rowid").fetchall()
        if notes:
            self.db.execute("DELETE FROM autograder_note")
        return [note for (note,) in notes]

    def _put(self, table: str, **row: object) -> None:
        columns, slots = ", ".join(row), ", ".join("?" * len(row))
        self.db.execute(f"REPLACE INTO {table} ({columns}) VALUES ({slots})", list(row.values()))


def course_maxima(course: Course) -> dict[str, float]:
    """The points of each item: the exercises, then the written questions."""
    return {name: e.points for name, e in course.exercises.items()} | course.written
