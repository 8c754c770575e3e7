"""A tar, compressed or not, as a list of entries. So is one compressed file, such as tp.py.gz."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable
from typing import IO, Any

from ...model.errors import Unreadable
from .entries import Entry, Kind, as_text, place_in_archive

TAR_SUFFIX = re.compile(r"(?:\.tar)?\.(?:gz|bz2|xz)$|\.(?:tar|tgz|tbz2?|txz)$", re.IGNORECASE)

_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ERRORS = (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError, ValueError)


def looks_like_tar(content: bytes) -> bool:
    return content.startswith(tuple(_OPENERS)) or content[257:262] == b"ustar"


def list_tar(content: bytes, name: str, most_mb: int, most_members: int) -> list[Entry]:
    """A tar has no index, so all of it is expanded here, litter included. Raises Unreadable."""
    too_large = Unreadable(
        "too_large", f"{name!r} holds over {most_mb} MB or {most_members} entries."
    )
    room = most_mb << 20
    try:
        # Expanded first, and within a bound: `tarfile` would read a header of any size.
        opener = next((o for start, o in _OPENERS.items() if content.startswith(start[:3])), None)
        if opener:
            with opener(io.BytesIO(content)) as stream:
                content = stream.read(room + 1)
        if len(content) > room:
            raise too_large
        if opener and content[257:262] != b"ustar":
            inner = TAR_SUFFIX.sub("", name.rpartition("/")[2]) or "file"
            return [Entry((inner,), Kind.FILE, content, len(content))]
        entries, end = [], 0
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for count, member in enumerate(archive, start=1):
                room -= max(member.size, 0)
                if room < 0 or count > most_members:
                    raise too_large
                end = member.offset_data + member.size
                entries += _entry(archive, member)
        # `tarfile` takes a cut or a damaged header for the end.
        if len(content) - end < tarfile.BLOCKSIZE or content[end:].strip(b"\0"):
            raise EOFError
    except (*_ERRORS, RecursionError, OverflowError, MemoryError):
        raise Unreadable("damaged_archive", f"{name!r} is damaged or cut short.") from None
    return entries


def _entry(archive: tarfile.TarFile, member: tarfile.TarInfo) -> list[Entry]:
    kind = Kind.FILE if member.isfile() else Kind.FOLDER if member.isdir() else Kind.LINK
    parts, kind = place_in_archive(as_text(member.name), kind)
    stream = archive.extractfile(member) if kind is Kind.FILE else None
    content = stream.read() if stream else b""
    return [Entry(parts, kind, content, len(content))] if parts else []
