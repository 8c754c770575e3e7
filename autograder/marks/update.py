"""Record the versions of the answers that were just graded, and say what that does to marks."""

from pathlib import Path

from ..model.course import Course
from ..model.results import Result
from ..model.store import stray_files
from .answers import maxima
from .outcome import Outcome, has_moved
from .store import Latest, Store
from .totals import class_marks


def sync(out: Path, course: Course, results: dict[str, Result]) -> list[str]:
    """Returns what the TA should know. It changes no decision, so a crash can lose none."""
    store = Store.read(out)
    notes = [f"{path} is damaged, or no result: passed over." for path in stray_files(out, results)]
    if not store.exists and store.decisions:
        notes.append(f"The marks of {out / 'nbgrader'} are now in {store.path}.")
    versions, latest, marked = {}, {}, set()
    for student, marks in class_marks(course, results, store).items():
        for item, outcome in marks.answers.items():
            key, answer = (student, item), outcome.answer
            if answer.found and all(v.id != answer.version for v in store.versions[key]):
                versions[key] = answer.found
            before, now = (
                store.latest.get(key),
                Latest(answer.version, answer.auto, bool(answer.found)),
            )
            if before != now:
                latest[key] = now
                if before and (note := _note(outcome, before)):
                    notes.append(f"{student}: {item} {note}.")
        marked |= set(marks.by_hand)
    notes += _repriced(store, maxima(course), marked)
    store.save(versions=versions, latest=latest, maxima=maxima(course))
    return notes


def _note(outcome: Outcome, before: Latest) -> str | None:
    answer, is_marked = outcome.answer, outcome.mark or outcome.extra
    if not answer.found:
        was_lost = is_marked and before.was_read
        return "could not be graded this time: your manual mark is kept" if was_lost else None
    resubmitted = answer.version != before.version
    if outcome.to_review and (resubmitted or has_moved(before.auto, answer.auto)):
        change = "was resubmitted" if resubmitted else "has a new automatic mark"
        return f"{change}: your manual mark still counts, please review it"
    if not resubmitted:
        return None
    if is_marked and answer.is_written:
        return "is now an answer that you had marked: that mark is restored"
    if any(decision.field != "comment" for decision in outcome.set_aside):
        return "was resubmitted: it is pending again, with your earlier mark shown beside it"
    if any(decision.version == before.version for decision in outcome.set_aside):
        return "was resubmitted: your comment on it is set aside"
    return None


def _repriced(store: Store, now: dict[str, float], marked: set[str]) -> list[str]:
    decided = {decision.item for decision in store.decisions}
    notes = []
    for item, before in store.settings.get("maxima", {}).items():
        if item not in now and item in decided:
            notes.append(f"{item} was removed: its manual marks come back if it does.")
        elif item in marked and now[item] != before:
            change = f"from {before:g} to {now[item]:g} points"
            notes.append(f"{item} went {change}: its manual marks keep their share.")
    return notes
