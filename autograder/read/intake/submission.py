"""One student's work, found but not yet unpacked."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...model.course import Course, Limits
from ...model.results import SUBMISSION
from .. import Work, load
from ..names import in_checkpoint_folder
from .entries import Entry, Kind
from .unpack import MB, Unpacked, unpack

CHECKPOINTS = "its automatic copies"  # their entry in `Result.fingerprints`


@dataclass
class Submission:
    student: str  # unique in the class, and the same in every later download
    name: str
    limits: Limits = field(repr=False)
    lms: dict[str, Any] = field(default_factory=dict)  # what joins it to a worksheet's row
    attention: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list, repr=False)
    numbering: list[str] = field(default_factory=list)  # `Work.numbering` in an earlier run

    def fingerprint(self) -> str:
        """Of the files' names and content, and the same whether they are zipped or not."""
        return self._digest([e for e in self._files if not in_checkpoint_folder(e.path)])

    def fingerprints(self) -> dict[str, str]:
        """Checkpoints count apart: they may change a mark, but a marker never reads them."""
        copies = [entry for entry in self._files if in_checkpoint_folder(entry.path)]
        apart = {CHECKPOINTS: self._digest(copies)} if copies else {}
        return {SUBMISSION: self.fingerprint(), **apart}

    def read(self, into: Path, course: Course) -> Work:
        """Unpack it into a folder and read it there, or raise `Unreadable`."""
        unpacked = self.unpack(into)
        work = load(into, course, unpacked.left_out, self.numbering)
        work.repairs[:0] = unpacked.repairs
        return work

    def unpack(self, into: Path) -> Unpacked:
        """Write the student's files, or raise `Unreadable`."""
        return unpack(self.entries, into, self.limits)

    @property
    def _files(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind is not Kind.FOLDER]

    def _digest(self, files: list[Entry]) -> str:
        too_large = sum(entry.size for entry in files) > 2 * self.limits.archive_mb * MB
        facts = [(e.path, e.kind.name, e.size, "" if too_large else _checksum(e)) for e in files]
        return hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest()


def _checksum(entry: Entry) -> str:
    try:
        return str(entry.checksum()) if entry.kind is Kind.FILE else ""
    except OSError:
        return "unreadable"
