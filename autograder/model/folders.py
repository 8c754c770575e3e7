"""What an output folder remembers of its class, so that a bare command knows what is meant."""

import json
from collections.abc import Iterable
from pathlib import Path

from .course import DEFAULT_COURSE
from .errors import Refusal
from .store import write_file

RESULTS, SAMPLE_RESULTS = Path("results"), Path("sample-results")


def holds_results(out: Path) -> bool:
    return (out / "results").is_dir()


def output_folder(out: Path | None, memory: Path | None) -> Path:
    """The one named; else results/ if it is in use; else the last that `memory` recorded."""
    if out or holds_results(RESULTS) or not (memory and memory.is_file()):
        return out or RESULTS
    last = Path(memory.read_text(encoding="utf-8").removesuffix("\n"))
    return last if holds_results(last) else RESULTS


def sources(out: Path) -> dict[str, Path]:
    """By student, the download or the folder from which they were last graded."""
    path = out / "sources.json"
    try:
        found = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        raise Refusal(f"{path} is damaged: delete it, and name the SUBMISSIONS.") from None
    return {student: Path(source) for student, source in found.items()}


def remember_sources(out: Path, graded: dict[str, Path]) -> None:
    known = sources(out) | graded
    text = json.dumps({student: str(path.absolute()) for student, path in known.items()}, indent=1)
    write_file(out / "sources.json", text)


def earlier_years(out: Path) -> list[Path]:
    """The output folders in which the class's copies are sought, from a file of one a line."""
    path = out / "earlier.txt"
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    return [Path(line) for line in lines if line.strip()]


def remember_earlier_years(out: Path, named: Iterable[Path]) -> None:
    if known := dict.fromkeys([*earlier_years(out), *(path.resolve() for path in named)]):
        write_file(out / "earlier.txt", "".join(f"{path}\n" for path in known))


def course_of(out: Path) -> str | None:
    """The id of the course that it was graded with. Format 1 had only one."""
    if not holds_results(out):
        return None
    path = out / "course.txt"
    return path.read_text(encoding="utf-8-sig").strip() if path.exists() else DEFAULT_COURSE


def remember_course(out: Path, course: str) -> None:
    write_file(out / "course.txt", f"{course}\n")
