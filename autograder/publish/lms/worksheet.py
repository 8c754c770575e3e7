"""What filling needs to know of a worksheet, whichever LMS it comes from."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ...model.results import Result
from ...model.table import Table, folded


@dataclass
class Match:
    """A submission that belongs to a row."""

    student: str
    feedback_name: str | None  # its page in feedback.zip, if the LMS can deliver one
    copies: list[str] = field(default_factory=list)  # the same work, graded under other ids
    may_stray: bool = False  # an old Moodle would give the page to someone outside the team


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
    advice: list[str]  # for the upload
    encoding: str
    takes_extra_credit: bool
    may_skip_zeros: bool = False

    def row_named(self, result: Result) -> Row | None:
        """For work that came from outside the LMS: the only row of that exact name or alias."""
        rows = self._rows_by_name.get(folded(result.student), [])
        return rows[0] if len(rows) == 1 else None

    @cached_property
    def _rows_by_name(self) -> dict[str, list[Row]]:
        index = defaultdict(list)
        for row in self.rows:
            for name in set(map(folded, [row.name, *row.aliases])):
                index[name].append(row)
        return index
