"""What filling needs to know of a worksheet, whichever LMS it comes from."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ...marks.roster import Person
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
    student: str = ""  # the id that adjustments.csv and grades.csv have for this person
    feedback_name: str | None = None  # for a page of work that they did not hand in to the LMS
    late: bool | None = None  # None if the LMS has no date for their work
    minutes_late: float | None = None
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

    def people(self) -> list[Person]:
        return [
            Person(
                row.student,
                row.name,
                [row.id, *filter(None, row.aliases)],
                row.matches[0].student if len(row.matches) == 1 else None,
                row.maximum,
                self.takes_extra_credit,
                is_open=not row.closed and len(row.matches) < 2,
                late=row.late,
                minutes_late=row.minutes_late,
                copies=[copy for match in row.matches for copy in match.copies],
            )
            for row in self.rows
        ]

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
