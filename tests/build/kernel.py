"""A student at a real Jupyter kernel, who runs cells one by one, interrupts and restarts."""

import os
import re
import shutil
import time

from jupyter_client import KernelManager

from autograder.model.course import ASSIGNMENT

from .running import blank_notebook, solved_notebook


class Student:
    def __init__(self, folder, language):
        self.folder = folder
        self.blank = {cell.id: cell.source for cell in blank_notebook(language).cells}
        self.solved = {cell.id: cell.source for cell in solved_notebook(language).cells}
        shutil.copy(ASSIGNMENT / "selfcheck.pyz", folder)
        environment = {**os.environ, "IPYTHONDIR": str(folder / ".ipython")}
        environment.pop("JPY_SESSION_NAME", None)
        self.manager = KernelManager()
        self.manager.start_kernel(cwd=folder, env=environment)
        self.client = self.manager.blocking_client()
        self.client.start_channels()
        self.client.wait_for_ready(60)

    def run(self, *cells, interrupt_on=None):
        """All that these cells show, as text. `interrupt_on` is a file that they create."""
        shown = []
        for code in cells:
            request = self.client.execute(code, stop_on_error=False)
            if interrupt_on:
                self._interrupt_once_there_is(self.folder / interrupt_on)
            while (message := self._next(request))["content"].get("execution_state") != "idle":
                shown.append(_as_text(message["content"]))
        return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(filter(None, shown)))

    def restart(self):
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(60)

    def leave(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def _next(self, request):
        while True:
            message = self.client.get_iopub_msg(timeout=180)
            if message["parent_header"].get("msg_id") == request:
                return message

    def _interrupt_once_there_is(self, file):
        for _ in range(1200):
            if file.exists():
                break
            time.sleep(0.1)
        file.unlink()
        self.manager.interrupt_kernel()


def _as_text(content):
    data = content.get("data", {})
    if "image/png" in data:
        return "<figure>"
    shown = data.get("text/markdown") or data.get("text/plain") or content.get("text")
    return shown or "\n".join(content.get("traceback", []))
