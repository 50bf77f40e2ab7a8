"""The figures that any sweep can give."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.sweeps.curves import every_sweep
from pkbench_analysis.studies.sweeps.heat_map import heat_map
from pkbench_analysis.studies.sweeps.seeds import seed_spread

FIGURES = [
    Entry("sweeps", every_sweep, place=120),
    Entry("heat-map", heat_map, place=120),
    Entry("seeds", seed_spread, place=150),
]
