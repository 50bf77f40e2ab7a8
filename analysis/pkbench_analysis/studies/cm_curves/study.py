"""The time of each step of generating a curve, and the caches that the steps need."""

from pkbench_analysis.studies.cm_curves import caches, exhibits
from pkbench_analysis.studies.entry import Entry

FIGURES = [
    Entry("cm-curves", exhibits, place=40),
    Entry("cm-curves-caches", caches.table, place=40),
]
