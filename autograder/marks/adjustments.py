"""adjustments.csv, in which staff write people's cases: extensions, partners and points."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from ..model.errors import Refusal
from ..model.table import Table, folded, number, read_table

FILE = "adjustments.csv"
COLUMNS = ("student", "extra_days", "partner", "points", "reason", "late_days")
# Without the first line, a French Excel would put all the titles in one cell.
BLANK = f"sep=,\r\n{','.join(COLUMNS)}\r\n"


@dataclass(frozen=True)
class Adjustment:
    student: str  # as typed: an id, a name, an address or a student number
    extra_days: float = 0
    partner: str = ""
    points: float = 0
    reason: str = ""
    late_days: float | None = None  # the delay, in place of what the LMS says or does not know


def read_adjustments(out: Path) -> list[Adjustment]:
    path = out / FILE
    if not path.exists() or not path.read_bytes().strip():
        return []
    table = read_table(path, [*COLUMNS, *(title.replace("_", " ") for title in COLUMNS)])
    table.header = [re.sub("[ -]", "_", folded(title)) for title in table.header]
    _check_columns(table)
    rows = zip(*map(table.texts, COLUMNS), strict=True)
    return [_adjustment(path, dict(zip(COLUMNS, row, strict=True))) for row in rows if any(row)]


def _check_columns(table: Table) -> None:
    """Staff may add columns of their own, but a misspelt title would lose its cases in silence."""
    takes = f"Its columns are {', '.join(COLUMNS)}."
    if table.find("student") is None:
        raise Refusal(f"{table.path} has no column 'student'. {takes}")
    own = [title for title in table.header if title not in COLUMNS]
    missing = [title for title in COLUMNS if title not in table.header]
    for title in own:
        if meant := get_close_matches(title, missing, 1, cutoff=0.7):
            raise Refusal(f"{table.path} has a column {title!r}: is it {meant[0]!r}? {takes}")
    if own and not set(COLUMNS[1:4]).issubset(table.header):
        raise Refusal(f"{table.path} has a column {own[0]!r}, which would be ignored. {takes}")


def _adjustment(path: Path, cells: dict[str, str]) -> Adjustment:
    student = cells["student"]
    if not student:
        raise Refusal(
            f"{path}: the row with {next(filter(None, cells.values()))!r} has no student."
        )

    def amount(column: str) -> float:
        cell = folded(cells[column]).lstrip("'").replace("−", "-")
        sign, digits = (cell[0], cell[1:]) if cell[:1] in ("+", "-") else ("", cell or "0")
        value = number(digits)
        if value is None or (sign == "-" and column != "points"):
            example = "2 or -1.5" if column == "points" else "0, 2 or 0.5"
            found = f"{column} of {student!r} is {cells[column]!r}"
            raise Refusal(f"{path}: {found}: write a number like {example}.")
        return -value if sign == "-" else value

    for column, following in [("extra_days", "partner"), ("points", "reason")]:
        if re.fullmatch(r"[-+−]?\d+,\d\d?", typed := f"{cells[column]},{cells[following]}"):
            raise Refusal(
                f"{path}: {column} of {student!r} looks like {typed}, which the comma cut in two:"
                f" write {typed.replace(',', '.')}, or more than a number under {following}."
            )
    late_days = amount("late_days") if cells["late_days"] else None
    extra_days, points = amount("extra_days"), amount("points")
    return Adjustment(student, extra_days, cells["partner"], points, cells["reason"], late_days)
