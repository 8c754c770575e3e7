"""`pytest tests/exercises [--submission FILE]`: the graded properties as ordinary tests."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from autograder.checks.subject import Subject
from autograder.judge.cached_key import load_key
from autograder.judge.judge import Judge
from autograder.judge.record import in_process
from autograder.judge.runner import Runner
from autograder.model.course import SOLUTION, import_course, load_course
from autograder.model.errors import Refusal, Unreadable
from autograder.read import load
from autograder.sandbox.workers import Nursery

MARKS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--submission", type=Path, help="a student's file or folder")
    parser.addoption("--unconfined", action="store_true", help="let it run with all your rights")


@pytest.fixture(scope="package")
def answers(pytestconfig):
    """Gives each exercise's answer, in a worker, with the stand-ins that grading credits it."""
    course = load_course()
    path = pytestconfig.getoption("submission", None) or SOLUTION / "reference.py"
    if not path.exists():
        pytest.exit(f"{path} does not exist.", pytest.ExitCode.USAGE_ERROR)
    with ExitStack() as stack:
        try:
            program = load(path, course).program
            nursery = Nursery(course.limits, pytestconfig.getoption("unconfined", False))
        except (Unreadable, Refusal) as problem:
            pytest.exit(str(problem), pytest.ExitCode.USAGE_ERROR)
        judge = Judge(course, load_key(course, course.seed), stack.enter_context(nursery))
        marks = judge.judge(program, "en")
        if pytestconfig.getoption("submission", None):
            pytestconfig.stash[MARKS] = marks

        @cache
        def runner(replaced):
            return stack.enter_context(Runner(program, nursery, replaced))

        @cache
        def answer(name):
            running = runner(frozenset(marks[name].carried))
            return Subject(name, running.asker(course.exercises[name]))

        yield answer


@pytest.fixture
def student(answers, exercise):
    return answers(exercise)


@pytest.fixture
def reference(exercise):
    return Subject(exercise, in_process(vars(import_course("solution.reference"))))


def pytest_terminal_summary(terminalreporter, config):
    if marks := config.stash.get(MARKS, None):
        terminalreporter.section("points")
        for name, mark in marks.items():
            terminalreporter.line(f"{name}: {mark.points}/{mark.max}. {mark.message}")
