"""The untrusted side: where a student's code runs. Nothing here holds an answer or a score."""
