import pytest

from autograder.judge.cached_key import load_key
from autograder.model.course import load_course
from autograder.sandbox.confine import strongest_mode
from autograder.sandbox.workers import Nursery
from tests.audit.trial import judge_source


@pytest.fixture(scope="session")
def key():
    return load_key(load_course(), load_course().seed)


@pytest.fixture(scope="session")
def nursery(key):  # recording the key fills the cache that workers read
    with Nursery(load_course(), unconfined=strongest_mode() is None) as started:
        yield started


@pytest.fixture(scope="session")
def judge(nursery, key):
    """Grades a source, on all exercises or on those named."""

    def grade(source, *exercises, **options):
        return judge_source(nursery, key, source, exercises or None, **options)

    return grade
