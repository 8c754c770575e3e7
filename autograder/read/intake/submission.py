"""One student's work, found but not yet unpacked."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...model.course import Limits
from .entries import Entry, Kind
from .unpack import MB, unpack


@dataclass
class Submission:
    student: str  # unique in the class, and the same in every later download
    name: str
    limits: Limits = field(repr=False)
    lms: dict[str, Any] = field(default_factory=dict)  # what joins it to a worksheet's row
    attention: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list, repr=False)

    def fingerprint(self) -> str:
        """Of the files' names and content, and the same whether they are zipped or not."""
        files = [entry for entry in self.entries if entry.kind is not Kind.FOLDER]
        too_large = sum(entry.size for entry in files) > 2 * self.limits.archive_mb * MB
        facts = [(e.path, e.kind.name, e.size, "" if too_large else _checksum(e)) for e in files]
        return hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest()

    def unpack(self, into: Path) -> list[str]:
        """Write the student's files and return the repairs made, or raise `Unreadable`."""
        return unpack(self.entries, into, self.limits)


def _checksum(entry: Entry) -> str:
    try:
        return str(entry.checksum()) if entry.kind is Kind.FILE else ""
    except OSError:
        return "unreadable"
