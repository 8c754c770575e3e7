"""marks.db: every decision, and every version of an answer that a decision may concern."""

import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..model.errors import Refusal
from ..model.folders import holds_results
from ..model.store import read_results, write_file
from . import format_1
from .decisions import Decision
from .versions import Version

FORMAT = 2
SCHEMA = (
    "CREATE TABLE decision (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TABLE version (student, item, id, record TEXT NOT NULL, UNIQUE (student, item, id))",
    "CREATE TABLE latest (student, item, version, auto, was_read, UNIQUE (student, item))",
    "CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
)
# Any of these is written after the store, so a folder that has one has had a store.
LATER = ("grades.csv", "report.html", "feedback", "submitted", "nbgrader/autograded")
MIGRATED = "nbgrader/MIGRATED.txt"

Key = tuple[str, str]  # a student, and an exercise or a question


class Latest(NamedTuple):
    """An answer as the last run left it."""

    version: str  # the last that could be read, or "" if none ever could
    auto: float | None
    was_read: bool


@dataclass
class Store:
    """All of it, in memory. Reading it writes nothing: only `save` does."""

    out: Path
    decisions: list[Decision] = field(default_factory=list)  # in the order that they arrived
    versions: dict[Key, list[Version]] = field(default_factory=lambda: defaultdict(list))
    latest: dict[Key, Latest] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    exists: bool = False

    @classmethod
    def read(cls, out: Path) -> "Store":
        store = cls(out)
        if store.path.exists():
            with _transaction(store.path) as db:
                store._load(db)
        if not store.exists:
            store._begin()
        return store

    @property
    def path(self) -> Path:
        return self.out / "marks.db"

    def save(
        self,
        decisions: Iterable[Decision] = (),
        versions: dict[Key, Version] | None = None,
        latest: dict[Key, Latest] | None = None,
        **settings: Any,
    ) -> list[Decision]:
        """Add all of these, or none, and return the decisions that were new."""
        known = {decision.id for decision in self.decisions}
        new = list({d.id: d for d in decisions if d.id not in known}.values())
        self.out.mkdir(parents=True, exist_ok=True)
        with _transaction(self.path) as db:
            if not self.exists:
                for statement in SCHEMA:
                    db.execute(statement)
                held = [(key, v) for key, found in self.versions.items() for v in found]
                _insert(db, self.decisions, held, self.latest, self.settings)
            _insert(db, new, (versions or {}).items(), latest or {}, settings)
        self.exists = True
        self.decisions += new
        for key, version in (versions or {}).items():
            self.versions[key].append(version)
        self.latest |= latest or {}
        self.settings |= settings
        if (self.out / format_1.GRADEBOOK).exists():
            write_file(self.out / MIGRATED, "These marks now live in ../marks.db.\n")
        return new

    def _load(self, db: sqlite3.Connection) -> None:
        written_as = db.execute("PRAGMA user_version").fetchone()[0]
        if written_as > FORMAT:
            raise Refusal(f"{self.path} comes from a later version of the autograder: upgrade it.")
        if not written_as:  # empty: its first transaction never ended
            return
        self.exists = True
        for (record,) in db.execute("SELECT record FROM decision ORDER BY rowid"):
            self.decisions.append(Decision.model_validate_json(record))
        for student, item, _, record in db.execute("SELECT * FROM version ORDER BY rowid"):
            self.versions[student, item].append(Version(**json.loads(record)))
        self.latest = {(s, i): Latest(*rest) for s, i, *rest in db.execute("SELECT * FROM latest")}
        self.settings = {k: json.loads(value) for k, value in db.execute("SELECT * FROM setting")}

    def _begin(self) -> None:
        """Start from format 1's gradebook, or from nothing if this folder never had marks."""
        self.settings = {"class": secrets.token_hex(8)}
        gradebook, migrated = self.out / format_1.GRADEBOOK, (self.out / MIGRATED).exists()
        if not migrated and gradebook.exists() and gradebook.stat().st_size:
            with _transaction(gradebook) as db:
                old = format_1.Gradebook(db, read_results(self.out))
            self.decisions, self.versions = old.decisions, old.versions
            self.latest = {key: Latest(*values) for key, values in old.latest.items()}
            self.settings["maxima"] = old.maxima
        elif migrated or (holds_results(self.out) and any((self.out / n).exists() for n in LATER)):
            lost = gradebook if gradebook.parent.exists() and not migrated else self.path
            raise Refusal(
                f"{lost} is missing or empty, and it held every mark given by hand. Restore it"
                " from a backup or, to start again without those marks, grade into a new folder."
            )


def _insert(
    db: sqlite3.Connection,
    decisions: list[Decision],
    versions: Iterable[tuple[Key, Version]],
    latest: dict[Key, Latest],
    settings: dict[str, Any],
) -> None:
    rows: dict[str, list[tuple]] = {
        "decision VALUES (?, ?)": [(d.id, d.model_dump_json()) for d in decisions],
        "version VALUES (?, ?, ?, ?)": [(*key, v.id, json.dumps(asdict(v))) for key, v in versions],
        "latest VALUES (?, ?, ?, ?, ?)": [(*key, *state) for key, state in latest.items()],
        "setting VALUES (?, ?)": [(name, json.dumps(value)) for name, value in settings.items()],
    }
    for table, values in rows.items():
        db.executemany(f"REPLACE INTO {table}", values)


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")
    except sqlite3.OperationalError as error:  # such as a full disk
        raise Refusal(f"Cannot use {path}: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise Refusal(f"{path} is damaged ({error}): restore it from a backup.") from error
