"""For a course that runs stock `nbgrader autograde`: each hidden test asks here for its points.

The notebook's kernel has imported the self-check's part of this package, so the installed
grader runs in a process of its own.
"""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any


def points(exercise: str) -> float:
    """nbgrader takes a test cell's last value for its score."""
    result = _results()[exercise]
    if result["points"] is None:
        raise RuntimeError(result["held"] or result["fault"])
    print(result["message"])
    return float(result["points"])


@cache
def _results() -> Any:
    command = [sys.executable, "-P", "-m", "autograder.stock"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def _grade() -> None:
    """The notebook that nbgrader is running, which it has put in the working folder."""
    from .judge.cached_key import load_key
    from .judge.judge import Judge
    from .model.course import load_course
    from .read import load
    from .sandbox.workers import Nursery

    course = load_course()
    work = load(next(Path.cwd().glob("*.ipynb")), course)
    with Nursery(course, unconfined=True) as nursery:  # the kernel has run it all anyway
        judge = Judge(course, load_key(course, course.seed), nursery)
        print(json.dumps(judge.judge(work.program, work.language).exercises, default=vars))


if __name__ == "__main__":
    _grade()
