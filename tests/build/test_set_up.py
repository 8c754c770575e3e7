"""How the set-up cell gets its kit: beside it, from an address, or by an upload to Colab."""

import io
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from autograder.build.source import source_notebook
from autograder.model.course import ASSIGNMENT, load_course

KIT = (ASSIGNMENT / "selfcheck.pyz").read_bytes()


def zipped(name, content):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


HANDOUT = zipped("tp_boosting/selfcheck.pyz", KIT)
ANOTHER_COURSE = zipped("selfcheck/settings.json", '{"id": "short"}')


@pytest.fixture
def find_kit(tmp_path, monkeypatch):
    """Runs the part of the cell that finds the kit. Each of `uploads` answers one request."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def run(uploads=None, **settings):
        if uploads is not None:
            colab = SimpleNamespace(files=SimpleNamespace(upload=iter(uploads).__next__))
            monkeypatch.setitem(sys.modules, "google.colab", colab)
        notebook = source_notebook("en", replace(load_course(), **settings))
        (code,) = [cell.source for cell in notebook.cells if cell.id == "setup"]
        exec(code[code.index("import json") : code.index("sys.path.insert")], {})
        return Path("selfcheck.pyz").read_bytes()

    return run


@pytest.mark.parametrize("upload", [KIT, HANDOUT], ids=["kit", "zip"])
def test_colab_asks_again_after_a_wrong_file(find_kit, capsys, upload):
    uploads = [{"a.ipynb": b"{}"}, {"b.pyz": ANOTHER_COURSE}, {"c.txt": b"", "d (1)": upload}]
    assert find_kit(uploads) == KIT
    assert capsys.readouterr().out.count("That file is not this notebook's.") == 2


def test_colab_mends_a_zip_saved_under_the_kits_name(find_kit):
    Path("selfcheck.pyz").write_bytes(HANDOUT)
    assert find_kit(uploads=[]) == KIT


def test_a_cancelled_upload_says_what_to_do_and_shows_no_traceback(find_kit):
    with pytest.raises(Exception, match="Run this cell again") as stopped:
        find_kit([{}])
    assert stopped.value._render_traceback_() == [str(stopped.value)]


def test_the_zip_beside_the_notebook_is_enough(find_kit):
    Path("tp_boosting.zip").write_bytes(HANDOUT)
    assert find_kit() == KIT


def test_the_instructors_address_spares_the_upload(find_kit, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "tp.zip").write_bytes(HANDOUT)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{host.server_port}"
        try:
            assert find_kit(uploads=[], kit_url=f"{address}/tp.zip") == KIT
            Path("selfcheck.pyz").unlink()
            assert find_kit(uploads=[{"kit": KIT}], kit_url=f"{address}/gone.zip") == KIT
        finally:
            host.shutdown()
    assert capsys.readouterr().out.count("Could not download") == 1
