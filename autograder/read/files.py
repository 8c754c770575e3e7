"""Sort a student's files: those to read, those to pass over, and those that we cannot read."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..model.errors import Unreadable
from .documents import Document, read_document

TEXT_BUDGET = 4  # all files together may hold this many times the limit for one
CODE_SUFFIXES = (".ipynb", ".py")
OPAQUE_SUFFIXES = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".htm"),
    *(".png", ".jpg", ".jpeg", ".heic", ".zip", ".rar", ".7z", ".gz", ".tar", ".tgz"),
)
_DATA_SUFFIXES = (".csv", ".tsv", ".pyc", ".pyz", ".npy", ".npz", ".pkl", ".log", ".ini", ".toml")
_CLUTTER = re.compile(
    r"__MACOSX|__pycache__|site-packages|node_modules|catboost_info|\._.*|\.DS_Store"
    r"|\.git\w*|\.venv|\.\w+_cache|\.hypothesis|\.idea|\.vscode"
)
_CHECKPOINT = re.compile(r"\.ipynb_checkpoints/|\.virtual_documents/|-checkpoint\.\w+$|~$")


@dataclass
class Files:
    documents: list[Document] = field(default_factory=list)
    unreadable: dict[str, Unreadable] = field(default_factory=dict)  # notebooks and scripts
    opaque: list[str] = field(default_factory=list)  # may hold written answers


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_checkpoint(name: str) -> bool:
    return bool(_CHECKPOINT.search(name))


def read_files(path: Path, code_kb: int) -> Files:
    files = Files()
    room = TEXT_BUDGET * code_kb << 10
    for file, name in sorted(_walk(path), key=lambda found: suffix(found[1]) not in CODE_SUFFIXES):
        is_code = suffix(name) in CODE_SUFFIXES or ".ipynb" in file.name
        if suffix(name) in _DATA_SUFFIXES:
            continue
        if suffix(name) in OPAQUE_SUFFIXES or (room < 0 and not is_code):
            files.opaque.append(name)
            continue
        if room < 0:
            raise Unreadable("too_large", f"Over {TEXT_BUDGET * code_kb} kB of code in all.")
        try:
            files.documents.append(read_document(file, name, code_kb))
            room -= files.documents[-1].size
        except Unreadable as problem:
            if is_code:
                files.unreadable[name] = problem
            elif suffix(name) in (".md", ".txt"):
                files.opaque.append(name)
    return files


def _walk(path: Path) -> list[tuple[Path, str]]:
    found = [] if path.is_dir() else [(path, path.name)]
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not _CLUTTER.fullmatch(name)]
        kept = [Path(folder, name) for name in names if not _CLUTTER.fullmatch(name)]
        found += [(file, file.relative_to(path).as_posix()) for file in kept]
    return sorted(
        (file, name.encode(errors="replace").decode())
        for file, name in found
        if file.is_file() and not file.is_symlink()
    )
