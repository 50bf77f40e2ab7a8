"""The self-contained HTML report."""

NAME = "report.html"
# The formats in which its figures must have been drawn.
FORMATS = ("svg", "csv")
