"""Read a student's files, without running them, as the student meant them.

files, documents, exports   a folder becomes documents made of cells
lines, recovery, pieces     a cell becomes statements that compile
effects, winners, slicing   of those, the ones that the exercises need, in order: a Program
choice, written, handout    the file to grade, and the written answers

This package ships to students in the self-check, so it uses the standard library only.
"""

from dataclasses import dataclass
from pathlib import Path

from ..model.course import ASSIGNMENT, Course
from ..model.results import WrittenAnswer
from .choice import choose
from .files import is_checkpoint, read_files
from .handout import read_handout
from .program import Program, Statement, SyntaxProblem, program_from_cells
from .written import written_answers

__all__ = [
    "Program",
    "Statement",
    "SyntaxProblem",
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
    attention: list[str]  # why a person should look


def load(path: Path, course: Course) -> Work:
    """Read one file, or a folder of them. Raises Unreadable."""
    handout = read_handout(ASSIGNMENT)
    files = read_files(path, course.limits.code_kb)
    repairs: list[str] = []
    attention: list[str] = []
    chosen = choose(files, course, handout, repairs, attention)
    repairs += chosen.program.repairs
    attention += chosen.program.attention

    others = [d for d in files.documents if d is not chosen.document and not is_checkpoint(d.name)]
    unread = files.opaque + [name for name in files.unreadable if not is_checkpoint(name)]
    written, moved = written_answers(
        [chosen.document, *others], list(course.written), handout, bool(unread)
    )
    if unsure := [question for question, answer in written.items() if answer.unsure]:
        where = ", ".join([chosen.name, *unread][:5])
        attention.append(f"Not sure to have all of the answer to {', '.join(unsure)}: see {where}.")
    language = handout.language_of(chosen.document)
    return Work(chosen.name, language, chosen.program, written, repairs + moved, attention)
