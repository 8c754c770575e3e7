"""Grading on Gradescope: one submission a container, at each upload."""
