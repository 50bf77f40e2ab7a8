"""Public names, for a figure of your own. They are defined in `render.plot`."""

from pkbench_analysis.render.plot import Plot

__all__ = ["Plot"]
