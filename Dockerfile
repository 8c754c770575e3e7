# Where `make` runs its commands when the machine itself cannot: see docs/install.md.
# It holds the libraries only. The checkout is mounted at each run, so an edit needs no new image.
FROM docker.io/library/debian:bookworm-slim

RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        ca-certificates fonts-dejavu-core libgomp1 libseccomp2 make python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir -m 1777 /scratch \
    && python3 -m venv /venv \
    && /venv/bin/pip install --quiet --no-cache-dir uv==0.14.0
ENV PATH=/venv/bin:$PATH LANG=C.UTF-8 TMPDIR=/scratch

# The project is installed empty, for its dependencies and its metadata.
COPY pyproject.toml constraints.txt /recipe/
ARG EXTRA=""
RUN touch /recipe/README.md \
    && uv pip install --quiet --no-cache --compile-bytecode --python /venv/bin/python \
        -c /recipe/constraints.txt -e "/recipe${EXTRA:+[$EXTRA]}" \
    && touch /venv/installed
