"""What the container sees of this machine: the checkout, and the files that the command names.

Each appears at its own path, so that the paths which a run prints and stores are true outside.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from ..model import folders
from ..model.course import ROOT
from ..model.store import locked


@dataclass(frozen=True)
class Mount:
    source: Path
    target: Path
    is_writable: bool


def find_mounts(arguments: list[str]) -> tuple[list[str], list[Mount]]:
    """The arguments with any ~ spelt out, since the container has another home, and the mounts."""
    spelt, read = [], [Path("submissions")]
    options: dict[str, Path] = {}
    for before, argument in zip(["", *arguments], arguments, strict=False):
        has_name = argument.startswith("--") and before != "--"
        name, equals, value = argument.partition("=") if has_name else ("", "", argument)
        if value and "--student" not in (name, before):
            value = os.path.expanduser(value)  # noqa: PTH111 (Path's own raises on ~unknown)
            options[name or before] = Path(value)
            read.append(Path(value))
        spelt.append(name + equals + value)
    out = folders.output_folder(options.get("--out"), options.get("--remember"))
    if not out.exists() and not out.resolve().is_relative_to(ROOT):
        with locked(out):  # which creates it, as the user's own and private
            pass
    read += [*dict.fromkeys(folders.sources(out).values()), *folders.earlier_years(out)]
    exists = os.path.exists  # which, unlike Path's, takes any text
    return spelt, _mounts([*filter(exists, [ROOT, out])], [*filter(exists, read)])


def _mounts(written: list[Path], read: list[Path]) -> list[Mount]:
    """A path that goes through a link is given both as it was spelt and as it really is."""
    wanted = [
        Mount(path.resolve(), target, path in written)
        for path in [*written, *read]
        for target in (path.resolve(), Path(os.path.abspath(path)))  # noqa: PTH100 (keeps links)
    ]
    mounts: list[Mount] = []
    for mount in sorted(wanted, key=lambda m: (len(m.target.parts), not m.is_writable)):
        around = [other for other in mounts if mount.target.is_relative_to(other.target)]
        if not any(other.is_writable or not mount.is_writable for other in around):
            mounts.append(mount)
    return mounts
