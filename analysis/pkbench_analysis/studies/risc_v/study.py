"""The paper's claims on each core, then the kernels' cycles, code and cache needs."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.risc_v.claims import claims_by_core
from pkbench_analysis.studies.risc_v.kernels import kernels_by_core

FIGURES = [
    Entry("risc-v-claims", claims_by_core, place=35),
    Entry("risc-v-kernels", kernels_by_core, place=35),
]
