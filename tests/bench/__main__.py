"""`make bench [FLAGS="nbgrader large peers real class scale student"]`: use a quiet machine."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import nbformat
import psutil

from autograder.judge.cached_key import load_key
from autograder.model.course import load_course
from tests.build.running import run, solved_notebook
from tests.lms.fixtures import Person, moodle_files, moodle_rows, write_rows, write_zip
from tests.synthetic import COMMAND, grades

from . import classes, peers

COMPARED, LARGE, CLASS, CROWD = 24, 100, 300, 3000


def row(what, seconds, remark=""):
    print(f"| {what} | {seconds:.2f} s | {remark} |", flush=True)


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def ours(*arguments):
    """Runs the command, and returns the peak memory of all its processes, in MB."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen([*COMMAND, *map(str, arguments)], **quiet), 0
    while True:
        with suppress(psutil.TimeoutExpired):
            assert process.wait(3) == 0, arguments
            return peak / 2**20
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))


def compare(folder, rivals, size=COMPARED, **shares):
    """We are timed before and after each rival, since a shared machine's speed drifts."""
    notebooks = sorted(classes.write_class(folder / "class", size, first=5000, **shares).iterdir())

    def our_turn(name):
        seconds, _ = timed(ours, "grade", folder / "class", "--out", folder / name)
        mean = statistics.mean(float(r["total"]) for r in grades(folder / name).values())
        row(f"autograder, a submission of {size}", seconds / size, f"mean mark {mean:.1f}")
        return seconds

    before = our_turn("first")
    for peer in rivals:
        seconds, totals = timed(peer(notebooks, folder / peer.__name__))
        assert len(totals) == size
        after = our_turn(f"after-{peer.__name__}")
        ratio = seconds / statistics.mean([before, after])
        remark = f"{ratio:.1f} times ours; mean mark {statistics.mean(totals):.1f}"
        row(peer.__name__, seconds / size, remark)
        before = after


def download(folder, size, notebook):
    """A Moodle zip and its worksheet."""
    people = [
        Person(n, f"Synthetic {n}", {"tp.ipynb": nbformat.writes(notebook(n))})
        for n in range(1, size + 1)
    ]
    write_zip(folder / "class.zip", moodle_files(people))
    write_rows(folder / "sheet.csv", moodle_rows(people))
    return ["grade", folder / "class.zip", "--out", folder / f"out-{size}"]


def whole_class(folder):
    grade = download(folder, CLASS, classes.notebook)
    seconds, memory = timed(ours, *grade)
    row(f"{CLASS} submissions", seconds, f"{seconds / CLASS:.2f} s each; {memory:.0f} MB")
    row("the same again", timed(ours, *grade)[0])
    row(
        "export, with every page rewritten",
        timed(ours, "export", folder / "sheet.csv", *grade[2:])[0],
    )
    single = classes.write_class(folder / "single", 5, first=9000)
    times = [
        timed(ours, "grade", path, "--out", folder / path.stem)[0] for path in single.iterdir()
    ]
    row("one submission, median of 5", statistics.median(times), f"slowest {max(times):.1f} s")
    row("--help", min(timed(ours, "--help")[0] for _ in range(3)))


def scale(folder):
    """Barely started work, so that the cost of a large class is not hidden by that of grading."""
    unfinished = {classes.CLASS, *load_course().exercises} - {"leaf_weight"}
    for size in (CLASS, CROWD):
        grade = download(folder, size, lambda n: classes.notebook(n, unfinished=unfinished))
        seconds, memory = timed(ours, *grade)
        row(f"{size} barely started", seconds, f"{seconds / size:.3f} s each; {memory:.0f} MB")


def student(folder):
    notebook = solved_notebook("fr")
    row("the solved notebook", timed(run, notebook, folder)[0])
    stamps = {c.id: c.metadata.execution for c in notebook.cells if c.id.startswith("check_")}
    checks = {
        name: (
            datetime.fromisoformat(s["iopub.status.idle"])
            - datetime.fromisoformat(s["iopub.status.busy"])
        ).total_seconds()
        for name, s in stamps.items()
    }
    row("its slowest check", max(checks.values()), max(checks, key=checks.get))


if __name__ == "__main__":
    parts = {
        "nbgrader": partial(compare, rivals=[peers.nbgrader]),
        "large": partial(compare, rivals=[peers.nbgrader], size=LARGE),
        "peers": partial(compare, rivals=[peers.otter, peers.pytest_on_all_cores]),
        # The reference's answers: on a right answer that loops, the experiments take many minutes.
        "real": partial(
            compare, rivals=[peers.nbgrader_on_real_notebooks], size=2, wrong=0, own_way=0
        ),
        "class": whole_class,
        "scale": scale,
        "student": student,
    }
    seconds, _ = timed(load_key, load_course(), load_course().seed)
    row("loading the key, or recording it if the course changed", seconds)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
