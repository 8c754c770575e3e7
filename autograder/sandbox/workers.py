"""The judge's hold on workers: starting them, bounding their time and disk, and ending them."""

import json
import math
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from ..model.course import Course
from ..model.errors import Refusal
from . import wire
from .confine import MB, UNCONFINED, remove_folder, strongest_mode
from .environment import compiled_folder, worker_environment
from .folders import Folders

TICK = 0.05  # seconds between looks at a busy worker
REPLY_BYTES = 8 * MB
MOST_THREADS = 1000
WALL_CLOCK_FACTOR = 60  # times the time limit, however little of a core the worker was given
CANNOT_CONFINE = (
    "This machine cannot confine students' code: that takes Linux with libseccomp, and either"
    " Landlock or root. docs/confinement.md shows how to go on; for files that you trust, pass"
    " --unconfined (make grade FLAGS=--unconfined)."
)


class OutOfTime(Exception):
    """The run's time is up. That is no fault of the answer at hand."""


class Lost(Exception):
    """The worker is of no more use. `cause` is the id of a mistake, such as `timeout`."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


class Nursery:
    """The source of workers. Processes forked from its owner may share it."""

    def __init__(self, course: Course, unconfined: bool = False) -> None:
        mode = UNCONFINED if unconfined else strongest_mode()
        if mode is None:
            raise Refusal(CANNOT_CONFINE)
        self.mode, self.limits, self.libraries = mode, course.limits, list(course.libraries)
        self.deadline = math.inf  # on time.monotonic's clock; past it, nothing more is graded
        self.folder = Path(tempfile.mkdtemp(prefix="autograder-"))
        self.control, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.nursery", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=worker_environment(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # no terminal, and no Ctrl-C to mistake for a crash
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.control.close()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        remove_folder(self.folder)


class Worker:
    """One confined process, for one student."""

    def __init__(self, nursery: Nursery, modules: dict[str, str] | None = None) -> None:
        """`modules` has the text of the student's other .py files, by name."""
        self.nursery = nursery
        self.threads = 1
        self.settled = (1, 0)  # its threads and its memory, once the notebook had run
        self.folders = Folders(nursery.folder, modules or {}, nursery.limits.scratch_mb)
        self.looked = 0.0  # when its folders were last measured
        self.channel, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(nursery.control, [b"!"], [theirs.fileno()])
        terms = {
            "mode": nursery.mode,
            "scratch": str(self.folders.scratch),
            "compiled": str(self.folders.compiled),
            "readable": str(compiled_folder()),
            "libraries": nursery.libraries,
            "memory_mb": nursery.limits.memory_mb,
            "scratch_mb": nursery.limits.scratch_mb,
        }
        self.channel.sendall(json.dumps(terms).encode() + b"\n")
        greeting = json.loads(self.channel.recv(4096) or '{"failure": "it ended at once"}')
        if "failure" in greeting:
            raise Refusal(f"A worker could not start ({greeting['failure']}). {CANNOT_CONFINE}")
        self.process = psutil.Process(greeting["pid"])
        self.channel.setblocking(False)

    def ask(self, request: bytes, seconds: float) -> tuple[dict[str, Any], float]:
        """The reply, and the seconds that it used. Raises Lost."""
        try:
            line, used = self._exchange(request + b"\n", seconds)
            message = wire.decode(line)
            self.threads = message["threads"]
            return dict(message["reply"]), used
        except (OSError, psutil.Error, ValueError, TypeError, KeyError, RecursionError):
            if self._nursery_ended():
                raise Refusal("The workers' parent process was killed. Run this again.") from None
            raise Lost("crash") from None

    def settle(self) -> None:
        with suppress(psutil.Error):
            self.settled = self.threads, self.process.memory_info().rss

    def is_spoilt(self) -> bool:
        """Whether an answer left behind something that could hamper the next."""
        threads, memory = self.settled
        try:
            hoard = self.process.memory_info().rss - memory > self.nursery.limits.memory_mb * MB / 4
            return hoard or self.threads > threads or self.folders.share_used() > 0.5
        except (OSError, psutil.Error):
            return True

    def close(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        self.channel.close()
        remove_folder(self.folders.root)

    def _exchange(self, request: bytes, seconds: float) -> tuple[bytes, float]:
        """Time counts while the worker computes or sleeps, not while it waits for a core."""
        received, used, asleep = bytearray(), 0.0, 0.0
        computed: list[float] = []  # its processor time, at each look
        backstop = time.monotonic() + WALL_CLOCK_FACTOR * max(seconds, 1)
        while not received.endswith(b"\n"):
            if time.monotonic() > self.nursery.deadline:
                raise OutOfTime
            sending = [self.channel] if request else []
            readable, writable, _ = select.select([self.channel], sending, [], TICK)
            if writable:
                request = request[self.channel.send(request) :]
                continue
            if readable:
                chunk = self.channel.recv(2**16)
                received += chunk
                if not chunk or len(received) > REPLY_BYTES:
                    raise ValueError("no reply")
            if time.monotonic() > self.looked + TICK:
                self.looked = time.monotonic()
                if self.folders.share_used() > 1:
                    raise Lost("fills_disk")
            if not received.endswith(b"\n"):
                if self.process.num_threads() > MOST_THREADS:
                    raise Lost("too_many_threads")
                computed.append(sum(self.process.cpu_times()[:2]))
                is_idle = len(computed) > 1 and computed[-1] - computed[-2] < TICK / 2
                asleep += TICK * (is_idle and self._is_asleep())
                used = computed[-1] - computed[0] + asleep
                if used > seconds or time.monotonic() > backstop:
                    raise Lost("timeout")
        return bytes(received), used

    def _is_asleep(self) -> bool:
        threads = [self.process]
        with suppress(psutil.NoSuchProcess):  # a thread may end as we look
            if sys.platform == "linux":
                threads = [psutil.Process(thread.id) for thread in self.process.threads()]
            working = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            return not any(thread.status() in working for thread in threads)
        return False

    def _nursery_ended(self) -> bool:
        return bool(select.select([self.nursery.control], [], [], 0)[0])
