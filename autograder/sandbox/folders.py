"""The two folders that one worker may write to. They are deleted with it."""

import os
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..model.course import ASSIGNMENT
from .confine import MB
from .environment import compiled_folder

SCRATCH_FILES = 2000
COMPILED_FILES, COMPILED_MB = 50_000, 512  # more than an answer can compile in its time
COMPILED_SECONDS = 1  # between two measures of it, since it is a long list


class Folders:
    """`scratch` has what a notebook finds beside it, and `modules`, the student's other files.

    `compiled` is the worker's own cache of machine code. It starts as links to the shared one,
    so an answer that compiles the same loop at every call does so once, and for nobody else.
    """

    def __init__(self, parent: Path, modules: dict[str, str], scratch_mb: int) -> None:
        self.root, self.scratch_mb = Path(tempfile.mkdtemp(dir=parent)), scratch_mb
        self.scratch, self.compiled = self.root / "work", self.root / "compiled"
        self._measured, self._compiled_share = time.monotonic(), 0.0
        self.scratch.mkdir()
        (self.scratch / "selfcheck.pyz").touch()  # empty: the worker has an idle kit loaded
        if (data := ASSIGNMENT / "data").is_dir():
            shutil.copytree(data, self.scratch / "data", copy_function=shutil.copyfile)
        for name, text in modules.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_text(text, encoding="utf-8")
        self.compiled.mkdir()
        for link in _links_to_compiled(parent):
            os.link(link.path, f"{self.compiled}/{link.name}", follow_symlinks=False)

    def share_used(self) -> float:
        """Of the nearest limit, on files or on bytes."""
        if time.monotonic() > self._measured + COMPILED_SECONDS:
            self._measured = time.monotonic()
            self._compiled_share = _share_used(self.compiled, COMPILED_FILES, COMPILED_MB)
        return max(_share_used(self.scratch, SCRATCH_FILES, self.scratch_mb), self._compiled_share)


@cache
def _links_to_compiled(parent: Path) -> list[os.DirEntry[str]]:
    """Made once: a second name for a symbolic link costs far less than a new link."""
    folder = Path(tempfile.mkdtemp(prefix="links-", dir=parent))
    for file in compiled_folder().glob("*"):
        (folder / file.name).symlink_to(file)
    return list(os.scandir(folder))


def _share_used(folder: Path, most_files: int, most_mb: int) -> float:
    folders = [str(folder)]
    sizes: list[int] = []
    while folders and len(sizes) <= most_files:
        with suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    sizes.append(entry.stat().st_size)
                    folders += [entry.path] if entry.is_dir() else []
    return max(len(sizes) / most_files, sum(sizes) / (most_mb * MB))
