"""From a folder, a zip or an LMS's download to one `Submission` a student."""

from .find import find_submissions
from .submission import Submission

__all__ = ["Submission", "find_submissions"]
