"""The environment variables of every process that runs an answer, the reference included."""

import hashlib
import os
import platform
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ..model.course import COURSE_VARIABLE, PACKAGE, PROPERTIES

CACHE = user_cache_path("boosting-tp-autograder")
INHERITED = (
    *(COURSE_VARIABLE, "HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH"),
    *("OPENBLAS_CORETYPE", "NPY_DISABLE_CPU_FEATURES"),
)
FIXED = {
    "PYTHONPATH": str(PACKAGE.parent),
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # each arena reserves address space, which is limited
    # Large pages, where the system has them, spare a worker most of its page faults.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216",
    "MPLBACKEND": "Agg",
}


def worker_environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    course = tomllib.loads((PROPERTIES / "environment.toml").read_text(encoding="utf-8"))
    return inherited | FIXED | course | {"COMPILED_FOLDER": str(compiled_folder())}


@cache
def compiled_folder() -> Path:
    """Where the course keeps machine code for this processor. Workers read it, and never write."""
    processor = platform.machine()
    with suppress(OSError):
        features = re.findall(r"(?m)^(?:flags|Features).*", Path("/proc/cpuinfo").read_text())
        processor += "".join(features[:1])
    return CACHE / f"compiled-{hashlib.sha256(processor.encode()).hexdigest()[:12]}"
