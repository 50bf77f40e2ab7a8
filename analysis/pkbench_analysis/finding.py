"""Public names, for a figure of your own. They are defined in `render.finding`."""

from pkbench_analysis.render.finding import Finding

__all__ = ["Finding"]
