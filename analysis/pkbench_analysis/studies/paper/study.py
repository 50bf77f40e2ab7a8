"""The paper's figures and tables, in its own order, after the verdicts on its claims."""

from pkbench_analysis.studies.entry import Entry
from pkbench_analysis.studies.paper.architecture import architecture
from pkbench_analysis.studies.paper.claims.counts import counts_beside_paper
from pkbench_analysis.studies.paper.claims.verdicts import paper_claims
from pkbench_analysis.studies.paper.code_density import code_density
from pkbench_analysis.studies.paper.execution_time import execution_time
from pkbench_analysis.studies.paper.instruction_mix import instruction_mix
from pkbench_analysis.studies.paper.miss_bars import miss_bars
from pkbench_analysis.studies.paper.programs import program_statistics
from pkbench_analysis.studies.paper.security_levels import security_levels
from pkbench_analysis.studies.sweeps.curves import miss_curves

FIGURES = [
    Entry("claims", paper_claims, place=10),
    Entry("fig3", instruction_mix, place=110),
    Entry("fig4", execution_time, place=110),
    Entry("fig5", miss_curves, place=110),
    Entry("fig6", miss_bars, place=110),
    Entry("security-levels", security_levels, place=110),
    Entry("code-density", code_density, place=130),
    Entry("table5", architecture, place=130),
    Entry("table7", program_statistics, place=130),
    Entry("counts", counts_beside_paper, place=130),
]
