"""For a course that runs stock `nbgrader autograde`: each hidden test asks here for its points."""

from functools import cache
from pathlib import Path

from .judge.cached_key import load_key
from .judge.judge import Judge
from .model.course import load_course
from .model.results import ExerciseResult
from .read import load
from .sandbox.workers import Nursery


def points(exercise: str) -> float:
    """nbgrader takes a test cell's last value for its score."""
    result = _results()[exercise]
    if result.points is None:
        raise RuntimeError(result.fault)
    print(result.message)
    return result.points


@cache
def _results() -> dict[str, ExerciseResult]:
    """Of the notebook that nbgrader is running, which it has put in the working folder."""
    course = load_course()
    work = load(next(Path.cwd().glob("*.ipynb")), course)
    with Nursery(course.limits, unconfined=True) as nursery:  # the kernel has run it all anyway
        judge = Judge(course, load_key(course, course.seed), nursery)
        return judge.judge(work.program, work.language)
