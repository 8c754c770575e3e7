"""Writes one student's entries to a folder, within the course's limits."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ...model.course import Limits
from ...model.errors import Unreadable
from .entries import READ_ERRORS, Entry, Kind, list_zip

MB = 1 << 20
CODE_SUFFIXES = (".py", ".ipynb")
WORK_SUFFIXES = (*CODE_SUFFIXES, ".zip")
MAX_NESTING = 4  # zips within zips
MAX_NAME_BYTES, MAX_PATH_BYTES, MAX_DEPTH = 200, 700, 40
LITTER_ALLOWANCE = 25  # zips may list this many times the file limit, counting what is skipped
ENCRYPTED_FLAG = 0x1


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
        self.skipped: list[Unreadable] = []
        self.found_code = False
        self.files = self.members = 0
        self.clashes: Counter[Path] = Counter()
        self.sizes: Counter[bool] = Counter()  # zips apart from what they hold

    def add(self, entries: Sequence[Entry], nesting: int) -> None:
        for entry in entries:  # all of them first, so that a refusal costs no writing
            self._admit(entry)
        for entry in entries:
            if entry.kind is Kind.FOLDER:
                continue
            try:
                content = _read(entry)
            except Unreadable as refused:
                self._skip(entry, refused)
                continue
            if _is_zip(entry, content):
                self._add_zip(entry, content, nesting + 1)
            else:
                self._write(entry, content)

    def _admit(self, entry: Entry) -> None:
        if entry.escapes:
            raise Unreadable("unsafe_archive", f"The path {entry.path!r} leads out of the archive.")
        if entry.kind is Kind.LINK and entry.member:
            raise Unreadable("unsafe_archive", f"The archive holds a link, {entry.path!r}.")
        length = sum(len(_shortened(part).encode()) + 1 for part in entry.parts)
        if length > MAX_PATH_BYTES or len(entry.parts) > MAX_DEPTH:
            raise Unreadable("unsafe_archive", f"The path {entry.path[:60]!r}… is too long.")
        if entry.kind is Kind.FOLDER:
            return
        self.files += 1
        packed = entry.member.compress_size if entry.member else 0
        self.sizes[suffix(entry.path) == ".zip"] += max(entry.size, packed)
        if self.files > self.limits.archive_files:
            raise self._too_many_files()
        if max(self.sizes.values()) > self.limits.archive_mb * MB:
            limit = f"{self.limits.archive_mb} MB (limits.archive_mb)"
            raise Unreadable("too_large", f"Unpacked, the submission is over {limit}.")

    def _too_many_files(self) -> Unreadable:
        limit = f"{self.limits.archive_files} files (limits.archive_files)"
        return Unreadable("too_large", f"The submission holds over {limit}.")

    def _skip(self, entry: Entry, refused: Unreadable) -> None:
        """Go on without a file, unless it is one that may well be the student's answers."""
        if entry.kind is not Kind.LINK and suffix(entry.path) in CODE_SUFFIXES:
            raise refused
        self.skipped.append(refused)

    def _add_zip(self, entry: Entry, content: bytes, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise Unreadable("unsafe_archive", f"Zips are nested more than {MAX_NESTING} deep.")
        # Counted by signature, because parsing millions of empty members is itself slow.
        self.members += content.count(b"PK\1\2")
        if self.members > LITTER_ALLOWANCE * self.limits.archive_files:
            raise self._too_many_files()
        try:
            members = list_zip(ZipFile(io.BytesIO(content)))
        except READ_ERRORS:
            self._skip(
                entry, Unreadable("damaged_archive", f"{entry.path!r} is damaged or not a zip.")
            )
            return
        self.repairs.append(f"Unpacked {entry.path!r}.")
        folder = (*entry.parts[:-1], PurePosixPath(entry.parts[-1]).stem.strip(".") or "zip")
        self.add([m if m.escapes else m.at(*folder, *m.parts) for m in members], nesting)

    def _write(self, entry: Entry, content: bytes) -> None:
        *folders, name = map(_shortened, entry.parts)
        folder = self.into
        for part in folders:
            folder /= part
            if folder.is_file():  # a zip can hold a file and a folder of one name
                folder.rename(self._free_path(folder))
            folder.mkdir(exist_ok=True)
        path = self._free_path(folder / name)
        if path.name != name:
            self.repairs.append(f"{entry.path!r} is there twice: one was renamed {path.name!r}.")
        path.write_bytes(content)
        self.found_code |= suffix(name) in CODE_SUFFIXES

    def _free_path(self, path: Path) -> Path:
        free = path
        while free.exists():
            self.clashes[path] += 1
            number = self.clashes[path] + 1
            free = path.with_name(f"{path.stem} ({number}){path.suffix}")
        return free


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_zip(entry: Entry, content: bytes) -> bool:
    """A zip renamed to pass the LMS's filter is one; a .docx or a .pyz is not."""
    may_be_renamed = suffix(entry.path) in ("", *CODE_SUFFIXES)
    return suffix(entry.path) == ".zip" or (may_be_renamed and content.startswith(b"PK\3\4"))


def _read(entry: Entry) -> bytes:
    if entry.kind is Kind.LINK:
        raise Unreadable(
            "link", f"{entry.path!r} is a link or a special file, which is never read."
        )
    if entry.member and entry.member.flag_bits & ENCRYPTED_FLAG:
        raise Unreadable("encrypted_archive", f"{entry.path!r} is protected by a password.")
    # With the other methods, `zipfile` expands a forged member in memory without bound.
    if entry.member and entry.member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        detail = f"{entry.path!r} is compressed by another method than a zip's usual Deflate."
        raise Unreadable("unsupported_archive", detail)
    try:
        with entry.open() as file:
            return file.read(entry.size + 1)
    except READ_ERRORS as error:
        status = "damaged_archive" if entry.member else "unreadable"
        raise Unreadable(status, f"{entry.path!r} cannot be read ({error}).") from error


def _shortened(name: str) -> str:
    """The end of the name, which holds its suffix, if a file system would refuse the whole."""
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
