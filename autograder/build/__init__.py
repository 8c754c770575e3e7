"""Builds what students receive from solution/: notebooks, stubs, data and the self-check."""

from .handout import build

__all__ = ["build"]
