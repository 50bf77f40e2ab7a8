"""What a profile was measured on, in words, to go wherever its numbers go."""

from pkbench.job import Region
from pkbench.machine import Machine, grid, load_machine
from pkbench.program import Built
from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.rows import caveats
from pkbench_analysis.rows.wording import size_text

_ALWAYS_STATED = (grid.ICACHE, grid.DCACHE, grid.LATENCY, "l1.replacement")


def conditions(built: Built, region: Region, machine: Machine) -> list[str]:
    l1, info = machine.l1, built.workload
    changed = grid.spread([machine], load_machine())
    others = [f", {key}={value}" for key, (value,) in changed.items() if key not in _ALWAYS_STATED]
    stand_in = info.suite == caveats.STAND_IN_SUITE
    return [
        f"{plot_label(info.name, 48)}, {built.build} build, seed {built.seed}, "
        f"{'whole program' if region == 'whole' else 'kernel only'}.",
        f"{size_text(l1.icache_bytes)} I-cache, {size_text(l1.dcache_bytes)} D-cache, "
        f"{l1.replacement.upper()}, {machine.memory.latency}-cycle memory{''.join(others)}.",
        *[caveats.PAPER_BUILD] * (built.build == "paper"),
        *[caveats.STAND_IN] * stand_in,
        *[caveats.PGP] * (stand_in and info.family == "pgp"),
    ]
