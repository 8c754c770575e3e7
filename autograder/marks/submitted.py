"""The files that students handed in: kept in the output folder, and shown without being run."""

import json
import mimetypes
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..model.results import Result
from ..model.store import file_stem
from ..read.intake import Submission
from ..read.intake.entries import READ_ERRORS, Kind
from .markup import render, verbatim

LISTED = 40  # files of one student on the marking page
SHOWN_AS_THEY_ARE = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
SHOWN_AS_TEXT = (".py", ".md", ".txt", ".tex", ".csv", ".json", ".ipynb")
NOTEBOOK = """<!DOCTYPE html><meta charset="utf-8"><title>Submitted notebook</title><style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: auto; padding: 1rem }
pre { white-space: pre-wrap; background: #f4f6f8; padding: .5rem } img { max-width: 100% }
</style><p><a href="?download">Download this notebook</a></p>"""


def folder_of(out: Path, student: str) -> Path:
    return out / "submitted" / file_stem(student)


def keep(out: Path, submission: Submission) -> None:
    """Replace the student's files. An archive that cannot be opened is kept as it came."""
    folder, draft = folder_of(out, submission.student), out / "submitted" / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        submission.unpack(draft)
    except OSError:  # the machine's fault
        raise
    except Exception:  # grading has already said why, and one student must not stop the run
        shutil.rmtree(draft, ignore_errors=True)  # what was unpacked before it failed
        _copy_flat(submission, draft)
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _copy_flat(submission: Submission, into: Path) -> None:
    into.mkdir(parents=True, exist_ok=True)
    room = submission.limits.archive_mb << 20
    for number, entry in enumerate(submission.entries[:LISTED], 1):
        if entry.kind is Kind.FILE and entry.size <= room:
            room -= entry.size
            with suppress(*READ_ERRORS), entry.open() as file:
                (into / file_stem(f"{number}-{entry.parts[-1]}")).write_bytes(file.read(entry.size))


def files_of(out: Path, result: Result) -> dict[str, Path]:
    """By name within the submission: the graded one, then those nearest the top."""
    folder = folder_of(out, result.student)
    files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    names = sorted(files, key=lambda name: (name != result.file, name.count("/"), name))
    return {name: files[name] for name in names[:LISTED]}


def view(path: Path) -> tuple[bytes, str | None]:
    """What a browser may show of a file, and its type. With no type, it is only downloaded."""
    content, suffix = path.read_bytes(), path.suffix.lower()
    if suffix == ".ipynb":
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            cells = "".join(map(_cell, json.loads(content)["cells"]))
            return (NOTEBOOK + cells).encode(errors="replace"), "text/html; charset=utf-8"
    if suffix in SHOWN_AS_TEXT:
        return content, "text/plain; charset=utf-8"
    kind = mimetypes.types_map.get(suffix, f"image/{suffix[1:]}")
    return content, kind if kind in SHOWN_AS_THEY_ARE else None


def _cell(cell: dict[str, Any]) -> str:
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown":
        pasted = cell.get("attachments", {})
        return render(source, {name: _picture(data) for name, data in pasted.items()})
    html = verbatim(source)
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        text = "".join(output.get("text") or data.get("text/plain") or output.get("evalue", ""))
        picture = _picture(data)
        html += render("", {"": picture}) if picture else verbatim(text[:5000])
    return html


def _picture(data: dict[str, Any]) -> str:
    kinds = [kind for kind in data if kind in SHOWN_AS_THEY_ARE and kind.startswith("image/")]
    return f"data:{kinds[0]};base64,{''.join(data[kinds[0]])}" if kinds else ""
