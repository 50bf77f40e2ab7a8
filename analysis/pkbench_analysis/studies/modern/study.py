"""How much cache today's schemes need."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.modern import amcl_paper, footprint, headline, knees, needs, spread

FIGURES = [
    Entry("modern-cache-needs", headline.figure, place=20),
    Entry("modern-cache-curves", knees.figure, place=20),
    Entry("modern-cache-sizes", needs.table, place=20),
    Entry("modern-footprint", footprint.table, place=20),
    Entry("modern-amcl", amcl_paper.table, place=20),
    Entry("modern-signing-spread", spread.times, place=20),
    Entry("modern-signing-caches", spread.caches, place=20),
]
