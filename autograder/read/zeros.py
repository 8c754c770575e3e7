"""A zero is final only when everything handed in was read, or is the handout's own."""

from collections.abc import Iterable

from ..model.errors import Unreadable
from .documents import LOOKS_LIKE_CODE, Document
from .files import Files
from .findings import Findings
from .names import FOR_THE_EYE, is_checkpoint, is_named_as_code, suffix
from .pieces import is_program


def may_hold_code(name: str) -> bool:
    """Of a file that was not read."""
    return suffix(name) not in FOR_THE_EYE


def is_python(document: Document) -> bool:
    """Rather than a link or an error page, some of which would compile."""
    return bool(LOOKS_LIKE_CODE.search(document.text)) and is_program(document.text)


def why_no_code(files: Files) -> Unreadable:
    """For a submission with no file that could be graded."""
    names = [*files.unread, *(document.name for document in files.documents)]
    only = f", only {', '.join(names[:5])}" if names else ""
    problems = _unread(files, filter(may_hold_code, files.unread))
    problems += [_not_code(d) for d in files.documents if is_named_as_code(d.name)]
    return [*problems, Unreadable("no_code_file", f"There is no notebook or .py file{only}.")][0]


def refuse_if_work_may_be_elsewhere(files: Files, findings: dict[str, Findings]) -> None:
    """For a submission in which no exercise is answered, and which would otherwise get 0."""
    problems = _unread(files, files.unread)
    for document in files.documents:
        found = findings[document.name]
        if found.has_link:
            detail = f"{document.name} has a link, where the work may be."
            problems.append(Unreadable("work_elsewhere", detail))
        elif document.form == "notebook" or found.has_questions or is_checkpoint(document.name):
            continue
        elif is_named_as_code(document.name):
            problems += [] if is_python(document) else [_not_code(document)]
        elif found.stray_words:
            detail = f"{document.name} has text that is not the handout's."
            problems.append(Unreadable("work_elsewhere", detail))
    if problems:
        raise Unreadable(problems[0].status, f"No exercise is answered. {problems[0].detail}")


def _unread(files: Files, names: Iterable[str]) -> list[Unreadable]:
    """Why each was not read, starting with the likeliest to be the work."""
    by_promise = sorted(
        names, key=lambda n: (is_checkpoint(n), not is_named_as_code(n), not may_hold_code(n))
    )
    return [files.unread[name] for name in by_promise]


def _not_code(document: Document) -> Unreadable:
    status = "invalid_notebook" if suffix(document.name) == ".ipynb" else "not_code"
    start = " ".join(document.text[:200].split())[:60]
    return Unreadable(status, f"{document.name} is neither a notebook nor Python: {start!r}.")
