"""Read format 1's marks, which lived in an nbgrader gradebook, as decisions.

Its table `autograder_student` has each answer's history, with the current version last. What was
typed in nbgrader's formgrader since the last run is only in the tables `grade` and `comment`.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from dataclasses import replace
from typing import Any

from ..model.results import SUBMISSION, Result
from .decisions import STUDENT, Decision
from .versions import Version, digest

GRADEBOOK = "nbgrader/gradebook.db"
WHO = "formgrader"  # it recorded neither who marked nor when
TYPED = """
    SELECT name, max_score, manual_score, extra_credit, manual_comment, needs_manual_grade
    FROM grade JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN grade_cells ON grade_cells.id = grade.cell_id
    LEFT JOIN comment ON comment.id = grade.id WHERE grade.notebook_id = ?
"""

Entry = dict[str, Any]  # of a history


class Gradebook:
    def __init__(self, db: sqlite3.Connection, results: dict[str, Result]) -> None:
        self.files = {s: result.fingerprints.get(SUBMISSION, "") for s, result in results.items()}
        self.decisions: list[Decision] = []
        self.versions: dict[tuple[str, str], list[Version]] = defaultdict(list)
        self.latest: dict[tuple[str, str], tuple[str, float | None, bool]] = {}
        cells = "SELECT name, max_score, cell_type FROM base_cell JOIN grade_cells USING (id)"
        items = db.execute(cells).fetchall()
        self.maxima = {name: points for name, points, _ in items}
        kinds = {name: kind == "code" for name, _, kind in items}
        flagged = {row[0] for row in db.execute("SELECT id FROM submitted_notebook WHERE flagged")}
        students = db.execute("SELECT student, history FROM autograder_student").fetchall()
        for student, text in students:
            history = json.loads(text)
            notebook = hashlib.sha256(student.encode()).hexdigest()[:32]
            for name, *typed in db.execute(TYPED, [notebook]):
                _add_typed(history[name][-1], *typed)
            for name, entries in history.items():
                # A removed item has no cell left. Questions were always called q1, q2, ...
                is_code = kinds.get(name, not name.removeprefix("q").isdigit())
                self._add_history(student, name, entries, is_code)
            if notebook in flagged:
                self._decide(student, STUDENT, "flag", "", None, True)

    def _add_history(self, student: str, item: str, entries: list[Entry], is_code: bool) -> None:
        overrides: dict[str, list[str]] = {"mark": [], "extra": []}
        comments = []
        for entry in entries:
            version = self._add_version(student, item, entry, is_code)
            auto = None if entry["to_review"] else entry["auto_share"]  # None asks for a review
            manual, out_of, comment = entry["manual"], entry["out_of"], entry["comment"]
            mark = {"ticks": [], "share": manual / (out_of or 1)} if manual is not None else None
            for field, value in {"mark": mark, "extra": entry["extra"] or None}.items():
                replaces = overrides[field] if is_code else []  # an override follows its exercise
                if value is not None or replaces:
                    decided = self._decide(student, item, field, version, auto, value, replaces)
                    overrides[field] = [decided]
            # Format 1 copied a comment under each new version, before anyone had read that one.
            was_read = manual is not None and not entry["to_review"]
            if comment and comment.strip() and (was_read or comment not in comments):
                self._decide(student, item, "comment", version, auto, comment)
            comments.append(comment)
            self.latest[student, item] = (version, entry["auto_share"], entry["text"] is not None)

    def _add_version(self, student: str, item: str, entry: Entry, is_code: bool) -> str:
        if entry["text"] is None:
            return ""
        version = Version(entry["text"], is_code, entry["file_digest"], from_format_1=True)
        if all(known.id != version.digest for known in self.versions[student, item]):
            files = self.files.get(student, "")
            self.versions[student, item].append(
                replace(version, id=version.digest, migrated_with=files)
            )
        return version.digest

    def _decide(
        self,
        student: str,
        item: str,
        field: Any,
        version: str,
        auto: float | None,
        value: Any,
        replaces: list[str] | None = None,
    ) -> str:
        decision = Decision(
            id=digest([student, item, field, len(self.decisions)]),
            replaces=replaces or [],
            who=WHO,
            when="",
            student=student,
            item=item,
            field=field,
            version=version,
            auto=auto,
            value=value,
        )
        self.decisions.append(decision)
        return decision.id


def _add_typed(
    entry: Entry,
    out_of: float,
    manual: float | None,
    extra: float | None,
    comment: str | None,
    needs_a_person: bool,
) -> None:
    given = entry["manual"]
    if given is not None and out_of != entry["out_of"]:  # as the gradebook showed it
        given = round(given * out_of / entry["out_of"], 4) if entry["out_of"] else None
    if manual != given:
        entry |= {"manual": manual, "out_of": out_of}
    entry |= {"extra": extra, "comment": comment}
    entry["to_review"] = bool(needs_a_person) and manual is not None
