"""Writes one student's entries to a folder, within the course's limits."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ...model.course import Limits
from ...model.errors import Unreadable
from ..names import CODE_SUFFIXES, is_checkpoint, suffix
from .entries import READ_ERRORS, Entry, Kind, list_zip
from .tars import TAR_SUFFIX, list_tar, looks_like_tar

MB = 1 << 20
WORK_SUFFIXES = (*CODE_SUFFIXES, ".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
MAX_NESTING = 4  # archives within archives
MAX_TARS = 20  # each may take seconds to expand, even if it holds only litter
MAX_NAME_BYTES, MAX_PATH_BYTES, MAX_DEPTH = 200, 700, 40
LITTER_ALLOWANCE = 25  # archives may list this many times the file limit, counting what is skipped
ENCRYPTED_FLAG = 0x1


@dataclass
class Unpacked:
    repairs: list[str] = field(default_factory=list)
    left_out: dict[str, Unreadable] = field(default_factory=dict)  # why, by path


def unpack(entries: Sequence[Entry], into: Path, limits: Limits) -> Unpacked:
    into.mkdir(parents=True, exist_ok=True)
    unpacker = _Unpacker(into, limits)
    unpacker.add(entries, nesting=0)
    if unpacker.left_out and not unpacker.found_code:
        raise next(iter(unpacker.left_out.values()))
    return Unpacked(unpacker.repairs, unpacker.left_out)


class _Unpacker:
    def __init__(self, into: Path, limits: Limits) -> None:
        self.into, self.limits = into, limits
        self.repairs: list[str] = []
        self.left_out: dict[str, Unreadable] = {}
        self.found_code = False
        self.files = self.members = self.tars = 0
        self.clashes: Counter[Path] = Counter()
        self.sizes: Counter[bool] = Counter()  # archives apart from what they hold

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
            if _is_archive(entry, content):
                before = len(self.left_out)
                self._add_archive(entry, content, nesting + 1)
                if len(self.left_out) > before and _is_named_as_archive(entry):
                    self._write(entry, content)  # for a person to try
            else:
                self._write(entry, content)

    def _admit(self, entry: Entry) -> None:
        if entry.escapes:
            raise Unreadable("unsafe_archive", f"The path {entry.path!r} leads out of the archive.")
        if entry.kind is Kind.LINK and entry.is_archived:
            raise Unreadable("unsafe_archive", f"The archive holds a link, {entry.path!r}.")
        length = sum(len(_shortened(part).encode()) + 1 for part in entry.parts)
        if length > MAX_PATH_BYTES or len(entry.parts) > MAX_DEPTH:
            raise Unreadable("unsafe_archive", f"The path {entry.path[:60]!r}… is too long.")
        if entry.kind is Kind.FOLDER:
            return
        self.files += 1
        packed = entry.member.compress_size if entry.member else 0
        self.sizes[_is_named_as_archive(entry)] += max(entry.size, packed)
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
        is_code = suffix(entry.path) in CODE_SUFFIXES and not is_checkpoint(entry.path)
        if is_code and entry.kind is not Kind.LINK:
            raise refused
        self.left_out[entry.path] = refused

    def _add_archive(self, entry: Entry, content: bytes, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise Unreadable("unsafe_archive", f"Archives are nested more than {MAX_NESTING} deep.")
        try:
            members = self._members(entry, content)
        except Unreadable as refused:
            if refused.status == "too_large":
                raise
            self._skip(entry, refused)
            return
        self.repairs.append(f"Unpacked {entry.path!r}.")
        folder = (*entry.parts[:-1], stem(entry.parts[-1]).strip(".") or "archive")
        self.add([m if m.escapes else m.at(*folder, *m.parts) for m in members], nesting)

    def _members(self, entry: Entry, content: bytes) -> list[Entry]:
        """The content tells the format: a tar may well be named .zip, to pass the LMS's filter."""
        most = LITTER_ALLOWANCE * self.limits.archive_files
        is_tar = looks_like_tar(content) or TAR_SUFFIX.search(entry.path)
        if is_tar and not content.startswith(b"PK"):
            self.tars += 1
            if self.tars > MAX_TARS:
                raise Unreadable("too_large", f"The submission holds over {MAX_TARS} tars.")
            return list_tar(content, entry.path, self.limits.archive_mb, most)
        # Counted by signature, because parsing millions of empty members is itself slow.
        self.members += content.count(b"PK\1\2")
        if self.members > most:
            raise self._too_many_files()
        try:
            return list_zip(ZipFile(io.BytesIO(content)))
        except READ_ERRORS:
            detail = f"{entry.path!r} is damaged or not a zip."
            raise Unreadable("damaged_archive", detail) from None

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


def stem(name: str) -> str:
    """Without its suffix, which is all of .tar.gz."""
    return TAR_SUFFIX.sub("", name) if TAR_SUFFIX.search(name) else PurePosixPath(name).stem


def _is_named_as_archive(entry: Entry) -> bool:
    return suffix(entry.path) == ".zip" or bool(TAR_SUFFIX.search(entry.path))


def _is_archive(entry: Entry, content: bytes) -> bool:
    """One renamed to pass the LMS's filter is an archive; a .docx or a .pyz is not."""
    may_be_renamed = suffix(entry.path) in ("", ".txt", *CODE_SUFFIXES)
    is_packed = content.startswith(b"PK\3\4") or looks_like_tar(content)
    return _is_named_as_archive(entry) or (may_be_renamed and is_packed)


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
