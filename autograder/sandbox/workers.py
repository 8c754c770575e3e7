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

from ..checks.failures import Runaway
from ..model.course import PACKAGE, Limits
from ..model.errors import Refusal
from . import wire
from .confine import MB, UNCONFINED, remove_folder, strongest_mode

TICK = 0.05  # seconds between looks at a busy worker
REPLY_BYTES = 8 * MB
SCRATCH_FILES = 2000
MOST_THREADS = 1000
WALL_CLOCK_FACTOR = 60  # times the time limit, however little of a core the worker was given
ENVIRONMENT = {
    "PYTHONPATH": str(PACKAGE.parent),
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # each arena reserves address space, which is limited
    "MPLBACKEND": "Agg",
    "JOBLIB_MULTIPROCESSING": "0",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PJRT_NPROC"], "1"),
    "JAX_PLATFORMS": "cpu",
    "JAX_CPU_ENABLE_ASYNC_DISPATCH": "0",
    # The arrays are tiny, so compiling is all the cost.
    "XLA_FLAGS": "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
    " --xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1",
}
INHERITED = ("HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
CANNOT_CONFINE = (
    "This machine cannot confine students' code: that takes Linux with libseccomp, and either"
    " Landlock or root. docs/confinement.md shows how to go on; for files that you trust, pass"
    " --unconfined (make grade FLAGS=--unconfined)."
)


class OutOfTime(Exception):
    """The run's time is up. That is no fault of the answer at hand."""


def worker_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | ENVIRONMENT


class Nursery:
    """The source of workers. Processes forked from its owner may share it."""

    def __init__(self, limits: Limits, unconfined: bool = False) -> None:
        mode = UNCONFINED if unconfined else strongest_mode()
        if mode is None:
            raise Refusal(CANNOT_CONFINE)
        self.mode, self.limits = mode, limits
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

    def __init__(self, nursery: Nursery) -> None:
        self.nursery = nursery
        self.threads = 1
        self.scratch = Path(tempfile.mkdtemp(dir=nursery.folder))
        self.channel, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(nursery.control, [b"!"], [theirs.fileno()])
        limits = nursery.limits
        terms = {"memory_mb": limits.memory_mb, "scratch_mb": limits.scratch_mb}
        terms_and_place = {"mode": nursery.mode, "scratch": str(self.scratch), **terms}
        self.channel.sendall(json.dumps(terms_and_place).encode() + b"\n")
        greeting = json.loads(self.channel.recv(4096) or '{"failure": "it ended at once"}')
        if "failure" in greeting:
            raise Refusal(f"A worker could not start ({greeting['failure']}). {CANNOT_CONFINE}")
        self.process = psutil.Process(greeting["pid"])
        self.channel.setblocking(False)

    def ask(self, request: bytes, seconds: float) -> tuple[dict[str, Any], float]:
        """The reply, and the seconds that it used. Raises Runaway, after which it is of no use."""
        try:
            line, used = self._exchange(request + b"\n", seconds)
            message = wire.decode(line)
            self.threads = message["threads"]
            return dict(message["reply"]), used
        except (OSError, psutil.Error, ValueError, TypeError, KeyError, RecursionError):
            if self._nursery_ended():
                raise Refusal("The workers' parent process was killed. Run this again.") from None
            raise Runaway("crash") from None

    def is_spoilt(self) -> bool:
        """Whether an answer left behind something that could hamper the next."""
        try:
            hoard = self.process.memory_info().rss > self.nursery.limits.memory_mb * MB / 3
            return hoard or self.threads != 1 or any(self.scratch.iterdir())
        except (OSError, psutil.Error):
            return True

    def close(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        self.channel.close()
        remove_folder(self.scratch)

    def _exchange(self, request: bytes, seconds: float) -> tuple[bytes, float]:
        """Time counts while the worker computes or sleeps, not while it waits for a core."""
        received, used, asleep, computed_before = bytearray(), 0.0, 0.0, None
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
            if self._fills_disk():
                raise Runaway("fills_disk")
            if not received.endswith(b"\n"):
                if self.process.num_threads() > MOST_THREADS:
                    raise Runaway("too_many_threads")
                computed = sum(self.process.cpu_times()[:2])
                computed_before = computed if computed_before is None else computed_before
                asleep += TICK * self._is_asleep()
                used = computed - computed_before + asleep
                if used > seconds or time.monotonic() > backstop:
                    raise Runaway("timeout")
        return bytes(received), used

    def _is_asleep(self) -> bool:
        threads = [self.process]
        with suppress(psutil.NoSuchProcess):  # a thread may end as we look
            if sys.platform == "linux":
                threads = [psutil.Process(thread.id) for thread in self.process.threads()]
            working = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            return not any(thread.status() in working for thread in threads)
        return False

    def _fills_disk(self) -> bool:
        folders = [str(self.scratch)]
        sizes: list[int] = []
        while folders and len(sizes) <= SCRATCH_FILES:
            with suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    sizes.append(entry.stat().st_size)
                    folders += [entry.path] if entry.is_dir() else []
        return len(sizes) > SCRATCH_FILES or sum(sizes) > self.nursery.limits.scratch_mb * MB

    def _nursery_ended(self) -> bool:
        return bool(select.select([self.nursery.control], [], [], 0)[0])
