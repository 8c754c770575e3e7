"""From a folder, a zip or an LMS's download to one `Submission` a student."""

from .find import find_submissions
from .submission import Submission
from .unpack import Refused

__all__ = ["Refused", "Submission", "find_submissions"]
