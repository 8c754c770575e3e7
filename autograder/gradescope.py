"""Grade the upload in Gradescope's layout, and write its results.json.

Students at once see a check on the self-check's public examples, made with no stand-in: that
worker never holds a hidden input or any of the reference. The marks show once they are published.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from .batch import grade_submission
from .judge.cached_key import PUBLIC_SEED, load_key
from .judge.judge import Judge
from .judge.preflight import check_confinement, check_reference
from .model.course import Course, load_course
from .model.results import ExerciseResult, Result
from .model.store import write_file
from .model.words import LANGUAGES, words
from .read.intake import Submission
from .read.intake.entries import list_folder
from .sandbox.workers import Nursery

# Gradescope gives 0 and no word after ten minutes.
PUBLIC_SECONDS, ALL_SECONDS = 60, 560


def run(root: Path, course: Course) -> None:
    start = time.monotonic()
    upload = Submission("upload", "", course.limits, entries=list_folder(root / "submission"))
    with Nursery(course) as nursery:
        judge = Judge(course, load_key(course, course.seed), nursery)
        check_confinement(nursery, [root / "results", root / "submission_metadata.json"])
        check_reference(judge)
        # The public check comes first, so that nothing in it can depend on the graded one.
        nursery.deadline = time.monotonic() + PUBLIC_SECONDS
        public_judge = Judge(course, load_key(course, PUBLIC_SEED), nursery, public=True)
        public = grade_submission(upload, public_judge)
        nursery.deadline = start + ALL_SECONDS
        graded = grade_submission(upload, judge)
    held = [f"{name}: {e.held}" for name, e in graded.exercises.items() if e.held]
    print(graded.detail, *held, *graded.attention, *graded.repairs, sep="\n")  # for staff alone
    write_file(root / "results" / "results.json", json.dumps(report(public, graded), indent=1))


def report(public: Result, graded: Result) -> dict[str, Any]:
    shared = {"stdout_visibility": "hidden", "output_format": "text", "test_output_format": "text"}
    if not public.exercises:
        lines = [words("gradescope", language)["unreadable"] for language in LANGUAGES]
        return shared | {"score": 0, "output": "\n".join([*lines, public.detail])}
    said = words("gradescope", public.language)

    def entry(name: str, result: ExerciseResult) -> dict[str, Any]:
        status = "passed" if result.points == result.max else "failed"
        return {"name": name, "status": status, "output": result.message or said["unchecked"]}

    visible = [
        entry(f"{said['public']} — {name}", result) | {"visibility": "visible"}
        for name, result in public.exercises.items()
    ]
    scored = [
        entry(name, result)
        | {"score": result.points or 0, "max_score": result.max, "visibility": "after_published"}
        for name, result in graded.exercises.items()
    ]
    return shared | {"output": said["intro"].format(file=public.file), "tests": visible + scored}


def prepare(course: Course) -> None:
    """While the image is built, do what each upload would repeat."""
    for seed in (course.seed, PUBLIC_SEED):
        load_key(course, seed)


if __name__ == "__main__":
    if sys.argv[1] == "--prepare":
        prepare(load_course())
    else:
        run(Path(sys.argv[1]), load_course())
