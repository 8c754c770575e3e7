"""Gathers the handout's files, and writes them as a folder and as the zip that a TA uploads."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
from nbformat import NotebookNode

from ..model.course import ASSIGNMENT, DATA, load_course
from ..model.words import LANGUAGES
from .leaks import refuse_leaks
from .release import answers_sheet, release_notebook, stubs_module
from .source import source_notebook
from .text import LESSON

KIT = "selfcheck.pyz"


def build(folder: Path = ASSIGNMENT, archive: Path = Path("dist/tp_boosting.zip")) -> None:
    """Also leaves the instructor's notebooks, answers and all, in source/ beside the archive."""
    name = load_course().name
    sources = {language: source_notebook(language) for language in LANGUAGES}
    releases = {language: release_notebook(sources[language], language) for language in LANGUAGES}
    datasets = {f"data/{file}": content for file, content in _read(DATA / "datasets").items()}
    files = {
        **{f"{name}_{language}.ipynb": _ipynb(releases[language]) for language in LANGUAGES},
        f"{name}.py": stubs_module(releases[LANGUAGES[0]]).encode(),
        "answers.md": answers_sheet().encode(),
        KIT: _kit({**_read(LESSON / "kit"), **datasets}),
        **_read(LESSON / "files"),
        **datasets,
    }
    refuse_leaks(files)

    _write(folder, files)
    for language, source in sources.items():
        # An assignment a language: nbgrader would add up the points of two notebooks.
        stem = f"{name}_{language}"
        _write(archive.parent / "source" / stem, {f"{stem}.ipynb": _ipynb(source), KIT: files[KIT]})
    with ZipFile(archive, "w") as zipped:
        for file, content in sorted(files.items()):
            entry = ZipInfo(
                f"{name}/{file}"
            )  # dated 1980, so that the same files give the same zip
            entry.external_attr = 0o100644 << 16
            zipped.writestr(entry, content, ZIP_DEFLATED)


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
