"""The output folder: its layout, its lock, and writes that a crash cannot leave half done."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import Refusal
from .results import Result


def file_stem(student: str) -> str:
    """The student's id as a file name: unchanged, unless a file system would choke on it."""
    safe = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.', "_", student)
    safe = safe.encode()[:200].decode(errors="ignore")
    if safe == student:
        return safe
    return f"{safe}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"


def write_file(path: Path, content: str | bytes) -> None:
    """Replace `path` at once: even after a power cut, it holds the old content or all the new."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # the new name is part of the folder, which is synced apart
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def save_result(out: Path, result: Result) -> None:
    write_file(out / "results" / f"{file_stem(result.student)}.json", result.to_json())


def read_results(out: Path) -> dict[str, Result]:
    """By student. A damaged file is passed over, as is a copy under another name."""
    results = {}
    for path in _result_files(out):
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            result = Result.read(path)
            if _folded(path.stem) == _folded(file_stem(result.student)):
                results[result.student] = result
    return results


def stray_files(out: Path, results: dict[str, Result]) -> list[Path]:
    """Those that `read_results` passed over. One of them may be all that is left of a student."""
    stems = {_folded(file_stem(student)) for student in results}
    return [path for path in _result_files(out) if _folded(path.stem) not in stems]


def _result_files(out: Path) -> list[Path]:
    return [path for path in sorted(out.glob("results/[!.]*.json")) if path.is_file()]


def _folded(name: str) -> str:
    """A copy to or from a Mac may change how accents are encoded, and case means nothing there."""
    return unicodedata.normalize("NFC", name).casefold()


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Hold the output folder, which is created private and git-ignored if it is new."""
    if not out.exists():
        out.mkdir(mode=0o700, parents=True)
        write_file(out / ".gitignore", "*\n")
    lock = FileLock(out / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise Refusal(f"Another run is using {out}: let it end, or stop `make mark`.") from None
    try:
        yield
    finally:
        lock.release()
