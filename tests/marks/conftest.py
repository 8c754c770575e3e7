import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1366, "height": 650}  # what a 768-pixel screen leaves to a page
LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser):
    """A tab that must end with no script error, and no request that leaves the machine."""
    context = browser.new_context(locale="en-US", viewport=LAPTOP)
    context.set_default_timeout(60_000)
    expect.set_options(timeout=30_000)
    errors, requests = [], []
    context.on("weberror", lambda error: errors.append(error.error.message))
    context.on("request", lambda request: requests.append(request.url))
    yield context.new_page()
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(LOCAL)] == []
