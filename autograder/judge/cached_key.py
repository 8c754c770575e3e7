"""The key takes seconds to record and is the same for every run, so it is kept between them."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path

from ..model.course import COURSE_VARIABLE, PACKAGE, PROPERTIES, SOLUTION, Course
from ..model.errors import Refusal
from ..model.store import write_file
from ..sandbox.environment import CACHE, worker_environment
from .key import Key
from .properties import read_messages

LIBRARIES = ("hypothesis", "ipython", "jax", "numpy", "scikit-learn", "scipy")
ENGINE = ("read", "sandbox", "checks", "judge", "model/display.py", "model/words/mistakes.toml")
RECORDER = ("checks", "judge/key.py", "judge/record.py", "model/words/mistakes.toml")
KEY_FOLDER = CACHE / "keys"
KEYS_KEPT = 16
PUBLIC_SEED = 0  # of the examples that students may see


def fingerprints(course: Course) -> dict[str, str]:
    """Of all that marks rest on, apart from the submission, by what to call it when it changes."""
    _refuse_unknown_prices(course)
    engine = [PACKAGE / part for part in ENGINE]
    # Points and prices are left out: `prices.reprice` applies them without running any code.
    exercises = [
        (e.name, e.call_seconds, e.method_of, e.also_runs) for e in course.exercises.values()
    ]
    settings = (course.seed, course.limits, course.libraries, exercises, list(course.written))
    return {
        "the tests": _hash_files([PROPERTIES, SOLUTION / "mistakes"]),
        "the reference": _hash_files([SOLUTION / "reference.py"]),
        "the settings": _hash([repr(settings).encode()]),
        "the grader": _hash(
            [_hash_files(engine).encode(), repr([*map(version, LIBRARIES)]).encode()]
        ),
    }


def _refuse_unknown_prices(course: Course) -> None:
    for name, exercise in course.exercises.items():
        for mistake in exercise.prices:
            if mistake not in (known := read_messages()["mistakes"]):
                close = "".join(f" Did you mean {m}?" for m in get_close_matches(mistake, known, 1))
                raise Refusal(f"exercises.{name}.prices: there is no mistake {mistake}.{close}")


def key_basis(course: Course, seed: int) -> str:
    """Of the sources that a key is recorded from."""
    recorder = [PACKAGE / part for part in RECORDER]
    sources = _hash_files([PROPERTIES, SOLUTION / "mistakes", SOLUTION / "reference.py", *recorder])
    return _hash([sources.encode(), repr([seed, *course.exercises]).encode()])


def load_key(course: Course, seed: int) -> Key:
    basis = key_basis(course, seed), [*map(version, LIBRARIES)]
    path = KEY_FOLDER / f"{_hash([repr(basis).encode()])}.key"
    with suppress(OSError, ValueError):
        return Key.from_bytes(path.read_bytes())
    content = _record_apart(course, seed)
    with suppress(OSError):  # no cache costs time only
        KEY_FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(path, content)
        for old in sorted(KEY_FOLDER.iterdir(), key=lambda file: file.stat().st_mtime)[:-KEYS_KEPT]:
            old.unlink()
    return Key.from_bytes(content)


def _record_apart(course: Course, seed: int) -> bytes:
    """In another process: this one forks later, which it could not once JAX had run in it."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "autograder.judge.record"],
            input=str(seed).encode(),
            capture_output=True,
            env=worker_environment() | {COURSE_VARIABLE: course.id},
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
