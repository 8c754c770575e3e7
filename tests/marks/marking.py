"""Start `autograder mark`, and mark on its page as a TA does."""

import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.synthetic import COMMAND


@contextmanager
def marking(out, **options):
    """Yields the process, with its `address`. Unless it was killed, Ctrl-C must end it cleanly."""
    command = [*COMMAND, "mark", "--out", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        watchdog = threading.Timer(300, server.kill)
        watchdog.start()
        try:
            found = (re.search(r"http://\S+", line) for line in server.stdout)
            server.address = next(filter(None, found))[0]
            yield server
        finally:
            was_running = server.poll() is None
            server.send_signal(signal.SIGINT)
            server.communicate()
            watchdog.cancel()
    assert server.returncode == 0 or not was_running


def open_answer(page, address, student, item):
    page.goto(f"{address}#{urlencode({'student': student, 'item': item})}")
    expect(page.locator("#about b")).to_contain_text(item.removeprefix("q"))


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def type_in(page, **fields):
    """By the keys alone."""
    for field, text in fields.items():
        page.keyboard.press({"mark": "m", "extra": "x", "comment": "c"}[field])
        page.keyboard.type(text)
        page.keyboard.press("Escape" if field == "comment" else "Enter")


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def save_marks(page, folder):
    with page.expect_download() as download:
        page.click("#save")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path
