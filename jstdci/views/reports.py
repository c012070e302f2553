"""The public path to the reports."""

from ..display.adaptation_report import adaptation_report
from ..display.pages import Report
from ..display.topics_report import topics_report

__all__ = ["Report", "adaptation_report", "topics_report"]
