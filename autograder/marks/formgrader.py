"""Serve nbgrader's formgrader for marking, and nothing else of Jupyter's or nbgrader's."""

import contextlib
import logging
import secrets
import signal
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader
from jupyter_server.serverapp import ServerApp
from nbconvert.exporters import HTMLExporter
from nbgrader.server_extensions.formgrader.formgrader import FormgradeExtension
from tornado import web
from traitlets.config import Config

from ..model.course import Course
from ..model.errors import Refusal
from ..model.store import read_results
from .gradebook import DATABASE_URL, course_folder
from .update import update

TEMPLATES = Path(__file__).with_name("templates")
# What generates, collects or runs notebooks, edits the roster, or serves files.
REFUSED = r"/(?:formgrader/api/(?:assignment|submission|student)|files)/.*"
# The pages that lead there, or to another course's folder.
SENT_TO_MARKING = r"/(?:|formgrader/?|formgrader/gradebook/?|formgrader/manage_.*|notebooks/.*)"


def serve(out: Path, course: Course, port: int | None = None, open_browser: bool = True) -> None:
    """Run in this process, on loopback and behind a token, until Ctrl-C."""
    results = read_results(out)
    if not results:
        raise Refusal(f"{out} holds no results: run `make grade` first.")
    update(out, course, results)
    folder = course_folder(out).resolve()
    page = f"/formgrader/gradebook/{course.name}/{course.name}"
    token = secrets.token_hex(24)
    # Formgrader's pages would set the login cookie for their own path alone.
    login = {"token": token, "cookie_options": {"path": "/", "samesite": "Lax"}}
    with contextlib.chdir(folder):
        server = _Server(
            config=Config({"IdentityProvider": login}),
            cookie_secret=secrets.token_bytes(32),
            ip="127.0.0.1",
            port=8888 if port is None else port,
            port_retries=50 if port is None else 0,
            root_dir=str(folder),
            default_url=page,
            open_browser=open_browser,
            allow_root=True,
            log_level=logging.ERROR,
        )
        server.initialize([], find_extensions=False)
        _add_formgrader(server, folder, page)
        print(f"Mark at http://127.0.0.1:{server.port}{page}?token={token}")
        print("Each mark is saved as you enter it. Press Ctrl-C here when you stop.", flush=True)
        handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGINT, signal.SIGTERM)}
        try:
            for stop in handlers:
                signal.signal(stop, lambda *_: server.stop(from_signal=True))
            server.start()
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)


class _Server(ServerApp):
    """A Jupyter server with no kernels, terminals or file access, deaf to the user's settings."""

    default_services = ("auth", "security")  # type: ignore[assignment]

    def load_config_file(self, *args: Any, **kwargs: Any) -> None:
        pass

    def init_signal(self) -> None:
        pass

    def _find_http_port(self) -> None:
        try:
            super()._find_http_port()
        except SystemExit:
            raise Refusal(f"Port {self.port} is not free: choose another one.") from None


class _Formgrader(FormgradeExtension):
    """Deaf to the user's own nbgrader settings, which may name another course's gradebook."""

    def load_config_file(self, **kwargs: Any) -> None:
        pass

    def load_config(self) -> Config:
        return self.config


def _add_formgrader(server: ServerApp, folder: Path, page: str) -> None:
    course = {"root": str(folder), "db_url": DATABASE_URL}
    formgrader = _Formgrader(config=Config({"CourseDirectory": course}), log_level=logging.ERROR)
    formgrader.root_dir = str(folder)
    formgrader.initialize([])
    app = server.web_app
    formgrader.init_tornado_settings(app)
    app.settings["nbgrader_exporter"] = HTMLExporter(
        config=formgrader.config, extra_loaders=[FileSystemLoader(TEMPLATES)]
    )
    app.add_handlers(  # the first match wins
        ".*$",
        [
            (REFUSED, web.ErrorHandler, {"status_code": 403}),
            (SENT_TO_MARKING, web.RedirectHandler, {"url": page, "permanent": False}),
        ],
    )
    formgrader.init_handlers(app)
