"""Where `make` runs a command, and what a container sees. The engines here are shell scripts."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.container import __main__ as launcher
from autograder.container.inside import folders_to_close, give_back
from autograder.container.mounts import Mount, find_mounts
from autograder.model import folders
from autograder.model.course import ROOT
from autograder.model.errors import Refusal

GRADE = ["autograder", "grade"]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """`engines` gives, by name, the subcommands that fail. Each logs its calls in NAME.log."""

    def set_up(jax=True, confines=True, **engines):
        (tmp_path / "bin").mkdir()
        for name, failing in engines.items():
            script = tmp_path / "bin" / name
            script.write_text(
                f'#!/bin/sh\necho "$@" >>"$0.log"\ncase " {failing} " in *" $1 "*) exit 1;; esac\n'
            )
            script.chmod(0o755)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.delenv("TP_CONTAINER", raising=False)
        monkeypatch.setattr(launcher, "JAX_WORKS", tmp_path if jax else tmp_path / "absent")
        monkeypatch.setattr(launcher, "strongest_mode", lambda: "landlock" if confines else None)

    return set_up


@pytest.mark.parametrize(
    ("facts", "arguments", "confinement", "program"),
    [
        ({"docker": ""}, GRADE, "needed", "autograder"),
        ({"docker": "", "confines": False}, GRADE, "needed", "docker"),
        ({"docker": "", "podman": "info", "confines": False}, GRADE, "needed", "docker"),
        ({"podman": "", "jax": False}, GRADE, "needed", "podman"),
        ({"docker": "", "confines": False}, [*GRADE, "--unconfined"], "needed", "autograder"),
        ({"docker": "", "confines": False}, ["autograder", "assignment"], None, "autograder"),
        ({"docker": "", "jax": False}, ["autograder", "assignment"], None, "docker"),
        ({"confines": False}, ["pytest"], "wanted", "pytest"),
    ],
)
def test_a_container_is_used_when_the_machine_falls_short(
    machine, facts, arguments, confinement, program
):
    machine(**facts)
    assert Path(launcher.plan(arguments, confinement, "")[0]).name == program


@pytest.mark.parametrize(
    ("facts", "advice"),
    [
        ({"confines": False}, "cannot confine.*Install Docker or Podman"),
        ({"jax": False, "docker": "info"}, "JAX cannot be installed.*Start docker"),
    ],
)
def test_without_an_engine_one_line_says_what_to_do(machine, facts, advice):
    machine(**facts)
    with pytest.raises(Refusal, match=advice):
        launcher.plan(GRADE, "needed", "")


def test_the_image_is_built_if_missing_and_grading_has_no_network(machine, monkeypatch, tmp_path):
    machine(jax=False, docker="image")
    monkeypatch.setenv("TP_COURSE", "short")
    (tmp_path / 'a, "b".zip').touch()
    command = launcher.plan([*GRADE, "--", 'a, "b".zip'], "needed", "")
    assert (tmp_path / "bin" / "docker.log").read_text().splitlines()[-1].startswith("build ")
    assert {"--network=none", "--env=TP_COURSE"} <= set(command)
    path = f'{tmp_path}/a, ""b"".zip'
    assert f'--mount=type=bind,"source={path}","target={path}",readonly' in command


def mounts_of(*arguments):
    return {m.target: m.is_writable for m in find_mounts([*GRADE, *arguments])[1]}


def test_the_class_is_read_only_and_a_new_output_folder_is_private(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "class").mkdir()
    arguments = ["--out=~/out", "--student=~", "--", "~/class"]
    assert mounts_of(*arguments) == {ROOT: True, tmp_path / "out": True, tmp_path / "class": False}
    spelt = [f"--out={tmp_path}/out", "--student=~", "--", f"{tmp_path}/class"]
    assert find_mounts(arguments)[0] == spelt
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o700


def test_a_bare_command_sees_the_class_that_it_remembers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out, download, memory = tmp_path / "out", tmp_path / "download.zip", tmp_path / "last"
    (out / "results").mkdir(parents=True)
    download.touch()
    folders.remember_sources(out, {"ada": download, "bob": tmp_path / "deleted.zip"})
    (tmp_path / "2025").mkdir()
    folders.remember_earlier_years(out, [tmp_path / "2025"])
    memory.write_text(f"{out}\n")
    seen = mounts_of(f"--remember={memory}")
    assert (seen[out], seen[download], seen[tmp_path / "2025"]) == (True, False, False)
    assert tmp_path / "deleted.zip" not in seen


def test_a_path_through_a_link_is_there_as_it_was_spelt(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    _, mounts = find_mounts([*GRADE, str(tmp_path / "link")])
    assert Mount(tmp_path / "real", tmp_path / "link", False) in mounts


def test_only_the_containers_own_folders_are_closed(monkeypatch):
    monkeypatch.setattr("autograder.container.inside.NEEDED", [Path("/venv")])
    mounts = ["/Users/ana/tp", "/Users/ana/tp/class/out", "/tmp/class.zip", "/data"]
    assert folders_to_close([*map(Path, mounts)]) == {Path("/Users/ana"), Path("/tmp")}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_wrote_goes_back_to_the_user(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    (out / "results").mkdir(parents=True)
    (out / "results" / "ada.json").touch()
    elsewhere.touch()
    (out / "link").symlink_to(elsewhere)
    os.chown(out, 1500, 1501)
    give_back(out)
    assert {(p.lstat().st_uid, p.lstat().st_gid) for p in out.rglob("*")} == {(1500, 1501)}
    assert elsewhere.stat().st_uid == 0


@pytest.mark.parametrize("version", [(3, 9, 6), (3, 15, 0)])
def test_a_python_that_the_pins_do_not_support_gets_one_line(tmp_path, version):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.version_info = {version}\n")
    run = subprocess.run(
        ["make", "--no-print-directory", "grade", f"PYTHON={sys.executable}"],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    [line] = (run.stdout + run.stderr).splitlines()
    assert run.returncode and "Python 3.11 to 3.14 is needed" in line
    assert not (tmp_path / ".venv").exists()
