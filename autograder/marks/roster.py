"""The class as the LMS's worksheet lists it, and finding someone by what a person typed."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..model.results import Result
from ..model.store import write_file
from ..model.table import folded

FILE = "roster.json"


@dataclass
class Person:
    """A row of the worksheet. It is kept, so that later runs show the grade that was exported."""

    id: str
    name: str
    aliases: list[str]  # address, login, student number
    submission: str | None  # their own or their team's
    maximum: float  # what the LMS marks out of
    takes_extra_credit: bool
    is_open: bool = True  # the export may fill the row
    late: bool | None = False  # None if the LMS has no date for the work
    minutes_late: float | None = None
    copies: list[str] = field(default_factory=list)  # their submission, graded under other ids


def read_roster(out: Path) -> list[Person]:
    path = out / FILE
    return [Person(**row) for row in json.loads(path.read_bytes())] if path.exists() else []


def save_roster(out: Path, people: list[Person]) -> None:
    write_file(out / FILE, json.dumps(list(map(asdict, people)), indent=1))


def merged(earlier: list[Person], latest: list[Person]) -> list[Person]:
    """A worksheet may list one section of the class, so whoever it leaves out is kept."""
    ids, submissions = {p.id for p in latest}, {p.submission for p in latest} - {None}
    return latest + [p for p in earlier if p.id not in ids and p.submission not in submissions]


class Directory:
    """From a typed name to ids: a submission's or, for someone who has none, the roster's."""

    def __init__(self, results: Iterable[Result], roster: list[Person]) -> None:
        self.names: dict[str, str] = {}  # by id
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for result in results:
            self._add(result.student, result.name, result.lms.get("id") or "")
        members = Counter(person.submission for person in roster)
        for person in roster:
            if person.submission in self.names or person.id not in self.names:
                key = person.submission if person.submission in self.names else person.id
                self._add(key, person.name, person.id, *person.aliases)
                if members[key] == 1 and person.name:  # Canvas's files give only "royzoe"
                    self.names[key] = person.name

    def find(self, typed: str) -> list[str]:
        """Accents, capitals, punctuation and which name comes first count only to break a tie."""
        if typed in self.names:
            return [typed]
        if exact := self._exact.get(folded(typed)):
            return sorted(exact)
        words = _words(typed)[:12]
        turns = ("".join(words[at:] + words[:at]) for at in range(len(words)))
        return sorted({found for turn in turns for found in self._loose.get(turn, ())})

    def _add(self, key: str, name: str, *aliases: str) -> None:
        self.names.setdefault(key, name or key)
        for text in filter(None, [key, name, *aliases]):
            self._exact[folded(text)].add(key)
            self._loose["".join(_words(text))].add(key)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
