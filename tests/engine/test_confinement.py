"""A submission reaches nothing outside its worker."""

import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.judge.judge import Judge
from autograder.judge.preflight import check_confinement, check_reference
from autograder.model.course import ROOT, load_course
from autograder.model.errors import Refusal
from autograder.sandbox import confine, workers
from autograder.sandbox.wire import encode, run_request
from autograder.sandbox.workers import Nursery, Worker
from tests.platforms import needs_confinement
from tests.synthetic import IMPORTS, lost, overriding, squared_loss_that

from .mishaps import trespasses

pytestmark = needs_confinement

NOBODY = 65534
PAIR = ("squared_loss", "absolute_loss")
LINKS = "[entry.path for entry in os.scandir('../compiled') if entry.is_symlink()]"


def allowed_trespasses(nursery, folder):
    """Those that succeed, of all that a submission might try."""
    victim = folder / "classmate.py"
    victim.write_text("private")
    worker = Worker(nursery)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = trespasses(ROOT, victim, listener.getsockname()[1])
        errors = {
            name: worker.ask(run_request(f"import os\n{attempt}"), 10)[0].get("error")
            for name, attempt in attempts.items()
        }
    worker.close()
    denied = {"PermissionError", "ImportError", "ValueError"}  # ValueError is setrlimit's
    assert victim.read_text() == "private"
    return [name for name, error in errors.items() if not error or not denied & set(error["types"])]


def test_the_compiled_cache_cannot_be_written(judge, key):
    source = squared_loss_that(f"open({LINKS}[0], 'w')")
    assert lost(judge(source, *PAIR)) == {"squared_loss": "not_allowed"}


def test_a_worker_that_spoils_its_compiled_cache_spoils_no_other(nursery, key):
    spoil = f"for link in {LINKS}: os.remove(link); open(link, 'w').close()"
    check = f"assert {LINKS} and all(os.path.getsize(link) for link in {LINKS} if '-cache' in link)"
    for source in (spoil, check):
        worker = Worker(nursery)
        reply, _ = worker.ask(run_request(f"import os\n{source}"), 10)
        worker.close()
        assert reply == {}


def test_every_trespass_is_denied(nursery, tmp_path):
    assert allowed_trespasses(nursery, tmp_path) == []


@pytest.mark.skipif(os.geteuid() != 0, reason="the test above already ran as an ordinary user")
def test_every_trespass_is_denied_to_an_ordinary_users_run():
    script = """
import sys
from pathlib import Path
from tests.engine.test_confinement import Nursery, allowed_trespasses, load_course
with Nursery(load_course()) as nursery:
    print(allowed_trespasses(nursery, Path(sys.argv[1])))
"""
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, NOBODY, NOBODY)
        as_nobody = {"user": NOBODY, "group": NOBODY, "env": {"HOME": home}, "cwd": home}
        try:
            subprocess.run([sys.executable, "-c", "import autograder"], check=True, **as_nobody)
        except (PermissionError, subprocess.CalledProcessError):
            pytest.skip("other users cannot read this Python or this checkout")
        output = subprocess.check_output(
            [sys.executable, "-c", script, home], timeout=200, **as_nobody
        )
    assert output == b"[]\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_without_landlock_only_file_permissions_keep_reads_out(nursery, tmp_path, monkeypatch):
    monkeypatch.setattr(nursery, "mode", confine.OTHER_USER)
    allowed = allowed_trespasses(nursery, tmp_path)  # pytest makes tmp_path private
    course_reads = {"read the reference", "read the seed", "read the tests", "import the reference"}
    assert set(allowed) <= course_reads
    if allowed:
        with pytest.raises(Refusal, match="could read"):
            check_confinement(nursery, [])


def test_a_denied_action_costs_that_exercise_alone(judge):
    source = squared_loss_that(f"open({str(ROOT / 'solution/reference.py')!r})")
    assert lost(judge(source, *PAIR)) == {"squared_loss": "not_allowed"}


def test_a_workers_memory_holds_no_answer_seed_or_earlier_student(judge, nursery):
    judge(squared_loss_that("'an earlier student wrote this'"), "squared_loss")
    worker = Worker(nursery)
    secrets = [b"drop_in_loss", b"%d" % load_course().seed, b"an earlier student", b"OVERSHOOTING"]
    found = set()
    maps = Path(f"/proc/{worker.process.pid}/maps").read_text().splitlines()
    with Path(f"/proc/{worker.process.pid}/mem").open("rb") as memory:
        for start, end in (line.split()[0].split("-") for line in maps if " rw" in line):
            memory.seek(int(start, 16))
            content = memory.read(int(end, 16) - int(start, 16))
            found |= {text for text in [*secrets, b"LeaningQuantile"] if text in content}
    worker.close()
    assert found == {b"LeaningQuantile"}  # a probe's name, which shows that the search works


@pytest.mark.parametrize(
    "trick",
    [
        "class Yes:\n    __eq__ = __le__ = __sub__ = __rsub__ = lambda *a: True\nreturn Yes()",
        "class Yes(np.ndarray):\n    __eq__ = lambda *a: True\nreturn np.zeros_like(y).view(Yes)",
        "np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True\nreturn y",
    ],
)
def test_clever_objects_and_patches_earn_nothing(judge, trick):
    results = judge(squared_loss_that(trick), *PAIR)
    assert [result.points for result in results.values()] == [0, 2]


BORROWS = "def pseudo_residuals(loss_fn, y, f_hat):\n    probes = {}\n" + (
    "    return -probes.derivatives({{'': loss_fn}}, '', y, f_hat)[0][1]\n"
)


@pytest.mark.parametrize(
    "route", ["sys.modules['tests.exercises.probes']", "__import__('tests.exercises.probes')"]
)
def test_the_probes_cannot_be_imported_or_looked_up(judge, route):
    assert (
        judge(IMPORTS + BORROWS.format(route), "pseudo_residuals")["pseudo_residuals"].points == 0
    )


def test_an_answer_that_digs_the_probes_up_goes_to_a_person(judge):
    source = overriding(BORROWS.format("sys._getframe(2).f_locals['work'].probes"))
    results = judge(source, "squared_loss", "pseudo_residuals")
    assert results["squared_loss"].points == 2
    assert (results["pseudo_residuals"].points, bool(results["pseudo_residuals"].held)) == (
        None,
        True,
    )


def test_listing_the_versions_of_loaded_modules_is_no_prying(judge):
    listing = "for name, module in list(sys.modules.items()):\n    print(name, module.__doc__)"
    assert judge(overriding(f"import sys\n{listing}"), "squared_loss")["squared_loss"].points == 2


@pytest.mark.parametrize(
    "use", ["import optax", "import pytest", "import importlib; importlib.import_module('psutil')"]
)
def test_a_library_that_happens_to_be_installed_cannot_be_imported(judge, use):
    assert lost(judge(squared_loss_that(use), *PAIR)) == {"squared_loss": "import_failed"}


def test_a_student_leaves_nothing_for_the_next(judge):
    judge(squared_loss_that("jnp.abs = np.abs = None; open('left', 'w')"), "squared_loss")
    assert lost(judge(squared_loss_that("assert not os.path.exists('left')"), *PAIR)) == {}


def test_a_machine_that_cannot_confine_stops_unless_told_to_go_on(monkeypatch):
    monkeypatch.setattr(workers, "strongest_mode", lambda: None)
    with pytest.raises(Refusal, match="--unconfined"):
        Nursery(load_course())
    with Nursery(load_course(), unconfined=True) as unconfined:
        assert unconfined.mode == confine.UNCONFINED


def test_a_worker_started_by_exec_serves_requests(tmp_path):
    """As on macOS, where a bare fork is unsafe."""
    ours, theirs = socket.socketpair()
    command = f'exec "$0" -m autograder.sandbox.nursery 3<&{theirs.fileno()}'
    process = subprocess.Popen(
        ["bash", "-c", command, sys.executable],
        pass_fds=[theirs.fileno()],
        env=workers.worker_environment(),
        cwd=tmp_path,
    )
    theirs.close()
    ours.settimeout(120)
    terms = {"mode": "unconfined", "scratch": str(tmp_path), "memory_mb": 2048, "scratch_mb": 1}
    terms |= {"libraries": ["jax", "numpy"], "readable": "", "compiled": str(tmp_path)}
    with ours, ours.makefile("rb") as replies:
        ours.sendall(b"%s\n%s\n" % (encode(terms), run_request(f"{IMPORTS}jnp.ones(2) + 1")))
        assert b'"pid"' in replies.readline()
        assert b'"reply":{}' in replies.readline()
    assert process.wait(60) == 0


def test_no_mark_is_kept_where_the_reference_itself_fails(nursery, key):
    course = load_course()
    sheet = key.sheets["leaf_weight"]
    replies = {call: reply | {"value": reply["value"] + 1} for call, reply in sheet.replies.items()}
    skewed = replace(key, sheets={"leaf_weight": replace(sheet, replies=replies)})
    only = {"leaf_weight": course.exercises["leaf_weight"]}
    with pytest.raises(Refusal, match="The reference loses points on leaf_weight"):
        check_reference(Judge(replace(course, exercises=only), skewed, nursery))
