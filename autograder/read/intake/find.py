"""Tells what kind of thing the TA gave, and shares its entries out among the students."""

from collections import Counter, defaultdict
from pathlib import Path

from ...model.course import Limits
from ...model.errors import Refusal, Unreadable
from ..names import CHECKPOINT_FOLDERS, CODE_SUFFIXES, is_left_by_a_tool, suffix
from .entries import READ_ERRORS, Entry, Kind, list_folder, list_zip, name_of
from .lms_names import Label, moodle_label, read_labels
from .submission import Submission
from .tars import TAR_SUFFIX, list_tar
from .unpack import MB, WORK_SUFFIXES, stem

Listing = dict[str, list[Entry]]  # by top-level name
CLASS_TAR_MB, CLASS_TAR_MEMBERS = 1000, 200_000  # unlike a zip, it is held in memory


def find_submissions(path: Path, limits: Limits) -> list[Submission]:
    """Every student in a folder, an archive or a single file, sorted by id. Nothing is unpacked."""
    listing = _listing(_entries(path))
    outside = _pop_outside(listing)
    listing = _lms_download(listing, path) or _unwrapped(listing, path)
    outside += _pop_outside(listing)
    if labels := read_labels(listing):
        submissions = _lms_students(listing, labels, limits)
        submissions += _added_by_hand(listing, labels, limits)
    else:
        submissions = _plain_students(listing, limits)
    submissions += [Submission(e.path, e.path, limits, entries=[e]) for e in outside]
    if not submissions:
        raise Refusal(f"{path} holds no submission.")
    _tell_apart(submissions)
    return sorted(submissions, key=lambda submission: submission.student)


def _entries(path: Path) -> list[Entry]:
    source = path.absolute()
    name = name_of(source)
    try:
        if source.is_dir():
            entries = list_folder(source)
            return [e.at(name, *e.parts) for e in entries] if moodle_label(name) else entries
        if not source.exists():
            raise Refusal(f"{path} does not exist.")
        if source.is_file() and suffix(name) in CODE_SUFFIXES:
            return [Entry((name,), Kind.FILE, source, source.stat().st_size)]
        if source.is_file() and TAR_SUFFIX.search(name):
            with source.open("rb") as file:
                content = file.read(CLASS_TAR_MB * MB + 1)
            return list_tar(content, name, CLASS_TAR_MB, CLASS_TAR_MEMBERS)
        if source.is_file():
            return list_zip(source)
    except Unreadable as problem:
        raise Refusal(f"{problem} Unpack it yourself, and give the folder.") from None
    except PermissionError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    except READ_ERRORS as error:
        if suffix(name) == ".zip":
            raise Refusal(f"{path} is damaged or incomplete: download it again.") from error
    raise Refusal(f"{path} is not a folder, a zip, a tar, a .py or a .ipynb.")


def _listing(entries: list[Entry]) -> Listing:
    listing = defaultdict(list)
    for entry in entries:
        top = entry.parts[0]
        if top not in CHECKPOINT_FOLDERS and not is_left_by_a_tool(top):  # neither is a student
            listing[top].append(entry)
    return {n: es for n, es in listing.items() if not n.startswith(".") or _may_hold_work(es)}


def _pop_outside(listing: Listing) -> list[Entry]:
    """An entry that starts outside its archive is nobody's: it is refused under its own path."""
    return listing.pop("", []) + listing.pop("..", [])


def _is_folder(entries: list[Entry]) -> bool:
    return any(entry.kind is Kind.FOLDER or len(entry.parts) > 1 for entry in entries)


def _may_hold_work(entries: list[Entry]) -> bool:
    return _is_folder(entries) or suffix(entries[0].path) in WORK_SUFFIXES


def _inside(entries: list[Entry]) -> Listing:
    """What a top-level folder, or a zip on disk, holds."""
    first = entries[0]
    if _is_folder(entries):
        return _listing([entry.at(*entry.parts[1:]) for entry in entries if entry.parts[1:]])
    is_on_disk = first.kind is Kind.FILE and not first.member
    if is_on_disk and isinstance(first.source, Path) and suffix(first.path) == ".zip":
        try:
            return _listing(list_zip(first.source))
        except READ_ERRORS:
            return {}
    return {}


def _lms_download(listing: Listing, path: Path, wrappers: int = 3) -> Listing | None:
    """The download that `listing` is, or that it wraps, perhaps beside its worksheet."""
    if read_labels(listing):
        return listing
    names = sorted(name for name, entries in listing.items() if _may_hold_work(entries))
    download = None
    for name in names if wrappers else ():
        download = _lms_download(_inside(listing[name]), path, wrappers - 1) or {}
        students = {label.student for label in read_labels(download).values()}
        # One student's folder may well hold a file that is, or seems, named by an LMS.
        if len(students) < 2 and not (len(names) == 1 and any(map(moodle_label, download))):
            return None
    if download and len(names) > 1:
        raise Refusal(f"{path} holds several downloads, so name one of them: {names}.")
    return download


def _added_by_hand(listing: Listing, labels: dict[str, Label], limits: Limits) -> list[Submission]:
    """What lies among a download's files, other than its worksheet or the zip it came in."""
    added = {}
    for name, entries in listing.items():
        if name not in labels and suffix(name) != ".csv":
            inside = _inside(entries)
            if not (inside and inside.keys() <= labels.keys()):
                added[name] = entries
    submissions = _plain_students(added, limits)
    for submission in submissions:
        submission.attention.append("Not part of the LMS's download: its name holds no id.")
    return submissions


def _unwrapped(listing: Listing, path: Path) -> Listing:
    """Zipping a class's folder wraps the students in it. A folder's only subfolder is a student."""
    if path.is_dir() or len(listing) != 1:
        return listing
    [(name, entries)] = listing.items()
    inside = _inside(entries)
    several = sum(map(_may_hold_work, inside.values())) > 1
    return inside if several or name == stem(name_of(path)) else listing


def _lms_students(listing: Listing, labels: dict[str, Label], limits: Limits) -> list[Submission]:
    students: dict[str, Submission] = {}
    for name, label in sorted(labels.items()):
        new = Submission(label.student, label.name, limits, dict(label.lms))
        submission = students.setdefault(label.student, new)
        if label.lms.get("late"):
            submission.lms["late"] = True
        if label.attachment:
            submission.lms.setdefault("attachment", label.attachment)
        for entry in listing[name]:
            parts = (label.file, *entry.parts[1:]) if label.file else entry.parts[1:]
            if parts or entry.kind is not Kind.FOLDER:
                submission.entries.append(entry.at(*parts or entry.parts))
    return list(students.values())


def _plain_students(listing: Listing, limits: Limits) -> list[Submission]:
    stems = {n: n if _is_folder(es) else stem(n) for n, es in listing.items()}
    uses = Counter(stems.values())
    submissions = []
    for name, entries in sorted(listing.items()):
        shown = stems[name]
        if _is_folder(entries):
            files = [e.at(*e.parts[1:] or e.parts) for e in entries if e.kind is not Kind.FOLDER]
            groups = [files]
        else:  # several when two names differ only in how their accents are encoded
            groups = [[entry] for entry in entries]
        student = shown if uses[shown] == 1 else name
        submissions += [Submission(student, shown, limits, entries=group) for group in groups]
    return submissions


def _tell_apart(submissions: list[Submission]) -> None:
    """Make ids unique, and warn where nothing but a suffix or a capital separates two students."""
    names = Counter(s.name.casefold() for s in submissions if not s.lms)
    taken: set[str] = set()
    for submission in submissions:
        wanted, number = submission.student, 1
        while submission.student in taken:
            number += 1
            submission.student = f"{wanted} ({number})"
        taken.add(submission.student)
        if not submission.lms and names[submission.name.casefold()] > 1:
            submission.attention.append(
                f"Several submissions are named {submission.name!r}. Each is graded as a student:"
                " if they are one person's, put them in one folder."
            )
