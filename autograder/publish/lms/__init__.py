"""From the marks to the LMS's own worksheet and a zip of feedback, both ready to upload."""

from .fill import export

__all__ = ["export"]
