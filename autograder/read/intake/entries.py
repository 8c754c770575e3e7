"""A folder or an archive as one flat list of entries, so that the rest treats them alike."""

import io
import os
import re
import stat
import unicodedata
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from ..names import LITTER

# What `zipfile` raises on a damaged, encrypted or oddly compressed archive.
READ_ERRORS = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, OverflowError, zlib.error)
UTF8_NAME_FLAG = 0x800
CHUNK = 1 << 20


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()  # or a pipe or a device: never opened
    UNREADABLE = auto()


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # an absolute path starts with ""
    kind: Kind
    source: Path | ZipFile | bytes  # the file, the zip that holds `member`, or a tar's content
    size: int = 0
    member: ZipInfo | None = None

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def escapes(self) -> bool:
        return not {"", ".", ".."}.isdisjoint(self.parts)

    @property
    def is_archived(self) -> bool:
        return bool(self.member) or isinstance(self.source, bytes)

    def at(self, *parts: str) -> "Entry":
        return replace(self, parts=parts)

    def open(self) -> IO[bytes]:
        if isinstance(self.source, bytes):
            return io.BytesIO(self.source)
        if isinstance(self.source, ZipFile):
            return self.source.open(self.member or "")
        if self.member:
            return open_zip(self.source).open(self.member)
        return self.source.open("rb")

    def checksum(self) -> int:
        """The CRC-32, which a zip gives without being read."""
        if self.member:
            return self.member.CRC
        crc = 0
        with self.open() as file:
            while chunk := file.read(CHUNK):
                crc = zlib.crc32(chunk, crc)
        return crc


def open_zip(path: Path) -> ZipFile:
    """Parsed once a process, not once a student. A forked child must not share the offset."""
    about = path.stat()
    return _open_zip(path, (os.getpid(), about.st_ino, about.st_size, about.st_ctime_ns))


@lru_cache(maxsize=1)
def _open_zip(path: Path, _version: tuple[int, ...]) -> ZipFile:
    return ZipFile(path)


def list_zip(source: Path | ZipFile) -> list[Entry]:
    archive = source if isinstance(source, ZipFile) else open_zip(source)
    entries = []
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & UTF8_NAME_FLAG:  # macOS writes UTF-8, Windows its OEM page
            with suppress(UnicodeEncodeError):  # Python 3.12 may have found a Unicode name
                name = _text(name.encode("cp437"), legacy="cp850")
        kind = Kind.LINK if stat.S_ISLNK(member.external_attr >> 16) else Kind.FILE
        parts, kind = place_in_archive(name, kind)
        if parts:
            size = 0 if kind is Kind.FOLDER else member.file_size
            entries.append(Entry(parts, kind, source, size, member))
    return entries


def place_in_archive(name: str, kind: Kind) -> tuple[tuple[str, ...], Kind]:
    """Of litter, only the folder around it stays: that may be all that shows a student."""
    name = re.sub(r"^[A-Za-z]:/", "/", unicodedata.normalize("NFC", name).replace("\\", "/"))
    name = LITTER.sub(r"\1", name)
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    root = ("",) if parts and name.startswith("/") else ()
    return root + parts, Kind.FOLDER if name.endswith("/") else kind


def list_folder(folder: Path) -> list[Entry]:
    entries = []
    waiting: list[tuple[Path, tuple[str, ...]]]
    waiting = [(path, (name_of(path),)) for path in sorted(folder.iterdir())]
    for path, parts in waiting:
        if LITTER.search("/".join(parts[-2:])):
            continue
        try:
            about = path.lstat()
            if stat.S_ISDIR(about.st_mode):
                waiting += [(child, (*parts, name_of(child))) for child in sorted(path.iterdir())]
                entries.append(Entry(parts, Kind.FOLDER, path))
            elif stat.S_ISREG(about.st_mode):
                entries.append(Entry(parts, Kind.FILE, path, about.st_size))
            else:
                entries.append(Entry(parts, Kind.LINK, path))
        except OSError:
            entries.append(Entry(parts, Kind.UNREADABLE, path))
    return entries


def name_of(path: Path) -> str:
    return as_text(path.name)


def as_text(name: str) -> str:
    """A name that the system or a tar gave, which may not be UTF-8."""
    return unicodedata.normalize("NFC", _text(os.fsencode(name), legacy="latin-1"))


def _text(name: bytes, legacy: str) -> str:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode(legacy)
