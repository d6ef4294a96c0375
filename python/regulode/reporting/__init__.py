"""One HTML file that works offline, to send to a colleague."""

from regulode.reporting.page import report

__all__ = ["report"]
