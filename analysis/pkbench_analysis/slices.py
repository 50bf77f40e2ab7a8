"""Public names, for a figure of your own. They are defined in `rows.slices`."""

from pkbench_analysis.rows.slices import Slice, one_slice

__all__ = ["Slice", "one_slice"]
