"""Serve the marking page on loopback, behind a token, and store what it sends."""

import getpass
import json
import secrets
import signal
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import BaseModel

from ..model.course import Course
from ..model.errors import Refusal
from ..model.results import Result
from . import submitted
from .answers import answers_of
from .decisions import Incoming
from .page import answer_card, page_data, page_html, student_data, warnings_card
from .store import Store
from .versions import digest

HOST = "127.0.0.1"
LARGEST_REQUEST = 32 << 20
INERT = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class Exchange(BaseModel):
    known: int  # how many of the store's decisions the page has
    decisions: list[Incoming]


class Desk:
    """The class being marked. `on_change` runs before the page is told that a change is saved."""

    def __init__(
        self,
        course: Course,
        results: dict[str, Result],
        store: Store,
        on_change: Callable[[], None],
    ) -> None:
        self.store, self.on_change = store, on_change
        self.lock = threading.Lock()
        self.files: dict[str, Path] = {}
        cards, students = [], []
        for _, result in sorted(results.items()):
            cards.append(warnings_card(result))
            cards += [answer_card(a, result, store) for a in answers_of(result, course, store)]
            links = []
            for name, path in submitted.files_of(store.out, result).items():
                address = f"files/{digest([result.student, name])}"
                self.files[address] = path
                links.append((name, address))
            students.append(student_data(result, links))
        self.data = page_data(course, store, cards, students)
        self.edition = digest(self.data)  # a tab left open across a regrade reloads itself

    def page(self) -> str:
        with self.lock:
            news = self._since(0)
        return page_html(self.data | news | {"marker": _user(), "served": True})

    def exchange(self, sent: Exchange) -> dict[str, Any]:
        with self.lock:
            if sent.decisions:
                self.store.save(sent.decisions)
                self.on_change()
            return self._since(sent.known)

    def _since(self, known: int) -> dict[str, Any]:
        news = [decision.model_dump() for decision in self.store.decisions[known:]]
        return {"decisions": news, "known": len(self.store.decisions), "edition": self.edition}


class Handler(BaseHTTPRequestHandler):
    server: "Server"
    timeout = 60

    def do_GET(self) -> None:
        route, desk = self._route(), self.server.desk
        if route == "":
            self._send(200, desk.page(), "text/html; charset=utf-8")
        elif route in desk.files:
            self._send_file(desk.files[route])
        else:
            self._send(403, "Open the whole address that `make mark` printed.")

    def do_POST(self) -> None:
        if self._route() != "exchange":
            return self._send(403, "This page belongs to another class.")
        try:
            size = int(self.headers.get("Content-Length", ""))
            if not 0 <= size <= LARGEST_REQUEST:
                return self._send(413, "Too many changes at once: save them to a file.")
            reply = self.server.desk.exchange(Exchange.model_validate_json(self.rfile.read(size)))
        except ValueError as error:
            return self._send(400, str(error))
        except (Refusal, OSError) as error:
            return self._send(503, str(error))
        return self._send(200, json.dumps(reply), "application/json")

    def _route(self) -> str | None:
        token, slash, route = urlsplit(self.path).path[1:].partition("/")
        is_ours = secrets.compare_digest(token.encode(), self.server.token.encode())
        return route if is_ours and slash else None

    def _send_file(self, path: Path) -> None:
        content, kind = submitted.view(path)
        if kind is None or urlsplit(self.path).query == "download":
            saved_as = f"attachment; filename*=UTF-8''{quote(path.name, errors='replace')}"
            headers = {"Content-Disposition": saved_as}
            self._send(200, path.read_bytes(), "application/octet-stream", headers)
        else:  # browsers refuse to show a PDF in a sandbox, and confine it themselves
            headers = {} if kind == "application/pdf" else {"Content-Security-Policy": INERT}
            self._send(200, content, kind, headers)

    def _send(
        self,
        status: int,
        body: str | bytes,
        kind: str = "text/plain; charset=utf-8",
        headers: dict[str, str] | None = None,
    ) -> None:
        content = body.encode(errors="replace") if isinstance(body, str) else body
        always = {
            "Content-Type": kind,
            "Content-Length": str(len(content)),
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }
        with suppress(ConnectionError):  # the tab was closed
            self.send_response(status)
            for name, value in (always | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_: Any) -> None:
        """The terminal is for the TA."""


class Server(ThreadingHTTPServer):
    """It keeps its address from run to run, so that an open tab can send what it still holds."""

    def __init__(self, desk: Desk, port: int | None) -> None:
        store = desk.store
        try:
            super().__init__(
                (HOST, store.settings.get("port", 0) if port is None else port), Handler
            )
        except (OSError, OverflowError) as error:
            if port is not None:
                raise Refusal(f"Cannot listen on port {port}: {error}.") from None
            super().__init__((HOST, 0), Handler)
        self.desk, self.token = desk, store.settings.get("token") or secrets.token_urlsafe(24)
        store.save(port=self.server_address[1], token=self.token)
        self.address = f"http://{HOST}:{self.server_address[1]}/{self.token}/"

    def run(self, open_browser: bool) -> None:
        """Until Ctrl-C, `kill` or a closed terminal."""
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)
        with self, suppress(KeyboardInterrupt):
            print(f"Mark at {self.address}\nEach change is saved at once. Ctrl-C stops.")
            if open_browser:
                threading.Thread(target=webbrowser.open, args=[self.address], daemon=True).start()
            self.serve_forever()
        self.desk.lock.acquire()  # lets a write end, and no other begin


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # in a container, the user may have no name
        return "staff"
