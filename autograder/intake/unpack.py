"""Writes one student's entries to a folder, within the course's limits."""

import io
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ..course import Limits
from .entries import READ_ERRORS, Entry, Kind, list_zip

MB = 1 << 20
CODE_SUFFIXES = (".py", ".ipynb")
MAX_NESTING = 4  # zips within zips
MAX_NAME_BYTES, MAX_PATH_BYTES, MAX_DEPTH = 200, 700, 40
LITTER_ALLOWANCE = 25  # a zip may list this many times the file limit, counting what is skipped
ENCRYPTED_FLAG = 0x1


class Refused(Exception):
    """Why one student's files cannot be unpacked. The rest of the class goes on."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail

    def __str__(self) -> str:
        return self.detail


def unpack(entries: Sequence[Entry], into: Path, limits: Limits) -> list[str]:
    into.mkdir(parents=True, exist_ok=True)
    unpacker = _Unpacker(into, limits)
    unpacker.add(entries, nesting=0)
    if unpacker.skipped and not unpacker.found_code:
        raise unpacker.skipped[0]
    return unpacker.repairs + [f"{refused} It was left out." for refused in unpacker.skipped]


class _Unpacker:
    def __init__(self, into: Path, limits: Limits) -> None:
        self.into, self.limits = into, limits
        self.repairs: list[str] = []
        self.skipped: list[Refused] = []
        self.found_code = False
        self.files = 0
        self.sizes: Counter[bool] = Counter()  # zips apart from what they hold

    def add(self, entries: Sequence[Entry], nesting: int) -> None:
        for entry in entries:  # all of them first, so that a refusal costs no writing
            self._admit(entry)
        for entry in entries:
            if entry.kind is Kind.FOLDER:
                continue
            try:
                content = _read(entry)
            except Refused as refused:
                self._skip(entry, refused)
                continue
            # A zip renamed to pass the LMS's filter is a zip; a .docx or a .pyz is not.
            if content.startswith(b"PK") and suffix(entry.path) in (".zip", "", *CODE_SUFFIXES):
                self._add_zip(entry, content, nesting + 1)
            else:
                self._write(entry, content)

    def _admit(self, entry: Entry) -> None:
        if entry.escapes:
            raise Refused("unsafe_archive", f"The path {entry.path!r} leads out of the archive.")
        if entry.kind is Kind.LINK and entry.member:
            raise Refused("unsafe_archive", f"The archive holds a link, {entry.path!r}.")
        length = sum(len(_shortened(part).encode()) + 1 for part in entry.parts)
        if length > MAX_PATH_BYTES or len(entry.parts) > MAX_DEPTH:
            raise Refused("unsafe_archive", f"The path {entry.path[:60]!r}… is too long.")
        self.files += entry.kind is not Kind.FOLDER
        self.sizes[suffix(entry.path) == ".zip"] += entry.size
        if self.files > self.limits.archive_files:
            raise self._too_many_files()
        if max(self.sizes.values()) > self.limits.archive_mb * MB:
            limit = f"{self.limits.archive_mb} MB (limits.archive_mb)"
            raise Refused("too_large", f"Unpacked, the submission is over {limit}.")

    def _too_many_files(self) -> Refused:
        limit = f"{self.limits.archive_files} files (limits.archive_files)"
        return Refused("too_large", f"The submission holds over {limit}.")

    def _skip(self, entry: Entry, refused: Refused) -> None:
        """Go on without a file, unless it is one that may well be the student's answers."""
        if entry.kind is not Kind.LINK and suffix(entry.path) in CODE_SUFFIXES:
            raise refused
        self.skipped.append(refused)

    def _add_zip(self, entry: Entry, content: bytes, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise Refused("unsafe_archive", f"Zips are nested more than {MAX_NESTING} deep.")
        # Counted by signature, because parsing millions of empty members is itself slow.
        if content.count(b"PK\1\2") > LITTER_ALLOWANCE * self.limits.archive_files:
            raise self._too_many_files()
        try:
            members = list_zip(ZipFile(io.BytesIO(content)))
        except READ_ERRORS:
            self._skip(entry, Refused("damaged_archive", f"{entry.path!r} is a damaged zip."))
            return
        self.repairs.append(f"Unpacked {entry.path!r}.")
        folder = (*entry.parts[:-1], PurePosixPath(entry.parts[-1]).stem.strip(".") or "zip")
        self.add([m if m.escapes else m.at(*folder, *m.parts) for m in members], nesting)

    def _write(self, entry: Entry, content: bytes) -> None:
        *folders, name = map(_shortened, entry.parts)
        folder = self.into
        for part in folders:
            folder = _free_path(folder / part, may_be_folder=True)
            folder.mkdir(exist_ok=True)
        path = _free_path(folder / name, may_be_folder=False)
        if path.name != name:
            self.repairs.append(f"{entry.path!r} is there twice: one was renamed {path.name!r}.")
        path.write_bytes(content)
        self.found_code |= suffix(name) in CODE_SUFFIXES


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _read(entry: Entry) -> bytes:
    if entry.kind is Kind.LINK:
        raise Refused("link", f"{entry.path!r} is a link or a special file, which is never read.")
    if entry.member and entry.member.flag_bits & ENCRYPTED_FLAG:
        raise Refused("encrypted_archive", f"{entry.path!r} is protected by a password.")
    # With the other methods, `zipfile` expands a forged member in memory without bound.
    if entry.member and entry.member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        detail = f"{entry.path!r} is compressed by another method than a zip's usual Deflate."
        raise Refused("unsupported_archive", detail)
    try:
        with entry.open() as file:
            return file.read(entry.size + 1)
    except READ_ERRORS as error:
        status = "damaged_archive" if entry.member else "unreadable"
        raise Refused(status, f"{entry.path!r} cannot be read ({error}).") from error


def _shortened(name: str) -> str:
    """The end of the name, which holds its suffix, if a file system would refuse the whole."""
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")


def _free_path(path: Path, may_be_folder: bool) -> Path:
    candidate, numbers = path, count(2)
    while candidate.exists() and not (may_be_folder and candidate.is_dir()):
        candidate = path.with_name(f"{path.stem} ({next(numbers)}){path.suffix}")
    return candidate
