"""The cost of flash wait states, and the ranking of the schemes with and without them."""

from pkbench_analysis.studies.cortex_m import exhibits
from pkbench_analysis.studies.entry import Entry

FIGURES = [Entry("cortex-m", exhibits, place=30)]
