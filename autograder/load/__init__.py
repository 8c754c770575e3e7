"""Read a student's files, without running them, as the student meant them."""

from dataclasses import dataclass
from pathlib import Path

from ..course import Course
from ..results import WrittenAnswer
from .documents import Unreadable, read_document
from .program import CodeCell, Program, Statement, SyntaxProblem, program_from_cells

__all__ = [
    "Program",
    "Statement",
    "SyntaxProblem",
    "Unreadable",
    "Work",
    "load",
    "program_from_cells",
]


@dataclass
class Work:
    file: str
    language: str
    program: Program
    written: dict[str, WrittenAnswer]
    repairs: list[str]
    attention: list[str]


def load(path: Path, course: Course) -> Work:
    """`path` is one file or a folder. Raises Unreadable."""
    files = sorted(p for p in path.rglob("*") if p.suffix in (".py", ".ipynb"))
    if path.is_dir() and not files:
        raise Unreadable("no_code_file", "There is no notebook or .py file.")
    file = files[0] if files else path
    document = read_document(file, file.name, course.limits.code_kb)
    cells = [
        CodeCell(cell.text, number if document.is_notebook else None)
        for number, cell in enumerate(document.cells, start=1)
        if cell.is_code
    ]
    program = Program(cells, course)
    written = {question: WrittenAnswer("", unsure=True) for question in course.written}
    return Work(file.name, document.language or "fr", program, written, program.repairs, [])
