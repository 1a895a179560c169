"""The benchmark report: one HTML page with no scripts, which loads nothing from elsewhere."""

from ink_agents.report.page import write_report

__all__ = ["write_report"]
