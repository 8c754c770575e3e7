"""Every right answer, on fresh examples drawn as under `--hypothesis-profile=thorough`.

They are drawn once for all answers, with the reference's replies, in several rounds: an exercise's
time limit would not hold them all.
"""

import secrets
import subprocess
import sys

import hypothesis

from autograder.judge.key import Key
from autograder.judge.record import record_key
from autograder.model.course import import_course, load_course
from autograder.sandbox.environment import worker_environment
from tests.corpus import ANSWERS, submission
from tests.exercises.conftest import THOROUGH

from .trial import in_parallel, judge_source, report

DRAWS = 25  # for each property, in one round


def failure(nursery, keys, answer):
    name = answer.exercise
    result = judge_source(nursery, keys[0], submission(answer), [name], public=True)[name]
    return result.points != result.max and f"{answer.id}: {result.message}{result.fault}"


def audit():
    return sum(misses_on(secrets.randbits(32)) for _ in range(0, THOROUGH.max_examples, DRAWS))


def misses_on(seed):
    command = [sys.executable, "-m", __name__, str(seed)]
    key = Key.from_bytes(subprocess.check_output(command, env=worker_environment()))
    right = [answer for answer in ANSWERS if answer.right]
    misses = list(filter(None, in_parallel(failure, right, keys=[key])))
    return report(f"Right answers that fail on seed {seed}", misses, right)


if __name__ == "__main__":
    hypothesis.settings.load_profile("thorough")
    import_course("tests.exercises.warm_up").before_recording()
    sys.stdout.buffer.write(record_key(load_course(), int(sys.argv[1]), DRAWS).to_bytes())
