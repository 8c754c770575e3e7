"""Docker or Podman: find the one that works, build the image, and spell the command."""

import csv
import hashlib
import io
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ..model.course import COURSE_VARIABLE, ROOT
from ..model.errors import Refusal
from .mounts import Mount

NAME = "boosting-tp-autograder"  # of the image, and of the volume that keeps the recorded key
ENGINES = ("podman", "docker")
RECIPE = ("Dockerfile", "pyproject.toml", "constraints.txt")  # the image holds nothing else of ours
AMPLE = 16_384  # open files, and processes
PASSED_ON = (COURSE_VARIABLE, "TZ", "TERM", "NO_COLOR")


def find_engine(named: str) -> list[str]:
    """`named` may carry options, as in "podman --runtime runc"."""
    engines = [shlex.split(named)] if named.strip() else [[name] for name in ENGINES]
    installed = [engine for engine in engines if shutil.which(engine[0])]
    for engine in installed:
        if _succeeds([*engine, "info"]):
            return engine
    if installed:
        name = installed[-1][0]
        raise Refusal(f"Start {name}: `{name} info` fails. docs/install.md has more.")
    wanted = engines[0][0] if named.strip() else "Docker or Podman"
    raise Refusal(f"Install {wanted}, and run this again. docs/install.md has more.")


def build_image(engine: list[str], extra: str) -> str:
    """It is tagged after its recipe, so it is built once, and again when the pins change."""
    recipe = b"\0".join((ROOT / name).read_bytes() for name in RECIPE)
    image = f"localhost/{NAME}:{hashlib.sha256(recipe).hexdigest()[:12]}{extra and '-'}{extra}"
    if _succeeds([*engine, "image", "inspect", image]):
        return image
    print("Building its image, once. That takes a few minutes...", file=sys.stderr)
    with tempfile.TemporaryDirectory() as context:
        for name in RECIPE:
            shutil.copy(ROOT / name, context)
        options = [*_limits(), f"--build-arg=EXTRA={extra}", f"--tag={image}"]
        built = subprocess.run(
            [*engine, "build", *options, context], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    if built.returncode:
        last_lines = built.stdout.decode(errors="replace").splitlines()[-15:]
        raise Refusal("\n".join([*last_lines, "The image could not be built."]))
    return image


def run_command(
    engine: list[str], image: str, mounts: list[Mount], arguments: list[str], has_network: bool
) -> list[str]:
    options = [
        "--rm",
        *_limits(),
        *([] if has_network else ["--network=none"]),
        *(["--interactive", "--tty"] if sys.stdin.isatty() and sys.stdout.isatty() else []),
        "--security-opt=label=disable",  # SELinux would otherwise need the user's files relabelled
        f"--volume={NAME}:/cache",
        "--env=XDG_CACHE_HOME=/cache",  # outside root's home: workers read compiled code there
        *map(_mount_option, mounts),
        f"--workdir={Path.cwd()}",
        f"--env=PYTHONPATH={ROOT}",
        *(f"--env={name}" for name in PASSED_ON if name in os.environ),
    ]
    places = [f"--{'writes' if m.is_writable else 'reads'}={m.target}" for m in mounts]
    inside = ["python", "-m", f"{__package__}.inside", *places, "--", *arguments]
    return [*engine, "run", *options, image, *inside]


def _mount_option(mount: Mount) -> str:
    """Both engines read it as a row of CSV, so any character in a path stays text."""
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}"]
    row = io.StringIO()
    csv.writer(row).writerow(fields if mount.is_writable else [*fields, "readonly"])
    return f"--mount={row.getvalue().rstrip()}"


def _limits() -> list[str]:
    """Podman asks by default for more than a virtual machine may allow, and then fails to start."""
    if sys.platform != "linux":
        return []
    options = []
    for name, limit in {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}.items():
        allowed = resource.getrlimit(limit)[1]
        most = allowed if 0 < allowed < AMPLE else AMPLE
        options.append(f"--ulimit={name}={most}:{most}")
    return options


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
