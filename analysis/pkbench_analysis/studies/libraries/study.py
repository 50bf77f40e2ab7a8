"""The libraries' ranks, and the measurements behind them."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.libraries import exhibits

FIGURES = [Entry("libraries", exhibits, place=60)]
