"""A zero is final only when everything handed in was read, or is the handout's own."""

from collections.abc import Iterable

from ..model.course import Course
from ..model.errors import Unreadable
from .documents import ENOUGH_TO_TELL, LOOKS_LIKE_CODE, Document
from .files import Files
from .findings import Findings
from .names import FOR_THE_EYE, is_checkpoint, is_named_as_code, suffix
from .pieces import is_program


def may_hold_code(name: str, problem: Unreadable) -> bool:
    """Of a file that was not read."""
    is_blank_page = problem.status == "empty_file" and suffix(name) in (".md", ".txt")
    return suffix(name) not in FOR_THE_EYE and not is_blank_page


def is_python(document: Document) -> bool:
    """Rather than a link or an error page, some of which would compile."""
    text = document.text[:ENOUGH_TO_TELL]
    return bool(LOOKS_LIKE_CODE.search(text)) and is_program(text)


def names_an_exercise(document: Document, course: Course) -> bool:
    text = document.text
    return any((e.method_of or e.name) in text for e in course.exercises.values())


def why_no_code(files: Files) -> Unreadable:
    """For a submission with no file that could be graded."""
    names = [*files.unread, *(document.name for document in files.documents)]
    only = f", only {', '.join(names[:5])}" if names else ""
    problems = _unread(files, [n for n, why in files.unread.items() if may_hold_code(n, why)])
    problems += [_not_code(d) for d in files.documents if is_named_as_code(d.name)]
    return [*problems, Unreadable("no_code_file", f"There is no notebook or .py file{only}.")][0]


def refuse_if_work_may_be_elsewhere(
    files: Files, findings: dict[str, Findings], course: Course
) -> None:
    """For a submission in which no exercise is answered, and which would otherwise get 0."""
    problems = _unread(files, files.unread)
    has_stubs = any(names_an_exercise(document, course) for document in files.documents)
    for document in files.documents:
        name, found = document.name, findings[document.name]
        if found.has_link:
            problems.append(_elsewhere(f"{name} has a link: the work may be there."))
        elif found.is_untouched or found.has_questions or is_checkpoint(name):
            continue
        elif document.form == "notebook" or (is_named_as_code(name) and is_python(document)):
            if has_stubs and not names_an_exercise(document, course):
                problems.append(_elsewhere(f"{name} has code, under other names."))
        elif is_named_as_code(name):
            problems.append(_not_code(document))
        elif found.stray_words:
            problems.append(_elsewhere(f"{name} has text of the student's own."))
    if problems:
        raise Unreadable(problems[0].status, f"No exercise is answered. {problems[0].detail}")


def _unread(files: Files, names: Iterable[str]) -> list[Unreadable]:
    """Why each was not read, starting with the likeliest to be the work."""
    problems = {name: files.unread[name] for name in names}

    def unlikeliness(name: str) -> tuple[bool, ...]:
        may_be_code = may_hold_code(name, problems[name])
        return is_checkpoint(name), not is_named_as_code(name), not may_be_code

    return [problems[name] for name in sorted(problems, key=unlikeliness)]


def _not_code(document: Document) -> Unreadable:
    status = "invalid_notebook" if suffix(document.name) == ".ipynb" else "not_code"
    start = " ".join(document.text[:200].split())[:60]
    return Unreadable(status, f"{document.name} is neither a notebook nor Python: {start!r}.")


def _elsewhere(detail: str) -> Unreadable:
    return Unreadable("work_elsewhere", detail)
