"""`pytest tests/exercises [--submission FILE]`: the graded properties as ordinary tests.

They run on the very examples that marks rest on. With `--hypothesis-profile=thorough` they run on
hundreds of fresh ones, and a failure is shrunk.
"""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import hypothesis
import pytest

from autograder.checks import Subject
from autograder.judge.cached_key import load_key
from autograder.judge.judge import Judge
from autograder.judge.record import in_process
from autograder.judge.runs import Runs
from autograder.model.course import SOLUTION, import_course, load_course
from autograder.model.errors import Refusal, Unreadable
from autograder.read import load
from autograder.sandbox.workers import Nursery

MARKS = pytest.StashKey[dict]()

THOROUGH = hypothesis.settings(
    max_examples=200,
    deadline=None,
    database=None,
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.register_profile("thorough", THOROUGH)


def pytest_addoption(parser):
    parser.addoption("--submission", type=Path, help="a student's file or folder")
    parser.addoption("--unconfined", action="store_true", help="let it run with all your rights")


def pytest_generate_tests(metafunc):
    grading = metafunc.function.grading
    names = [name for name in grading.exercises if name in load_course().exercises]
    # Those that cost nothing, or that only excuse, say nothing about a submission.
    is_idle = (grading.follows or not grading.weight) and metafunc.config.getoption("submission", 0)
    metafunc.parametrize("exercise", [] if is_idle else names, scope="class")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if hypothesis.settings.get_current_profile_name() == "thorough":
        return None
    given, test = pyfuncitem.funcargs, pyfuncitem.function
    properties = _key().sheets[given["exercise"]].properties
    for example in next(p.examples for p in properties if p.name == test.__name__):
        test.hypothesis.inner_test(given["student"], given["reference"], **example)
    return True


@cache
def _key():
    return load_key(load_course(), load_course().seed)


@pytest.fixture(scope="package")
def answers(pytestconfig):
    """Gives each exercise's answer, in a worker that is run and credited as in grading."""
    course = load_course()
    path = pytestconfig.getoption("submission", None) or SOLUTION / "reference.py"
    if not path.exists():
        pytest.exit(f"{path} does not exist.", pytest.ExitCode.USAGE_ERROR)
    with ExitStack() as stack:
        try:
            program = load(path, course).program
            nursery = Nursery(course, pytestconfig.getoption("unconfined", False))
        except (Unreadable, Refusal) as problem:
            pytest.exit(str(problem), pytest.ExitCode.USAGE_ERROR)
        judgement = Judge(course, _key(), stack.enter_context(nursery)).judge(program, "en")
        if pytestconfig.getoption("submission", None):
            pytestconfig.stash[MARKS] = judgement.exercises
        runs = stack.enter_context(Runs(program, nursery))

        def answer(name):
            runner = runs.runner(judgement.runs[name], judgement.exercises[name].carried)
            seconds = course.exercises[name].call_seconds
            return Subject(name, lambda request: runner.asker(seconds)(request))

        yield answer


# Hypothesis refuses function-scoped fixtures. Outside a class, these too last one test.
@pytest.fixture(scope="class")
def student(answers, exercise):
    return answers(exercise)


@pytest.fixture(scope="class")
def reference(exercise):
    return Subject(exercise, in_process(vars(import_course("solution.reference"))))


def pytest_terminal_summary(terminalreporter, config):
    if marks := config.stash.get(MARKS, None):
        terminalreporter.section("points")
        for name, mark in marks.items():
            terminalreporter.line(f"{name}: {mark.points}/{mark.max}. {mark.message}")
