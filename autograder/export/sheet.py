"""What filling needs to know of a worksheet, whichever LMS it comes from."""

from dataclasses import dataclass, field

from ..results import Result
from .table import Table, folded


@dataclass
class Match:
    """A submission that belongs to a row."""

    student: str
    feedback_name: str | None  # its page in feedback.zip, if the LMS can deliver one
    copies: list[str] = field(default_factory=list)  # the same work, graded under other ids


@dataclass
class Row:
    cells: list[str]  # shared with the table
    id: str
    name: str
    maximum: float
    aliases: list[str]  # address, login, student number: what a file with no id may be named
    closed: str = ""  # why the LMS takes no grade here
    late: bool = False
    draft: bool = False
    group: str = ""
    matches: list[Match] = field(default_factory=list)


@dataclass
class Sheet:
    table: Table
    column: int  # of the grade
    rows: list[Row]
    takes_extra_credit: bool
    encoding: str
    advice: list[str]

    def row_named(self, result: Result) -> Row | None:
        """For work that came from outside the LMS: the only row of that exact name or alias."""
        name = folded(result.student)
        rows = [row for row in self.rows if name in map(folded, [row.name, *row.aliases])]
        return rows[0] if len(rows) == 1 else None
