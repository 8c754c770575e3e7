import shutil

import pytest
from playwright.sync_api import sync_playwright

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
    context = browser.new_context(locale="en-US")
    context.set_default_timeout(60_000)
    tab, errors, requests = context.new_page(), [], []
    tab.on("pageerror", lambda error: errors.append(error.message))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(("file:", "http://127.0.0.1:"))] == []
