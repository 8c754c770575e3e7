"""Account for each of a student's files: it is read, known to hold no work, or unread.

Only litter, tables of numbers and the handout's own files are known to hold no work.
"""

import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..model.errors import Unreadable
from .documents import HEAD, Document, read_document, refuse_unless_text
from .names import is_checkpoint, is_left_by_a_tool, is_named_as_code, suffix

FILE_MB = 256  # with outputs
TEXT_BUDGET = 4  # all files together may hold this many times the limit for one
KIT_SUFFIX = ".pyz"  # the self-check, whose bytes change with every version of the engine

_NUMBERS = re.compile(rb"[^\n]{0,500}\n[-+.,;\s\d\"ena]{200,}", re.IGNORECASE)


@dataclass
class Files:
    documents: list[Document] = field(default_factory=list)
    unread: dict[str, Unreadable] = field(default_factory=dict)  # why, by name


def read_files(path: Path, code_kb: int, given: Collection[str] = ()) -> Files:
    """`given` has the digests of the handout's files."""
    files = Files()
    room = TEXT_BUDGET * code_kb << 10
    found = sorted(_walk(path), key=lambda f: (is_checkpoint(f[1]), not is_named_as_code(f[1])))
    for file, name in found:
        too_much = Unreadable("too_large", f"Over {TEXT_BUDGET * code_kb} kB of text by {name}.")
        if room < 0 and is_named_as_code(name) and not is_checkpoint(name):
            raise too_much
        try:
            if room < 0:
                raise too_much
            if document := _read(file, name, code_kb):
                files.documents.append(document)
                room -= document.size
        except Unreadable as problem:
            if not _holds_no_work(file, name, problem, given):
                files.unread[name] = problem
        except OSError as error:
            detail = f"{name} cannot be opened: {error.strerror}."
            files.unread[name] = Unreadable("unreadable_file", detail)
    return files


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def is_table_of_numbers(content: bytes) -> bool:
    """Whether it starts with a header, and then nothing but numbers."""
    return bool(_NUMBERS.fullmatch(content[:HEAD]))


def _read(file: Path, name: str, code_kb: int) -> Document | None:
    if file.stat().st_size > FILE_MB << 20:
        raise Unreadable("too_large", f"{name} is larger than {FILE_MB} MB.")
    with file.open("rb") as stream:
        head = stream.read(HEAD)
        if is_table_of_numbers(head) and not is_named_as_code(name):
            return None
        refuse_unless_text(head, name)  # before a whole video is in memory
        return read_document(head + stream.read(), name, code_kb)


def _holds_no_work(file: Path, name: str, problem: Unreadable, given: Collection[str]) -> bool:
    if problem.status == "empty_file":  # any other empty file may be an upload that failed
        return not suffix(name) or is_checkpoint(name) or file.name == "__init__.py"
    if suffix(name) == KIT_SUFFIX:
        return True
    return file.stat().st_size <= FILE_MB << 20 and digest(file.read_bytes()) in given


def _walk(path: Path) -> list[tuple[Path, str]]:
    found = [] if path.is_dir() else [(path, path.name)]
    for folder, subfolders, names in os.walk(path):
        within = Path(folder).relative_to(path)
        subfolders[:] = [n for n in subfolders if not is_left_by_a_tool((within / n).as_posix())]
        kept = [name for name in names if not is_left_by_a_tool(name)]
        found += [(Path(folder, name), (within / name).as_posix()) for name in kept]
    return sorted(
        (file, name.encode(errors="replace").decode())
        for file, name in found
        if file.is_file() and not file.is_symlink()
    )
