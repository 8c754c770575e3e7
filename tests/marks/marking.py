"""Start formgrader, and mark in it as a TA does."""

import re
import signal
import subprocess
import threading
from contextlib import contextmanager


@contextmanager
def formgrader(command, **options):
    """Yields the address that `command` prints, then presses Ctrl-C and expects a clean end."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        watchdog = threading.Timer(300, server.kill)
        watchdog.start()
        try:
            found = (re.search(r"http://\S+", line) for line in server.stdout)
            yield next(filter(None, found))[0]
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()
            watchdog.cancel()
    assert server.returncode == 0


def open_submission(page, address, student):
    page.goto(address)
    page.wait_for_function("window.models?.loaded")
    page.click("#toggle_names")
    page.locator("a.name-shown", has_text=student).click()
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")


def type_in(page, box, text):
    page.fill(box, "")
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(box).press_sequentially(text)
        page.locator(box).blur()
    assert saved.value.ok
