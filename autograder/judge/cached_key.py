"""The key takes seconds to record and is the same for every run, so it is kept between them."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from ..model.course import PACKAGE, PROPERTIES, SOLUTION, Course
from ..model.errors import Refusal
from ..sandbox.workers import worker_environment
from .key import Key

LIBRARIES = ("hypothesis", "jax", "numpy", "scikit-learn", "scipy")
KEY_FOLDER = user_cache_path("boosting-tp-autograder")
KEYS_KEPT = 16
PUBLIC_SEED = 0  # of the examples that students may see


def fingerprints(course: Course) -> dict[str, str]:
    """Of all that marks rest on, apart from the submission, by what to call it when it changes."""
    engine = [PACKAGE / part for part in ("read", "sandbox", "checks", "judge", "model/display.py")]
    settings = (course.seed, course.limits, course.exercises, list(course.written))
    return {
        "the tests": _hash_files([PROPERTIES, SOLUTION / "mistakes"]),
        "the reference": _hash_files([SOLUTION / "reference.py"]),
        "the settings": _hash([repr(settings).encode()]),
        "the grader": _hash(
            [_hash_files(engine).encode(), repr([*map(version, LIBRARIES)]).encode()]
        ),
    }


def load_key(course: Course, seed: int) -> Key:
    basis = fingerprints(course) | {"the settings": repr([seed, *course.exercises])}
    path = KEY_FOLDER / f"{_hash([repr(basis).encode()])}.key"
    with suppress(OSError, ValueError):
        return Key.from_bytes(path.read_bytes())
    content = _record_apart(seed)
    with suppress(OSError):  # no cache costs time only
        KEY_FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=KEY_FOLDER, delete=False) as draft:  # private to us
            draft.write(content)
        Path(draft.name).replace(path)
        for old in sorted(KEY_FOLDER.iterdir(), key=lambda file: file.stat().st_mtime)[:-KEYS_KEPT]:
            old.unlink()
    return Key.from_bytes(content)


def _record_apart(seed: int) -> bytes:
    """In another process: this one forks later, which it could not once JAX had run in it."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "autograder.judge.record"],
            input=str(seed).encode(),
            capture_output=True,
            env=worker_environment(),
            cwd=folder,
        )
    if done.returncode:
        raise Refusal(f"The tests do not run on the reference:\n{done.stderr.decode()[-3000:]}")
    return done.stdout


def _hash_files(places: list[Path]) -> str:
    files = [file for place in places for file in [place, *sorted(place.rglob("*"))]]
    return _hash(file.read_bytes() for file in files if file.suffix in (".py", ".toml"))


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
