"""The container's first process, as root. It hides the user's files, runs the command, and tidies.

Docker Desktop has no Landlock, so there workers are kept out only by being another user.
"""

import argparse
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

SCRATCH = Path("/scratch")  # made by the Dockerfile, since /tmp may have to be closed
NEEDED = (Path(sys.prefix), Path(sys.base_prefix, "lib"), Path("/etc"), Path("/dev"), SCRATCH)
NEVER_WRITTEN = (".git", ".venv")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--reads", type=Path, action="append", default=[])
    parser.add_argument("--writes", type=Path, action="append", default=[])
    parser.add_argument("arguments", nargs="+")
    options = parser.parse_args()
    for folder in folders_to_close(options.reads + options.writes):
        folder.chmod(0o700)
    # In a session of its own, so that Ctrl-C reaches it once, and this process outlives it.
    command = subprocess.Popen(options.arguments, start_new_session=True)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: command.send_signal(signal.SIGINT))
    status = command.wait()
    for folder in options.writes:
        give_back(folder)
    sys.exit(status if status >= 0 else 128 - status)


def folders_to_close(mounts: list[Path]) -> set[Path]:
    """The folder around each mount. It is the container's, so none of the user's modes change.

    A mount that lies right in / cannot be hidden so. The run's own check then refuses to grade.
    """
    return {
        mount.parent
        for mount in mounts
        if not any(mount.parent.is_relative_to(other) for other in mounts)
        and not any(needed.is_relative_to(mount.parent) for needed in NEEDED)
    }


def give_back(folder: Path) -> None:
    """What root wrote goes to the folder's owner. Some engines already show that user as root."""
    owner = folder.stat()
    for place, subfolders, files in os.walk(folder) if owner.st_uid else ():
        subfolders[:] = [name for name in subfolders if name not in NEVER_WRITTEN]
        for path in (Path(place, name) for name in subfolders + files):
            with suppress(OSError):  # a shared folder may not take it, and then needs none
                if path.lstat().st_uid == 0:
                    os.lchown(path, owner.st_uid, owner.st_gid)


if __name__ == "__main__":
    main()
