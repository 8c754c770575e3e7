"""The students' versions of the instructor's notebook: a notebook, a .py and answers.md."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from ..model.words import LANGUAGES, words
from .plan import IMPORTS, Plan
from .source import question_heading
from .text import Prose


def release_notebook(source: NotebookNode, language: str) -> NotebookNode:
    """What `nbgrader generate_assignment` makes of it, in a course folder of its own."""
    # Importing nbgrader takes a second, which readers of the source notebook need not pay.
    from nbgrader.converters import GenerateAssignment
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

    config = Config()
    config.GenerateAssignment.no_database, config.SaveCells.enabled = True, False  # --no-db
    stub = f"# {_said('your_code', language)}\nraise NotImplementedError"
    config.ClearSolutions.code_stub = {"python": stub}
    config.ClearSolutions.text_stub = _said("your_answer", language)
    with TemporaryDirectory() as root:
        path = Path(root, "source", "tp", "tp.ipynb")
        path.parent.mkdir(parents=True)
        nbformat.write(source, path)
        folder = CourseDirectory(root=root, assignment_id="tp")
        GenerateAssignment(folder, config=config, log=logging.getLogger(__name__)).start()
        return nbformat.read(Path(root, "release", "tp", "tp.ipynb"), as_version=4)


def stubs_module(plan: Plan, release: NotebookNode) -> str:
    """The notebook's imports and answer cells as one file, for both languages."""
    header = "\n\n".join(Prose(plan, language)["about_stubs"] for language in LANGUAGES)
    imports = next(step.code for step in plan.of_kind("setup") if step.name == IMPORTS)
    answers = [
        cell.source.partition("\n")[2]  # its first line is advice for the notebook
        for cell in release.cells
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution")
    ]
    code = "\n\n\n".join([imports, *answers])
    code = code.replace(_said("your_code", release.metadata.tp.language), _in_both("your_code"))
    return f'"""{header}\n"""\n\n{code}\n'


def answers_sheet(plan: Plan) -> str:
    """The names and the written questions in both languages, for those who hand in the .py."""
    texts, first = [Prose(plan, language) for language in LANGUAGES], LANGUAGES[0]
    parts = [text["about_answers"] for text in texts]
    parts += [f"## {_in_both('names')}", *(text["names"] for text in texts)]
    for question in plan.course.written:
        parts.append(f"## {question_heading(plan.course, question, first)}")
        parts += [text[question] for text in texts]
        parts.append(_said("your_answer", first))
    return "\n\n".join(parts) + "\n"


def _said(key: str, language: str) -> str:
    return words("handout", language)[key]


def _in_both(key: str) -> str:
    return " / ".join(_said(key, language) for language in LANGUAGES)
