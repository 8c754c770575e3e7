"""The grading engine. It knows nothing about boosting: see `course` for the seam."""
