"""Public names, for a figure of your own. They are defined in `render.legibility`."""

from pkbench_analysis.render.legibility import faults

__all__ = ["faults"]
