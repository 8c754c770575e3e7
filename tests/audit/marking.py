"""Keys and milliseconds for an answer on the marking page, in a synthetic class of 300."""

import random
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from autograder.marks import read_marks
from autograder.marks.questions import model_answer
from autograder.model.course import load_course
from tests.marks.conftest import FLAGS, LAPTOP
from tests.marks.marking import marking, saved
from tests.marks.synthetic import grade, result, wrong

STUDENTS, ITEMS, MOST_MS = 300, 5, 100
# From the key's own time stamp until the frame that shows its effect has been drawn.
STOPWATCH = """window.times = [];
addEventListener("keydown", (event) => event.key === "Enter" && requestAnimationFrame(
  () => setTimeout(() => times.push(performance.now() - event.timeStamp))), true);"""


def synthetic_class(course):
    for n in range(STUDENTS):
        texts = {q: f"{model_answer(q, 'fr')}\n\n$f_{{{n}}} = \\sum_m h_m$" for q in course.written}
        yield result(f"s{n:03}", course, huber_loss=wrong(1, 5), **texts)


def keys_for(earned):
    """The shortest way to tick these items, then the key for the next answer."""
    missed = [item for item in range(1, ITEMS + 1) if item not in earned]
    return [*min(earned or [0], ["f", *missed], key=len), "Enter"]


def audit() -> bool:
    course, draw = load_course(), random.Random(0)
    scores = [n % (ITEMS + 1) for n in range(STUDENTS)]  # each as often as the others
    keys = [keys_for(draw.sample(range(1, ITEMS + 1), score)) for score in scores]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        out = Path(folder)
        grade(out, *synthetic_class(course), course=course)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        with marking(out) as server:
            page = browser.new_page(viewport=LAPTOP)
            page.add_init_script(STOPWATCH)
            page.goto(server.address)
            for number, presses in enumerate(keys, 1):
                for key in presses:
                    page.keyboard.press(str(key))
                page.wait_for_function("(number) => times.length === number", arg=number)
            saved(page)
            times = page.evaluate("times")
        given = [marks.points["q1"] for marks in read_marks(out, course).values()]
    right = sum(g == s * course.written["q1"] / ITEMS for g, s in zip(given, scores, strict=True))
    counts, slow = list(map(len, keys)), statistics.quantiles(times, n=20)[-1]
    print(
        f"Marking: {right} of {STUDENTS} marks stored as typed;"
        f" {statistics.fmean(counts):.1f} keys an answer, at most {max(counts)};"
        f" the next in {statistics.median(times):.0f} ms (median), {slow:.0f} ms (95th percentile)."
    )
    return right < STUDENTS or slow > MOST_MS


if __name__ == "__main__":
    raise SystemExit(audit())
