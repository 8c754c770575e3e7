"""The course: the reference solution, the lesson, known mistakes and settings."""
