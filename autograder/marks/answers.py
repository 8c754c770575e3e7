"""What there is to mark: each answer as grading found it, before anyone has decided anything."""

from dataclasses import dataclass, replace

from ..model.course import Course
from ..model.results import OK, SUBMISSION, ExerciseResult, Result
from .store import Store
from .versions import Version, code_version, digest, graded_exercise, written_version


@dataclass
class Answer:
    student: str
    item: str
    is_written: bool
    out_of: float
    found: Version | None  # None if this submission could not be read or graded
    version: str  # that of `found`, or else the last one that could be read
    auto: float | None = None  # the automatic mark, as a share of `out_of`
    twin: str = ""  # answers that have the same one are marked together
    unsure: bool = False  # the marker must look in the submitted files
    held: str = ""  # why `auto` counts only once a person has accepted it
    offered: str = ""  # why a person may raise `auto`
    is_free: bool = False  # the course gives its points to everyone

    @property
    def notice(self) -> str:
        """The version of a `seen` decision: new code, or a new reason, must be seen again."""
        return digest([self.version, self.held, self.offered])


def maxima(course: Course) -> dict[str, float]:
    """The points of each item: the exercises, then the written questions."""
    return {name: e.points for name, e in course.exercises.items()} | course.written


def answers_of(result: Result, course: Course, store: Store) -> list[Answer]:
    answers = []
    for item, out_of in maxima(course).items():
        key, is_written = (result.student, item), item in course.written
        if is_written:
            found = written_version(result, item, store.versions.get(key, []))
        else:
            found = code_version(result, item)
        version = found.id if found else store.latest[key].version if key in store.latest else ""
        answer = Answer(result.student, item, is_written, out_of, found, version)
        if is_written:
            _describe_written(answer, result)
        elif course.exercises[item].full_marks:
            answer.auto, answer.is_free = 1, True
        else:
            _describe_code(answer, result)
        answers.append(answer)
    return answers


def warnings(result: Result) -> tuple[list[str], str]:
    """What a person should know of a whole submission, and the version that dismisses it."""
    lines = [f"{result.status}: {result.detail}"] if result.status != OK else []
    lines += result.attention
    return lines, digest([lines, result.fingerprints.get(SUBMISSION)])


def proposed(result: Result, name: str) -> ExerciseResult | None:
    """An exercise with the points that grading gave it, even if they are held."""
    exercise = graded_exercise(result, name)
    if exercise and exercise.held:
        exercise = replace(exercise, points=exercise.held_points, held="")
    return exercise if exercise and exercise.points is not None else None


def _describe_written(answer: Answer, result: Result) -> None:
    if answer.found is None or result.written[answer.item].unsure:
        answer.unsure = True
    elif not answer.found.text.strip() and not answer.found.pictures:
        answer.auto = 0
    elif answer.version == answer.found.digest:
        answer.twin = answer.version


def _describe_code(answer: Answer, result: Result) -> None:
    if exercise := graded_exercise(result, answer.item):
        points = exercise.held_points if exercise.held else exercise.points
        if points is not None:
            answer.auto = points / exercise.max if exercise.max else 0
        answer.held, answer.offered = exercise.held, exercise.offered
        if answer.offered and not answer.held and exercise.code:
            answer.twin = digest([answer.notice, answer.auto])
