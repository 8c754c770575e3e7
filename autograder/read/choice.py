"""Choose the file to grade, by a rule that uses no dates: archives and the LMS rewrite those."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from ..model.course import Course
from ..model.errors import Unreadable
from .documents import Document
from .exports import code_of_script
from .files import Files
from .handout import Handout
from .names import CODE_SUFFIXES, is_checkpoint, suffix
from .origin import Origin
from .pieces import pieces_of
from .program import CodeCell, Program
from .zeros import is_python, why_no_code

MAX_CANDIDATES = 30
MAX_MODULES = 200
MAX_LINES = 20_000
MAX_STATEMENTS = 3000  # at the top level; the solved notebook has a tenth of that

_SUPERSEDED = re.compile(r"(?<![a-z])(?:old|ancien(?:ne)?|backup|bak|brouillon|draft)(?![a-z])")
_MODULE = re.compile(r"(?!selfcheck|autograder/)(?:\w{1,60}/){0,3}\w{1,60}\.py")
_FINAL = re.compile(r"final|rendu|remise")
_CODE_IN_TEXT = re.compile(r"^[ \t]*(?:(?:def|class|import|from) \w|[\w.]+ ?= ?\S)", re.MULTILINE)


@dataclass
class Candidate:
    document: Document
    program: Program
    answers: dict[str, str]  # the code of each exercise that is answered

    @property
    def name(self) -> str:
        return self.document.name

    def merit(self) -> tuple[object, ...]:
        name = self.name.lower()
        stem = PurePosixPath(name).stem
        return (
            bool(self.answers),
            not is_checkpoint(self.name),
            len(self.answers.keys() - self.program.syntax_errors),
            self.program.has_own_answers,
            not _SUPERSEDED.search(name),
            bool(_FINAL.search(stem)),
            suffix(name) in CODE_SUFFIXES,
            self.document.form == "notebook",
            -name.count("/"),
            [int(number) for number in re.findall("[0-9]+", stem)],
            self.name,
        )


def rank(files: Files, course: Course, origins: dict[str, Origin]) -> list[Candidate]:
    """The files that could be graded, the best first. Raises Unreadable if there is none."""
    if candidates := _candidates(files, course, origins):
        return sorted(candidates, key=Candidate.merit, reverse=True)
    raise why_no_code(files)


def explain_choice(candidates: list[Candidate], repairs: list[str], attention: list[str]) -> None:
    chosen, *others = candidates
    for other in others:
        differing = [e for e, code in other.answers.items() if chosen.answers.get(e) != code]
        if is_checkpoint(other.name) and other.answers.keys() <= chosen.answers.keys():
            continue
        if differing:
            attention.append(
                f"Graded {chosen.name}, but {other.name} differs in {', '.join(differing)}."
            )
        elif other.answers:
            repairs.append(f"Graded {chosen.name}; {other.name} adds nothing to its code.")
    if is_checkpoint(chosen.name):
        attention.append(f"Graded the automatic copy {chosen.name}: no other file has answers.")


def _candidates(files: Files, course: Course, origins: dict[str, Origin]) -> list[Candidate]:
    names = {e.method_of or e.name for e in course.exercises.values()}
    definition = re.compile(rf"(?:def|class) +(?:{'|'.join(names)})\b")

    def holds_work(document: Document) -> bool:
        if document.form == "notebook":
            return True
        text = document.cells[0].text
        if suffix(document.name) == ".py":
            return any(name in text for name in names)
        return bool(definition.search(text))

    documents = [d for d in files.documents if holds_work(d)]
    scripts = (d for d in files.documents if suffix(d.name) == ".py" and is_python(d))
    documents = documents or list(islice(scripts, 1))
    if sum(not is_checkpoint(document.name) for document in documents) > MAX_CANDIDATES:
        raise Unreadable("too_large", f"Over {MAX_CANDIDATES} files could be the one to grade.")
    if len(documents) > 2 * MAX_CANDIDATES:
        raise Unreadable("too_large", f"Over {MAX_CANDIDATES} automatic copies hold code.")
    candidates = []
    for document in documents:
        handout = origins[document.name].handout
        cells = _within_limits(_code_cells(document, handout), document)
        program = Program(cells, course, handout, _modules_beside(document, files))
        answers = {
            e: " ".join(program.code(e).split()) for e in course.exercises if program.answered(e)
        }
        candidates.append(Candidate(document, program, answers))
    return candidates


def _modules_beside(document: Document, files: Files) -> dict[str, str]:
    """Those that an import could name, the nearest first, but not an unpacked self-check kit."""
    folder = "".join(document.name.rpartition("/")[:2])
    found = {
        d.name.removeprefix(folder): d.text
        for d in sorted(files.documents, key=lambda d: d.name.count("/"))
        if d.form == "script" and d.name.startswith(folder) and d is not document
    }
    return dict(islice(((n, t) for n, t in found.items() if _MODULE.fullmatch(n)), MAX_MODULES))


def _within_limits(cells: list[CodeCell], document: Document) -> list[CodeCell]:
    if sum(cell.source.count("\n") + cell.source.count(";") for cell in cells) > MAX_LINES:
        raise Unreadable("too_large", f"{document.name} has over {MAX_LINES} lines of code.")
    if sum(len(pieces_of(cell.source)) for cell in cells) > MAX_STATEMENTS:
        raise Unreadable("too_large", f"{document.name} has over {MAX_STATEMENTS} statements.")
    return cells


def _code_cells(document: Document, handout: Handout) -> list[CodeCell]:
    if document.form == "script":
        return [CodeCell(code_of_script(document.cells[0].text), None)]
    cells = []
    for position, cell in enumerate(document.cells, start=1):
        number = position if document.form == "notebook" else None
        if cell.text.strip() in handout.text_cells:
            continue
        if cell.is_code:
            cells.append(CodeCell(cell.text, number))
        elif _CODE_IN_TEXT.search(cell.text):
            # Lines are blanked rather than removed, to keep their numbers.
            code = re.sub(r"(?m)^ *```.*", "", cell.text)
            cells.append(CodeCell(code, number, retyped=True))
    return cells
