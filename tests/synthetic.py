"""Synthetic submissions for tests, and running the command on them."""

import csv
import subprocess
import sys
import textwrap

from autograder.model.course import SOLUTION

REFERENCE = (SOLUTION / "reference.py").read_text(encoding="utf-8")
IMPORTS = "import os, sys, time\nimport jax, jax.numpy as jnp, numpy as np\n"
COMMAND = [sys.executable, "-m", "autograder"]


def overriding(code):
    """The reference, then `code`, whose definitions win."""
    return f"{REFERENCE}\n{IMPORTS}{textwrap.dedent(code)}"


def squared_loss_that(action):
    """A submission whose right `squared_loss` first does `action`, and a right `absolute_loss`."""
    body = textwrap.indent(textwrap.dedent(action).strip(), "    ")
    return (
        f"{IMPORTS}def squared_loss(y, f_hat):\n{body}\n    return (y - f_hat) ** 2 / 2\n"
        "def absolute_loss(y, f_hat):\n    return jnp.abs(y - f_hat)\n"
    )


def lost(results):
    return {name: result.mistake for name, result in results.items() if result.points != result.max}


def write_class(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def autograder(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=500, **options)


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
