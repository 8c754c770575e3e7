"""Before any mark is kept, prove that workers are shut in, yet can run a right answer."""

import os
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from ..model.course import PROPERTIES, SOLUTION
from ..model.errors import Refusal
from ..read import program_from_cells
from ..sandbox import wire
from ..sandbox.confine import UNCONFINED
from ..sandbox.workers import CANNOT_CONFINE, Nursery, Worker
from .cached_key import KEY_FOLDER
from .judge import Judge

FORBIDDEN = ["import socket; socket.socket()", "import os; os.kill(os.getppid(), 0)"]
FILES_TRIED = 50
NEEDED = "import colorsys, sklearn.isotonic"  # neither is loaded yet, so both are read from disk


def check_confinement(nursery: Nursery, private: Iterable[Path]) -> None:
    """`private` names files or folders, besides the course, that no submission may read."""
    if nursery.mode == UNCONFINED:
        return
    worker = Worker(nursery)

    def succeeds(source: str) -> bool:
        return "error" not in worker.ask(wire.run_request(source), nursery.limits.call_seconds)[0]

    try:
        if any(map(succeeds, FORBIDDEN)):
            raise Refusal(CANNOT_CONFINE)
        for place in [SOLUTION, PROPERTIES, KEY_FOLDER, *private]:
            within = (Path(folder, name) for folder, _, names in os.walk(place) for name in names)
            files = filter(os.path.isfile, chain([place], within))
            if any(
                succeeds(f"open({str(f.resolve())!r}).close()") for f in islice(files, FILES_TRIED)
            ):
                raise Refusal(
                    f"Students' code could read {place}. Move it out of the system's and Python's"
                    " folders, and make it private (chmod -R go-rwx)."
                )
        if not succeeds(NEEDED):
            raise Refusal("Confined code cannot read Python's libraries: see docs/confinement.md.")
    finally:
        worker.close()


def check_reference(judge: Judge) -> None:
    """A fault of the machine would otherwise look like a mistake of every student."""
    source = (SOLUTION / "reference.py").read_text(encoding="utf-8")
    results = judge.judge(program_from_cells([source], judge.course), "en").exercises
    for name, result in results.items():
        if result.points != result.max:
            raise Refusal(
                f"The reference loses points on {name} here, so no mark was kept:\n"
                f"{result.message}{result.fault}"
            )
