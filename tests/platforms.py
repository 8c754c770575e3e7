"""Marks for the tests that only some machines can run."""

import sys

import pytest

from autograder.sandbox.confine import strongest_mode

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's /proc, system calls or resource limits"
)
needs_confinement = pytest.mark.skipif(
    strongest_mode() is None,
    reason="runs confined code, which takes Linux with libseccomp, and either Landlock or root",
)
