"""Whom the rows of adjustments.csv are about, and who shares a grade with whom."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..model.results import OK, Result
from ..model.table import folded
from .adjustments import FILE, Adjustment, read_adjustments
from .pairs import extent
from .roster import Directory, Person, read_roster

SET_ASIDE = "Fuller work set aside, as only that of `student` in adjustments.csv counts"
NOBODY = "matches nobody in the class"
NOBODY_YET = "matches no submission (someone who has none is known only after a `make export`)"


@dataclass
class Team:
    """One student, or declared partners. They have one grade, so a row about one is about all."""

    members: list[str]  # ids, in the order in which the file names them
    rows: list[tuple[str, Adjustment]] = field(default_factory=list)  # each with whom it is about

    def amounts(self, column: str) -> set[float]:
        """A person's rows add up. Partners' do not: staff often write one case for each.

        The same amount for the same reason is one case, on however many rows.
        """
        sums: dict[str, float] = defaultdict(float)
        cases = ((student, getattr(row, column), row.reason) for student, row in self.rows)
        for student, amount, _ in dict.fromkeys(cases):
            sums[student] += amount
        return set(sums.values()) - {0}

    @property
    def late_days(self) -> list[float]:
        return sorted({row.late_days for _, row in self.rows if row.late_days is not None})


class Cases:
    def __init__(self, out: Path, results: dict[str, Result]) -> None:
        self.results, self.roster = results, read_roster(out)
        self.directory = Directory(results.values(), self.roster)
        self.refused: list[str] = []  # why a row was left out
        self.on_trust: list[str] = []  # partners whom no worksheet has confirmed yet
        self._teams: dict[str, Team] = {}
        self._people = defaultdict(list)
        for person in self.roster:
            self._people[person.submission or person.id].append(person)
        self._path = out / FILE
        for row in read_adjustments(out):
            self._add(row)
        for team in self.teams:
            names = " and ".join(repr(self.name(member)) for member in team.members)
            if len(team.late_days) > 1:
                self._refuse(f"the rows about {names} give different late_days: keep one")
            if len(team.amounts("points")) > 1:
                self._refuse(
                    f"{names} are partners, with one grade, but are given different points"
                )

    @property
    def teams(self) -> list[Team]:
        """Those that the file names."""
        return list({id(team): team for team in self._teams.values()}.values())

    def team(self, student: str) -> Team:
        return self._teams.get(student) or Team([student])

    def name(self, student: str) -> str:
        return self.directory.names.get(student, student)

    def people(self, student: str) -> list[Person]:
        """Their rows in the worksheet: several, for a team of the LMS's own."""
        return self._people.get(student, [])

    def work_of(self, student: str) -> Result | None:
        """The submission that counts for them: their team's first that holds some work."""
        works = [self.results[m] for m in self.team(student).members if m in self.results]
        return min(works, key=lambda w: (extent(w) == (0, 0), w.status != OK), default=None)

    @property
    def fuller_but_unmarked(self) -> list[str]:
        """A line for each submission that earns more than the partner's that counts instead."""
        return [
            f"{self.name(s)}, in favour of {self.name(work.student)}"
            for s, own in self.results.items()
            if (work := self.work_of(s)) and extent(own) > extent(work)
        ]

    @property
    def to_mark(self) -> dict[str, Result]:
        """The submissions, less those in whose place a partner's counts."""
        return {s: result for s, result in self.results.items() if self.work_of(s) is result}

    def together(self, one: str, other: str) -> bool:
        """Declared partners, or one submission that the LMS gave under two ids."""
        copies = [person.copies for student in (one, other) for person in self.people(student)]
        return other in self.team(one).members or any(one in c and other in c for c in copies)

    def _add(self, row: Adjustment) -> None:
        found = {name: self.directory.find(name) for name in (row.student, row.partner) if name}
        trusted = not self.roster and any(found.values())
        problems = [
            f"{name!r} could be {' or '.join(ids)}: write the id"
            if ids
            else f"{name!r} {NOBODY if self.roster else NOBODY_YET}"
            for name, ids in found.items()
            if len(ids) > 1 or not (ids or trusted or name in self.on_trust)
        ]
        for problem in problems:
            self._refuse(problem)
        if problems:
            return
        self.on_trust += [n for n, ids in found.items() if not ids and n not in self.on_trust]
        student, *partners = [ids[0] if ids else name for name, ids in found.items()]
        team = self._teams.setdefault(student, Team([student]))
        is_lms_team = len(self.people(student)) > 1  # one id then stands for several people
        team.rows.append((folded(row.student) if is_lms_team else student, row))
        for partner in partners:
            if (other := self.team(partner)) is not team:
                team.members += other.members
                team.rows += other.rows
                self._teams |= dict.fromkeys(other.members, team)

    def _refuse(self, problem: str) -> None:
        self.refused = list(dict.fromkeys([*self.refused, f"{self._path}: {problem}."]))
