"""The self-check that students run: the graded properties, on a public key, with no answers."""
