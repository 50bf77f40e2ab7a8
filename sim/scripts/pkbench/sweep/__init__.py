"""Building, simulating, checking and storing many points at once."""

from pkbench.sweep.driver import Options, Report, run_points

__all__ = ["Options", "Report", "run_points"]
