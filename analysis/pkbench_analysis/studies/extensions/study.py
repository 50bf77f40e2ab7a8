"""What a polynomial multiplier, Zbkb and Zbkc, and a Keccak accelerator buy."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.extensions import keccak, multiplier, risc_v

FIGURES = [
    Entry("extensions-multiplier", multiplier.exhibits, place=55),
    Entry("extensions-risc-v", risc_v.exhibits, place=55),
    Entry("extensions-keccak", keccak.exhibits, place=55),
]
