"""The students' versions of the instructor's notebook: a notebook, a .py and answers.md."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from ..model.course import load_course
from ..model.words import LANGUAGES
from .source import IMPORTS
from .text import WORDS, points, prose, question_heading


def release_notebook(source: NotebookNode, language: str) -> NotebookNode:
    """What `nbgrader generate_assignment` makes of it, in a course folder of its own."""
    # Importing nbgrader takes a second, which readers of the source notebook need not pay.
    from nbgrader.converters import GenerateAssignment
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

    config = Config()
    config.GenerateAssignment.no_database, config.SaveCells.enabled = True, False  # --no-db
    config.ClearSolutions.code_stub = {"python": _stub(language)}
    config.ClearSolutions.text_stub = WORDS[language]["your_answer"]
    with TemporaryDirectory() as root:
        path = Path(root, "source", "tp", "tp.ipynb")
        path.parent.mkdir(parents=True)
        nbformat.write(source, path)
        folder = CourseDirectory(root=root, assignment_id="tp")
        GenerateAssignment(folder, config=config, log=logging.getLogger(__name__)).start()
        return nbformat.read(Path(root, "release", "tp", "tp.ipynb"), as_version=4)


def stubs_module(release: NotebookNode) -> str:
    """The notebook's imports and answer cells as one file, for both languages."""
    header = "\n\n".join(prose(language)["about_stubs"] for language in LANGUAGES)
    code = "\n\n\n".join(
        cell.source
        for cell in release.cells
        if cell.cell_type == "code"
        and (cell.id == IMPORTS or cell.metadata.get("nbgrader", {}).get("solution"))
    )
    both = " / ".join(WORDS[language]["your_code"] for language in LANGUAGES)
    code = code.replace(WORDS[release.metadata.tp.language]["your_code"], both)
    return f'"""{header}\n"""\n\n{code}\n'


def answers_sheet() -> str:
    """The written questions in both languages, for those who hand in the .py."""
    texts, first = [prose(language) for language in LANGUAGES], LANGUAGES[0]
    parts = [text["about_answers"] for text in texts]
    for question, worth in load_course().written.items():
        parts.append(f"## {question_heading(question)} ({points(worth, first)})")
        parts += [text[question] for text in texts]
        parts.append(WORDS[first]["your_answer"])
    return "\n\n".join(parts) + "\n"


def _stub(language: str) -> str:
    return f"# {WORDS[language]['your_code']}\nraise NotImplementedError"
