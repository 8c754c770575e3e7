"""Puts each row's grade in the worksheet, zips the pages, and says who was left and why."""

import io
from collections import defaultdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ...marks.cases import SET_ASIDE, Cases
from ...marks.final import Grade
from ...marks.outcome import DISAGREE
from ...marks.roster import merged, read_roster, save_roster
from ...model.course import Course
from ...model.errors import Refusal
from ...model.results import OK, Result
from ...model.store import read_results, write_file
from ...model.table import number, read_table
from .. import feedback_path, publish
from ..staff import PAIRS
from . import canvas, moodle
from .worksheet import Row, Sheet

Notes = dict[str, list[str]]  # a heading, and who comes under it
LEFT = "Left as they were"
NO_DELAY = (
    "delay unknown: how late was it? Write the days, or 0, under late_days in adjustments.csv"
)
ZEROS = "Zeros, which Moodle 5.2 and later may skip: check them, and enter them by hand"
TEAMS_ZIP = "team-feedback-new-moodle-only.zip"
TEAMS_ADVICE = (
    "Only on Moodle 4.1.5, 4.2.2 or later. An older one takes a team's id for a student's, and"
    " gives these pages to the wrong people: there, send them yourself."
)


class Left(Exception):
    """Why a row gets no grade, then any detail."""


def export(
    worksheet: Path,
    out: Path,
    course: Course,
    column: str | None = None,
    language: str | None = None,
) -> str:
    """Write the filled worksheet and feedback.zip to `out/export`, and return what to print.

    Every page is first written again, with the delays and the scale that the worksheet gives.
    `column` names the assignment in a Canvas gradebook that has several.
    """
    if not (results := read_results(out)):
        raise Refusal(f"{out} holds no marks: run `make grade` first.")
    sheet = _read_sheet(worksheet, list(results.values()), course, column)
    if any(row.matches for row in sheet.rows):  # or it is another class's
        save_roster(out, merged(read_roster(out), sheet.people()))
    published = publish(out, course, language)
    cases = published.cases
    if cases.refused:
        raise Refusal("\n".join([*cases.refused, "Nothing was exported."]))

    notes: Notes = defaultdict(list)
    pages: dict[str, Path] = {}
    team_pages: dict[str, Path] = {}
    filled = 0
    for row in sheet.rows:
        try:
            grade = _grade_of(row, published.grades, cases)
        except Left as left:
            reason, *detail = left.args
            notes[f"{LEFT}, {reason}"].append(": ".join(filter(None, [_who(row), *detail])))
            continue
        _note_filled(row, grade, sheet, notes)
        row.cells[sheet.column] = str(grade.exported)
        filled += 1
        page = feedback_path(out, grade.student)
        if name := row.matches[0].feedback_name if row.matches else row.feedback_name:
            (team_pages if any(match.may_stray for match in row.matches) else pages)[name] = page
        else:
            notes["Filled, but send the feedback yourself"].append(f"{_who(row)}: {page}")
    _note_unmatched(sheet, results, notes)
    for line in cases.fuller_but_unmarked:
        notes[SET_ASIDE].append(line)
    for pair in published.proposals:
        heading = f"Not taken as pairs until their rows of {PAIRS} are in adjustments.csv"
        notes[heading].append(f"{cases.name(pair.student)} and {cases.name(pair.partner)}")

    lines = [f"Filled {filled} of {len(sheet.rows)} rows of {sheet.table.header[sheet.column]!r}."]
    for heading, people in sorted(notes.items()):
        lines += [f"{heading} ({len(people)}):", *(f"  {person}" for person in people)]
    lines += _write(out / "export", sheet, pages, team_pages)
    return "\n".join(map(_printable, lines))


def _write(folder: Path, sheet: Sheet, pages: dict[str, Path], teams: dict[str, Path]) -> list[str]:
    """Returns how to upload the files."""
    target, archive = folder / sheet.table.path.name, folder / "feedback.zip"
    write_file(archive, _zipped(pages))
    write_file(target, sheet.table.as_csv().encode(sheet.encoding))
    lines = [f"First upload {target}", *(f"  {advice}" for advice in sheet.advice)]
    lines.append(f"Then upload {archive} (pages: {len(pages)})")
    if teams:
        write_file(folder / TEAMS_ZIP, _zipped(teams))
        lines += [f"Then upload {folder / TEAMS_ZIP} (pages: {len(teams)})", f"  {TEAMS_ADVICE}"]
    else:
        (folder / TEAMS_ZIP).unlink(missing_ok=True)
    return lines


def _read_sheet(path: Path, results: list[Result], course: Course, column: str | None) -> Sheet:
    table = read_table(path, moodle.TITLES + canvas.TITLES)
    of_moodle, of_canvas = (table.count(lms.TITLES) for lms in (moodle, canvas))
    if max(of_moodle, of_canvas) < 2:
        raise Refusal(
            f"{path} is not a worksheet in French or English: it has no column 'Identifier' or"
            " 'Identifiant' (Moodle), nor 'Student' and 'ID' (Canvas). If it is in another"
            " language, set the LMS to one of those two, download it again, and keep that language"
            " for the upload."
        )
    if of_moodle >= of_canvas:
        return moodle.read_sheet(table, results)
    return canvas.read_sheet(table, results, course, column)


def _grade_of(row: Row, grades: dict[str, Grade], cases: Cases) -> Grade:
    if len(row.matches) > 1 and not row.closed:
        raise Left("several submissions", ", ".join(match.student for match in row.matches))
    student = row.matches[0].student if row.matches else row.student
    team = cases.team(student)
    if not (row.matches or (student in grades and len(team.members) > 1)):
        has_points = team.amounts("points")
        raise Left("no submission", "its points in adjustments.csv need one" if has_points else "")
    if row.closed:
        raise Left(row.closed)
    grade = grades[student]
    marks = grade.marks
    if grade.rivals:
        raise Left("copies marked differently", ", ".join(grade.rivals))
    if marks.total is None and marks.result.status != OK:
        raise Left("not graded", marks.result.status, marks.result.detail)
    waiting = [(name, o) for name, o in marks.answers.items() if o.points is None]
    if undecided := [name for name, o in waiting if o.answer.held or o.waits == DISAGREE]:
        raise Left("waiting for a decision in `make mark`", ", ".join(undecided))
    if faulty := [name for name, _ in waiting if name not in marks.pending]:
        raise Left("grader fault", ", ".join(faulty))
    if marks.pending:
        raise Left("pending answers", ", ".join(marks.pending))
    if grade.needs_delay:
        raise Left(NO_DELAY)
    if grade.exported is None:
        raise Left("listed twice in the worksheet")
    return grade


def _note_filled(row: Row, grade: Grade, sheet: Sheet, notes: Notes) -> None:
    def note(heading: str, detail: object = "") -> None:
        notes[heading].append(": ".join(filter(None, [_who(row), str(detail)])))

    marks = grade.marks
    if grade.late and grade.late.share:
        days = "" if grade.late.days is None else f"{grade.late.days} d, "
        note("Filled, late", f"{days}{grade.late.share * 100:g}% taken off")
    elif grade.late:
        note("Filled, late with no penalty")
    if grade.adjustment:
        note("Filled, with points from adjustments.csv", f"{grade.adjustment:+g}")
    if grade.team and marks.result.student != grade.student:
        note("Filled, from a partner's work", marks.result.name or marks.result.student)
    if row.draft:
        note("Filled, from a draft")
    if marks.to_review:
        note("Filled, with an override older than the work")
    if marks.flagged:
        note("Filled, though flagged by a marker")
    if row.matches and not marks.result.lms and not grade.team:
        note("Filled, matched by name", marks.result.student)
    if grade.exported != grade.scaled:
        note("Filled, cut to the maximum", grade.scaled)
    if (earlier := row.cells[sheet.column].strip()) and number(earlier) != number(
        f"{grade.exported}"
    ):
        note("Filled, over an earlier grade", f"{earlier} is now {grade.exported}")
    if not grade.exported and sheet.may_skip_zeros:
        note(ZEROS)


def _note_unmatched(sheet: Sheet, results: dict[str, Result], notes: Notes) -> None:
    matches = [match for row in sheet.rows for match in row.matches]
    matched = {student for match in matches for student in (match.student, *match.copies)}
    for student, result in results.items():
        if student not in matched:
            heading = "Submissions that match no row"
            if "anonymous_id" in result.lms:
                heading += ", being anonymous: grade a download with names into the same folder"
            name = result.name
            notes[heading].append(student if name in ("", student) else f"{name} ({student})")


def _zipped(pages: dict[str, Path]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, page in pages.items():
            archive.writestr(ZipInfo(name), page.read_bytes(), ZIP_DEFLATED)
    return content.getvalue()


def _who(row: Row) -> str:
    return f"{row.name} ({row.id})"


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() or c == "\xa0" else ascii(c)[1:-1] for c in line)
