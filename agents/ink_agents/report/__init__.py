"""Results as text, CSV, LaTeX and pages. A page is one HTML file, with no scripts and no other files."""

from ink_agents.report.analysis_page import write_analysis
from ink_agents.report.page import write_report

__all__ = ["write_analysis", "write_report"]
