"""Build selfcheck.pyz: the portable part of the engine, the properties, and a public key."""

import ast
import hashlib
import io
import json
import tomllib
import zipfile
from pathlib import Path

from ..judge.cached_key import PUBLIC_SEED, load_key
from ..judge.key import Key
from ..model.course import PACKAGE, PROPERTIES, SOLUTION, load_course

NAME = "selfcheck"
KEY = f"{NAME}/key.json"
ENGINE = """
    model/*.py model/words/*.* read/*.py sandbox/__init__.py sandbox/wire.py sandbox/workspace.py
    sandbox/stand_in.py checks/*.py judge/__init__.py judge/diagnosis.py judge/explain.py
    judge/key.py judge/verdict.py selfcheck/*.py
"""
STAFF_ONLY = ("conftest.py", "lazy_compiling.py", "strategies.py", "warm_up.py")
DRAWING_MODULES = ("hypothesis", "autograder.judge.properties")
ENTRY_POINTS = {
    "__main__.py": f"from {NAME}.selfcheck.saved import main\n\nmain()\n",
    f"{NAME}/__init__.py": "from .selfcheck.checker import EXERCISES, Checker\n"
    "from .selfcheck.saved import check_file\n",
}


def build_kit(extra: dict[str, bytes]) -> bytes:
    """The archive's bytes, with the `extra` files at those paths."""
    course = load_course()
    settings = tomllib.loads((SOLUTION / "course.toml").read_text(encoding="utf-8-sig"))
    files: dict[str, str | bytes] = {**ENTRY_POINTS, **extra}
    files[f"{NAME}/settings.json"] = json.dumps(settings | {"seed": PUBLIC_SEED})
    files[KEY] = load_key(course, PUBLIC_SEED).to_bytes()
    for pattern in ENGINE.split():
        for path in PACKAGE.glob(pattern):
            files[f"{NAME}/{path.relative_to(PACKAGE).as_posix()}"] = path.read_bytes()
    for path in PROPERTIES.rglob("*.py"):
        if path.name not in STAFF_ONLY:
            files[f"{NAME}/properties/{path.relative_to(PROPERTIES).as_posix()}"] = _bodies(path)

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()


def kit_fingerprint(content: bytes) -> str:
    """Of all but the recorded numbers, whose last digits vary from one machine to another."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    key = Key.from_bytes(files.pop(KEY))
    outline = [
        (
            [(p.name, p.weight, p.mistake, len(p.examples)) for p in s.properties],
            [m for m, _ in s.mistakes],
        )
        for s in key.sheets.values()
    ]
    return hashlib.sha256(repr((files, outline, key.messages)).encode()).hexdigest()


def _bodies(path: Path) -> str:
    """A module of properties without its examples and strategies, which the key replaces."""
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    dropped: list[ast.stmt | ast.expr] = []
    for node in ast.parse("".join(lines)).body:
        match node:
            case ast.FunctionDef(name=name) if name.startswith("test_"):
                dropped += node.decorator_list
            case ast.ImportFrom(module=module, names=names) if (
                module in DRAWING_MODULES or names[0].name == "strategies"
            ):
                dropped.append(node)
    for part in reversed(dropped):
        del lines[part.lineno - 1 : part.end_lineno]
    return "".join(lines).replace("from autograder.", f"from {NAME}.")
