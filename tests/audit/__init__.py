"""Measure the grader's own errors, on the labelled corpus and on mutants of the reference."""
