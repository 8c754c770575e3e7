"""Gathers the handout's files, and writes them as a folder and as the zip that a TA uploads."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
from nbformat import NotebookNode

from ..model.course import ASSIGNMENT, DATA, DEFAULT_COURSE, Course, load_course
from ..model.words import LANGUAGES
from ..read.released import RELEASED, record_handout
from .leaks import refuse_leaks
from .plan import Plan, plan_lesson
from .release import answers_sheet, release_notebook, stubs_module
from .sections import LESSON
from .source import source_notebook
from .text import hours

KIT = "selfcheck.pyz"
DIST = Path("dist")


def build(folder: Path | None = None, archive: Path | None = None) -> list[str]:
    """Write the zip, and the instructor's notebooks, answers and all, in source/ beside it.

    The files also go to `folder`, which for the default course is assignment/. A trial build,
    to an `archive` of its own, is recorded there too. Returns the lines to tell the instructor.
    """
    course = load_course()
    plan, name, stem = plan_lesson(course), course.name, with_course(course.name, course)
    records = archive.parent / RELEASED.name if archive else RELEASED
    archive = archive or DIST / f"{stem}.zip"
    folder = folder or (ASSIGNMENT if course.id == DEFAULT_COURSE else None)
    sources = {language: source_notebook(language) for language in LANGUAGES}
    releases = {language: release_notebook(sources[language], language) for language in LANGUAGES}
    datasets = {f"data/{file}": content for file, content in _read(DATA / "datasets").items()}
    to_fill_in = {
        **{f"{name}_{language}.ipynb": _ipynb(releases[language]) for language in LANGUAGES},
        f"{name}.py": stubs_module(plan, releases[LANGUAGES[0]]).encode(),
        "answers.md": answers_sheet(plan).encode(),
    }
    blanks = {f"selfcheck/handout/{file}": content for file, content in to_fill_in.items()}
    files = {
        **to_fill_in,
        KIT: _kit({**_read(LESSON / "kit"), **datasets, **blanks}),
        **_read(LESSON / "files"),
        **datasets,
    }
    refuse_leaks(files)

    record = record_handout(files, course, records)
    if folder:
        _write(folder, files)
    for language, source in sources.items():
        # An assignment a language: nbgrader would add up the points of two notebooks.
        notebook = {f"{name}_{language}.ipynb": _ipynb(source), KIT: files[KIT]}
        _write(archive.parent / "source" / f"{stem}_{language}", notebook)
    with ZipFile(archive, "w") as zipped:
        for file, content in sorted(files.items()):
            entry = ZipInfo(f"{name}/{file}")  # dated 1980: the same files give the same zip
            entry.external_attr = 0o100644 << 16
            zipped.writestr(entry, content, ZIP_DEFLATED)
    return [
        *_account(plan),
        f"Keep {record} (commit it): grading reads submissions against it.",
        f"Upload {archive} for students.",
    ]


def with_course(stem: str, course: Course) -> str:
    """A file name's stem that tells one course's zip from another's."""
    return stem if course.id == DEFAULT_COURSE else f"{stem}_{course.id}"


def _account(plan: Plan) -> list[str]:
    course = plan.course
    questions = ", ".join(f"{course.question_number(q)} ({q})" for q in course.written)
    return [
        f"Built {course.id}.toml: {len(course.exercises)} exercises, out of"
        f" {course.max_points:g} points, announced as about {hours(plan):g} hours.",
        f"Written questions: {questions or 'none'}.",
        *(
            f"Left out {question}, whose experiments need {', '.join(lacking)}."
            for question, lacking in course.left_out.items()
        ),
    ]


def _kit(extra: dict[str, bytes]) -> bytes:
    from .kit import build_kit  # brings in JAX and the graded tests

    return build_kit(extra)


def _ipynb(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def _read(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(folder.glob("[!.]*")) if path.is_file()}


def _write(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
