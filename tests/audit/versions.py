"""Runs the fullest course, solved, on the library versions that students have.

It installs them, so it needs the network, and a Python 3.11 and 3.13 that uv can find or fetch.
Hence `make audit` leaves it out: run `python -m tests.audit.versions [colab ...]`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from .lesson import FULLEST, build, copy_project, faults, notebooks

UV = Path(sys.executable).with_name("uv")
ALWAYS = "matplotlib scikit-learn ipykernel"
SET_UPS = {
    "colab": (
        "3.13",
        "jax==0.11.1 numpy==2.1.3 scikit-learn==1.6.1 ipython==7.34.0 ipykernel==6.17.1"
        " lightgbm==4.6.0 xgboost-cpu pandas",
    ),
    "newest": ("3.13", "jax lightgbm xgboost-cpu"),
    "intel_mac": ("3.11", "jax==0.4.38 jaxlib==0.4.38 lightgbm xgboost-cpu"),
}


def try_versions(names):
    misses = []
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        copy_project(project)
        if refusal := build(project, FULLEST):
            sys.exit(refusal)
        os.environ["JUPYTER_PATH"] = folder
        for name in names:
            install_kernel(project, name)
            _, solved = notebooks(project, FULLEST, "fr")
            solved.metadata.kernelspec.name = name
            for cell in solved.cells:  # Colab has no CatBoost
                cell.source = re.sub(r'(?s)@experiment\([^)]*"catboost"\).*', "", cell.source)
            misses += faults(project, FULLEST, solved, name, solved=True)
    print(f"{'Faults on other versions':<44}{len(misses):>4}", *misses, sep="\n    ")
    return bool(misses)


def install_kernel(folder, name):
    python, packages = SET_UPS[name]
    home = folder / "kernels" / name
    subprocess.run([UV, "venv", "-q", "--python", python, home], check=True)
    install = [UV, "pip", "install", "-q", "--python", home, *f"{ALWAYS} {packages}".split()]
    subprocess.run(install, check=True)
    command = [str(home / "bin/python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    specification = {"argv": command, "display_name": name, "language": "python"}
    (home / "kernel.json").write_text(json.dumps(specification))


if __name__ == "__main__":
    sys.exit(try_versions(sys.argv[1:] or SET_UPS))
