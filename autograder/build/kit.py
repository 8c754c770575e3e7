"""Build selfcheck.pyz: the portable part of the engine, the properties, and a public key."""

import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

from ..judge.cached_key import PUBLIC_SEED, key_basis, load_key
from ..model.course import ASSIGNMENT, PACKAGE, PROPERTIES, load_course

# Only these files ship, each as it is.
ENGINE = """
    __init__.py stock.py checks/*.py read/*.py selfcheck/*.py
    model/__init__.py model/course.py model/display.py model/errors.py model/results.py
    model/words/__init__.py model/words/verdict.toml model/words/selfcheck*.toml
    sandbox/__init__.py sandbox/keeper.py sandbox/kernel.py sandbox/shell.py sandbox/stand_in.py
    sandbox/wire.py sandbox/workspace.py
    judge/__init__.py judge/diagnosis.py judge/explain.py judge/key.py judge/prices.py
    judge/recognition.py judge/verdict.py
"""
CHECKS = "__init__.py test_*.py *_checks.py minimum.py probe_loss.py strategies.py probes/*.py"
ENTRY_POINTS = {
    "__main__.py": b"import autograder.selfcheck.entry\n",
    "selfcheck/__init__.py": b"from autograder.selfcheck.checker import EXERCISES, Checker\n"
    b"from autograder.selfcheck.saved import check_file, main\n",
}
KEY = "selfcheck/key.json"


def build_kit(extra: dict[str, bytes]) -> bytes:
    """The archive's bytes, with the `extra` files at those paths."""
    course = load_course()
    modules = [name.removesuffix(".py") for name in extra if name.endswith(".py")]
    given = ["selfcheck", *(name for name in modules if "/" not in name)]
    settings = course.to_settings() | {"seed": PUBLIC_SEED, "given_modules": given}
    files = {
        **ENTRY_POINTS,
        **extra,
        **_read(PACKAGE, ENGINE, "autograder"),
        **_read(PROPERTIES, CHECKS, "selfcheck/properties"),
        "selfcheck/settings.json": json.dumps(settings).encode(),
        "selfcheck/key_basis": key_basis(course, PUBLIC_SEED).encode(),
    }
    # The key's last digits, and what zlib makes of a file, vary from one machine to another.
    with (
        suppress(OSError, zipfile.BadZipFile),
        zipfile.ZipFile(ASSIGNMENT / "selfcheck.pyz") as old,
    ):
        if {name: old.read(name) for name in old.namelist() if name != KEY} == files:
            return (ASSIGNMENT / "selfcheck.pyz").read_bytes()
    files[KEY] = load_key(course, PUBLIC_SEED).to_bytes()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _read(folder: Path, patterns: str, into: str) -> dict[str, bytes]:
    paths = (path for pattern in patterns.split() for path in folder.glob(pattern))
    return {f"{into}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}
