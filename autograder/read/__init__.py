"""Read a student's files, without running them, as the student meant them.

names, files, documents     a folder becomes documents made of cells (with exports, pictures)
released, handout, origin   the handouts that were built, and the one that each file came from
lines, recovery, pieces     a cell becomes statements that compile
mentions, answers, repairs  what those statements mean, and the steps to run: a Program
choice, zeros               the file to grade, and whether a zero can be final
findings, written           the written answers (with labels, asides, authors)

This package ships to students in the self-check, so it uses only the standard library and IPython.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..model.course import Course
from ..model.errors import Unreadable
from ..model.results import WrittenAnswer
from .choice import Candidate, explain_choice, rank
from .files import Files, read_files
from .names import is_checkpoint, is_named_as_code
from .origin import Origin, find_origins
from .program import Program, program_from_cells
from .released import released_handouts
from .written import read_written
from .zeros import may_hold_code, names_an_exercise, refuse_if_work_may_be_elsewhere

__all__ = ["Program", "Work", "load", "program_from_cells"]


@dataclass
class Work:
    file: str
    language: str
    program: Program
    written: dict[str, WrittenAnswer]
    authors: list[str]  # as typed in the cell for names
    numbering: list[str]  # the ids of the questions that were taken for 1, 2...
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)  # why a person should look
    held: dict[str, str] = field(default_factory=dict)  # unanswered exercises: why 0 is not final


def load(
    path: Path,
    course: Course,
    left_out: Mapping[str, Unreadable] | None = None,
    numbering: Sequence[str] = (),
) -> Work:
    """Read one file, or a folder of them. Raises Unreadable.

    `left_out` is what was handed in but could not be unpacked there, and `numbering` is an earlier
    reading's, which settles what the files leave open.
    """
    handouts = released_handouts()
    files = read_files(path, course.limits.code_kb, {d for h in handouts for d in h.digests})
    files.unread |= left_out or {}
    origins = find_origins(files.documents, handouts, course, numbering)
    candidates = rank(files, course, origins)
    chosen = candidates[0]

    documents = [chosen.document, *(d for d in files.documents if d is not chosen.document)]
    written = read_written(documents, origins, list(course.written), list(files.unread))
    if not chosen.answers and handouts:
        refuse_if_work_may_be_elsewhere(files, written.findings, course)
    elif not chosen.answers and (damaged := list(filter(is_named_as_code, files.unread))):
        raise files.unread[damaged[0]]  # the self-check knows no handout, and gives no mark

    answering = [name for name, found in written.findings.items() if found.has_questions]
    work = Work(
        chosen.name,
        origins[chosen.name].handout.language_of(chosen.document),
        chosen.program,
        written.answers,
        written.authors,
        origins[[*answering, chosen.name][0]].handout.questions,
    )
    explain_choice(candidates, work.repairs, work.attention)
    _doubt_zeros(work, course, candidates, files)
    _doubt_what_was_not_asked(work, course, origins[chosen.name])
    work.repairs += chosen.program.repairs + written.repairs
    work.attention += chosen.program.attention + written.attention
    return work


def _doubt_zeros(work: Work, course: Course, candidates: list[Candidate], files: Files) -> None:
    """Say what was not read, and hold each unanswered exercise whose answer may be elsewhere."""
    missing = [name for name in course.exercises if not work.program.started(name)]
    for other in candidates[1:]:
        reason = f"It is not answered in {work.file}, but it is in {other.name}."
        work.held |= {name: reason for name in missing if name in other.answers}
    notes = []
    for name, problem in files.unread.items():
        is_rival = is_named_as_code(name) or problem.status.endswith("_archive")
        if missing or (is_rival and not is_checkpoint(name)):
            notes.append(f"Graded {work.file}, but {problem.detail}")
        if may_hold_code(name, problem):
            reason = f"It is not answered in {work.file}, and {problem.detail}"
            work.held = dict.fromkeys(missing, reason) | work.held
    work.attention += notes[:5]
    if not any(names_an_exercise(candidate.document, course) for candidate in candidates):
        work.attention.append(f"{work.file} names none of the exercises: is it the right file?")


def _doubt_what_was_not_asked(work: Work, course: Course, origin: Origin) -> None:
    """The course has grown since this student's handout, or it is another cohort's."""
    if not origin.is_shown:
        return
    asked = {*origin.handout.exercises, *origin.handout.questions}
    missing = [name for name in course.exercises if not work.program.started(name)]
    missing += [name for name, answer in work.written.items() if not answer.text]
    if unasked := [name for name in missing if name not in asked]:
        work.attention.append(f"The handout of {work.file} did not ask for {', '.join(unasked)}.")
        counted = [name for name, exercise in course.exercises.items() if not exercise.bonus]
        work.held |= {
            name: "The handout did not ask for it." for name in counted if name in unasked
        }
        for question in work.written.keys() & unasked:
            work.written[question].unsure = True
