#!/usr/bin/env bash
# Gradescope runs this once, as root, from /autograder/source, to build its image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -y -qq libseccomp2 python3-pip

# Python and its libraries must be readable by all: students' code may run as another user.
umask 022
export PATH=/usr/bin:/bin UV_PYTHON_INSTALL_DIR="$root/python" UV_LINK_MODE=copy
python3 -m pip install --quiet --target "$root/uv" uv==0.14.0
uv="$root/uv/bin/uv"
"$uv" venv --quiet --clear --python '>=3.11,<3.15' "$root/venv"
"$uv" pip install --quiet --no-cache --compile-bytecode --python "$root/venv" \
    -r "$source/requirements.txt" -c "$source/constraints.txt"

chmod 700 "$source"
cd "$source"
TP_COURSE=$(cat course.txt) XDG_CACHE_HOME="$source/cache" \
    "$root/venv/bin/python" -m autograder.gradescope --prepare
