"""Times intake and export on synthetic Moodle classes: `python -m tests.lms.benchmark`."""

import base64
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.course import load_course
from autograder.export import export
from autograder.intake import find_submissions
from autograder.pages import publish
from autograder.store import save_result

from .fixtures import (
    Person,
    full_marks,
    moodle_files,
    moodle_rows,
    write_folder,
    write_rows,
    write_zip,
)


def measure(folder, students, kilobytes):
    course = load_course()
    notebook = base64.b64encode(random.Random(0).randbytes(750 * kilobytes))
    people = [Person(n + 1, f"synthetic-{n}", {"tp.ipynb": notebook}) for n in range(students)]
    files = moodle_files(people)
    for path in write_zip(folder / "class.zip", files), write_folder(folder / "class", files):
        start = time.perf_counter()
        found = find_submissions(path, course.limits)
        for submission in found:
            submission.fingerprint()
        yield time.perf_counter() - start
    for submission in found:
        save_result(folder / "out", full_marks(submission, course))
    publish(folder / "out", course)
    worksheet = write_rows(folder / "notes.csv", moodle_rows(people))
    start = time.perf_counter()
    export(worksheet, folder / "out", course)
    yield time.perf_counter() - start


if __name__ == "__main__":
    print("| Class | Find and fingerprint, zip | The same, folder | Export, pages already made |")
    print("| --- | --- | --- | --- |")
    for students, kilobytes in (300, 1000), (3000, 20):
        with TemporaryDirectory() as folder:
            seconds = " | ".join(f"{s:.2f}" for s in measure(Path(folder), students, kilobytes))
        print(f"| {students:,} files of {kilobytes:,} kB | {seconds} |")
