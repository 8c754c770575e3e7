"""`python -m autograder.container [OPTIONS] -- COMMAND`: run one of .venv's programs, somewhere."""

import argparse
import os
import sys
from pathlib import Path

from ..model.errors import Refusal
from ..sandbox.confine import strongest_mode
from .engine import build_image, find_engine, run_command
from .mounts import find_mounts

JAX_WORKS = Path(sys.prefix, "installed")  # the Makefile leaves this once JAX has been imported
NO_JAX = "JAX cannot be installed here (see .venv/jax.log)"
NO_CONFINEMENT = "This machine cannot confine students' code"


def main() -> None:
    parser = argparse.ArgumentParser("python -m autograder.container")
    parser.add_argument("--confinement", choices=["needed", "wanted"])
    parser.add_argument("--extra", default="", help="the optional dependencies that it needs")
    parser.add_argument("arguments", nargs="+")
    options = parser.parse_args()
    try:
        command = plan(options.arguments, options.confinement, options.extra)
    except (Refusal, OSError) as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        sys.exit(130)
    os.execvp(command[0], command)


def plan(arguments: list[str], confinement: str | None, extra: str) -> list[str]:
    """The command to run, once the image is there if it takes one."""
    here = [str(Path(sys.prefix, "bin", arguments[0])), *arguments[1:]]
    named = os.environ.get("TP_CONTAINER", "")
    if not JAX_WORKS.exists():
        reason = NO_JAX
    elif named:
        reason = "CONTAINER is set"
    elif confinement and "--unconfined" not in arguments and strongest_mode() is None:
        reason = NO_CONFINEMENT
    else:
        return here
    try:
        engine = find_engine(named)
    except Refusal as refusal:
        if reason == NO_CONFINEMENT and confinement == "wanted":
            print(f"{reason}, and no container runs: going on without either.", file=sys.stderr)
            return here
        raise Refusal(f"{reason}, so this takes a container. {refusal}") from None
    print(f"{reason}: running in a container, with {engine[0]}.", file=sys.stderr)
    image = build_image(engine, extra)
    arguments, mounts = find_mounts(arguments)
    return run_command(engine, image, mounts, arguments, has_network=bool(extra))


if __name__ == "__main__":
    main()
