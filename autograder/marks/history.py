"""What becomes of a TA's marks and comments when an answer, a test or a maximum changes.

An item's history lists the versions of its answer that a TA worked on, then the current one. It
holds each mark as it was given, so that nothing is lost to rounding or to a removed exercise.
"""

import json
from dataclasses import dataclass, replace

from ..model.course import Course
from ..model.results import GRADER_FAULT, OK, SUBMISSION, ExerciseResult, Result
from .gradebook import Grade

WAS_READ = (OK, GRADER_FAULT)
ROUNDING = 0.01  # by how much an automatic mark's share may move when only its maximum changes


@dataclass
class Version:
    """One version of an answer, and the manual work on it."""

    text: str | None = None  # None while no submission could be read
    file_digest: str = ""  # set when the TA must read the submitted file rather than `text`
    auto_share: float | None = None
    manual: float | None = None
    out_of: float = 0
    extra: float | None = None
    comment: str | None = None
    to_review: bool = False

    @property
    def is_marked(self) -> bool:
        return self.manual is not None or bool(self.extra)

    def manual_out_of(self, maximum: float) -> float | None:
        """The manual mark, as the same share of another maximum."""
        if self.manual is None or maximum == self.out_of:
            return self.manual
        return round(self.manual * maximum / self.out_of, 4) if self.out_of else None

    def same_answer(self, other: "Version") -> bool:
        """Saving a file again may change its spacing, which makes no new answer."""
        if self.text is None or other.text is None:
            return False
        return self.text.split() == other.text.split() and self.file_digest == other.file_digest


History = dict[str, list[Version]]


def graded_exercises(result: Result) -> dict[str, ExerciseResult]:
    """Those with an automatic mark. A fault of the grader in one spares the others."""
    graded = {name: e for name, e in result.exercises.items() if e.points is not None}
    return graded if result.status in WAS_READ else {}


def from_json(text: str) -> History:
    return {name: [Version(**v) for v in versions] for name, versions in json.loads(text).items()}


def to_json(history: History) -> str:
    return json.dumps(history, default=vars)


def record_manual_work(history: History, grades: dict[str, Grade]) -> None:
    """Note what TAs have entered in formgrader since the history was last written."""
    for name, grade in grades.items():
        current = history[name][-1]
        if grade.manual != current.manual_out_of(grade.out_of):
            current.manual, current.out_of = grade.manual, grade.out_of
        current.extra, current.comment = grade.extra, grade.comment
        current.to_review = bool(grade.to_review)


def record_result(history: History, course: Course, result: Result) -> list[str]:
    """Make the result's answers the current versions. Returns what the TA should know."""
    notes = []
    for name in [*course.exercises, *course.written]:
        versions = history.setdefault(name, [Version()])
        if name in course.written:
            note = _record_written(versions, _written_version(result, name))
        else:
            note = _record_code(versions, _code_version(result, name))
        if note:
            notes.append(f"{name} {note}")
    return notes


def current_grade(versions: list[Version], maximum: float) -> Grade:
    now = versions[-1]
    auto = None if now.auto_share is None else round(now.auto_share * maximum, 6)
    return Grade(maximum, auto, now.manual_out_of(maximum), now.extra, now.comment, now.to_review)


def _code_version(result: Result, name: str) -> Version:
    exercise = graded_exercises(result).get(name)
    if exercise is None or exercise.points is None:
        return Version()
    share = exercise.points / exercise.max if exercise.max else 0
    return Version(_as_stored(exercise.code), auto_share=share)


def _written_version(result: Result, name: str) -> Version:
    answer = result.written.get(name)
    if answer is None or (result.status not in WAS_READ and not answer.text.strip()):
        return Version()
    if answer.unsure:
        return Version(_as_stored(answer.text), result.fingerprints.get(SUBMISSION, ""))
    return Version(_as_stored(answer.text), auto_share=None if answer.text.strip() else 0)


def _as_stored(text: str) -> str:
    """As in the result's file, where half of a surrogate pair has become a question mark."""
    return text.encode(errors="replace").decode()


def _record_code(versions: list[Version], new: Version) -> str | None:
    """An override follows the exercise, and is flagged when what it judged has changed."""
    old = versions[-1]
    if new.text is None:
        return _keep_without_answer(old)
    resubmitted = old.text not in (None, new.text)  # in code, spacing counts
    regraded = old.auto_share is None or abs(old.auto_share - (new.auto_share or 0)) > ROUNDING
    versions[-1] = replace(old, text=new.text, auto_share=new.auto_share)
    if not old.is_marked:
        return "was resubmitted: check your comment on it" if resubmitted and old.comment else None
    if not (resubmitted or regraded):
        return None
    versions[-1].to_review = old.manual is not None
    if resubmitted:
        versions.insert(-1, old)
    change = "was resubmitted" if resubmitted else "has a new automatic mark"
    return f"{change}: your manual mark still counts, please review it"


def _record_written(versions: list[Version], new: Version) -> str | None:
    """A mark stays with the text that it was given to. A comment stays in its box."""
    old = versions[-1]
    if new.text is None:
        return _keep_without_answer(old)
    known = next((version for version in versions if version.same_answer(new)), None)
    earlier = [v for v in versions if v is not known and (v.is_marked or v.comment)]
    if any(version.is_marked for version in earlier):
        new.auto_share = None  # an answer that vanishes after it was marked needs a look
    if known:
        new = replace(known, text=new.text, auto_share=new.auto_share)
    else:
        new.comment = old.comment
    versions[:] = [*earlier, new]
    if known is old or not (old.is_marked or new.is_marked):
        return None
    if new.is_marked:
        return "is back to an answer that you had marked: that mark is restored"
    return "was resubmitted: it is pending again, with your earlier mark shown beside it"


def _keep_without_answer(old: Version) -> str | None:
    old.auto_share = None
    if old.is_marked and old.text is not None:
        return "could not be graded this time: your manual mark is kept"
    return None
