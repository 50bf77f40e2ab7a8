"""Public names, for a figure of your own. They are defined in `render.table`."""

from pkbench_analysis.render.table import Column, Table

__all__ = ["Column", "Table"]
