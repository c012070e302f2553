"""The public path to the reports."""

from .adaptation_report import adaptation_report
from .pages import Report
from .topics_report import topics_report

__all__ = ["Report", "adaptation_report", "topics_report"]
