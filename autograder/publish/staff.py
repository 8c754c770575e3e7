"""The files for staff, which are quick enough to write after each change of a mark."""

from pathlib import Path

from ..marks import Marks, adjustments
from ..marks.cases import Cases
from ..marks.final import Grade, final_grades
from ..marks.pairs import Proposal, proposed_pairs
from ..model.course import Course
from ..model.results import Result
from ..model.store import write_file
from .report import copies_section, relay_page, report_page
from .similar.copies import read_copies
from .spreadsheets import grades_csv, pairs_csv, similar_csv

PAIRS, SIMILAR = "proposed_pairs.csv", "similar.csv"


class StaffFiles:
    """What no mark changes is worked out once: people's cases, proposed pairs and copies."""

    def __init__(self, out: Path, course: Course, results: dict[str, Result]) -> None:
        self.out, self.course = out, course
        self.cases = cases = Cases(out, results)
        self.grades: dict[str, Grade] = {}
        proposals = proposed_pairs(results.values(), cases.directory)
        self.proposals = [proposal for proposal in proposals if not self._is_settled(proposal)]
        declared = {frozenset((p.student, p.partner)) for p in proposals if p.declared}
        self.copies = [
            copy
            for copy in read_copies(out)
            if copy.student.id in results
            and frozenset((copy.student.id, copy.other.id)) not in declared
            and not cases.together(copy.student.id, copy.other.id)
        ]
        self._copies_html = copies_section(self.copies, results.keys())

    def write(self, everyone: dict[str, Marks]) -> None:
        out, course, cases = self.out, self.course, self.cases
        self.grades = final_grades(course, everyone, cases)
        report = report_page(out, course, self.grades, cases, self.proposals, self._copies_html)
        write_file(out / "grades.csv", grades_csv(course, self.grades))
        write_file(out / "report.html", report)
        if not (out / "mark.html").exists():
            publish_address(out, None)

    def write_lists(self) -> None:
        """Those that no mark changes."""
        write_file(self.out / SIMILAR, similar_csv(self.copies))
        write_file(self.out / PAIRS, pairs_csv(self.proposals, self.cases))
        if not (self.out / adjustments.FILE).exists():
            write_file(self.out / adjustments.FILE, adjustments.BLANK)

    def _is_settled(self, proposal: Proposal) -> bool:
        """A name that is nobody's is taken to be a misspelling of the declared partner's."""
        has_partner = len(self.cases.team(proposal.student).members) > 1
        is_nobody = proposal.partner not in self.cases.directory.names
        together = self.cases.together(proposal.student, proposal.partner)
        return together or (has_partner and is_nobody)


def publish_address(out: Path, address: str | None) -> None:
    """The report's links go through mark.html, so that the report holds no token."""
    write_file(out / "mark.html", relay_page(address))
