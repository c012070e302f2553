"""The public path to the reports."""

from ..display.reports import Report, adaptation_report, topics_report

__all__ = ["Report", "adaptation_report", "topics_report"]
