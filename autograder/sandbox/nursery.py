"""A process that imports the libraries once, then forks a confined worker on each request.

It is started afresh rather than forked from the judge, so its memory has never held an answer,
and it never sees a student's code: that goes to each worker over the worker's own socket.
"""

import gc
import json
import os
import random
import signal
import socket
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from ..model.course import import_course
from .confine import OTHER_USER, confine, remove_folder, strongest_mode
from .workspace import Workspace

CHANNEL = 3  # a worker's only descriptor, beside /dev/null


def main(control: socket.socket) -> NoReturn:
    probes = import_course("tests.exercises.probes")
    import_course("tests.exercises.warm_up").warm_up()
    if strongest_mode() == OTHER_USER:  # which also imports the confinement libraries
        import matplotlib.pyplot  # noqa: F401  (its import writes, which workers then cannot)
    gc.freeze()  # a collection in a worker would otherwise copy every page
    gc.set_threshold(100_000)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not message:  # the judge is gone, perhaps killed before it could tidy up
            remove_folder(Path.cwd())
            os._exit(0)
        if os.fork() == 0:
            os.dup2(descriptors[0], CHANNEL)
            if sys.platform != "linux":  # system libraries elsewhere don't survive a bare fork
                os.execv(sys.executable, [sys.executable, "-P", "-m", str(__spec__.name)])
            serve(probes)
        os.close(descriptors[0])


def serve(probes: ModuleType) -> NoReturn:
    """Be a worker: get confined, then answer requests until the judge hangs up."""
    try:
        os.closerange(CHANNEL + 1, 4096)
        requests, replies = os.fdopen(CHANNEL, "rb"), os.fdopen(os.dup(CHANNEL), "wb")

        def send(line: bytes) -> None:
            replies.write(line + b"\n")
            replies.flush()

        send(json.dumps(_settle(**json.loads(requests.readline()))).encode())
        workspace = Workspace(probes)
        for request in requests:
            random.seed(0)  # an answer that draws at random gets the same marks every time
            np.random.seed(0)
            reply = workspace.reply(request)
            send(b'{"threads":%d,"reply":%s}' % (len(sys._current_frames()), reply))
    finally:
        os._exit(0)


def _settle(mode: str, scratch: str, memory_mb: int, scratch_mb: int) -> dict[str, Any]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
    vars(np.random.bit_generator)["randbits"] = random.getrandbits  # seeds default_rng()
    try:
        confine(mode, Path(scratch), memory_mb, scratch_mb)
    except Exception as error:
        return {"failure": f"{type(error).__name__}: {error}"}
    return {"pid": os.getpid()}


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(socket.socket(fileno=int(sys.argv[1])))
    else:
        serve(import_course("tests.exercises.probes"))
