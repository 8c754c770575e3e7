"""The output folder: its layout, its lock, and writes that a crash cannot leave half done."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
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
    """Replace `path` at once, so that it holds either its old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    draft.replace(path)


def save_result(out: Path, result: Result) -> None:
    write_file(out / "results" / f"{file_stem(result.student)}.json", result.to_json())


def read_results(out: Path) -> dict[str, Result]:
    results = (Result.read(path) for path in sorted((out / "results").glob("*.json")))
    return {result.student: result for result in results}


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
        raise Refusal(f"Another run is using {out}: wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()
