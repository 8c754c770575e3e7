"""A loss gets all of part 1's checks from its name and its domain, as docs/authoring.md says."""

import subprocess
import sys

from autograder.sandbox.environment import worker_environment

# In a process of its own, since the properties read LOSSES when they are imported.
SCRIPT = """
from dataclasses import replace
import jax.numpy as jnp, numpy as np
from autograder.judge.properties import body_of
from autograder.judge.record import in_process, record_key
from autograder.judge.verdict import judge_exercise
from autograder.model.course import Exercise, load_course
from solution import reference
from tests.exercises.loss_checks import LOSSES, Domain

LOSSES["poisson_loss"] = Domain(targets=lambda y: np.abs(np.round(y)), largest_score=10)
reference.poisson_loss = lambda y, f_hat: jnp.exp(f_hat) - y * f_hat
exercises = {"poisson_loss": Exercise("poisson_loss", 2, 9)}
key = record_key(replace(load_course(), exercises=exercises), 1)
for exp in [lambda x: jnp.e**x, np.exp]:
    ask = in_process({"poisson_loss": lambda y, f_hat: -f_hat * y + exp(f_hat)})
    print(judge_exercise("poisson_loss", ask, key, body_of).mistake)
"""


def test_a_poisson_loss_that_jax_cannot_differentiate_is_caught(tmp_path):
    command = [sys.executable, "-c", SCRIPT]
    named = subprocess.check_output(command, env=worker_environment(), cwd=tmp_path, timeout=300)
    assert named.split() == [b"None", b"numpy_under_tracing"]
