"""An output folder to export from."""

import re
from dataclasses import replace
from zipfile import ZipFile

from autograder.model.course import Exercise, load_course
from autograder.model.results import SUBMISSION, ExerciseResult, Result, WrittenAnswer
from autograder.publish.lms import export
from autograder.read.intake import find_submissions
from tests.marks.synthetic import enter, grade

from .fixtures import read_rows, write_rows, write_zip

COURSE = replace(load_course(), exercises={"code": Exercise("code", 40, 1)}, written={"q1": 10})


class Desk:
    """A TA's folder, in which marks are given rather than earned."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def grade(self, files, *points, **changes):
        """For each student, by id: the code's points, or those and the written answer's."""
        found = find_submissions(write_zip(self.folder / "d.zip", files), COURSE.limits)
        for submission, given in zip(found, points, strict=True):
            code, written = given if isinstance(given, tuple) else (given, 0)
            student = submission.student
            result = Result(student, name=submission.name, lms=submission.lms)
            result.fingerprints = {SUBMISSION: submission.fingerprint()}
            result.exercises = {"code": ExerciseResult(code, 40)}
            result.written = {"q1": WrittenAnswer("" if written == 0 else f"By {student}.")}
            result.file = f"[{student}]"  # which tells whose work a page is about
            grade(self.out, replace(result, **changes), course=COURSE)
            if written:
                enter(self.out, "q1", written, student=student, course=COURSE)

    def export(self, rows, course=COURSE, column=None, **saved_as):
        """The grades, having checked that no other cell has changed."""
        worksheet = write_rows(self.folder / "Notes é.csv", rows, **saved_as)
        self.summary = export(worksheet, self.out, course, column)
        self.rows = read_rows(self.out / "export" / worksheet.name)
        at = next(i for i, title in enumerate(rows[0]) if f"of {title!r}." in self.summary)
        assert [r[:at] + r[at + 1 :] for r in self.rows] == [r[:at] + r[at + 1 :] for r in rows]
        return [row[at] for row in self.rows[1:]]

    def pages(self, name="feedback.zip"):
        with ZipFile(self.out / "export" / name) as archive:
            pages = {name: archive.read(name).decode() for name in archive.namelist()}
        return {name: re.search(r" \[(.*)\]</p>", page)[1] for name, page in pages.items()}

    def listed(self, heading):
        """The lines under a heading of the summary."""
        lines = iter(self.summary.splitlines())
        found = next(line for line in lines if heading in line and not line.startswith(" "))
        return [next(lines).strip() for _ in range(int(found.rpartition("(")[2][:-2]))]
