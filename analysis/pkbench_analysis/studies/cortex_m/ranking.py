"""Whether the order of the operations without wait states survives with them."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.cortex_m.costs import (
    CACHE_BYTES,
    STM32F407_AT_168_MHZ,
    WAIT_STATES,
    Costs,
    Flash,
    Operation,
    costs_of,
)


def exhibits(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    costs = costs_of(rows)
    slow, fast = _clocks(costs)
    ranked = sorted(costs.operations, key=lambda each: each.cycles[costs.ideal])
    finding = _finding(costs, ranked)

    def place(operation: Operation, flash: Flash) -> list[Value]:
        cycles = operation.cycles[flash]
        return [cycles, 1 + sum(each.cycles[flash] < cycles for each in ranked)]

    columns = [
        Column("workload", "Workload"),
        Column("cycles_without_wait_states", "Cycles", ",", slow),
        Column("rank_without_wait_states", "Rank", "d", slow),
        Column("cycles", "Cycles", ",", fast),
        Column("rank", "Rank", "d", fast),
        Column("more_cycles_percent", "More cycles (%)", ".1f"),
    ]
    table: list[list[Value]] = [
        [
            each.row.workload,
            *place(each, costs.ideal),
            *place(each, costs.usual),
            _loss(costs, each),
        ]
        for each in ranked
    ]
    notes = [finding.headline, *costs.notes]
    title = f"The schemes' ranking at {slow} and at {fast}"
    yield finding
    yield Table("cortex-m-ranking", title, columns, table, notes, costs.source.left_out)


def _clocks(costs: Costs) -> tuple[str, str]:
    name = str(costs.source.fixed["machine_name"])
    overridden = {key for row in costs.source.rows for key in row.overridden_keys}
    is_the_chip = name.startswith("stm32f407") and overridden <= {WAIT_STATES, CACHE_BYTES}
    if is_the_chip and costs.usual == STM32F407_AT_168_MHZ:
        return "24 MHz", "168 MHz"
    return "0 wait states", counted(costs.usual.wait_states, "wait state")


def _loss(costs: Costs, operation: Operation) -> float:
    return 100 * (operation.cycles[costs.usual] / operation.cycles[costs.ideal] - 1)


def _finding(costs: Costs, ranked: Sequence[Operation]) -> Finding:
    slow, fast = _clocks(costs)
    swaps = [
        f"{later.label} overtakes {earlier.label}"
        for earlier, later in combinations(ranked, 2)
        if later.cycles[costs.usual] < earlier.cycles[costs.usual]
        and later.cycles[costs.ideal] > earlier.cycles[costs.ideal]
    ]
    subject = f"The ranking of {counted(len(ranked), 'operation')} at {slow}"
    verdict = f"changes at {fast}: {listing(swaps, 4)}" if swaps else f"survives at {fast}"
    least, most = (pick(ranked, key=lambda each: _loss(costs, each)) for pick in (min, max))
    detail = (
        f"Flash adds from {_loss(costs, least):.0f}% more cycles, for {least.label}, to "
        f"{_loss(costs, most):.0f}%, for {most.label}."
    )
    finding = Finding(f"{subject} {verdict}.", " ".join([detail, *costs.notes]))
    return finding.resting_on(costs.source.rows)
