"""Stop an endless loop in this very thread, with no signal or fork: Windows has neither."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
AGAIN_SECONDS = 0.3  # for code that catches every exception and goes on


class OutOfTime(BaseException):
    """Like an interrupt, it passes through `except Exception`."""


def within(seconds: float, action: Callable[[], Result]) -> Result:
    """Past that time, OutOfTime is raised inside `action`, at the line that Python is running."""
    caller, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        wait = seconds
        while not done.wait(wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(OutOfTime))
            wait = AGAIN_SECONDS

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        try:
            watcher.start()
            return action()
        finally:
            done.set()
    finally:  # twice, since the exception may land in the line above
        done.set()
        if watcher.is_alive():
            watcher.join()
