"""The table of the caches that each workload needs."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.sizing.advice import cache_needs

FIGURES = [Entry("cache-needs", cache_needs, place=140)]
