"""Canvas's gradebook, and whose row each submission belongs to."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile

from ...model.course import Course
from ...model.errors import Refusal
from ...model.results import Result
from ...model.table import Table, folded, number
from .worksheet import Match, Row, Sheet

TITLES = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Section")
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>[0-9]+)\)", re.DOTALL)
COMPUTED = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
KINDS_OF_WORK = {"tp", "travail", "pratique", "devoir", "lab", "assignment", "homework", "hw"}
CLOSED = {"ex": "excused in Canvas", "n/a": "not assigned in Canvas"}


def read_sheet(
    table: Table, results: Collection[Result], course: Course, wanted: str | None
) -> Sheet:
    ids, names = table.require("ID"), table.require("Student", "LastName")
    column = _assignment_column(table, course, wanted)
    maximum, advice = _maximum(table, ids, column), []
    if maximum is None:
        maximum = course.max_points
        advice = [f"It has no Points Possible: check that the assignment is out of {maximum:g}."]
    extras = map(table.texts, ("FirstName", "SIS User ID", "SIS Login ID"))
    rows = [
        Row(
            cells,
            re.sub(r"\s|,(?=[0-9]{3})|[.,]0{1,2}$", "", cells[ids]),  # as if formatted as a number
            ", ".join(filter(None, [cells[names].strip(), first_name])),
            maximum,
            aliases,
            closed=CLOSED.get(folded(cells[column]), ""),
        )
        for cells, first_name, *aliases in zip(table.rows, *extras, strict=True)
        if cells[ids].strip()
    ]
    sheet = Sheet(table, column, rows, advice, encoding="utf-8", takes_extra_credit=True)
    _match(sheet, results)
    return sheet


def _assignment_column(table: Table, course: Course, wanted: str | None) -> int:
    found = {
        column: match
        for column, title in enumerate(table.header)
        if (match := ASSIGNMENT.fullmatch(title)) and not COMPUTED.search(title)
    }
    if not found:
        raise Refusal(f"{table.path} cannot be filled: it has no column '<Assignment> (<id>)'.")
    if wanted:
        chosen = [c for c, m in found.items() if folded(wanted) in map(folded, m.group(0, 1, 2))]
    elif len(found) == 1:
        chosen = list(found)
    else:
        chosen = [c for c, m in found.items() if _is_this_assignment(m["title"], course)]
    if len(chosen) != 1:
        raise Refusal(
            f"Which column of {table.path} is this assignment's: "
            f"{', '.join(repr(match[0]) for match in found.values())}? "
            "Give its number, as in FLAGS=--column=123, or delete the others."
        )
    return chosen[0]


def _is_this_assignment(title: str, course: Course) -> bool:
    """It names the course's subject and nothing foreign: a quiz on that subject is not it."""
    subject = _words(course.name) - KINDS_OF_WORK
    expected = KINDS_OF_WORK.union(subject, *map(_words, course.title.values()))
    return bool(subject) and subject <= _words(title) <= expected


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", folded(text)))


def _maximum(table: Table, ids: int, column: int) -> float | None:
    """From the Points Possible row: by its label or, if that was changed, as the numbers on top."""
    above_students = takewhile(lambda cells: not cells[ids].strip(), table.rows)
    rows = [cells for cells in table.rows if "points possible" in map(folded, cells)]
    rows += [cells for cells in above_students if number(cells[column])]
    cell = rows[0][column].strip() if rows else ""
    return table.maximum(cell, "Points Possible") if cell else None


def _match(sheet: Sheet, results: Collection[Result]) -> None:
    by_id, anonymous = defaultdict(list), defaultdict(list)
    for row in sheet.rows:
        row.student = f"canvas-{row.id}"
        by_id[row.id].append(row)
    for result in results:  # marked anonymously, then downloaded again with names
        if "anonymous_id" in result.lms and "attachment" in result.lms:
            anonymous[result.lms["attachment"]].append(result.student)
    for result in results:
        if not result.lms and (named := sheet.row_named(result)):
            named.matches.append(Match(result.student, None))
        if result.lms.get("system") != "canvas" or "id" not in result.lms:
            continue
        attachment, name = result.lms.get("attachment"), re.sub(r"[\W\d_]", "", result.name)[:50]
        page = attachment and f"{name}_{result.lms['id']}_{attachment}_feedback.html"
        for row in by_id[result.lms["id"]]:
            row.matches.append(Match(result.student, page, anonymous[attachment]))
            row.late = bool(result.lms.get("late"))  # by how much, no file of Canvas's says
