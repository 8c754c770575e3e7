"""Build the zip that Gradescope takes: the engine, with the course inside it as in the wheel."""

import zipfile
from importlib.metadata import requires
from pathlib import Path

from ..model.course import ASSIGNMENT, PACKAGE, PROPERTIES, ROOT, SOLUTION, load_course
from ..model.errors import Refusal
from .handout import with_course

SCRIPTS = ("setup.sh", "run_autograder")


def build(folder: Path) -> Path:
    if not (ROOT / "constraints.txt").exists():
        raise Refusal("Build this from a checkout, which has the pinned versions: make gradescope")
    folder.mkdir(parents=True, exist_ok=True)
    chosen = load_course()
    path = folder / f"{with_course('gradescope', chosen)}.zip"
    needed = [line for line in requires("boosting-tp-autograder") or [] if "extra ==" not in line]
    course = [file for part in (SOLUTION, PROPERTIES, ASSIGNMENT) for file in _files(part)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in SCRIPTS:
            script = zipfile.ZipInfo(name)
            script.external_attr = 0o100755 << 16
            archive.writestr(script, Path(__file__).with_name(name).read_bytes())
        archive.writestr("course.txt", chosen.id)  # which both scripts read
        archive.writestr("requirements.txt", "\n".join(needed))
        archive.write(ROOT / "constraints.txt", "constraints.txt")
        for file in _files(PACKAGE):
            archive.write(file, Path("autograder", file.relative_to(PACKAGE)))
        for file in course:
            archive.write(file, Path("autograder", "_course", file.relative_to(ROOT)))
    return path


def _files(folder: Path) -> list[Path]:
    return sorted(f for f in folder.rglob("*") if f.is_file() and "__pycache__" not in f.parts)
