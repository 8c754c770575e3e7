"""The lesson's source files are cut into named sections."""

import re
from pathlib import Path

from ..model.course import SOLUTION
from ..model.errors import Refusal

LESSON = SOLUTION / "lesson"


class Sections(dict[str, str]):
    """A text cut at the lines that match `divider`, whose one group names what follows."""

    def __init__(self, text: str, divider: str, origin: Path | str) -> None:
        self.origin = origin
        _, *pieces = re.split(f"^{divider}$", text, flags=re.MULTILINE)
        for name, body in zip(pieces[::2], pieces[1::2], strict=True):
            if name in self:
                raise Refusal(f"{origin} has two sections {name!r}.")
            self[name] = body.strip()

    @classmethod
    def read(cls, path: Path, divider: str) -> "Sections":
        return cls(path.read_text(encoding="utf-8-sig"), divider, path)

    def __missing__(self, name: str) -> str:
        raise Refusal(f"{self.origin} has no section {name!r}.")
