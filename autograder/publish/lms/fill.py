"""Decides each row's grade, writes the two files, and says who was left and why."""

import io
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ...marks import Marks, read_marks
from ...marks.outcome import DISAGREE
from ...model.course import Course
from ...model.errors import Refusal
from ...model.results import OK, Result
from ...model.store import file_stem, write_file
from ...model.table import number, read_table
from . import canvas, moodle
from .worksheet import Row, Sheet

Notes = dict[str, list[str]]  # a heading, and who comes under it
LEFT = "Left as they were"
ZEROS = "Zeros, which Moodle 5.2 and later may skip: check them, and enter them by hand"
TEAMS_ZIP = "team-feedback-new-moodle-only.zip"
TEAMS_ADVICE = (
    "Only on Moodle 4.1.5, 4.2.2 or later. An older one takes a team's id for a student's, and"
    " gives these pages to the wrong people: there, send them yourself."
)


class Left(Exception):
    """Why a row gets no grade, then any detail."""


def export(worksheet: Path, out: Path, course: Course, column: str | None = None) -> str:
    """Write the filled worksheet and feedback.zip to `out/export`, and return what to print.

    `column` names the assignment in a Canvas gradebook that has several.
    """
    marks = read_marks(out, course)
    if not marks:
        raise Refusal(f"{out} holds no marks: run `make grade` first.")
    sheet = _read_sheet(worksheet, [mark.result for mark in marks.values()], course, column)
    notes: Notes = defaultdict(list)
    pages: dict[str, Path] = {}
    team_pages: dict[str, Path] = {}
    filled = 0
    for row in sheet.rows:
        try:
            mark = _marks_of(row, marks)
        except Left as left:
            reason, *detail = left.args
            notes[f"{LEFT}, {reason}"].append(": ".join(filter(None, [_who(row), *detail])))
            continue
        row.cells[sheet.column] = _grade(row, mark, sheet, course, notes)
        filled += 1
        page = out / "feedback" / f"{file_stem(mark.result.student)}.html"
        if name := row.matches[0].feedback_name:
            (team_pages if row.matches[0].may_stray else pages)[name] = page
        else:
            notes["Filled, but send the feedback yourself"].append(f"{_who(row)}: {page}")
    _note_unmatched(sheet, marks, notes)

    target, archive = out / "export" / worksheet.name, out / "export" / "feedback.zip"
    write_file(archive, _zipped(pages))
    write_file(target, sheet.table.as_csv().encode(sheet.encoding))
    lines = [f"Filled {filled} of {len(sheet.rows)} rows of {sheet.table.header[sheet.column]!r}."]
    for heading, people in sorted(notes.items()):
        lines += [f"{heading} ({len(people)}):", *(f"  {person}" for person in people)]
    lines += [f"First upload {target}", *(f"  {advice}" for advice in sheet.advice)]
    lines.append(f"Then upload {archive} (pages: {len(pages)})")
    if team_pages:
        write_file(teams := archive.with_name(TEAMS_ZIP), _zipped(team_pages))
        lines += [f"Then upload {teams} (pages: {len(team_pages)})", f"  {TEAMS_ADVICE}"]
    else:
        archive.with_name(TEAMS_ZIP).unlink(missing_ok=True)
    return "\n".join(map(_printable, lines))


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


def _marks_of(row: Row, marks: dict[str, Marks]) -> Marks:
    if not row.matches:
        raise Left("no submission")
    if row.closed:
        raise Left(row.closed)
    if len(row.matches) > 1:
        raise Left("several submissions", ", ".join(match.student for match in row.matches))
    [match] = row.matches
    own = marks[match.student]
    # One work graded under several ids needs marking only once.
    complete = [m for m in (own, *map(marks.__getitem__, match.copies)) if m.total is not None]
    usable = [mark for mark in complete if mark.by_hand] or complete
    if usable and (usable[0] is own or len({mark.total for mark in usable}) == 1):
        return usable[0]
    if usable:
        raise Left("copies marked differently", ", ".join(m.result.student for m in usable))
    if own.result.status != OK:
        raise Left("not graded", own.result.status, own.result.detail)
    waiting = [(name, o) for name, o in own.answers.items() if o.waits and o.answer.found]
    if undecided := [name for name, o in waiting if o.answer.held or o.waits == DISAGREE]:
        raise Left("waiting for a decision in `make mark`", ", ".join(undecided))
    if faulty := [name for name in own.result.exercises if own.points.get(name, 0) is None]:
        raise Left("grader fault", ", ".join(faulty))
    raise Left("pending answers", ", ".join(own.pending))


def _grade(row: Row, mark: Marks, sheet: Sheet, course: Course, notes: Notes) -> str:
    assert mark.total is not None
    who, grade = _who(row), max(mark.total, 0) / course.max_points * row.maximum
    if row.late or mark.result.lms.get("late"):
        grade *= max(1 - course.late_penalty, 0)
        penalty = (
            f"{course.late_penalty * 100:g}% taken off" if course.late_penalty else "no penalty"
        )
        notes[f"Filled, late ({penalty})"].append(who)
    if row.draft:
        notes["Filled, from a draft"].append(who)
    if mark.to_review:
        notes["Filled, with an override older than the work"].append(who)
    if mark.flagged:
        notes["Filled, though flagged by a marker"].append(who)
    if not mark.result.lms:
        notes["Filled, matched by name"].append(f"{who}: {mark.result.student}")
    rounded = Decimal(f"{grade:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    if float(rounded) > row.maximum and not sheet.takes_extra_credit:
        notes["Filled, cut to the maximum"].append(f"{who}: {rounded}")
        rounded = Decimal(str(row.maximum))
    if (earlier := row.cells[sheet.column].strip()) and number(earlier) != float(rounded):
        notes["Filled, over an earlier grade"].append(f"{who}: {earlier} is now {rounded}")
    if not rounded and sheet.may_skip_zeros:
        notes[ZEROS].append(who)
    return str(rounded)


def _note_unmatched(sheet: Sheet, marks: dict[str, Marks], notes: Notes) -> None:
    matches = [match for row in sheet.rows for match in row.matches]
    matched = {student for match in matches for student in (match.student, *match.copies)}
    for student, mark in marks.items():
        if student not in matched:
            heading = "Submissions that match no row"
            if "anonymous_id" in mark.result.lms:
                heading += ", being anonymous: grade a download with names into the same folder"
            name = mark.result.name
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
