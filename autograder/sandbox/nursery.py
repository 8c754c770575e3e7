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
from collections.abc import Callable
from functools import partial
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from ..model.course import PACKAGE, ROOT, SOLUTION, import_course
from .confine import confine, remove_folder, strongest_mode
from .kernel import Kernel
from .libraries import limit_imports
from .shell import Shell

CHANNEL = 3  # a worker's only descriptor, beside /dev/null
GIVEN_MODULES = SOLUTION / "lesson" / "kit"


def main(control: socket.socket) -> NoReturn:
    kernel = _prepare()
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
            serve(kernel)
        os.close(descriptors[0])


def _prepare() -> Kernel:
    """All that does not depend on the student."""
    gc.disable()  # importing makes many objects and no garbage
    probes = import_course("tests.exercises.probes")
    import_course("tests.exercises.warm_up").before_forking()
    strongest_mode()  # which imports the confinement libraries
    for path in GIVEN_MODULES.glob("*.py"):
        module = sys.modules[path.stem] = ModuleType(path.stem)
        exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    kernel = Kernel(probes, Shell.start(str(Path.cwd())))
    kernel.shell.run_cell("%time 0", silent=True)  # fills IPython's caches
    np.random.default_rng = partial(_seeded, np.random.default_rng)
    gc.enable()
    return kernel


def _seeded(default_rng: Callable[[Any], Any], seed: Any = None) -> Any:
    """Without a seed, a generator takes one from `random`, which is seeded before each request."""
    return default_rng(random.getrandbits(64) if seed is None else seed)


def serve(kernel: Kernel) -> NoReturn:
    """Be a worker: get confined, then answer requests until the judge hangs up."""
    try:
        os.closerange(CHANNEL + 1, 4096)
        requests, replies = os.fdopen(CHANNEL, "rb"), os.fdopen(os.dup(CHANNEL), "wb")

        def send(line: bytes) -> None:
            replies.write(line + b"\n")
            replies.flush()

        send(json.dumps(_settle(**json.loads(requests.readline()))).encode())
        for request in requests:
            random.seed(0)  # an answer that draws at random gets the same marks every time
            np.random.seed(0)
            reply = kernel.reply(request)
            send(b'{"threads":%d,"reply":%s}' % (len(sys._current_frames()), reply))
    finally:
        os._exit(0)


def _settle(scratch: str, compiled: str, libraries: list[str], **terms: Any) -> dict[str, Any]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
    given = [path.stem for path in GIVEN_MODULES.glob("*.py")]
    for name in given:  # so that they find their data in the working folder
        path = f"{scratch}/{name}.py"
        sys.modules[name].__file__ = path
        sys.modules[name].__spec__ = spec_from_file_location(name, path)
    try:
        import_course("tests.exercises.warm_up").use_cache(compiled)
        confine(writable=[Path(scratch), Path(compiled)], **terms)
    except Exception as error:
        return {"failure": f"{type(error).__name__}: {error}"}
    _hide_the_grader()
    sys.path.insert(0, scratch)
    sys.dont_write_bytecode = True
    limit_imports([*libraries, *given, "selfcheck"], Path(scratch))
    return {"pid": os.getpid()}


def _hide_the_grader() -> None:
    """Its modules go on working, but no import and no look at `sys.modules` finds them."""
    for name in [n for n in sys.modules if n.partition(".")[0] in ("autograder", "tests")]:
        del sys.modules[name]
    if PACKAGE.parent == ROOT:  # in a wheel, that folder holds the libraries too
        sys.path[:] = [folder for folder in sys.path if folder != str(ROOT)]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(socket.socket(fileno=int(sys.argv[1])))
    else:
        serve(_prepare())
