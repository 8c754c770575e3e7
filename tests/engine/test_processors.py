"""A key recorded on one processor grades on another."""

import os
import subprocess
import sys

import numpy as np
import pytest

from autograder.judge.properties import body_of
from autograder.judge.record import in_process
from autograder.judge.verdict import judge_exercise
from autograder.model.course import ASSIGNMENT, import_course
from tests.platforms import needs_confinement
from tests.synthetic import REFERENCE, autograder, grades, write_class

# NumPy then uses the code that it has for older processors. It ignores the names that it lacks.
OLDER_PROCESSORS = ["X86_V4 AVX512_ICL AVX512_SPR", "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"]


def test_a_lookup_does_not_rest_on_the_last_digits_of_its_inputs(key):
    def off_by_an_ulp(checked):
        def body(student, reference, y, **example):
            body_of(checked)(student, reference, y=np.nextafter(y * 1.0, np.inf), **example)

        return body

    ask = in_process(vars(import_course("solution.reference")))
    assert judge_exercise("best_constant", ask, key, off_by_an_ulp).share == 1


@needs_confinement
@pytest.mark.parametrize("disabled", OLDER_PROCESSORS)
def test_the_kit_and_a_cached_key_give_full_marks(key, tmp_path, disabled):
    environment = os.environ | {"NPY_DISABLE_CPU_FEATURES": disabled}
    path = write_class(tmp_path / "class", {"right.py": REFERENCE}) / "right.py"
    command = [sys.executable, ASSIGNMENT / "selfcheck.pyz", path]
    assert "90/90" in subprocess.check_output(command, env=environment, text=True, timeout=300)
    autograder("grade", path, "--out", tmp_path / "out", env=environment)
    assert grades(tmp_path / "out")["right"]["total"] == "90"
