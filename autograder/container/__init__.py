"""Run a command in a Linux container when this machine cannot. docs/install.md is the manual.

__main__   decides where the command runs
engine     builds the image and starts the container, with Docker or Podman
mounts     what the container sees of this machine
inside     what runs first and last in the container
"""
