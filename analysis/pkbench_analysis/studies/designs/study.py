"""Each cure for instruction stalls against its area."""

from pkbench_analysis.studies.designs.exhibits import designs
from pkbench_analysis.studies.entry import Entry

FIGURES = [Entry("designs", designs, place=50)]
